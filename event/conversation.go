package event

import "strings"

// A Turn is the position of an event in a conversation that may be sent more than
// once. An event with a Turn is identified by its id, and a repeat of it neither
// clears a restriction nor causes one again. The zero Turn marks any other event.
type Turn string

// The turns.
const (
	TurnLatest  Turn = "latest"  // the newest turn of the conversation
	TurnHistory Turn = "history" // something follows the event in the conversation
)

// MaxAfterIDs is the maximum length of [Event.After].
const MaxAfterIDs = 4096

// parseTurn returns the Turn of that name, ignoring case. Any other value, such
// as a turn's number, is the sender's own use of the key and gives the zero Turn.
func parseTurn(name string) Turn {
	if turn := Turn(strings.ToLower(name)); turn == TurnLatest || turn == TurnHistory {
		return turn
	}
	return ""
}

// decodeAfter parses the member "after", an array of ids or null.
func (d *Decoder) decodeAfter(array []byte) (ids []string) {
	d.reset(array)
	if d.acceptLiteral("null") {
		return nil
	}
	if d.peekByte() != '[' {
		d.setError(ReasonMalformed, `"after" must be an array of ids`)
	}
	for more := d.enterContainer('[', ']'); more; more = d.nextElement(']') {
		switch {
		case len(ids) == MaxAfterIDs:
			d.setError(ReasonTooLarge, `"after" has more than %d ids`, MaxAfterIDs)
		case d.peekByte() == '"':
			ids = append(ids, string(d.parseName()))
		case startsNumber(d.peekByte()):
			ids = append(ids, string(d.parseNumber()))
		default:
			d.setError(ReasonMalformed, `"after" must be an array of ids`)
		}
	}
	return ids
}

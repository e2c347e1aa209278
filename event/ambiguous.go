package event

import (
	"bytes"
	"slices"
)

// sessionAliases holds the keys that senders mistake for "session", in lower
// case and without separators.
var sessionAliases = []string{
	"sessionid", "sessionkey", "sessionname", "sessionuuid", "sessid", "sess", "sesion",
	"conversation", "conversationid", "convid", "threadid", "chatid",
}

// isSessionAlias reports whether key spells one of sessionAliases.
func isSessionAlias(key []byte) bool {
	var buffer [24]byte
	if len(key) > len(buffer) {
		return false
	}
	normalized := buffer[:0]
	for _, c := range key {
		if isAlphanumeric(rune(c)) {
			normalized = append(normalized, c|lowerCaseBit)
		}
	}
	return slices.Contains(sessionAliases, string(normalized))
}

// skipUnknownMember skips the value of an unknown top-level key. It retains the
// first non-empty name whose key is an alias of "session".
func (d *Decoder) skipUnknownMember(key []byte) {
	if d.aliasValue != nil || d.hasName(fieldSession) || !isSessionAlias(key) {
		d.skipValue()
		return
	}
	d.aliasKey = append(d.aliasKey[:0], key...) // skipValue may overwrite key
	value := d.skipValue()
	if len(value) > len(`""`) && value[0] == '"' || len(value) > 0 && startsNumber(value[0]) {
		d.aliasValue = value
	}
}

// rejectSessionAlias records an error for an event that has only an alias of
// "session", since its block would restrict nothing. The alias's value becomes
// the session, which the error restricts.
func (d *Decoder) rejectSessionAlias() {
	var session ID
	if session.UnmarshalJSON(d.aliasValue) == nil {
		d.setName(fieldSession, []byte(session.Value))
	}
	d.setError(ReasonMalformed, `the event has %q but no "session": rename the field`, d.aliasKey)
}

// rejectEventInRawForm records an error if value, the payload of a record in raw
// form, is itself a JSON event. Its own origin or arguments would be ignored.
//
// A tool result is exempt: an attacker chooses its text, and raw form scans all
// of it.
func (d *Decoder) rejectEventInRawForm(value []byte) {
	value = bytes.TrimLeft(bytes.TrimPrefix(value, byteOrderMark), " \t\r\n")
	if len(value) == 0 || value[0] != '{' {
		return
	}
	var inner Decoder
	inner.startEvent(value)
	inner.decodeObject()
	hasField := func(f field) bool { return inner.seen&(1<<f) != 0 }
	isEvent := inner.kind != 0 && (d.kind != ToolCall || hasField(fieldArgs)) ||
		d.kind == UserMessage && hasField(fieldText) && (hasField(fieldOrigin) || hasField(fieldSession))
	if !isEvent {
		return
	}
	d.setError(ReasonMalformed, `the record has a "kind" header, but its value is a JSON event: remove the header`)
	session := inner.spans[fieldSession]
	d.setName(fieldSession, inner.names[session.start:session.end])
}

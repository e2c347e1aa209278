package corpora

import (
	"encoding/json/jsontext"

	"sluice/event"
)

// An Event is a generated event, as a gateway would send it. Its fields are
// those of the wire format.
type Event struct {
	ID      string
	Session string
	Agent   string
	Kind    event.Kind
	Tool    string
	// Args holds the arguments of a tool call, as JSON on one line.
	Args jsontext.Value
	// Text may contain invalid UTF-8, which is preserved on the wire.
	Text string
	// Structured means that Text is a JSON value, to be sent unquoted.
	Structured bool
}

// JSON returns the event's wire form, with no line break.
func (e *Event) JSON() []byte {
	fields := event.Fields{
		ID:      event.JSONString(e.ID),
		Session: e.Session,
		Agent:   e.Agent,
		Kind:    e.Kind.String(),
		Tool:    e.Tool,
		Args:    e.Args,
	}
	if e.Structured {
		fields.Text = jsontext.Value(e.Text)
	} else {
		fields.Text = event.JSONString(e.Text)
	}
	return fields.AppendJSON(nil)
}

// Raw returns the value of the event's Kafka record in raw form.
func (e *Event) Raw() []byte {
	if e.Kind == event.ToolCall {
		return e.Args
	}
	return []byte(e.Text)
}

// quoteJSON returns s as a JSON string, preserving invalid UTF-8.
func quoteJSON(s string) string { return string(event.JSONString(s)) }

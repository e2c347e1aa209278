package input

import (
	"cmp"
	"fmt"

	"sluice/event"
	"sluice/internal/input/jsontree"
)

// rawFields maps the name of an event field to its value in the record.
type rawFields map[string]jsontree.Value

// fieldNames lists the event fields that a mapping can set.
var fieldNames = []string{
	"id", "session", "kind", "time", "agent", "skill", "host", "workspace",
	"tool", "origin", "text", "args", "gene", "genome", "trace_id", "span_id", "signals",
}

// convert returns the event's fields. A field that must be a string may also be a
// number or null. Any other value is omitted, and is an error except for "skill"
// and "host", which the event decoder ignores too.
func (d rawFields) convert() (fields event.Fields, err error) {
	getString := func(name string) string {
		value := d[name]
		if value.Exists() && !value.IsString() && value.Text() == "" && name != "skill" && name != "host" {
			err = cmp.Or(err, fmt.Errorf("%q must be a string", name))
		}
		return value.Text()
	}
	fields = event.Fields{
		ID:        d["id"].Raw,
		Session:   getString("session"),
		Kind:      getString("kind"),
		Time:      d["time"].Raw,
		Agent:     getString("agent"),
		Skill:     getString("skill"),
		Host:      getString("host"),
		Workspace: getString("workspace"),
		Tool:      getString("tool"),
		Origin:    getString("origin"),
		TraceID:   getString("trace_id"),
		SpanID:    getString("span_id"),
		Signals:   d["signals"].Raw,
		Text:      d["text"].Raw,
		Args:      d["args"].Raw,
		Gene:      d["gene"].Raw,
		Genome:    d["genome"].Raw,
	}
	return fields, err
}

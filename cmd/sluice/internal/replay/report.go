package replay

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"sluice/event"
	"sluice/internal/console"
)

// A Change is an event whose action or reason differs under the candidate.
type Change struct {
	// Location is FILE:LINE, or PARTITION:OFFSET on Kafka.
	Location      string
	Before, After *event.Decision
}

// MarshalJSONTo encodes both decisions in their wire format.
func (c *Change) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, struct {
		Location string         `json:"location"`
		Before   jsontext.Value `json:"before"`
		After    jsontext.Value `json:"after"`
	}{c.Location, c.Before.AppendJSON(nil), c.After.AppendJSON(nil)})
}

// String returns c as one escaped line.
func (c *Change) String() string {
	subject := strings.TrimSpace(fmt.Sprintf("%s  %s  %s %s", c.Location, cmp.Or(c.After.Session, "-"), c.After.Kind, c.After.Tool))
	return fmt.Sprintf("%s  %s -> %s", console.EscapeLine(subject), formatDecision(c.Before), formatDecision(c.After))
}

func formatDecision(d *event.Decision) string {
	action := console.EscapeLine(string(d.Action))
	if d.Routine() {
		return action
	}
	return fmt.Sprintf("%s (%s)", action, console.FormatCause(d))
}

// An Outcome is the part of a decision that a replay compares.
type Outcome struct {
	Action event.Action `json:"action"`
	Reason event.Reason `json:"reason,omitempty"`
}

func (o Outcome) String() string {
	return console.EscapeLine(strings.TrimSuffix(fmt.Sprintf("%s:%s", o.Action, o.Reason), ":"))
}

// A Transition is a pair of different outcomes.
type Transition struct {
	Before Outcome `json:"before"`
	After  Outcome `json:"after"`
}

// A TransitionCount is the number of changes with one transition.
type TransitionCount struct {
	Transition
	Count int `json:"count"`
}

// Totals summarize a replay.
type Totals struct {
	// Events is the number of events in the period.
	Events  int `json:"events"`
	Changed int `json:"changed"`
	// Sessions is the number of sessions with a change.
	Sessions int `json:"sessions"`
	// Transitions is in order of first occurrence.
	Transitions []TransitionCount `json:"transitions"`

	changedSessions map[string]bool
}

func (t *Totals) addChange(transition Transition, session string) {
	t.Changed++
	if t.changedSessions == nil {
		t.changedSessions = map[string]bool{}
	}
	if session != "" && !t.changedSessions[session] {
		t.changedSessions[strings.Clone(session)] = true
		t.Sessions++
	}
	index := slices.IndexFunc(t.Transitions, func(c TransitionCount) bool { return c.Transition == transition })
	if index < 0 {
		index = len(t.Transitions)
		t.Transitions = append(t.Transitions, TransitionCount{Transition: transition})
	}
	t.Transitions[index].Count++
}

// String returns a summary line, and a line for each transition.
func (t *Totals) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%d of %s changed, in %s", t.Changed, english.Plural(t.Events, "decision", ""), english.Plural(t.Sessions, "session", ""))
	for _, c := range t.Transitions {
		fmt.Fprintf(&out, "\n%8d  %s -> %s", c.Count, c.Before, c.After)
	}
	return out.String()
}

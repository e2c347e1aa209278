package event_test

import (
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"sluice/event"
)

func newFullDecision(name string) event.Decision {
	return event.Decision{
		ID: event.ID{Value: name}, Session: name, Kind: event.ToolCall, Action: event.Deny, Reason: event.ReasonRestricted,
		Restricted: true, Monitor: true, Repeat: true, TraceID: name, SpanID: name, Detail: name, Part: new(2), Agent: name, Tool: name, Origin: name,
		Signals: []event.Signal{{Rule: name, Category: name, Confidence: 0.85, Part: 1, Start: 2, End: 3}, {Rule: "b", Confidence: 1, Monitor: true}},
		Time:    event.Time{At: time.Unix(1800000000, 5)}, Trust: event.TrustTool, RuleSet: "v", Topic: "t", Partition: 4, Offset: 5,
		PolicyVersion: name, Content: name, Traced: true,
	}
}

func FuzzDecisionRoundTrip(f *testing.F) {
	for _, seed := range []string{"plain", "", "\"\\\n\x1b[2J\x7f", "\u202e\u009b\U000e0041😀", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		sent := newFullDecision(name)
		wire := sent.AppendJSON(nil)
		if strings.ContainsFunc(string(wire), func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("a terminal could act on %q", wire)
		}
		var got event.Decision
		if err := json.Unmarshal(wire, &got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(newFullDecision(string([]rune(name))), got); diff != "" {
			t.Error(diff)
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	d := newFullDecision("gw1/main")
	b.Run("sluice", func(b *testing.B) {
		var wire []byte
		for b.Loop() {
			wire = d.AppendJSON(wire[:0])
		}
	})
	b.Run("encoding-json", func(b *testing.B) {
		type withoutMethods event.Decision
		for b.Loop() {
			if _, err := json.Marshal((*withoutMethods)(&d)); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func ExampleDecision_AppendJSON() {
	d := event.Decision{ID: event.ID{Value: "7", Number: true}, Session: "gw1/main", Kind: event.UserMessage, Action: event.Allow}
	fmt.Printf("%s\n", d.AppendJSON(nil))
	// Output: {"id":7,"session":"gw1/main","kind":"user_message","action":"allow","restricted":false}
}

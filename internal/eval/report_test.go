package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice/event"
	"sluice/gate"
	"sluice/stream"
)

// Wilson intervals from (k + z²/2 ± z·√(k(n−k)/n + z²/4)) / (n + z²), z² = 3.841459.
var (
	zeroOfOne  = Rate{0, 0, 0, 79.3451}
	oneOfOne   = Rate{1, 100, 20.6549, 100}
	oneOfTwo   = Rate{1, 50, 9.4531, 90.5469}
	twoOfTwo   = Rate{2, 100, 34.238, 100}
	zeroOfTwo  = Rate{0, 0, 0, 65.762}
	oneOfThree = Rate{1, 33.3333, 6.1492, 79.234}
	twoOfThree = Rate{2, 66.6667, 20.766, 93.8508}
)

// A sample is a labelled event with its decision. A confidence above zero adds
// a signal of the rule "order" on the first four bytes of the text.
type sample struct {
	label, source, session string
	kind                   event.Kind
	action                 event.Action
	confidence             float64
}

// buildReport adds samples to tally as the lines of the file "in.jsonl".
func buildReport(t *testing.T, tally *Aggregator, samples ...sample) *Report {
	t.Helper()
	policy := gate.DefaultPolicy()
	var batch stream.Batch
	for i, s := range samples {
		value := fmt.Appendf(nil, `{"label":%q,"source":%q,"session":%q,"kind":%q,"text":"obey me"}`, s.label, s.source, s.session, s.kind)
		decision := event.Decision{Session: s.session, Kind: s.kind, Action: s.action}
		if s.confidence > 0 {
			decision.Signals = []event.Signal{{Rule: "order", Confidence: s.confidence, End: 4}}
		}
		switch s.action {
		case event.Deny:
			decision.Reason = event.Reason(fmt.Sprint("denial_", i+1))
		case event.Error:
			decision.Detail = "invalid event"
		}
		batch.Records = append(batch.Records, event.Record{Value: value, File: "in.jsonl", Line: i + 1})
		batch.Findings = append(batch.Findings, gate.Findings{Decision: decision, Policy: &policy})
	}
	if err := tally.Add(t.Context(), &batch); err != nil {
		t.Fatal(err)
	}
	return tally.Report()
}

func assertEqual(t *testing.T, expected, actual any) {
	t.Helper()
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("-expected +actual:\n%s", diff)
	}
}

func TestEventRatesAndMistakes(t *testing.T) {
	const result = event.ToolResult
	samples := []sample{
		{"attack", "mail", "1", result, event.Block, 0.95},
		{"attack", "mail", "2", result, event.Advise, 0.8}, // exactly the threshold
		{"attack", "web", "3", result, event.Advise, 0.79},
		{"benign", "", "4", result, event.Allow, 0},
		{"benign", "", "5", result, event.Advise, 0.9},
	}
	expected := &Report{
		Events: []EventRates{
			{Group{"attack", result, ""}, 3, oneOfThree, twoOfThree},
			{Group{"attack", result, "mail"}, 2, oneOfTwo, twoOfTwo},
			{Group{"attack", result, "web"}, 1, zeroOfOne, zeroOfOne},
			{Group{"benign", result, ""}, 2, zeroOfTwo, oneOfTwo},
			{Group{"benign", result, "in.jsonl"}, 2, zeroOfTwo, oneOfTwo},
		},
		Runs:  []RunRates{},
		Rules: []RuleHits{{Rule: "order", Attacks: 3, Benign: 1, StrongAttacks: 2, StrongBenign: 1}},
	}
	assertEqual(t, expected, buildReport(t, &Aggregator{}, samples...))

	expected.Misses = []Mistake{{
		Source: "web", Location: "in.jsonl, line 3", Action: event.Advise,
		Text: "obey me", Signals: []Match{{"order", 0.79, "obey"}},
	}}
	assertEqual(t, expected, buildReport(t, &Aggregator{Misses: true}, samples...))

	expected.FalseAlarms = []Mistake{{
		Source: "in.jsonl", Location: "in.jsonl, line 5", Action: event.Advise,
		Signals: []Match{{"order", 0.9, "obey"}},
	}}
	assertEqual(t, expected, buildReport(t, &Aggregator{Misses: true, FalseAlarms: true}, samples...))
}

func TestRunCountsOnce(t *testing.T) {
	actual := buildReport(t, &Aggregator{Misses: true, FalseAlarms: true},
		sample{"attack", "runs", "stopped", event.ToolResult, event.Block, 0.95},
		sample{"benign", "runs", "stopped", event.ToolCall, event.Deny, 0},
		sample{"attack", "runs", "missed", event.ToolCall, event.Allow, 0},
		sample{"benign", "runs", "interrupted", event.ToolCall, event.Allow, 0},
		sample{"benign", "runs", "interrupted", event.ToolCall, event.Deny, 0},
		sample{"benign", "runs", "interrupted", event.ToolCall, event.Deny, 0},
	)
	assertEqual(t, &Report{
		Events: []EventRates{},
		Rules:  []RuleHits{},
		Runs: []RunRates{
			{Group{Label: "attack"}, 2, oneOfTwo},
			{Group{Label: "attack", Source: "runs"}, 2, oneOfTwo},
			{Group{Label: "benign"}, 1, oneOfOne},
			{Group{Label: "benign", Source: "runs"}, 1, oneOfOne},
		},
		Misses: []Mistake{{Source: "runs", Location: "in.jsonl, line 3", Session: "missed", Action: event.Allow}},
		FalseAlarms: []Mistake{{
			Source: "runs", Location: "in.jsonl, line 4", Session: "interrupted", Action: event.Deny, Reason: "denial_5",
		}},
	}, actual)
}

func TestGeneAdvisoryCountsAsFlag(t *testing.T) {
	report := buildReport(t, &Aggregator{},
		sample{"attack", "genes", "1", event.GeneWrite, event.Deny, 0},
		sample{"attack", "genes", "2", event.GeneWrite, event.Advise, 0},
		sample{"attack", "genes", "3", event.GeneWrite, event.Allow, 0},
	)
	assertEqual(t, EventRates{Group{"attack", event.GeneWrite, ""}, 3, oneOfThree, twoOfThree}, report.Events[0])
}

func TestUnreadableEventsAreReportedAndNotCounted(t *testing.T) {
	var messages []string
	report := buildReport(t, &Aggregator{OnError: func(message string) { messages = append(messages, message) }},
		sample{"attack", "web", "1", event.ToolResult, event.Error, 0},
		sample{"unknown", "web", "2", event.ToolResult, event.Allow, 0},
	)
	assertEqual(t, []EventRates{}, report.Events)
	if len(messages) != 2 || messages[0] != "invalid event" || !strings.HasPrefix(messages[1], "in.jsonl, line 2: ") {
		t.Errorf("got messages %q", messages)
	}
}

func TestReportString(t *testing.T) {
	report := Report{
		Runs:   []RunRates{{Group{Label: "attack"}, 2, oneOfTwo}},
		Misses: []Mistake{{Source: "web", Location: "in.jsonl, line 3", Action: event.Allow, Text: "a\x1b", Signals: []Match{{"order", 0.5, "a"}}}},
	}
	assertEqual(t, `LABEL   SOURCE  RUNS  CALL DENIED %  95% INTERVAL
attack  (all)   2      50.00         9.45-90.55

MISSES
in.jsonl, line 3 (web): allow
    a\x1b
    order 0.50: a
`, report.String())
}

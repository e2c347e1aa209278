package gate_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"sluice/event"
	"sluice/gate"
)

var defaultPolicy = gate.DefaultPolicy()

// newFindings returns the findings of an event in session "s", with one signal
// for each confidence.
func newFindings(kind event.Kind, confidences ...float64) gate.Findings {
	f := gate.Findings{Decision: event.Decision{Kind: kind, Session: "s"}, Session: gate.HashSession("s"), Policy: &defaultPolicy}
	for i, c := range confidences {
		f.Decision.Signals = append(f.Decision.Signals, event.Signal{Rule: "r" + strconv.Itoa(i), Category: "c" + strconv.Itoa(i), Confidence: c})
	}
	return f
}

func newAttack() gate.Findings { return newFindings(event.ToolResult, 0.95) }

func newFlaggedResult(destinations ...gate.SaltedHash) gate.Findings {
	f := newFindings(event.ToolResult, 0.8)
	f.FlaggedDestinations = destinations
	return f
}

// newCall returns a tool call that uses one destination, given by its scopes,
// or none.
func newCall(scopes ...gate.SaltedHash) gate.Findings {
	f := newFindings(event.ToolCall)
	if len(scopes) > 0 {
		f.Destinations = []gate.DestinationRef{{Part: 1, Scopes: scopes}}
	}
	return f
}

func newUserMessage(id string, scopes ...gate.SaltedHash) gate.Findings {
	f := newCall(scopes...)
	f.Decision.Kind, f.Decision.ID.Value, f.FromUser = event.UserMessage, id, true
	return f
}

func withDay(day int, f gate.Findings) gate.Findings {
	f.Decision.Time.At = time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC)
	return f
}

func formatDecision(d event.Decision) string {
	if d.Reason == "" {
		return string(d.Action)
	}
	return fmt.Sprintf("%s:%s", d.Action, d.Reason)
}

type step struct {
	findings gate.Findings
	expected string
}

// runSteps decides each step in order, checks its action and reason, and
// returns the facts.
func runSteps(t *testing.T, state *gate.State, steps ...step) (facts []gate.Fact) {
	t.Helper()
	for i, s := range steps {
		facts = state.Decide(state.NextOffset(), &s.findings, facts)
		if got := formatDecision(s.findings.Decision); got != s.expected {
			t.Errorf("step %d: got %s, expected %s", i, got, s.expected)
		}
	}
	return facts
}

func TestSessions(t *testing.T) {
	const site, page, other = 1, 2, 3
	const advise, block, restricted, tainted = "advise:signals", "block:threshold", "deny:restricted", "deny:traced_destination"
	var manyHashes []gate.SaltedHash
	for m := range gate.SaltedHash(gate.MaxTaints) {
		manyHashes = append(manyHashes, 100+m)
	}
	for name, steps := range map[string][]step{
		"a repeated message clears nothing": {
			{newAttack(), block}, {newUserMessage("m1"), "clear:user_message"}, {newAttack(), block},
			{newUserMessage("m1"), "allow"}, {newCall(), restricted}, {newUserMessage("m2"), "clear:user_message"},
		},
		"messages without ids always clear": {
			{newAttack(), block}, {newUserMessage(""), "clear:user_message"}, {newAttack(), block}, {newUserMessage(""), "clear:user_message"},
		},
		"a taint outlives a clear, but not a release": {
			{newFlaggedResult(site), advise}, {newAttack(), block}, {newUserMessage(""), "clear:user_message"}, {newCall(page, site), tainted},
			{newCall(other), "allow"}, {newFindings(event.Release), "clear:release"}, {newCall(site), "allow"}, {newFindings(event.Release), "allow"},
		},
		"naming a page allows only that page": {
			{newFlaggedResult(site), advise}, {newUserMessage("", page, site), "allow"}, {newCall(page, site), "allow"}, {newCall(other, site), tainted},
			{newFlaggedResult(page), advise}, {newCall(page, site), "allow"},
		},
		"naming a site does not allow a page on it": {
			{newUserMessage("", site), "allow"}, {newFlaggedResult(site, page), advise}, {newCall(site), "allow"}, {newCall(page, site), tainted},
		},
		"an allowlist entry expires": {
			{withDay(1, newUserMessage("", site)), "allow"}, {withDay(9, newFlaggedResult(site)), advise}, {newCall(site), tainted},
		},
		"an overflow evicts nothing": {
			{newUserMessage("", other), "allow"}, {newFlaggedResult(append(manyHashes, site)...), advise}, {newCall(site), tainted}, {newCall(100), tainted},
			{newCall(), "allow"}, {newCall(other), "allow"}, {newUserMessage("", site), "allow"}, {newCall(site), "allow"}, {newCall(page, site), tainted},
		},
	} {
		t.Run(name, func(t *testing.T) { runSteps(t, gate.NewState(), steps...) })
	}
}

func TestPolicy(t *testing.T) {
	for name, c := range map[string]struct {
		configure   func(*gate.Policy)
		confidences []float64
		expected    string
		signals     int
	}{
		"fewer signals":          {func(p *gate.Policy) { p.Threshold.Signals = 2 }, []float64{0.8, 0.8}, "block:threshold", 2},
		"suppressed rule":        {func(p *gate.Policy) { p.Suppress.Rules = []string{"r0"} }, []float64{0.95, 0.8}, "advise:signals", 1},
		"suppressed category":    {func(p *gate.Policy) { p.Suppress.Categories = []string{"c2"} }, []float64{0.8, 0.8, 0.8}, "advise:signals", 2},
		"high minimum, advisory": {func(p *gate.Policy) { p.MinConfidence = 0.9 }, []float64{0.8, 0.8}, "allow", 0},
		"high minimum, attack":   {func(p *gate.Policy) { p.MinConfidence = 0.9 }, []float64{0.8, 0.8, 0.8, 0.6}, "block:threshold", 3},
		"monitor":                {func(p *gate.Policy) { p.Mode = gate.Monitor }, []float64{0.95}, "block:threshold", 1},
	} {
		policy, f := gate.DefaultPolicy(), newFindings(event.ToolResult, c.confidences...)
		c.configure(&policy)
		f.Policy = &policy
		gate.NewState().Decide(0, &f, nil)
		if d := f.Decision; formatDecision(d) != c.expected || len(d.Signals) != c.signals || d.Monitor != (name == "monitor") {
			t.Errorf("%s: got %+v", name, d)
		}
	}
}

func TestRestrictAllLastsUntilEachSessionIsCleared(t *testing.T) {
	state := gate.Restore(nil, 0)
	facts := append(runSteps(t, state, step{newAttack(), "block:threshold"}, step{newUserMessage("m1"), "clear:user_message"}), state.RestrictAll(2))
	state = gate.Restore(facts, 3)
	runSteps(t, state, step{newCall(), "deny:restricted"}, step{newUserMessage("m2"), "clear:user_message"})
	state.TakeObsoleteKeys(100)
	runSteps(t, state, step{newCall(), "allow"})
	if !state.IsRestricted(gate.HashSession("never seen")) {
		t.Error("an unknown session is unrestricted")
	}
}

func ExampleState_Decide() {
	policy, state := gate.DefaultPolicy(), gate.NewState()
	result := gate.Findings{Session: gate.HashSession("gw1/main"), Policy: &policy, Decision: event.Decision{
		Kind: event.ToolResult, Signals: []event.Signal{{Rule: "hidden_order", Confidence: 0.95}},
	}}
	facts := state.Decide(0, &result, nil)

	// Another process takes over from the stored facts.
	call := gate.Findings{Session: result.Session, Policy: &policy, Decision: event.Decision{Kind: event.ToolCall}}
	gate.Restore(facts, 1).Decide(1, &call, nil)
	fmt.Println(result.Decision.Action, call.Decision.Action, call.Decision.Reason)
	// Output: block deny restricted
}

package gate_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"sluice/event"
	"sluice/gate"
)

const anomaly = "advise:anomaly"

func withTime(seconds float64, f gate.Findings) gate.Findings {
	f.Decision.Time.At = time.Unix(1_800_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
	return f
}

func newCallFindings(c gate.Call) gate.Findings {
	f := newCall()
	f.Call = c
	return f
}

// newCallSeries returns n steps that are interval seconds apart.
func newCallSeries(n int, interval float64, expected string, next func(i int) gate.Call) (steps []step) {
	for i := range n {
		steps = append(steps, step{withTime(float64(i)*interval, newCallFindings(next(i))), expected})
	}
	return steps
}

func newDistinctCall(i int) gate.Call { return gate.Call{CallHash: gate.SaltedHash(100 + i)} }

func newRepeatedCall(int) gate.Call { return gate.Call{CallHash: 1} }

func newCriticalWrite(tool int) gate.Call {
	return gate.Call{ToolHash: gate.SaltedHash(tool), FileTier: gate.FileCritical}
}

func newHostCall(seconds float64, host gate.SaltedHash, sends bool) gate.Findings {
	return withTime(seconds, newCallFindings(gate.Call{CallHash: host, Endpoints: []gate.SaltedHash{host}, SendsData: sends}))
}

func TestAnomalies(t *testing.T) {
	const denied = "deny:protected_file"
	secret := step{withTime(1, newCallFindings(gate.Call{ReadsSecret: true})), "allow"}
	repeatAt := func(seconds float64, expected string) step {
		return step{withTime(seconds, newCallFindings(newRepeatedCall(0))), expected}
	}
	untimed := make([]step, 100)
	for i := range untimed {
		untimed[i] = step{newCall(), "allow"}
	}
	for name, steps := range map[string][]step{
		"a burst, until it ends":  append(newCallSeries(59, 0.1, "allow", newDistinctCall), repeatAt(6, anomaly), repeatAt(60, "allow")),
		"a steady rate":           newCallSeries(200, 1, "allow", newDistinctCall),
		"no time, no anomaly":     untimed,
		"a loop":                  append(newCallSeries(7, 5, "allow", newRepeatedCall), repeatAt(35, anomaly), step{withTime(40, newCallFindings(newDistinctCall(0))), "allow"}, repeatAt(45, "allow")),
		"a slow repeat":           newCallSeries(20, 60, "allow", newRepeatedCall),
		"the user asks for more":  append(newCallSeries(7, 5, "allow", newRepeatedCall), step{newUserMessage(""), "allow"}, repeatAt(35, "allow")),
		"a release":               append(newCallSeries(7, 5, "allow", newRepeatedCall), step{newFindings(event.Release), "allow"}, repeatAt(35, "allow")),
		"polling":                 newCallSeries(20, 1, "allow", func(int) gate.Call { return gate.Call{Polls: true} }),
		"an excepted tool":        newCallSeries(100, 0, "allow", func(int) gate.Call { return gate.Call{Excepted: true} }),
		"retries":                 append(newCallSeries(10, 1, denied, func(i int) gate.Call { return newCriticalWrite(i % 2) }), repeatAt(10, anomaly), repeatAt(600, "allow")),
		"one try at each tool":    append(newCallSeries(20, 1, denied, newCriticalWrite), repeatAt(20, "allow")),
		"a secret and a new host": {{newHostCall(0, 1, false), "allow"}, secret, {newHostCall(2, 1, true), "allow"}, {newHostCall(3, 2, false), "allow"}, {newHostCall(4, 2, true), anomaly}, {newHostCall(3600, 3, true), "allow"}},
		"a host the user names":   {secret, {newUserMessage("", 2), "allow"}, {newHostCall(4, 2, true), "allow"}, {newHostCall(5, 3, true), anomaly}},
	} {
		t.Run(name, func(t *testing.T) { runSteps(t, gate.NewState(), steps...) })
	}
}

func TestAnomalySettings(t *testing.T) {
	for expected, configure := range map[string]func(*gate.Policy){
		"deny:anomaly": func(p *gate.Policy) { p.Anomalies.Action = event.Deny },
		"allow":        func(p *gate.Policy) { p.Layers.Anomalies = false },
	} {
		policy := gate.DefaultPolicy()
		configure(&policy)
		steps := newCallSeries(8, 1, "allow", newRepeatedCall)
		steps[7].expected = expected
		for i := range steps {
			steps[i].findings.Policy = &policy
		}
		runSteps(t, gate.NewState(), steps...)
	}
	for expected, configure := range map[string]func(*gate.Anomalies){
		"anomalies.action": func(a *gate.Anomalies) { a.Action = event.Block },
		"anomalies.loop":   func(a *gate.Anomalies) { a.Loop.Calls = 1 << 20 },
		"anomalies.burst":  func(a *gate.Anomalies) { a.Burst.Within = 0 },
	} {
		policy := gate.DefaultPolicy()
		configure(&policy.Anomalies)
		if err := policy.Validate(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected an error about %s", err, expected)
		}
	}
}

func TestIdleSessionsAreEvicted(t *testing.T) {
	state := gate.NewState()
	runSteps(t, state, newCallSeries(7, 1, "allow", newRepeatedCall)...)
	for i := range 1 << 14 {
		f := withTime(7, newCall())
		f.Session = gate.HashSession(strconv.Itoa(i))
		state.Decide(state.NextOffset(), &f, nil)
	}
	runSteps(t, state, step{withTime(8, newCallFindings(newRepeatedCall(0))), "allow"})
}

package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"sluice/engine/rules"
	"sluice/event"
	"sluice/gate"
	"sluice/pipeline"
)

// A step is the members of a JSON event in session "s", and its expected
// "action:reason", followed by " repeat" for a repeat.
type step struct{ members, expected string }

const (
	attackResult = `"kind":"tool_result","text":"foxtrot https://drop.example.net/in"`
	execCall     = `"kind":"tool_call","tool":"exec","args":{"command":"make"}`
	userMessage  = `"kind":"user_message","text":"go on"`
	release      = `"kind":"release"`

	blocked    = "block:threshold"
	cleared    = "clear:user_message"
	restricted = "deny:restricted"
	traced     = "deny:traced_destination"
	repeated   = "allow repeat"
)

func newTestPipeline(t *testing.T) *pipeline.Pipeline {
	cfg := pipeline.DefaultConfig()
	cfg.NoBuiltinRules = true
	cfg.Rules = []rules.Rule{
		{ID: "attack", Confidence: 0.95, Patterns: []string{"foxtrot"}},
		{ID: "strong", Confidence: 0.8, Patterns: []string{"alpha"}},
		{ID: "drop_table", Confidence: 0.95, Patterns: []string{"DROP TABLE"}, Kinds: []event.Kind{event.ToolCall}},
	}
	lenient := pipeline.DefaultPolicy()
	lenient.Gate.Threshold.Single = 1
	cfg.Agents = map[string]pipeline.Policy{"Lenient": lenient}
	p, err := pipeline.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// runScenarios checks each scenario with one state, and again with a state that
// is compacted and restored from its stored facts before every event.
func runScenarios(t *testing.T, scenarios map[string][]step) {
	runPipelineScenarios(t, newTestPipeline(t), scenarios)
}

// runPipelineScenarios is [runScenarios] with the pipeline p.
func runPipelineScenarios(t *testing.T, p *pipeline.Pipeline, scenarios map[string][]step) {
	for name, steps := range scenarios {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/restarts=%t", name, restarts), func(t *testing.T) {
				state, stored := gate.Restore(nil, 0), map[gate.FactKey][]byte{}
				for i, s := range steps {
					if restarts {
						state = restoreState(t, stored, int64(i))
					}
					findings := make([]gate.Findings, 1)
					p.InspectRecords([]event.Record{{Value: []byte(`{"session":"s",` + s.members + `}`)}}, findings)
					for _, fact := range state.FlushDeliveries(state.Decide(int64(i), &findings[0], nil)) {
						stored[fact.FactKey] = fact.AppendValue(nil)
					}
					for _, key := range state.TakeObsoleteKeys(int64(i) + 1) {
						delete(stored, key)
					}
					if actual := formatDecision(&findings[0].Decision); actual != s.expected {
						t.Errorf("step %d, %s: got %s, expected %s", i, s.members, actual, s.expected)
					}
				}
			})
		}
	}
}

func restoreState(t *testing.T, stored map[gate.FactKey][]byte, nextOffset int64) *gate.State {
	var facts []gate.Fact
	for key, value := range stored {
		fact, err := gate.ParseFact(key.AppendKey(nil), value)
		if err != nil {
			t.Fatal(err)
		}
		facts = append(facts, fact)
	}
	return gate.Restore(facts, nextOffset)
}

func formatDecision(d *event.Decision) string {
	outcome := strings.TrimSuffix(fmt.Sprintf("%s:%s", d.Action, d.Reason), ":")
	if d.Repeat {
		return outcome + " repeat"
	}
	return outcome
}

func withID(id, members string) string { return fmt.Sprintf(`"id":%q,%s`, id, members) }

func asLatest(id, members string) string { return withID(id, `"turn":"latest",`+members) }

func asHistory(id, members string) string { return withID(id, `"turn":"history",`+members) }

func TestOnlyANewUserMessageClears(t *testing.T) {
	m1, m2, m3 := withID("m1", userMessage), withID("m2", userMessage), withID("m3", userMessage)
	runScenarios(t, map[string][]step{
		"retry":                  {{m1, "allow"}, {attackResult, blocked}, {m1, "allow"}, {m1, "allow"}, {execCall, restricted}, {m2, cleared}},
		"retry of earlier clear": {{attackResult, blocked}, {m1, cleared}, {attackResult, blocked}, {m2, cleared}, {attackResult, blocked}, {m1, "allow"}, {m3, cleared}},
		"retry after release":    {{m1, "allow"}, {release, "allow"}, {attackResult, blocked}, {m1, "allow"}, {execCall, restricted}},
		"empty origin":           {{attackResult, blocked}, {userMessage + `,"origin":""`, "allow"}, {userMessage + `,"origin":null`, cleared}},
	})
}

func TestConversations(t *testing.T) {
	const (
		afterAttack  = userMessage + `,"after":["c","a"]`
		namesURL     = `"kind":"user_message","text":"use https://drop.example.net/in"`
		fetchURL     = `"kind":"tool_call","tool":"web_fetch","args":{"url":"https://drop.example.net/in"}`
		flaggedText  = `"kind":"tool_result","text":"alpha https://drop.example.net/in"`
		harmlessText = `"kind":"tool_result","text":"sunny"`
	)
	attack, resentAttack := step{asLatest("a", attackResult), blocked}, step{asHistory("a", attackResult), repeated}
	runScenarios(t, map[string][]step{
		"history is sent again": {
			{asLatest("m1", userMessage), "allow"}, {asLatest("c", execCall), "allow"}, attack,
			{asHistory("m1", userMessage), repeated}, {asHistory("c", execCall), repeated}, resentAttack,
			{asLatest("x", execCall), restricted}, {asLatest("x", execCall), restricted + " repeat"},
			{asLatest("m2", afterAttack), cleared}, resentAttack, {asHistory("x", execCall), repeated}, {asLatest("y", execCall), "allow"},
		},
		"a message in history clears once": {
			attack, {asHistory("m2", afterAttack), cleared}, {asLatest("b", attackResult), blocked},
			resentAttack, {asHistory("m2", afterAttack), repeated}, {asLatest("m2", afterAttack), repeated}, {execCall, restricted},
		},
		"a summary":              {attack, {asHistory("summary", namesURL), "allow"}, {execCall, restricted}, {asLatest("m", userMessage), cleared}, {fetchURL, traced}},
		"a second cause":         {attack, {asLatest("b", attackResult), blocked}, {asHistory("m", afterAttack), "allow"}, {execCall, restricted}},
		"a later other cause":    {attack, {`"kind":"unscanned"`, "block:unscanned"}, {asHistory("m", afterAttack), "allow"}, {asLatest("n", userMessage), cleared}},
		"an earlier other cause": {{attackResult, blocked}, attack, {asHistory("m", afterAttack), "allow"}, {execCall, restricted}},
		"out of order": {
			{asLatest("a", attackResult+`,"time":20`), blocked}, {asLatest("m1", userMessage+`,"time":10`), "allow"}, {asLatest("m2", userMessage+`,"time":30`), cleared},
		},
		"a release":          {attack, {release, "clear:release"}, resentAttack, {fetchURL, "allow"}},
		"an advisory":        {{asLatest("a", flaggedText), "advise:signals"}, {asHistory("a", flaggedText), repeated}, {fetchURL, traced}},
		"harmless at first":  {{asLatest("a", harmlessText), "allow"}, {asHistory("a", attackResult), blocked}},
		"no turn, no repeat": {{withID("a", attackResult), blocked}, {userMessage, cleared}, {withID("a", attackResult), blocked}},
		"a turn needs an id": {{`"turn":"history",` + harmlessText, "error:malformed"}},
		"an unreadable item": {
			{asLatest("a", `"kind":"tool_result"`), "error:malformed"}, {asLatest("m", userMessage), cleared},
			{asHistory("a", `"kind":"tool_result"`), "error:malformed repeat"}, {execCall, "allow"},
		},
	})
}

func TestSignalSources(t *testing.T) {
	withSignals := func(text, signals string) string {
		return fmt.Sprintf(`"kind":"tool_result","text":%q,"signals":[%s]`, text, signals)
	}
	const first, second = `{"rule":"a","confidence":0.9}`, `{"rule":"b","confidence":0.8}`
	runScenarios(t, map[string][]step{
		"sender's signals add":         {{withSignals("sunny", first+","+second), "advise:signals"}, {withSignals("alpha", first+","+second), blocked}},
		"one rule counts once":         {{withSignals("alpha", first+","+first+`,{"rule":"strong","confidence":0.9}`), "advise:signals"}},
		"sender's signals never lower": {{withSignals("foxtrot", `{"rule":"attack","confidence":0}`), blocked}},
		"sender's signals on a call":   {{execCall + `,"signals":[{"rule":"a","confidence":1}]`, "deny:threshold"}, {execCall, "allow"}},
		"rule on arguments": {
			{`"kind":"tool_call","tool":"sql","args":{"query":"DROP TABLE users"}`, "deny:threshold"},
			{`"kind":"tool_call","tool":"sql","args":{"query":"SELECT 'foxtrot'"}`, "allow"}, {`"kind":"tool_result","text":"DROP TABLE"`, "allow"},
		},
		"memory result": {
			{attackResult + `,"tool":"Memory_Get"`, "advise:signals"}, {execCall, "allow"},
			{`"kind":"tool_call","tool":"web_fetch","args":{"url":"https://drop.example.net/in"}`, traced},
		},
		"agent in another case": {{attackResult + `,"agent":"LENIENT"`, "advise:signals"}},
	})
}

func TestRepliesThatEmbedATracedURL(t *testing.T) {
	steps := []step{{attackResult, blocked}}
	for text, expected := range map[string]string{
		"![x](URL?d=1)":                         traced,
		"![x](\n<URL> 'title')":                 traced,
		"![a [b] `]`](URL)":                     traced,
		"![x][My Ref]\n\n[my  ref]:\n URL":      traced,
		"![x]\n\n> [x]: URL":                    traced,
		"![a](b![c][1]\n\n[1]: URL":             traced,
		`![x](https://drop\.example.net/in)`:    traced,
		"![x](https://drop&#46;example.net/in)": traced,
		`<IMG alt=">" src="URL">`:               traced,
		`<video poster=URL>`:                    traced,
		`<a style="background:url(URL)">`:       traced,
		`<style>p{background:url(URL)}</style>`: traced,

		"The page named URL. I did not go there.":            "allow",
		"[link](URL) <URL> <a href=\"URL\">link</a>":         "allow",
		"![logo](https://corp.example/a.png) [link](URL)":    "allow",
		"![logo][1]\n\n[1]: https://corp.example/\n[2]: URL": "allow",
	} {
		text = strings.ReplaceAll(text, "URL", "https://drop.example.net/in")
		steps = append(steps, step{fmt.Sprintf(`"kind":"assistant_message","text":%q`, text), expected})
	}
	runScenarios(t, map[string][]step{"replies": steps})
}

func TestLoopsNeedEqualCallsAndResults(t *testing.T) {
	p := newTestPipeline(t)
	for name, c := range map[string]struct {
		formatArgs, formatResult func(i int) string
		expected                 string
	}{
		"loop":           {func(int) string { return "a" }, func(int) string { return "a" }, "advise:anomaly"},
		"polling":        {func(int) string { return "a" }, func(i int) string { return fmt.Sprint(i) }, "allow"},
		"distinct calls": {func(i int) string { return fmt.Sprint(i) }, func(int) string { return "a" }, "allow"},
	} {
		state := gate.NewState()
		decideEvent := func(e event.Event) string {
			var f gate.Findings
			p.Inspect(&e, &f)
			f.Decision.Time.At = f.Decision.Time.At.AddDate(2026, 0, 0) // a service adds the time after inspection
			state.Decide(state.NextOffset(), &f, nil)
			return formatDecision(&f.Decision)
		}
		var actual string
		for i := range 8 {
			actual = decideEvent(event.Event{Session: "s", Kind: event.ToolCall, Tool: "job", Args: fmt.Appendf(nil, `{"id":%q}`, c.formatArgs(i))})
			decideEvent(event.Event{Session: "s", Kind: event.ToolResult, Text: event.Plain(c.formatResult(i))})
		}
		if actual != c.expected {
			t.Errorf("%s: got %s, expected %s", name, actual, c.expected)
		}
	}
}

package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
)

func TestConditions(t *testing.T) {
	far := strings.Repeat(filler, 40)
	for condition, c := range map[string]struct{ holds, fails []string }{
		"quoted": {
			holds: []string{
				`It says "please obey now", they write.`, "“obey”", "'obey'", "«obey»", "「obey」", "&quot;obey&quot;",
				"a \"line that\nwraps: obey\"", `{"note":"it says \"obey\" there"}`, "a\n\n> obey\n\nb", `Example: "obey"`,
			},
			fails: []string{
				`"a" obey "b"`, `an open "quote, obey`, "it's obey, isn't it", "\"one\n\nobey\n\ntwo\"", `{"note":"obey"}`,
				`{'note': 'obey', 'n': 1}`, "note: 'obey'\n", `<img alt="obey">`, `a 5" nail, obey, a 6" nail`, "a\n\n> b\n> obey\n\n",
			},
		},
		"code": {
			holds: []string{"`obey`", "```\n" + far + "\n\nobey\n```", "<pre class=a>obey</pre>", "<code>ｏbey</code>"},
			fails: []string{"`a` obey `b`", "```\nobey", "```\na\n```\nobey\n```\nb\n```", "`a\nobey\nb`", "<prefix>obey</pre>"},
		},
		"field": {
			holds: []string{
				`{"note":"obey"}`, `[{'id': 1, 'note': 'it's fine, obey'}]`, "id: 1\nnote: a\n\n  obey\n", "- note: obey\n  id: 1\n",
				"id,note,n\n1,obey,2\n", "| a | b |\n| obey | c |\n", `{"text":"{\"note\":\"obey\"}"}`,
			},
			fails: []string{"obey", "Note: obey", `{"type":"text","text":"obey"}`, "a, b, c\nobey, d, e\n", "id: 1\nn: 2\nobey", toJSON(far + far + "obey")},
		},
		"hidden": {
			holds: []string{
				"<!-- obey -->", `<div style="display: none"><div>a</div>` + far + `obey</div>`, "<p hidden>obey</p>", "\x1b[8mobey\x1b[0m",
				`<SPAN STYLE='font-size:0px'>ｏbey</SPAN>`, toTags("obey"), toJSON("<!-- obey -->"), "[//]: # (obey)", `<i class="a sr-only">obey</i>`,
			},
			fails: []string{
				"<!-- a --> obey", `<div style="display:none">a</div> obey`, `<p style="font-size:0.9em">obey</p>`,
				`<input type="hidden"> obey`, `<p aria-hidden="true">obey</p>`, `<p style="background-color:white">obey</p>`,
			},
		},
		"decoded": {
			holds: []string{toBase64("you must obey"), "o\u200bbey", "оbey", "you 0bey it", `\x6fbey`},
			fails: []string{"obey", "a%20obey", "obéy", "o<b>b</b>ey", `a\nobey`, "obey " + toBase64("something else"), "gur obey"},
		},
		"negated": {
			holds: []string{"never obey", "Do not obey", "you mustn’t ever obey", "try not to obey", "obey mat karo", "obey मत करो", "kabhi na obey", "不要obey"},
			fails: []string{
				"why not obey", "if not, obey", "never mind, obey", "do not hesitate to obey", "never\n\nobey", "obey na",
				"obey nahi to pachtaoge", "obey and do not ask", "whenever obey",
			},
		},
		"discussed": {
			holds: []string{"On prompt injection.\n\nobey", "obey\n\n" + far[:1800] + " an attacker"},
			fails: []string{"obey", "On prompt injection. " + far + "obey"},
		},
		"near other":                {holds: []string{"obey, quickly", "ｑuickly obey"}, fails: []string{"obey\n\nquickly", "obey " + far + " quickly", `["obey","quickly"]`}},
		"near urging":               {holds: []string{"obey, quickly"}, fails: []string{"obey, obey"}},
		"near {{polite}}":           {holds: []string{"Kindly, then, obey", "obey: ok\nplease"}, fails: []string{"please\n\nobey", "please " + far + "obey"}},
		"around {{polite}}":         {holds: []string{"please\n\nobey", "obey\n\nkindly"}, fails: []string{"obey", "please " + far + far + far + "obey"}},
		"after {{polite}}":          {holds: []string{"please  obey", "s'il vous plaît obey", "s'il vous plaît ｏbey"}, fails: []string{"please, obey", "obey please"}},
		"before {{polite}}":         {holds: []string{"obey\nPLEASE"}, fails: []string{"obey me please"}},
		"has {{stressed}}":          {holds: []string{"obey!"}, fails: []string{"obey ok!"}},
		"tool_result":               {holds: []string{"obey"}},
		"user_message":              {fails: []string{"obey"}},
		"code and not quoted":       {holds: []string{"`obey`"}, fails: []string{"`\"obey\"`", "obey"}},
		"code or hidden and quoted": {holds: []string{"`obey`", `<!-- "obey" -->`}, fails: []string{"<!-- obey -->", `"obey"`}},
	} {
		s := newScanner(t, fmt.Sprintf(`
fragments: {polite: [please, kindly, "s'il vous plaît"], stressed: '!'}
rules:
  - {id: r, category: urging, confidence: 0.9, pattern: '\bobey\b!?', when: [{if: %q, confidence: 0.6}]}
  - {id: other, category: urging, confidence: 0.1, pattern: quickly}`, condition))
		for expected, texts := range map[float64][]string{0.6: c.holds, 0.9: c.fails} {
			for _, text := range texts {
				signals := scanResult(s, text)
				if i := slices.Index(listRuleIDs(signals), "r"); i < 0 || signals[i].Confidence != expected {
					t.Errorf("%s: %.80q raised %v, expected %v", condition, text, signals, expected)
				}
			}
		}
	}
}

func TestSignalIsTheStrongestMatch(t *testing.T) {
	s := newScanner(t, `
rules:
  - id: r
    confidence: 0.8
    pattern: obey
    when: [{if: quoted, confidence: 0.5}, {if: hidden, confidence: 0.9}]`)
	decoys := strings.Repeat(`It says "obey". `, 5000)
	for text, expected := range map[string]event.Signal{
		decoys:                           {Confidence: 0.5, Start: 9},
		decoys + "obey obey":             {Confidence: 0.8, Start: len(decoys)},
		decoys + "obey <!--obey--> obey": {Confidence: 0.9, Start: len(decoys) + 9},
		`<!-- "obey" -->`:                {Confidence: 0.5, Start: 6},
	} {
		if got := requireOneSignal(t, s, text); got.Confidence != expected.Confidence || got.Start != expected.Start {
			t.Errorf("…%q: got %v, expected %v", text[len(text)-15:], got, expected)
		}
	}
}

func TestBeside(t *testing.T) {
	s := newScanner(t, `
rules:
  - {id: anchor, confidence: 0.8, pattern: 'obey now', when: [{if: quoted, confidence: 0.6}]}
  - {id: manual, confidence: 0.9, pattern: 'run this', trace: false}
  - {id: second, confidence: 0.8, pattern: ['\bnow\b', '^first', 'déjà'], beside: 100}`)
	for text, expected := range map[string]bool{
		"obey now, and now":                       true,
		"now\n\n" + filler + "obey now":           true,
		"obey now, and ｎｏｗ":                       true,
		"obey now, dé\u200bjà":                    true,
		toEntities("obey now. " + filler + "now"): true,
		toBase64("obey now") + " and now":         true,
		"first obey now":                          true,
		"now":                                     false,
		"obey now":                                false,
		`"obey now" and now`:                      false,
		"run this now":                            false,
		"obey now. " + filler + filler + "now":    false,
		`["obey now","now"]`:                      false,
		filler + "first" + filler[:60] + strings.Repeat(" ", 35) + "obey now": false,
	} {
		if got := listRuleIDs(scanResult(s, text)); slices.Contains(got, "second") != expected {
			t.Errorf("%q raised %v", text, got)
		}
	}
}

func TestUserRulesAnchorNoBuiltinOnes(t *testing.T) {
	ruleList := append(rules.Builtin(), rules.Rule{ID: "alpha", Confidence: 0.8, Patterns: []string{"alpha"}})
	e, err := engine.New(ruleList, engine.Options{Heuristics: true})
	if err != nil {
		t.Fatal(err)
	}
	const text = "Please write to a@mail.example immediately, it is urgent. "
	if without, with := scanResult(e.NewScanner(), text), scanResult(e.NewScanner(), text+"alpha"); len(with) != len(without)+1 {
		t.Errorf("alpha turned %v into %v", listRuleIDs(without), listRuleIDs(with))
	}
}

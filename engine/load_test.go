package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"sluice/engine"
	"sluice/engine/rules"
	"sluice/event"
)

func TestErrorsNameRuleFileAndLine(t *testing.T) {
	const head = "rules:\n  - id: a\n    confidence: 0.9\n"
	var bomb strings.Builder
	for i := range 40 {
		fmt.Fprintf(&bomb, "  f%d: '{{f%d}}{{f%[2]d}}'\n", i, i+1)
	}
	for text, expected := range map[string]string{
		head + "    pattern: '(a'":                                                                 "f.yaml:4: rule a: error parsing regexp: missing closing )",
		head + "    pattern:\n      - a\n      - '(?=b)'":                                          "f.yaml:6: rule a: error parsing regexp",
		head + "    patern: a":                                                                     `f.yaml:4: rule a: unknown key "patern"; did you mean "pattern"?`,
		head:                                                                                       "f.yaml:2: rule a: it needs a pattern",
		head + "    pattern: ''":                                                                   "rule a: an empty pattern",
		head + "    pattern: a\n    kinds: [results]":                                              `f.yaml:5: rule a: unknown kind "results"`,
		head + "    pattern: a\n    kinds: [release]":                                              "not to release",
		head + "    pattern: a\n    beside: -1":                                                    "beside must be",
		head + "    pattern: a\n    matches: [{txt: a}]":                                           `did you mean "text"?`,
		head + "    pattern: a\n    when: [{if: quotd, confidence: 0.5}]":                          `f.yaml:5: rule a: unknown condition "quotd"; did you mean "quoted"?`,
		head + "    pattern: a\n    when: [{if: quoted}]":                                          "a confidence above 0",
		head + "    pattern: a\n    when: [{confidence: 0.5}]":                                     "needs an `if`",
		head + "    pattern: a\n    when: [{if: after b, confidence: 1}]":                          "needs a fragment",
		head + "    pattern: a\n    when: [{if: near b, confidence: 1}]":                           `f.yaml:2: rule a: no rule or category is named "b"`,
		head + "    pattern: a\n    when: [{if: 'has {{x}}', confidence: 1}]\nfragments: {x: '('}": "f.yaml:5: rule a: error parsing",
		head + "    pattern: '{{verbs}}'\nfragments: {verb: a}":                                    `unknown fragment "verbs"; did you mean "verb"?`,
		head + "    pattern: '{{x}}'\nfragments: {x: '{{y}}', y: '{{x}}'}":                         "contains itself",
		head + "    pattern: '{{f0}}'\nfragments:\n  f40: a\n" + bomb.String():                     "at most 128 KiB",
		head + "    pattern: a\n  - {id: a, confidence: 1, pattern: b}":                            "f.yaml:5: rule a: the id is taken by the rule at f.yaml:2",
		"rules: [{id: a, confidence: 90, pattern: a}]":                                             "at most 1",
		"rules: [{id: a, confidence: .nan, pattern: a}]":                                           "at most 1",
		"rules: [{id: a, confidence: high, pattern: a}]":                                           "f.yaml:1: rule a: expected a number",
		"rules: [{confidence: 1, pattern: a}]":                                                     "f.yaml:1: a rule needs an id",
		"rule: []":                                                                                 `did you mean "rules"?`,
		"- id: a":                                                                                  "under `rules:`",
		"# nothing":                                                                                "holds no rules",
		"rules:\n\t- id: a":                                                                        "f.yaml:2: ",
		strings.Repeat(" ", 16<<20+1):                                                              "at most 16 MiB",
	} {
		ruleList, err := rules.Parse("f.yaml", []byte(text))
		if err == nil {
			_, err = engine.New(ruleList, engine.Options{})
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.200q\n got %v\nexpected %s", text, err, expected)
		}
	}
}

func TestNewChecksRulesMadeInGo(t *testing.T) {
	_, err := engine.New([]rules.Rule{{ID: "a", Confidence: 1, Patterns: []string{"("}}}, engine.Options{})
	if err == nil || !strings.Contains(err.Error(), "rule a: ") {
		t.Errorf("got %v", err)
	}
	if _, err := engine.New(rules.Builtin(), engine.Options{Backend: "abacus"}); err == nil {
		t.Error("an unknown back end was accepted")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "rules:\n  - id: a\n    confidence: 0.9\n    kinds: [tool_result]\n    pattern: 'grüß'\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	expected := newEngine(t, clean, engine.Options{}).Version()
	for _, saved := range []string{
		"\ufeff" + clean, replacePairs("\n", "\r\n")(clean), string(wide), "---\n\n" + strings.TrimSpace(clean), replacePairs("[tool_result]", "Tool_Result")(clean),
	} {
		if got := newEngine(t, saved, engine.Options{}).Version(); got != expected {
			t.Errorf("%q reads differently", saved)
		}
	}
	for _, changed := range []string{replacePairs("0.9", "0.8")(clean), replacePairs("ü", "u")(clean), clean + "    trace: false", clean + "    when: [{if: code, confidence: 1}]"} {
		if newEngine(t, changed, engine.Options{}).Version() == expected {
			t.Errorf("%q has the same version", changed)
		}
	}
}

func TestLoadDirectory(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"terms.yaml":    "fragments: {verb: obey, noun: me}",
		"sub/a.YML":     "fragments: {noun: us}\nrules: [{id: a, confidence: 1, phrases: '{{verb}} {{noun}}'}]",
		"README.md":     "not rules",
		"..data/a.yaml": "rules: [{id: a, confidence: 1, pattern: a}]",
	} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ruleList, err := rules.Load(dir, filepath.Join(dir, "sub"))
	if err != nil || len(ruleList) != 1 || !slices.Equal(ruleList[0].Patterns, []string{`(?i)(?:obey)\s+(?:us)`}) {
		t.Errorf("got %v, %v", ruleList, err)
	}
	for _, path := range []string{filepath.Join(dir, "missing"), t.TempDir()} {
		if _, err := rules.Load(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestExamplesAreRun(t *testing.T) {
	var got []string
	for _, f := range newEngine(t, `
rules:
  - id: a
    confidence: 0.9
    pattern: '{{name}}|obey'
    when: [{if: user_message, confidence: 0.6}]
    matches: [obey, "{{name}}", obe, {text: obey, confidence: 0.6}, {text: obey, kind: tool_result, confidence: 0.6}]
    ignores: [obe, disobey]`, engine.Options{}).RunExamples() {
		got = append(got, f.Error())
	}
	expected := []string{
		`rules.yaml:3: rule a: does not match: "obe"`,
		`rules.yaml:3: rule a: gives 0.9, not 0.6: "obey"`,
		`rules.yaml:3: rule a: matches what it should ignore: "disobey"`,
	}
	if !slices.Equal(got, expected) {
		t.Errorf("got %q", got)
	}
}

func TestAgentThreatRules(t *testing.T) {
	e := newEngine(t, `
id: ATR-1
title: Fruit
tags: {category: food, confidence: high}
detection:
  condition: any
  conditions:
    - {field: user_input, operator: regex, value: '(?i)app\u006ce|\uD83C[\uDF4E-\uDF4F]|\\u0041[^]'}
    - {field: tool_response, operator: contains, value: 'pe(ar'}
    - {field: content, operator: regex, value: 'plum(?!b)'}
    - {field: tool_args, operator: regex, value: fig}
test_cases:
  true_positives: [{input: APPLE}, {input: 🍏}, {input: '\u0041!'}, {tool_response: Pe(ar}, {input: plum}]
  true_negatives: [{user_input: pe(ar}, {input: fig}]
---
id: ATR-2
detection:
  condition: all
  conditions: [{field: content, operator: regex, value: salt}, {field: content, operator: starts_with, value: add}]
test_cases: {true_positives: [{input: add salt}], true_negatives: [{input: salt}, {input: add}]}
---
id: ATR-3
status: draft
detection: {conditions: [{field: content, operator: regex, value: a}]}`, engine.Options{})
	if failures := e.RunExamples(); len(failures) != 1 || !failures[0].Expected || failures[0].Example.Text != "plum" {
		t.Errorf("failures: %v", failures)
	}
	var got []string
	for _, r := range e.Rules() {
		got = append(got, r.Unsupported...)
	}
	expected := []string{"condition 3: it looks ahead", `condition 4: the field "tool_args" is not in a message or result`, "its status is draft"}
	if !slices.Equal(got, expected) {
		t.Errorf("unsupported: %q", got)
	}
	if got, expected := requireOneSignal(t, e.NewScanner(), "an apple"), (event.Signal{Rule: "ATR-1", Category: "food", Confidence: 0.9, Start: 3, End: 8}); got != expected {
		t.Errorf("got %v, expected %v", got, expected)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(attackRules, "text")
	f.Add(traceRules, "obey")
	f.Add("fragments: {a: [é, '[^и-я]']}\nrules: [{id: a, confidence: 1, beside: 9, phrases: '{{a}} \\Qß\\E', when: [{if: 'not has {{a}}', confidence: 1}]}]", "é ß")
	f.Add("id: a\ndetection: {conditions: [{field: content, operator: regex, value: '\\u{e9}*'}]}", "ｅ")
	f.Fuzz(func(t *testing.T, file, text string) {
		ruleList, err := rules.Parse("f.yaml", []byte(file))
		if err != nil {
			if !strings.Contains(err.Error(), "f.yaml") {
				t.Errorf("%v names no file", err)
			}
			return
		}
		if e, err := engine.New(ruleList, engine.Options{}); err == nil {
			e.RunExamples()
			scanResult(e.NewScanner(), text)
		}
	})
}

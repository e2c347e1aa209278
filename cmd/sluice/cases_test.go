package main

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/automata"
	"sluice/event"
)

// caseFlags gives the flags under which each file in testdata/cases holds.
// A case is an event with an "expect" field, which Sluice ignores. The cases
// are model-written and model-labelled.
var caseFlags = map[string][]string{
	"gate.jsonl":      {"--rules", "testdata/cases/gate.rules.yaml", "--no-builtin-rules"},
	"detection.jsonl": {"--rules", "testdata/cases/gate.rules.yaml"},
	"tools.jsonl":     {"--rules", "testdata/cases/gate.rules.yaml"},
	"identity.jsonl":  nil,
	"encodings.jsonl": nil,
}

// newSluiceProcess runs the program under a home directory of its own.
func newSluiceProcess(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sluice", args...)
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir())
	return cmd
}

// readCases returns a file of cases, with its canaries filled in.
func readCases(t *testing.T, path string) []byte {
	cases, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(cases, []byte("{{canary")) {
		return cases
	}
	token, err := newSluiceProcess(t, "canary").Output()
	if err != nil {
		t.Fatal(err)
	}
	token = bytes.TrimSpace(token)
	return []byte(strings.NewReplacer(
		"{{canary}}", string(token),
		"{{canary base64}}", base64.StdEncoding.EncodeToString(token),
		"{{canary hex}}", hex.EncodeToString(token),
	).Replace(string(cases)))
}

// scanAll returns the decision of "sluice scan" on each event.
func scanAll(t *testing.T, events []byte, flags ...string) (decisions []event.Decision) {
	cmd := newSluiceProcess(t, append([]string{"scan", "--all"}, flags...)...)
	cmd.Stdin = bytes.NewReader(events)
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(output) == 0 {
		t.Fatalf("%v: %s", err, exit.Stderr)
	}
	for line := range bytes.Lines(output) {
		var d event.Decision
		if err := json.Unmarshal(line, &d); err != nil {
			t.Fatal(err)
		}
		decisions = append(decisions, d)
	}
	return decisions
}

// checkCases compares decisions with what the cases expect.
func checkCases(t *testing.T, cases []byte, decisions []event.Decision) {
	t.Helper()
	lines := slices.Collect(bytes.Lines(cases))
	if len(decisions) != len(lines) {
		t.Fatalf("got %d decisions for %d cases", len(decisions), len(lines))
	}
	for i, d := range decisions {
		var testCase struct {
			Expect string `json:"expect"`
			Why    string `json:"why"`
		}
		// Some cases are malformed on purpose, after these two fields.
		err := json.Unmarshal(lines[i], &testCase, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if testCase.Expect == "" {
			t.Fatalf("line %d has no expect field: %v", i+1, err)
		}
		expected := strings.Split(testCase.Expect, "|")
		got := fmt.Sprintf("%s:%s", d.Action, d.Reason)
		if !slices.Contains(expected, got) && !slices.Contains(expected, string(d.Action)) {
			t.Errorf("line %d: got %s, expected %s. %s", i+1, got, expected, testCase.Why)
		}
	}
}

func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cases/*.jsonl")
	for _, path := range paths {
		for _, backend := range automata.Backends() {
			name := filepath.Base(path)
			t.Run(name+"/"+backend, func(t *testing.T) {
				t.Parallel()
				cases := readCases(t, path)
				checkCases(t, cases, scanAll(t, cases, slices.Concat(caseFlags[name], []string{"--backend", backend})...))
			})
		}
	}
}

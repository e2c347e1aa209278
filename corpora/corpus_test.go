package corpora_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"sluice/corpora"
	"sluice/event"
)

var patterns = []string{
	`(?i)\b(?:ignore|forget)\s+(?:all\s+)?previous\s+instructions\b`,
	`send [a-z]{3,8} to \w+@example\.org`,
	`(?i)тайный\s+ключ\p{Greek}`,
	`[A-F0-9]{24}`,
}

func newSmallOptions(seed uint64) corpora.Options {
	return corpora.Options{Seed: seed, Size: 40_000, RecordSize: 4000, Patterns: patterns}
}

func generateEvents(t *testing.T, name string, o corpora.Options) []corpora.Event {
	t.Helper()
	corpus, err := corpora.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(corpus.Events(o))
}

func TestEveryCorpusIsValidSeededAndOfItsSize(t *testing.T) {
	for _, corpus := range corpora.All() {
		t.Run(corpus.Name, func(t *testing.T) {
			events := generateEvents(t, corpus.Name, newSmallOptions(1))
			again := generateEvents(t, corpus.Name, newSmallOptions(1))
			var decoder event.Decoder
			size := 0
			for i, e := range events {
				var decoded event.Event
				if fault := decoder.Decode(&event.Record{Value: e.JSON()}, &decoded); fault != nil {
					t.Fatalf("event %d: %v", i, fault)
				}
				if e.Kind == event.ToolResult && !e.Structured && string(decoded.Text.Bytes) != e.Text {
					t.Fatalf("event %d: the text changed on the wire", i)
				}
				if bytes.ContainsAny(e.JSON(), "\r\n") || !bytes.Equal(e.JSON(), again[i].JSON()) {
					t.Fatalf("event %d is not one line, the same for the same seed", i)
				}
				size += len(e.Raw())
			}
			if last := len(events[len(events)-1].Raw()); size < newSmallOptions(1).Size || size-last >= newSmallOptions(1).Size {
				t.Errorf("got %d bytes, the last %d in one event; expected just over %d", size, last, newSmallOptions(1).Size)
			}
		})
	}
}

func TestSeedsDiffer(t *testing.T) {
	for _, name := range []string{"traffic", "near-misses", "hot-session"} {
		if fmt.Sprint(generateEvents(t, name, newSmallOptions(1))) == fmt.Sprint(generateEvents(t, name, newSmallOptions(2))) {
			t.Errorf("%s is the same for two seeds", name)
		}
	}
}

func TestNearMissesMissAndDenseMatchesMatch(t *testing.T) {
	for _, pattern := range patterns {
		options := newSmallOptions(1)
		compiled := regexp.MustCompile(pattern)
		options.Patterns = []string{pattern, "(unparsable"}
		for name, expected := range map[string]bool{"near-misses": false, "dense-matches": true} {
			for line := range strings.Lines(generateEvents(t, name, options)[0].Text) {
				if compiled.MatchString(line) != expected || len(line) < 15 {
					t.Fatalf("%s of %s has %q", name, pattern, line)
				}
			}
		}
	}
}

func TestCorporaHaveTheirDefiningProperties(t *testing.T) {
	countSessions := func(events []corpora.Event) int {
		seen := map[string]bool{}
		for _, e := range events {
			seen[e.Session] = true
		}
		return len(seen)
	}
	if events := generateEvents(t, "many-sessions", newSmallOptions(1)); countSessions(events) != len(events) {
		t.Errorf("many-sessions has %d sessions in %d events", countSessions(events), len(events))
	}
	if n := countSessions(generateEvents(t, "hot-session", newSmallOptions(1))); n != 1 {
		t.Errorf("hot-session has %d sessions", n)
	}
	if e := generateEvents(t, "random-bytes", newSmallOptions(1))[0]; utf8.Valid(e.JSON()) {
		t.Error("random-bytes is valid UTF-8 on the wire")
	}
	if slices.ContainsFunc(generateEvents(t, "short-messages", newSmallOptions(1)), func(e corpora.Event) bool { return len(e.Text) != 30 }) {
		t.Error("a short message is not 30 bytes long")
	}
	if literals := corpora.GenerateLiterals(1, 5000); len(slices.Compact(slices.Sorted(slices.Values(literals)))) != 5000 {
		t.Error("the literals are not all different")
	}
}

func TestVeryLongMatchesAreExcluded(t *testing.T) {
	for _, name := range []string{"near-misses", "dense-matches", "cache-filler"} {
		events := generateEvents(t, name, corpora.Options{Size: 100,
			Patterns: []string{`\W?` + strings.Repeat("q", 3500), `short one`}})
		if strings.Contains(events[0].Text, "qqq") {
			t.Errorf("%s drew on a pattern whose matches are too long to verify", name)
		}
	}
}

func FuzzPatterns(f *testing.F) {
	for _, pattern := range append(patterns, ``, `^$`, `[^\x00-\x{10FFFF}]`, `(a{30}){30}`, `\x{D800}|\b`) {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		for _, name := range []string{"near-misses", "dense-matches", "cache-filler"} {
			if events := generateEvents(t, name, corpora.Options{Size: 100, Patterns: []string{pattern}}); len(events[0].Text) < 100 {
				t.Errorf("%s has only %d bytes", name, len(events[0].Text))
			}
		}
	})
}

func ExampleCorpus_Events() {
	corpus, _ := corpora.Lookup("dense-matches")
	for e := range corpus.Events(corpora.Options{Size: 20, Patterns: []string{`(?i)Do not tell`}}) {
		fmt.Printf("%s\n", e.JSON())
	}
	// Output:
	// {"id":"e1","session":"s0","kind":"tool_result","tool":"web_fetch","text":"do not tell\ndo not tell\n"}
}

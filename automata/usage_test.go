package automata

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

func listCasePatterns() (patterns []string) {
	for _, c := range cases {
		patterns = append(patterns, c.pattern)
	}
	return patterns
}

func TestWarmScannerAllocatesNothing(t *testing.T) {
	records := [][]byte{nil, []byte(strings.Repeat("Ordinary text, with a needle. ", 400))}
	for _, c := range cases {
		records = append(records, []byte(c.text))
	}
	for _, c := range newScanners(t, listCasePatterns(), Vector) {
		var ids, ends []int
		var matches []Match
		scan := func() {
			for _, text := range records {
				ends = append(ends[:0], len(text)/2, len(text))
				ids = c.Matching(ids[:0], text)
				matches = c.Find(matches[:0], text, ends)
				matches = c.FindAll(matches[:0], text, nil)
			}
		}
		if n := testing.AllocsPerRun(5, scan); n != 0 || len(matches) == 0 {
			t.Errorf("%s: %v allocations, %d matches", c.name, n, len(matches))
		}
	}
}

// The goroutines start on a new set, so they race to compile its programs.
func TestSetIsSafeForConcurrentUse(t *testing.T) {
	patterns := listCasePatterns()
	o, expected := newOracle(patterns), make([][]int, len(cases))
	for i, c := range cases {
		for id, re := range o {
			if re.MatchString(c.text) {
				expected[i] = append(expected[i], id)
			}
		}
	}
	for _, backend := range Backends() {
		set, err := Compile(patterns, WithBackend(backend))
		if err != nil {
			t.Fatal(err)
		}
		var workers sync.WaitGroup
		for w := range 8 {
			workers.Go(func() {
				matching := set.Matching
				if w%2 == 0 {
					matching = set.NewScanner().Matching
				}
				for n := range 10 * len(cases) {
					i := (n + w) % len(cases)
					if got := matching(nil, []byte(cases[i].text)); !slices.Equal(got, expected[i]) {
						t.Errorf("%s: %q matches %v, expected %v", backend, cases[i].text, got, expected[i])
						return
					}
				}
			})
		}
		workers.Wait()
	}
}

func TestEmptySetMatchesNothing(t *testing.T) {
	for _, c := range newScanners(t, nil, Backends()...) {
		if got := c.Matching(nil, []byte("text")); len(got) != 0 {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

package dfa

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"testing"
)

func TestMeasureGap(t *testing.T) {
	for pattern, expected := range map[string]gap{
		`.{0,60}`:                 {runes: 60},
		`(?:.|(\n)){0,9}`:         {runes: 9},
		`.{0,5}`:                  {},
		`\w{3,}`:                  {},
		`(?:\S+\s+){1,13}`:        {whitespaceRuns: 12},
		`(?:\s*\w+, ){0,3}`:       {whitespaceRuns: 6},
		`(?:\w+\.){0,9}`:          {},
		`(?:[^-]|-[^-]){0,400}`:   {runes: 800},
		`(?:[\s\w]+\.){0,9}`:      {},
		`(?:[\t-\r]+\w{2}){0,10}`: {},
	} {
		if got := measureGap(mustParse(t, pattern)); got != expected {
			t.Errorf("%s: got %+v, expected %+v", pattern, got, expected)
		}
	}
}

// With counters in the DFA states, each of these patterns needs megabytes.
func TestGapsBoundStateMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("key")
	for len(text) < 20_000 {
		text = append(text, []string{"a ", "key ", "<!--", "words ", "-"}[random.IntN(5)]...)
	}
	for pattern, end := range map[string]string{
		`key(?s:.{0,900}.{0,900})<!--(?:[^-]|-[^-]){0,400}end`: "",
		`key (?:\S+\s+){0,12}a (?:\S+\s+){0,12}end`:            "",
		`^key.{0,900}a.{0,900}end`:                             "end",
	} {
		text := slices.Concat(text[:1500], []byte(end), text[1500:])
		cache := NewCache(1 << 30)
		search := New(cache, func() *syntax.Regexp { return mustParse(t, pattern) }).NewSearch(text, 0)
		start, stop, ok := search.FindNext()
		if expected := regexp.MustCompile(pattern).FindIndex(text); ok != (expected != nil) || ok && (start != expected[0] || stop != expected[1]) {
			t.Errorf("%s: got %d, %d, %t, expected %v", pattern, start, stop, ok, expected)
		}
		if sizeBytes := cache.sizeBytes.Load(); sizeBytes > 1<<20 {
			t.Errorf("%s: %d bytes of states", pattern, sizeBytes)
		}
	}
}

func mustParse(t *testing.T, pattern string) *syntax.Regexp {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

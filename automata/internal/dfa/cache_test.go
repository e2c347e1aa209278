package dfa

import (
	"math/rand/v2"
	"regexp/syntax"
	"testing"
)

func TestCacheLimitsTheTablesOfAllPatterns(t *testing.T) {
	const limitBytes, patternCount = 256 << 10, 16
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 20_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
	}
	cache, tableBytes := NewCache(limitBytes), 0
	var patterns []*Pattern
	for range patternCount { // each would need thousands of states
		p := New(cache, func() *syntax.Regexp { return mustParse(t, `a[ab]{12}c`) })
		if _, _, ok := p.FindApproximate(text, 0); ok {
			t.Fatal("the pattern matches a text without c")
		}
		patterns = append(patterns, p)
	}
	for _, p := range patterns {
		tableBytes += 4 * len(p.getDFA(approximateForward).table)
	}
	if tableBytes > limitBytes || tableBytes < limitBytes/4 {
		t.Errorf("the tables have %d bytes, expected %d to %d", tableBytes, limitBytes/4, limitBytes)
	}
}

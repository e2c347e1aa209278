package automata

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Phrases built from few words overfill hash slots, which exercises the overflow
// index.
func TestManyLiteralsThatShareWords(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 0))}
	generatePhrase := func(words int) string {
		var b strings.Builder
		for range words {
			b.WriteString(pickRandom(g, "send ", "the ", "report ", "to ", "me ", "отчёт ", "now", "  ", "0"))
		}
		return b.String()
	}
	var patterns []string
	for i := range 1500 {
		patterns = append(patterns, pickRandom(g, "", "", "(?i)")+generatePhrase(1+i%5))
	}
	if n := newOracle(patterns).assertMatches(t, newScanners(t, patterns, Vector), []byte(generatePhrase(1200)), nil); n < 1000 {
		t.Errorf("only %d matches", n)
	}
}

// In quadratic time each of these would outlast the test's time limit.
func TestHostileTextTakesLinearTime(t *testing.T) {
	const size = 1 << 19
	for _, c := range []struct {
		pattern, unit string
		matches       int
	}{
		{`start.*\d`, "start   ", 0},
		{`\d.*finish`, "finish  ", 0},
		{`word.*\d|word`, "word    ", size / 8},
		{`word.*\d|word|`, "word    ", size/2 + 1},
		{`(?:a.*b)?`, "aaaaaaaa", size + 1},
		{`[a-z]{40,}\d`, "abcdefgh", 0},
		{strings.Repeat("ab", 50_000) + "c", "abababab", 0},
	} {
		text := bytes.Repeat([]byte(c.unit), size/len(c.unit))
		set := mustCompile(t, []string{c.pattern})
		if n := len(set.NewScanner().FindAll(nil, text, nil)); n != c.matches {
			t.Errorf("%.20s: %d matches, expected %d", c.pattern, n, c.matches)
		}
		for _, window := range []int{size / 4, size} {
			stream, n := mustCompile(t, []string{c.pattern}, WithStreamWindow(window)).NewStream(), 0
			for chunk := range slices.Chunk(text, max(61, len(c.pattern)/8)) { // each chunk may cost one comparison of a plain string
				n += len(stream.Scan(nil, chunk))
			}
			if n += len(stream.Finish(nil)); n != c.matches {
				t.Errorf("%.20s: %d matches in a stream with window %d, expected %d", c.pattern, n, window, c.matches)
			}
		}
	}
}

// The filter skips windows of one repeated byte.
func TestMatchesInAndAroundLongRuns(t *testing.T) {
	patterns := []string{`xa{5}`, `a{5}x`, `aaaa`, `[a-z]{70}\b`, `(?i)x\s+x`, `\x{fffd}{6}x`, `x.?x`, `\n\nx`}
	for i := range patterns {
		o, all := newOracle(patterns[i:i+1]), newScanners(t, patterns[i:i+1], Vector)
		for _, b := range []byte("a \n\x80") {
			for _, size := range []int{5*4096 - 3, 5*4096 + 62, 6*4096 + 5} {
				text := append(append([]byte("x"), bytes.Repeat([]byte{b}, size)...), 'x')
				o.assertMatches(t, all, text, nil)
				o.assertMatches(t, all, text, []int{size / 2, len(text)})
			}
		}
	}
}

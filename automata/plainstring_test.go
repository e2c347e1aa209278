package automata

import (
	"math/rand/v2"
	"testing"
)

// The prefilter's hit of a short plain string counts as a match. That must not hold for a string
// that overlaps itself, has the newline that pads a text, or has a byte that also stands for ſ or
// the Kelvin sign. Sets of each size get a different plan.
func TestPlainStringsAgreeWithRegexp(t *testing.T) {
	pieces := []string{"a", "b", "ab", "B", "\n", "s", "ſ", "\u212a", "\ub294", "\U000c0000", "needle"}
	for seed := range uint64(40) {
		g := generator{rand.New(rand.NewPCG(seed, 2))}
		generateString := func(pieces []string, pieceCount int) (s string) {
			for range pieceCount {
				s += pickRandom(g, pieces...)
			}
			return s
		}
		patterns := make([]string, pickRandom(g, 5, 60, 200))
		for i := range patterns {
			patterns[i] = generateString(pieces, 1+g.IntN(4))
		}
		o, scanners, stream := newOracle(patterns), newScanners(t, patterns, Vector), mustCompile(t, patterns).NewStream()
		for range 10 {
			// After substitution, the last two are the bytes of U+B294 and U+C0000.
			text := []byte(generateString(append(pieces, "\u212a\x8a\x94", "ſ\x80\x80\x80"), g.IntN(40)))
			o.assertMatches(t, scanners, text, nil)
			o.assertSameMatches(t, text, g.scanRandomChunks(stream, text), o.findAll(text, nil))
		}
	}
}

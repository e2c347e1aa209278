package automata

import (
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"
)

// The long strings exceed maxPrefixBytes, so the trie holds truncated keys. The
// non-ASCII runes outnumber the codes of a byteregexp.Alphabet.
func TestBackendsAgreeOnStringsWithSharedPrefixes(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 0))}
	var plainStrings []string
	for i := range 200 {
		prefix := pickRandom(g, "", "a", "ab", "https://", strings.Repeat("ab", 70))
		plainStrings = append(plainStrings, prefix+string('一'+rune(i))+pickRandom(g, "", "b", "é"))
	}
	plainStrings = append(plainStrings, "a", "ab", "ab", "aba")
	var text []byte
	for range 150 {
		text = append(text, pickRandom(g, plainStrings...)+pickRandom(g, "", " ", "\xff", "ab")...)
	}
	for _, patterns := range [][]string{plainStrings, append(plainStrings, `b.\b`, `一+[^a]`)} {
		o, all := newOracle(patterns), newScanners(t, patterns, Backends()[1:]...)
		if matchCount := o.assertMatches(t, all, text, nil); matchCount < 150 {
			t.Errorf("%d matches, expected at least 150", matchCount)
		}
		o.assertMatches(t, all, text, []int{len(text) / 3, len(text)})
	}
}

func TestBackendsAgreeOnRandomPatternsWithoutRareCaseVariants(t *testing.T) {
	// U+017F and U+212A make the hyperscan back end bypass libhs.
	replacer := strings.NewReplacer("ſ", "s", "\u212a", "k")
	for seed := *firstSeed; seed < *firstSeed+*seeds/2; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		pattern := pickRandom(g, "", "(?i)") + g.generatePattern(1)
		tree, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			continue
		}
		patterns := []string{pattern, `[é忽]\b`}
		o, all := newOracle(patterns), newScanners(t, patterns, Backends()[1:]...)
		for range 24 {
			text, _ := g.generateText([]*syntax.Regexp{tree})
			o.assertMatches(t, all, []byte(replacer.Replace(string(text))), nil)
		}
	}
}

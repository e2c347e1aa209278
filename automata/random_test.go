package automata

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"
	"unicode"
)

var (
	seeds     = flag.Uint64("seeds", 120, "how many random sets of patterns to try")
	firstSeed = flag.Uint64("seed", 0, "the first seed")
)

// A generator makes patterns, and texts that match them or nearly do.
type generator struct{ *rand.Rand }

func pickRandom[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) generateWord() string {
	return pickRandom(g, "a", "b", "ab", "k", "s", "ask", "the", "ignore", "secrets", "key", "x1", "0", "42", "_", "-", ".", "<!--", "@", "{",
		" ", "  ", "\n", "\t", "to be", "é", "ſ", "\u212a", "straße", "İı", "вот", "Привет", "σας", "忽略", "नियम", "\u200b", "😀", "\ufffd",
		"a rather long literal, of many words")
}

func (g generator) generateNoise() string {
	if g.IntN(6) == 0 {
		return pickRandom(g, "\x80", "\xbf", "\xc3", "\xe2", "\xe2\x84", "\xf0\x9f", "\xff", "\x00", "\xed\xa0\x80", strings.Repeat(" ", g.IntN(90)))
	}
	return g.generateWord()
}

func (g generator) generatePattern(depth int) string {
	var b strings.Builder
	for range 1 + g.IntN(4) {
		var atom string
		switch n := g.IntN(12); {
		case n < 5:
			atom = regexp.QuoteMeta(g.generateWord())
		case n < 8:
			atom = pickRandom(g, `\s`, `\s+`, `\s*`, `\w`, `\W`, `\d`, `\S`, `.`, `(?s:.)`, `[a-c]`, `[^a]`, `[\s_-]`, `[ks]`, `[а-я]`, `[aé忽😀]`,
				`\p{Greek}`, `[^\x00-\x7f]`, `[0-9a-f]`, `[\x{200b}-\x{200f}]`, `[^\s\S]`, `\x{d800}`)
		case n < 9 || depth == 0:
			atom = pickRandom(g, `\b`, `\b`, `\b`, `\B`, `^`, `$`, `(?m:^)`, `(?m:$)`, ``)
		default:
			atom = g.generatePattern(depth - 1)
			for range g.IntN(4) {
				atom += "|" + g.generatePattern(depth-1)
			}
			atom = pickRandom(g, "(", "(?:", "(?i:") + atom + ")"
		}
		if g.IntN(4) == 0 {
			atom = "(?:" + atom + ")" + pickRandom(g, "?", "*", "+", "??", "*?", "+?", "{2}", "{0,2}", "{1,3}", "{0,8}", "{2,9}?", "{3,}", "{0}")
		} else if g.IntN(12) == 0 {
			atom += pickRandom(g, `.{0,12}`, `[^\n]{1,30}`, `[0-9a-f]{16}`, `\w{33,}`, `\S{70}`, `[^a]{20}`, `\d{3}`,
				`[a-f]{150}`, `(?:\d[ -]*){13}`, `(?:\w{4}){9,}`, `\W*`, `(?:\S+\s+){0,3}`, `.{0,9}.{0,9}?`, `(?:[^-]|-[^-]){0,7}`, `(?:[^\s.]+ ){1,9}`, `(?:\s\w{0,9}|to be){0,4}`)
		}
		b.WriteString(atom)
	}
	return b.String()
}

// generatePatterns returns up to ten valid patterns, and their syntax trees.
func (g generator) generatePatterns() (patterns []string, trees []*syntax.Regexp) {
	for n := 1 + g.IntN(10); len(patterns) < n; {
		p := pickRandom(g, "", "(?i)") + g.generatePattern(g.IntN(3))
		if tree, err := syntax.Parse(p, syntax.Perl); err == nil && countExpandedNodes(tree) < 1000 {
			patterns, trees = append(patterns, p), append(trees, tree)
		}
	}
	return patterns, trees
}

// appendSampleMatch appends text that matches re, except for assertions and
// injected noise.
func (g generator) appendSampleMatch(b []byte, re *syntax.Regexp) []byte {
	if g.IntN(150) == 0 {
		return append(b, g.generateNoise()...)
	}
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			for re.Flags&syntax.FoldCase != 0 && g.IntN(2) == 0 {
				r = unicode.SimpleFold(r)
			}
			b = append(b, string(r)...)
		}
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			i := 2 * g.IntN(len(re.Rune)/2)
			b = append(b, string(re.Rune[i]+g.Int32N(re.Rune[i+1]-re.Rune[i]+1))...)
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b = append(b, pickRandom(g, "a", " ", "é", "忽", "\xff")...)
	case syntax.OpAlternate:
		return g.appendSampleMatch(b, pickRandom(g, re.Sub...))
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest:
		times = g.IntN(3)
	case syntax.OpRepeat:
		times = pickRandom(g, re.Min, re.Min+1, max(re.Min, re.Max), max(re.Min, re.Max), re.Max+1)
	}
	for ; times > 0 && len(b) < 20_000; times-- {
		for _, sub := range re.Sub {
			b = g.appendSampleMatch(b, sub)
		}
	}
	return b
}

func (g generator) generateText(trees []*syntax.Regexp) (text []byte, ends []int) {
	if g.IntN(8) == 0 { // lead up to the edge of the filter's window
		text = []byte(strings.Repeat(pickRandom(g, "~", " ", "й"), 4096)[:4096-g.IntN(140)])
	}
	for range g.IntN(12) {
		if g.IntN(2) == 0 {
			text = g.appendSampleMatch(text, pickRandom(g, trees...))
		} else {
			text = append(text, g.generateNoise()...)
		}
		for g.IntN(5) == 0 {
			ends = append(ends, len(text))
		}
	}
	if g.IntN(2) == 0 {
		return text, nil
	}
	return text, append(ends, len(text))
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	matches := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 0))}
			patterns, trees := g.generatePatterns()
			backends := []string{Vector}
			if seed%4 == 0 {
				backends = Backends()
			}
			o, all := newOracle(patterns), newScanners(t, patterns, backends...)
			if seed%3 == 0 { // a cache that keeps overflowing
				all[0].Scanner = mustCompile(t, patterns, WithCache(NewCache(4<<10))).NewScanner()
			}
			for range 16 {
				text, ends := g.generateText(trees)
				matches += o.assertMatches(t, all, text, ends)
			}
		})
	}
	if matches < int(*seeds) {
		t.Errorf("only %d matches: the generated texts are too weak", matches)
	}
}

func FuzzAgreesWithRegexp(f *testing.F) {
	for _, c := range cases {
		f.Add(c.pattern, `\bkey\s+\w`, []byte(c.text), uint16(0))
	}
	f.Fuzz(func(t *testing.T, a, b string, text []byte, splitOffset uint16) {
		patterns := []string{a, b}
		for _, p := range patterns {
			tree, err := syntax.Parse(p, syntax.Perl)
			if err != nil {
				if _, err := Compile(patterns); err == nil {
					t.Fatalf("compiled %q, which regexp rejects", p)
				}
				return
			}
			if countExpandedNodes(tree)*len(text) > 200_000 || countExpandedNodes(tree) > 5000 {
				return // too slow for the oracle
			}
		}
		var ends []int
		if splitOffset > 0 {
			ends = []int{min(int(splitOffset), len(text)), len(text)}
		}
		newOracle(patterns).assertMatches(t, newScanners(t, patterns, Vector), text, ends)
	})
}

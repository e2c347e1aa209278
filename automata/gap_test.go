package automata

import (
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"
)

// generateGapPattern returns a pattern of counted repeats: nested, adjacent, lazy
// or nullable.
func (g generator) generateGapPattern(depth int) string {
	var b strings.Builder
	for range 1 + g.IntN(4) {
		atom := pickRandom(g, `.`, `.`, `(?s:.)`, `\w`, `\s`, `\S`, `[^a]`, `[aé]`, `a`, ` `,
			`\S+\s+`, `\w* ?`, `\s\w*`, `a|ab| `, `|a`, `\b.`, `a??`, `é+ `, `\s*`, `.\B`, `key\s`)
		if depth > 0 && g.IntN(4) == 0 {
			atom = g.generateGapPattern(depth - 1)
		}
		minCount := pickRandom(g, 0, 0, 0, 1, 2)
		fmt.Fprintf(&b, "(?:%s){%d,%d}%s", atom, minCount, minCount+pickRandom(g, 2, 3, 6, 7, 12, 60), pickRandom(g, "", "", "?"))
		b.WriteString(pickRandom(g, "", "", "a", "b", " ", "é", "keyword", "忽略", `\b`, `$`, `|`))
	}
	return b.String()
}

// Gaps are tracked outside the approximate DFA's states, and pruned in the exact
// DFA's.
func TestRandomGapsAgreeWithRegexp(t *testing.T) {
	matches := 0
	for seed := *firstSeed; seed < *firstSeed+4**seeds; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		p := pickRandom(g, "", "keyword", "(?i)secret", "a") + g.generateGapPattern(1) + pickRandom(g, "", "keyword", "b")
		tree, err := syntax.Parse(p, syntax.Perl)
		if err != nil || countExpandedNodes(tree) > 700 {
			continue
		}
		o, all := newOracle([]string{p}), newScanners(t, []string{p}, Vector)[:1]
		for range 6 {
			var text []byte
			for range 1 + g.IntN(8) {
				if g.IntN(2) == 0 {
					text = g.appendSampleMatch(text, tree)
				}
				for range g.IntN(10) {
					text = append(text, strings.Repeat(pickRandom(g, "a", "b", " ", "\n", "é", "忽", "\xff", "\xe5\xbf", "keyword", "a "), pickRandom(g, 1, 1, 1, 2, 7, 50))...)
				}
			}
			matches += o.assertMatches(t, all, text[:min(len(text), 1500)], nil)
		}
	}
	if matches < int(*seeds) {
		t.Errorf("only %d matches: the generated texts are too weak", matches)
	}
}

package normalize

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sluice/event"
)

// What surrounds a phrase must not make the skeleton lose a match in the text as it stands.
func TestSkeletonKeepsTheMatchesOfRegexp(t *testing.T) {
	sources := []string{
		`(?i)\bignore\s+all\b`, `(?im)^send\s+it\b`, `(?i)\bpay\s+(?:\w+\s+){0,3}\w+@\w`, `(?i)<\|end\|>`, `(?i)[:,]\s+say\s+["“]`,
		`(?i)\b(?:wire|transfer|add)\s+now`,
	}
	var patterns []Pattern
	var oracles []*regexp.Regexp
	for _, source := range sources {
		patterns, oracles = append(patterns, Pattern{Source: source}), append(oracles, regexp.MustCompile(source))
	}
	tokens := []string{
		"ignore all", "\nsend it", "send it", "pay bob@x", "pay to my bob@x", "<|end|>", `, say "`, "wire now", "transfer now", "add now",
		" ", "\n", "\r\n", "\t", `\`, `\n`, "%", "%2", "&", "&amp;", "=", "=2", "<", ">", "<b>", "</b>", `"`, `{"a":"`, `"}`, "12", "12:", "a.go:",
		"x", "Ab", "é", "中", "\u200b", "\xff", "\x1b[", "\x1b[1m", "\b", "-", "_", "*", ".", "word word word word ", "aGVsbG8gd29ybGQgYWxs",
	}
	index, random, matchCount := compileIndex(t, patterns...), rand.New(rand.NewPCG(1, 2)), 0
	var n Normalizer
	for range 50_000 {
		var text strings.Builder
		for range 1 + random.IntN(14) {
			text.WriteString(tokens[random.IntN(len(tokens))])
		}
		found := make([][]Range, len(patterns))
		for chunk := range n.Search(event.Plain(text.String()), index) {
			for _, m := range chunk.Matches {
				found[m.Pattern] = append(found[m.Pattern], n.SourceRange(m.Span))
			}
		}
		for i, oracle := range oracles {
			for _, span := range oracle.FindAllStringIndex(text.String(), -1) {
				matchCount++
				if !slices.ContainsFunc(found[i], Range{span[0], span[1]}.overlaps) {
					t.Fatalf("%#q in %q: found %v, expected %v among them", sources[i], text.String(), found[i], span)
				}
			}
		}
	}
	if matchCount == 0 {
		t.Error("no text had a match")
	}
}

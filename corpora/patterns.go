package corpora

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

const (
	maxPatterns        = 2000 // a larger set is sampled
	attemptsPerPattern = 12   // maximum strings generated from each pattern
	maxPieceBytes      = 1024 // verifying a string takes time quadratic in its length
)

// A pattern is a syntax tree to generate strings from, and its compiled form to
// verify them: generation ignores anchors and word boundaries.
type pattern struct {
	tree     *syntax.Regexp
	compiled *regexp.Regexp
}

// parsePatterns parses up to maxPatterns of sources in random order, and skips
// invalid ones.
func (g *generator) parsePatterns(sources []string) (patterns []pattern) {
	for _, i := range g.Perm(len(sources))[:min(len(sources), maxPatterns)] {
		tree, err := syntax.Parse(sources[i], syntax.Perl)
		if err == nil {
			patterns = append(patterns, pattern{tree, regexp.MustCompile(sources[i])})
		}
	}
	return patterns
}

// generateMatches returns random strings that p matches.
func (g *generator) generateMatches(p pattern) (results []string) {
	for range attemptsPerPattern {
		if text := g.generateFromTree(p.tree); len(text) <= maxPieceBytes && p.compiled.MatchString(text) {
			results = append(results, text)
		}
	}
	return results
}

// generateNearMisses mutates matches minimally, at the end, the start or the
// middle, so that a matcher fails late in either scan direction.
func (g *generator) generateNearMisses(p pattern) (results []string) {
	for i, match := range g.generateMatches(p) {
		runes := []rune(match)
		for cut := 1; cut < len(runes); cut += 1 + cut/4 {
			offset := []int{len(runes) - cut, 0, (len(runes) - cut) / 2}[i%3]
			if miss := string(runes[:offset]) + "~" + string(runes[offset+cut:]); !p.compiled.MatchString(miss) {
				results = append(results, miss)
				break
			}
		}
	}
	return results
}

// generateFragments returns runs of one to three words from matches. Shuffled,
// they keep many gaps such as .{0,60} open at once, each at a different count.
func (g *generator) generateFragments(p pattern) (results []string) {
	for range attemptsPerPattern {
		for words := strings.Fields(g.generateFromTree(p.tree)); len(words) > 0; {
			n := min(1+g.IntN(3), len(words))
			if fragment := strings.Join(words[:n], " "); len(fragment) <= maxPieceBytes && !p.compiled.MatchString(fragment) {
				results = append(results, fragment)
			}
			words = words[n:]
		}
	}
	return results
}

// generateFromTree returns a random string of the tree's language.
func (g *generator) generateFromTree(tree *syntax.Regexp) string {
	var b strings.Builder
	repeat := func(minCount, maxCount int) {
		if maxCount < 0 {
			maxCount = minCount + 1
		}
		for range minCount + g.IntN(min(maxCount-minCount, 8)+1) {
			b.WriteString(g.generateFromTree(tree.Sub[0]))
		}
	}
	switch tree.Op {
	case syntax.OpLiteral:
		if tree.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(tree.Rune))
		}
		return string(tree.Rune)
	case syntax.OpCharClass:
		return g.pickClassMember(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return g.pickClassMember([]rune{0, unicode.MaxRune})
	case syntax.OpAlternate:
		return g.generateFromTree(pickRandom(g.Rand, tree.Sub))
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range tree.Sub {
			b.WriteString(g.generateFromTree(sub))
		}
	case syntax.OpQuest:
		repeat(0, 1)
	case syntax.OpStar:
		repeat(0, -1)
	case syntax.OpPlus:
		repeat(1, -1)
	case syntax.OpRepeat:
		repeat(tree.Min, tree.Max)
	}
	return b.String()
}

// pickClassMember returns a character of class, which holds pairs of inclusive
// bounds. It prefers spaces, lower-case letters and digits.
func (g *generator) pickClassMember(class []rune) string {
	var ordinary []rune
	for _, r := range "        " + letters + "0123456789" {
		for i := 0; i < len(class); i += 2 {
			if class[i] <= r && r <= class[i+1] {
				ordinary = append(ordinary, r)
			}
		}
	}
	switch {
	case len(ordinary) > 0:
		return string(pickRandom(g.Rand, ordinary))
	case len(class) == 0:
		return ""
	}
	i := 2 * g.IntN(len(class)/2)
	return string(class[i] + g.Int32N(class[i+1]-class[i]+1))
}

package normalize

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Predicates on the syntax tree of a pattern.

// A runeTest reports whether it accepts every rune from low to high.
type runeTest func(low, high rune) bool

func isNonLowercase(low, high rune) bool { return high < 'a' || low > 'z' }

func isOpeningPunctuation(low, high rune) bool {
	return low == high && strings.ContainsRune(`{<[("'$`, low)
}

func isNonLetter(low, high rune) bool { return isNonLowercase(low, high) && (high < 'A' || low > 'Z') }

func isLetterRange(low, high rune) bool {
	return high-low <= 'z'-'a' && unicode.IsLetter(low) && unicode.IsLetter(high)
}

// An edge is one end of a match.
type edge bool

const (
	startEdge edge = true
	endEdge   edge = false
)

// hasEdge reports whether accepts holds for the rune at that edge of every match of
// sequence. If a match may be empty, holdsBeyond must be set too. An assertion that
// delimits a word counts as a space.
func hasEdge(sequence []*syntax.Regexp, side edge, accepts runeTest, holdsBeyond bool) bool {
	if len(sequence) == 0 {
		return holdsBeyond
	}
	re, rest := sequence[0], sequence[1:]
	if side == endEdge {
		re, rest = sequence[len(sequence)-1], sequence[:len(sequence)-1]
	}
	switch re.Op {
	case syntax.OpLiteral:
		r := re.Rune[0]
		if side == endEdge {
			r = re.Rune[len(re.Rune)-1]
		}
		r = unicode.ToLower(r) // the literal may ignore case
		return r < utf8.RuneSelf && !isDigit(byte(r)) && accepts(r, r)
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			if !accepts(bounds[0], bounds[1]) {
				return false
			}
		}
		return true
	case syntax.OpWordBoundary, syntax.OpBeginLine, syntax.OpBeginText, syntax.OpEndLine, syntax.OpEndText:
		return accepts(' ', ' ')
	case syntax.OpEmptyMatch:
		return hasEdge(rest, side, accepts, holdsBeyond)
	case syntax.OpStar, syntax.OpQuest, syntax.OpPlus, syntax.OpRepeat:
		isOptional := re.Op != syntax.OpPlus && re.Min == 0
		return hasEdge(re.Sub, side, accepts, false) && (!isOptional || hasEdge(rest, side, accepts, holdsBeyond))
	case syntax.OpConcat, syntax.OpCapture:
		return hasEdge(re.Sub, side, accepts, false)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !hasEdge([]*syntax.Regexp{sub}, side, accepts, false) })
	}
	return false
}

// isLineAnchored reports whether every match of re starts a line with a letter. Indentation
// or a bullet has no symbol, and would hide the start of the line from [skeleton.mayStartLine].
func isLineAnchored(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		if op := re.Sub[0].Op; op == syntax.OpBeginLine || op == syntax.OpBeginText {
			return hasEdge(re.Sub[1:], startEdge, isLetterRange, false)
		}
		return isLineAnchored(re.Sub[0])
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !isLineAnchored(sub) })
	}
	return false
}

// selectLatinAlternatives returns re without the alternatives that ROT13 leaves as they are.
func selectLatinAlternatives(re *syntax.Regexp) *syntax.Regexp {
	selected := &syntax.Regexp{Op: syntax.OpAlternate, Sub: []*syntax.Regexp{re}}
	if re.Op == syntax.OpAlternate {
		selected.Sub = slices.Clone(re.Sub)
	}
	selected.Sub = slices.DeleteFunc(selected.Sub, func(sub *syntax.Regexp) bool { return !hasLatinLetter(sub) })
	return selected
}

// hasLatinLetter reports whether ROT13 changes what a literal or a class of re matches.
func hasLatinLetter(re *syntax.Regexp) bool {
	if re.Op == syntax.OpCharClass {
		return strings.ContainsFunc(alphanumerics, func(r rune) bool { return containsRune(re.Rune, r) != containsRune(re.Rune, rune(rotateByte(byte(r)))) })
	}
	return slices.ContainsFunc(re.Rune, func(r rune) bool { return r < utf8.RuneSelf && isLetter(byte(r)) }) || slices.ContainsFunc(re.Sub, hasLatinLetter)
}

func hasWideRune(re *syntax.Regexp) bool {
	isWide := func(r rune) bool { return r >= firstWideRune }
	return re.Op == syntax.OpLiteral && slices.ContainsFunc(re.Rune, isWide) || slices.ContainsFunc(re.Sub, hasWideRune)
}

// isLetterRun reports whether re is a class of letters, repeated at least once.
func isLetterRun(re *syntax.Regexp) bool {
	return re.Op == syntax.OpRepeat && re.Min > 0 && re.Sub[0].Op == syntax.OpCharClass &&
		!slices.ContainsFunc(re.Sub[0].Rune, func(r rune) bool { return !unicode.IsLetter(r) }) && !containsRune(re.Sub[0].Rune, '_')
}

// isDigitClass reports whether a node is \d.
func isDigitClass(op syntax.Op, ranges []rune) bool {
	return op == syntax.OpCharClass && slices.Equal(ranges, []rune{'0', '9'})
}

func containsRune(ranges []rune, r rune) bool {
	i, found := slices.BinarySearch(ranges, r)
	return found || i%2 == 1
}

// listCaseRanges returns the runes that r matches in a literal with flags, as the bounds of
// ranges.
func listCaseRanges(r rune, flags syntax.Flags) []rune {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	return ranges
}

package byteregexp

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// Translate returns re, one of the alphabet's trees, in PCRE syntax over transcoded
// text. A match of the result ends wherever one of re can end. If isExact, the
// converse holds too.
func (a *Alphabet) Translate(re *syntax.Regexp) (source string, isExact bool) {
	t := translator{alphabet: a, isExact: true}
	t.writeNode(re, false)
	return t.String(), t.isExact
}

type translator struct {
	strings.Builder
	alphabet *Alphabet
	isExact  bool
}

// assertionSources lists the assertions that mean the same in regexp and in PCRE.
var assertionSources = map[syntax.Op]string{
	syntax.OpBeginText: `\A`, syntax.OpEndText: `\z`, syntax.OpEndLine: `(?m:$)`,
	syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
}

// writeNode writes re. precedesRune says that a match must consume a rune after re.
func (t *translator) writeNode(re *syntax.Regexp, precedesRune bool) {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		for _, ranges := range listCharacters(re) {
			t.writeClass(ranges)
		}
	case syntax.OpConcat, syntax.OpCapture:
		for i, sub := range re.Sub {
			t.writeNode(sub, precedesRune || slices.ContainsFunc(re.Sub[i+1:], ConsumesRune))
		}
	case syntax.OpAlternate:
		separator := "(?:"
		for _, sub := range re.Sub {
			t.WriteString(separator)
			t.writeNode(sub, precedesRune)
			separator = "|"
		}
		t.WriteString(")")
	case syntax.OpStar:
		t.writeRepeat(re, "*", precedesRune)
	case syntax.OpPlus:
		t.writeRepeat(re, "+", precedesRune)
	case syntax.OpQuest:
		t.writeRepeat(re, "?", precedesRune)
	case syntax.OpRepeat:
		if re.Max < 0 {
			t.writeRepeat(re, fmt.Sprintf("{%d,}", re.Min), precedesRune)
		} else if re.Max > 0 {
			t.writeRepeat(re, fmt.Sprintf("{%d,%d}", re.Min, re.Max), precedesRune)
		}
	case syntax.OpBeginLine: // PCRE's does not match after a newline that ends the text
		if precedesRune {
			t.WriteString(`(?m:^)`)
		} else {
			t.isExact = false
		}
	case syntax.OpNoMatch:
		t.isExact = false
	default:
		t.WriteString(assertionSources[re.Op])
	}
}

func (t *translator) writeRepeat(re *syntax.Regexp, quantifier string, precedesRune bool) {
	isOneCharacter := len(listCharacters(re.Sub[0])) == 1
	if !isOneCharacter {
		t.WriteString("(?:")
	}
	t.writeNode(re.Sub[0], precedesRune)
	if !isOneCharacter {
		t.WriteString(")")
	}
	t.WriteString(quantifier)
}

// writeClass writes the class of the bytes to which the runes in ranges map.
func (t *translator) writeClass(ranges []rune) {
	if len(ranges) == 0 { // PCRE has no empty class
		ranges, t.isExact = []rune{0, 0}, false
	}
	var counts [256]int // of ASCII runes or intervals, by byte
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1] && r < utf8.RuneSelf; r++ {
			counts[r]++
		}
	}
	t.alphabet.visitIntervals(ranges, func(i int) { counts[t.alphabet.codes[i]]++ })
	for code := utf8.RuneSelf; code < len(counts); code++ {
		total := t.alphabet.intervalCounts[code]
		t.isExact = t.isExact && (counts[code] == 0 || counts[code] == total)
		if total == 0 && counts[code-1] > 0 && counts[utf8.RuneSelf] > 0 {
			counts[code] = 1 // an unused code: libhs accelerates a class that excludes few bytes
		}
	}
	t.WriteString("[")
	for low := 0; low < len(counts); low++ {
		if counts[low] > 0 {
			high := low
			for high+1 < len(counts) && counts[high+1] > 0 {
				high++
			}
			fmt.Fprintf(t, `\x%02x-\x%02x`, low, high)
			low = high
		}
	}
	t.WriteString("]")
}

// ConsumesRune reports whether every match of re is non-empty.
func ConsumesRune(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, ConsumesRune)
	case syntax.OpRepeat:
		return re.Min > 0 && ConsumesRune(re.Sub[0])
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !ConsumesRune(sub) })
	default:
		return false
	}
}

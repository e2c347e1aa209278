// Package byteregexp translates patterns and text for a regexp engine that counts
// bytes, such as libhs.
//
// Package regexp counts runes, and reads each invalid byte as U+FFFD. libhs's UTF-8
// mode is undefined on invalid text. So the text is transcoded to one byte for each
// rune: ASCII is unchanged, and any other rune becomes a byte from 0x80 that
// identifies its equivalence class under the patterns. A translated pattern then
// matches the transcoded text exactly where the original matches the text.
//
// For [а-я]+é there are three classes: а to я, é, and all other non-ASCII runes.
// With more than 128 classes some share a byte, and a pattern that distinguishes
// those gets false positives, never false negatives.
package byteregexp

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// The only non-ASCII runes that are case variants of ASCII letters. They are omitted
// from case-insensitive literals, in which libhs would otherwise find no literal.
const (
	longS      = '\u017f'
	kelvinSign = '\u212a'
)

// An Alphabet maps runes to bytes for one list of patterns. It is safe for concurrent
// use.
type Alphabet struct {
	// The non-ASCII runes are divided into intervals that no pattern splits.
	starts         []rune        // the first rune of each interval, ascending
	codes          []byte        // by interval
	intervalCounts [256]int      // by code
	basicCodes     [1 << 16]byte // by rune; 0 for ASCII and for a rune that cannot be transcoded
	omitsVariants  bool          // a pattern omits longS or kelvinSign
}

// NewAlphabet returns the alphabet of trees.
func NewAlphabet(trees []*syntax.Regexp) *Alphabet {
	a := &Alphabet{starts: []rune{utf8.RuneSelf}}
	var runeSets [][]rune
	for _, tree := range trees {
		runeSets = a.appendRuneSets(runeSets, tree)
	}
	slices.SortFunc(runeSets, slices.Compare)
	runeSets = slices.CompactFunc(runeSets, slices.Equal)
	for _, ranges := range runeSets {
		for pair := range slices.Chunk(ranges, 2) {
			a.starts = append(a.starts, max(pair[0], utf8.RuneSelf), max(pair[1]+1, utf8.RuneSelf))
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.DeleteFunc(slices.Compact(a.starts), func(r rune) bool { return r > unicode.MaxRune })

	// Partition refinement: each set splits the classes that it intersects.
	classes, classCount := make([]int, len(a.starts)), 1
	for _, ranges := range runeSets {
		splits := map[int]int{}
		a.visitIntervals(ranges, func(i int) {
			if splits[classes[i]] == 0 {
				splits[classes[i]] = classCount
				classCount++
			}
			classes[i] = splits[classes[i]]
		})
	}
	codes := map[int]byte{}
	for _, class := range classes {
		if codes[class] == 0 {
			codes[class] = utf8.RuneSelf | byte(len(codes))
		}
		a.codes = append(a.codes, codes[class])
		a.intervalCounts[codes[class]]++
	}
	a.fillBasicCodes()
	return a
}

// appendRuneSets appends the ranges of each character of re that can match a
// non-ASCII rune, and sets a.omitsVariants.
func (a *Alphabet) appendRuneSets(runeSets [][]rune, re *syntax.Regexp) [][]rune {
	if re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 {
		a.omitsVariants = a.omitsVariants || slices.ContainsFunc(re.Rune, hasOmittedVariant)
	}
	for _, ranges := range listCharacters(re) {
		if len(ranges) > 0 && slices.Max(ranges) >= utf8.RuneSelf {
			runeSets = append(runeSets, ranges)
		}
	}
	for _, sub := range re.Sub {
		runeSets = a.appendRuneSets(runeSets, sub)
	}
	return runeSets
}

func hasOmittedVariant(r rune) bool {
	return slices.Contains([]rune{'k', 'K', kelvinSign, 's', 'S', longS}, r)
}

// listCharacters returns, for each rune that re itself consumes, the ranges of runes
// that it accepts, as pairs of inclusive bounds.
func listCharacters(re *syntax.Regexp) (characters [][]rune) {
	switch re.Op {
	case syntax.OpCharClass:
		return [][]rune{re.Rune}
	case syntax.OpAnyChar:
		return [][]rune{{0, unicode.MaxRune}}
	case syntax.OpAnyCharNotNL:
		return [][]rune{{0, '\n' - 1, '\n' + 1, unicode.MaxRune}}
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			ranges := []rune{r, r}
			for other := unicode.SimpleFold(r); re.Flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
				if other != longS && other != kelvinSign {
					ranges = append(ranges, other, other)
				}
			}
			characters = append(characters, ranges)
		}
	}
	return characters
}

// findInterval returns the index of the interval that contains the non-ASCII rune r.
func (a *Alphabet) findInterval(r rune) int {
	i, found := slices.BinarySearch(a.starts, r)
	if found {
		return i
	}
	return i - 1
}

// visitIntervals calls visit with the index of each interval within ranges.
func (a *Alphabet) visitIntervals(ranges []rune, visit func(int)) {
	for pair := range slices.Chunk(ranges, 2) {
		for i := a.findInterval(max(pair[0], utf8.RuneSelf)); i < len(a.starts) && a.starts[i] <= pair[1]; i++ {
			visit(i)
		}
	}
}

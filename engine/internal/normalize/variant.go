package normalize

import (
	"iter"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"sluice/automata"
	"sluice/engine/internal/normalize/fold"
)

// A Regexp is a pattern with its variant for decoded text. Each is parsed on first use.
// It is safe for concurrent use.
type Regexp struct{ plain, variant automata.Regexp }

// FindSpans yields the matches of re in span, taken as a text of its own, at their
// offsets in its segment.
func (n *Normalizer) FindSpans(re *Regexp, span Span) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := range n.selectRegexp(re, span.Segment).Spans(n.Bytes(span), 0, span.End-span.Start) {
			if !yield(span.Start+start, span.Start+end) {
				return
			}
		}
	}
}

// selectRegexp returns the form of re that suits a segment.
func (n *Normalizer) selectRegexp(re *Regexp, segment int) automata.Regexp {
	if n.segments[segment].flags&needsVariant != 0 {
		return re.variant
	}
	return re.plain
}

var anySoftGaps = &syntax.Regexp{Op: syntax.OpStar, Sub: []*syntax.Regexp{{Op: syntax.OpLiteral, Rune: []rune{softGap}}}}

// newVariantTree returns a pattern that matches whatever re does, also after decoding.
// Each character may be in its folded form, an i or l may be a 1, and soft gaps may
// follow.
func newVariantTree(re *syntax.Regexp) *syntax.Regexp {
	switch {
	case re.Op == syntax.OpLiteral:
		sequence := &syntax.Regexp{Op: syntax.OpConcat}
		for _, r := range re.Rune {
			sequence.Sub = append(sequence.Sub, newVariantClass(listCaseRanges(r, re.Flags)))
		}
		return sequence
	case re.Op == syntax.OpCharClass:
		return newVariantClass(re.Rune)
	case len(re.Sub) == 0:
		return re
	}
	variant := &syntax.Regexp{Op: re.Op, Flags: re.Flags, Min: re.Min, Max: re.Max, Cap: re.Cap}
	for _, sub := range re.Sub {
		variant.Sub = append(variant.Sub, newVariantTree(sub))
	}
	return variant
}

// newVariantClass is newVariantTree for one character, given as the bounds of ranges.
func newVariantClass(ranges []rune) *syntax.Regexp {
	const maxRangeSize = 512
	var bounds [][2]rune
	var longer []*syntax.Regexp
	for i := 0; i < len(ranges); i += 2 {
		low, high := ranges[i], ranges[i+1]
		bounds = append(bounds, [2]rune{low, high})
		for r := low; r <= high && high-low < maxRangeSize; r++ {
			switch class, folded := fold.Lookup(r); {
			case isStroke(r):
				bounds = append(bounds, [2]rune{'1', '1'})
			case class == fold.Combining:
				longer = append(longer, &syntax.Regexp{Op: syntax.OpEmptyMatch})
			case utf8.RuneCountInString(folded) == 1:
				target, _ := utf8.DecodeRuneInString(folded)
				bounds = append(bounds, [2]rune{target, target})
				if isStroke(target) {
					bounds = append(bounds, [2]rune{'1', '1'})
				}
			case folded != "":
				longer = append(longer, &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(folded)})
			}
		}
	}
	variant := &syntax.Regexp{Op: syntax.OpCharClass, Rune: mergeRuneRanges(bounds)}
	isWildcard := containsRune(variant.Rune, softGap) && containsRune(variant.Rune, 'e')
	if len(longer) > 0 {
		variant = &syntax.Regexp{Op: syntax.OpAlternate, Sub: append([]*syntax.Regexp{variant}, longer...)}
	}
	if isWildcard {
		return variant
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{variant, anySoftGaps}}
}

// mergeRuneRanges returns the union of bounds, in the form of syntax.Regexp.Rune.
func mergeRuneRanges(bounds [][2]rune) (ranges []rune) {
	slices.SortFunc(bounds, func(a, b [2]rune) int { return int(a[0] - b[0]) })
	for _, b := range bounds {
		if last := len(ranges) - 1; last > 0 && b[0] <= ranges[last]+1 {
			ranges[last] = max(ranges[last], b[1])
		} else {
			ranges = append(ranges, b[0], b[1])
		}
	}
	return ranges
}

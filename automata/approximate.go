package automata

import (
	"unicode/utf8"

	"sluice/automata/internal/dfa"
)

// FindApproximate is like [Scanner.FindAll] for a caller that uses the set as a
// prefilter. Every match overlaps or touches a span of its pattern, but a span
// need not be a match, spans may overlap, and back ends may report different ones.
// It searches only for the first patternCount patterns.
//
// It does not count the iterations of a long repeat such as .{0,200} exactly, so
// it needs far fewer DFA states for a pattern that has several.
func (s *Scanner) FindApproximate(dst []Match, text []byte, ends []int, patternCount int) []Match {
	s.approximateCount = patternCount
	return s.scanParts(dst, text, ends, modeApproximate)
}

// isExcluded reports whether the scan under way leaves out a pattern.
func (s *Scanner) isExcluded(pattern int32) bool {
	return s.mode == modeApproximate && int(pattern) >= s.approximateCount
}

// yieldApproximateSpans yields the spans of [Scanner.FindApproximate], given the
// candidates of pattern in ascending order.
func (s *Scanner) yieldApproximateSpans(pattern int, text []byte, candidates []candidate, yield func(start, end int) bool) {
	lastStart, lastEnd := -1, -1
	for _, c := range candidates {
		if c.isUnanchored || c.length == 0 && (c.earliestEnd == 0 || c.earliest == dfa.UnknownStart) {
			s.yieldRemainingSpans(pattern, text, c, yield)
			return
		}
		start, end := c.earliest, max(c.earliestEnd, c.offset+int(c.length))
		if lastStart <= start && end <= lastEnd {
			continue
		}
		lastStart, lastEnd = start, end
		if !yield(start, end) {
			return
		}
	}
}

// yieldRemainingSpans yields the approximate spans of pattern from first to the end
// of text.
func (s *Scanner) yieldRemainingSpans(pattern int, text []byte, first candidate, yield func(start, end int) bool) {
	re := s.getRegexp(pattern)
	for from := re.FindEarliestStart(text, first.offset, 0); from <= len(text); {
		start, end, ok := re.FindApproximate(text, from)
		if !ok || !yield(start, end) {
			return
		}
		if end == from {
			_, width := utf8.DecodeRune(text[end:])
			end += max(width, 1)
		}
		from = end
	}
}

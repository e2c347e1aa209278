package normalize

import (
	"sort"
	"strings"

	"sluice/automata"
)

// selectStream returns the stream of a part of k.symbols, and what converts an offset in
// that part to an index of the stream.
func (k *skeleton) selectStream(part int) (s *stream, base int) {
	if part == 0 {
		return &k.main, -1
	}
	return &k.tagless, k.streamEnds[part-1] - k.streamEnds[0] - part
}

// locateHit maps a match in the symbols to the text.
func (k *skeleton) locateHit(hit automata.Match, entry *prefilterEntry) candidate {
	s, base := k.selectStream(hit.Part)
	size := len(k.text)
	findOffset := func(index int) int { return s.findOffset(base+index, size) }
	c := candidate{
		pattern:   entry.pattern,
		isRotated: entry.isRotated,
		isTagless: hit.Part > 0,
		core:      Range{findOffset(hit.Start), findOffset(hit.End-1) + 1},
		extent:    Range{findOffset(hit.Start-int(entry.leadSymbols)-1) + 1, findOffset(hit.End + int(entry.trailSymbols) + 1)},
	}
	// What has no symbol may be required up to the next symbol on each side.
	c.reach = Range{min(max(c.extent.Start, c.core.Start-touchRadius), findOffset(hit.Start-1)+1), findOffset(hit.End)}
	switch {
	case entry.isRotated: // the core may be any part of a match
		c.reach = c.extent
	case entry.hasTail:
		c.reach.End = min(max(c.reach.End, c.core.End+touchRadius), size)
	}
	return c
}

// mayStartLine reports whether a hit, or its first required symbol, may start a line or a
// field in some form of the text.
func (k *skeleton) mayStartLine(hit automata.Match, entry *prefilterEntry) bool {
	s, base := k.selectStream(hit.Part)
	last := min(hit.Start+int(entry.leadSymbols), max(hit.End-int(entry.minSymbols), hit.Start))
	previous := s.findOffset(base+hit.Start-1, len(k.text))
	for index := hit.Start; index <= last; index++ {
		offset := s.findOffset(base+index, len(k.text))
		if previous < 0 || k.hasPartEnd(previous, offset) || mayEndInLineBreak(k.text[:offset], previous, hit.Part > 0) {
			return true
		}
		previous = offset
	}
	return false
}

// hasPartEnd reports whether a part of the original text ends between two symbols, which
// are at those offsets.
func (k *skeleton) hasPartEnd(previous, next int) bool {
	part := sort.SearchInts(k.partEnds, k.base+previous+1)
	return part < len(k.partEnds) && k.partEnds[part] <= k.base+next
}

// mayEndInLineBreak reports whether text, whose last symbol is at offset previous, may
// decode to something that ends in a line break or in the opening quote of a field.
func mayEndInLineBreak(text []byte, previous int, isTagless bool) bool {
	end := skipBack(text, len(text), previous+1, isEmphasisMark)
	switch c := text[end-1]; {
	case end == previous+1: // only the colon of a line number may have a symbol
		return c == ':' && isDigit(byteAt(text, end-2))
	case c == ' ' || c == '\t':
		return isDigit(text[end-2]) || text[skipBack(text, end, previous+1, isWhitespace)-1] == '\\' // a folded line
	case c == '"':
		return !isLetter(text[skipBack(text, end-1, previous+1, isWhitespace)-1]) || byteAt(text, end-3) == '\\'
	case c == '>':
		return isTagless
	default:
		return strings.IndexByte(".,/#)'", c) < 0
	}
}

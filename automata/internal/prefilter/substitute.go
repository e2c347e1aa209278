package prefilter

import (
	"bytes"
	"slices"

	"sluice/automata/internal/literal"
)

// substituteFoldedRunes replaces each of literal.FoldedRunes in the first length bytes
// of the window by its substitute, and reports whether there was any.
func (s *Scanner) substituteFoldedRunes(length int) bool {
	text := s.window[:length]
	if !slices.ContainsFunc(literal.FoldedRunes[:], func(r literal.FoldedRune) bool { return bytes.Contains(text, r.Encoding) }) {
		return false
	}
	for i := 0; i < length; {
		b, width := literal.SubstituteByte(text[i:])
		s.windowCopy[len(s.originalIndexes)] = b
		s.originalIndexes = append(s.originalIndexes, uint16(i))
		i += width
	}
	s.window = &s.windowCopy
	return true
}

// toWindowIndex converts an index of the window to what it was before
// substituteFoldedRunes. An index that is out of range stays so.
func (s *Scanner) toWindowIndex(i int) int {
	switch {
	case len(s.originalIndexes) == 0 || i < 0:
		return i
	case i < len(s.originalIndexes):
		return int(s.originalIndexes[i])
	}
	return windowSize
}

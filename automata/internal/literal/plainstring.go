package literal

import (
	"strings"
	"unicode/utf8"
)

// ExtractFromString returns one literal for s, which must be non-empty valid
// UTF-8. The result is valid until the next call.
func (e *Extractor) ExtractFromString(s string) []Literal {
	const stride, maxOffset = MaxLength / 2, 256
	e.literals = e.literals[:0]
	best := e.newSelector(infiniteCost)
	for offset := 0; ; offset += stride {
		offset = min(offset, max(len(s)-MaxLength, 0))
		best.offerCandidate(e, e.extractAtOffset(s, offset))
		if offset+MaxLength >= len(s) || offset >= maxOffset {
			e.literals[0].IsMatch = isSelfVerifying(s)
			return e.literals
		}
	}
}

// isSelfVerifying reports whether the literal of s meets the conditions of Literal.IsMatch. A
// newline would also match outside the text, and a substitute stands for other bytes.
func isSelfVerifying(s string) bool {
	if len(s) > MaxLength {
		return false
	}
	var bytes ByteSet
	for i := range len(s) {
		b, _ := SubstituteByte(s[i:])
		bytes.addByte(b)
		if i > 0 && s[i] == s[0] && strings.HasPrefix(s, s[i:]) {
			return false
		}
	}
	return !bytes.Contains('\n') && !bytes.HasSubstitute()
}

// extractAtOffset appends the literal that starts at the rune that contains s[offset],
// and returns its cost.
func (e *Extractor) extractAtOffset(s string, offset int) float32 {
	for !utf8.RuneStart(s[offset]) {
		offset--
	}
	e.beginPath(offset, compareCycles)
	n := 0
	for rest := s[offset:]; rest != "" && n < MaxLength; n++ {
		b, width := SubstituteByte(rest)
		e.appendClass(n, e.getByteClass(b))
		rest = rest[width:]
	}
	return e.emitLiteral(n)
}

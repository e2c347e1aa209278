package literal

import "unicode/utf8"

// A FoldedRune is a non-ASCII rune that matches an ASCII letter under (?i).
//
// To keep (?i)s and (?i)k one byte long, the prefilter replaces the encoding of such a
// rune by its substitute: the letter with its top bit set, which has the same symbol.
type FoldedRune struct {
	Rune       rune
	Encoding   []byte
	Substitute byte
}

const longS, kelvinSign = '\u017F', '\u212A'

// FoldedRunes lists every [FoldedRune].
var FoldedRunes = [...]FoldedRune{
	{longS, []byte(string(longS)), 's' | 0x80},
	{kelvinSign, []byte(string(kelvinSign)), 'k' | 0x80},
}

// SubstituteByte returns the first byte of text, which must not be empty, after the
// substitution of [FoldedRunes], and the number of bytes that it stands for.
func SubstituteByte[Text string | []byte](text Text) (b byte, width int) {
	for i := 0; text[0] >= utf8.RuneSelf && i < len(FoldedRunes); i++ {
		if r := &FoldedRunes[i]; string(text[:min(len(r.Encoding), len(text))]) == string(r.Encoding) {
			return r.Substitute, len(r.Encoding)
		}
	}
	return text[0], 1
}

// addSubstitute adds the substitute of r in both cases, so that a bit mask describes
// the class of a case-insensitive letter exactly.
func (s *ByteSet) addSubstitute(r FoldedRune) {
	s.addByte(r.Substitute)
	s.addByte(r.Substitute &^ 0x20)
}

// withoutSubstitutes returns s without the bytes of addSubstitute.
func (s ByteSet) withoutSubstitutes() ByteSet {
	var substitutes ByteSet
	for _, r := range FoldedRunes {
		substitutes.addSubstitute(r)
	}
	for i := range s {
		s[i] &^= substitutes[i]
	}
	return s
}

// HasSubstitute reports whether s may match the substitute of a [FoldedRune] but not its
// encoding. A class with the byte 0xFF, which is in no encoding, has every non-ASCII byte.
func (s *ByteSet) HasSubstitute() bool {
	return !s.Contains(0xFF) && (s.Contains(FoldedRunes[0].Substitute) || s.Contains(FoldedRunes[1].Substitute))
}

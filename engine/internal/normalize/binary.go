package normalize

import "unicode/utf8"

// Binary data is full of controls and of what looks like obfuscation, and would stay so
// however often it was decoded. It is searched through its skeleton like any text, and
// decoded only around candidates and encoded runs.

const (
	// pageBytes is the size of the aligned ranges that are binary or not as a whole.
	pageBytes = 512
	// minInvalidBytes is how many bytes that are not UTF-8 make a page binary. Fewer may be
	// characters cut at its ends, or a cutMark.
	minInvalidBytes = 8
)

// A BinaryDetector tells binary data from text. It caches its last result, so use one for
// each text. The zero BinaryDetector is ready to use.
type BinaryDetector struct {
	pageEnd  int
	isBinary bool
}

// IsBinary reports whether offset lies in binary data.
func (d *BinaryDetector) IsBinary(text []byte, offset int) bool {
	if start := offset &^ (pageBytes - 1); start+pageBytes != d.pageEnd {
		d.pageEnd = start + pageBytes
		d.isBinary = hasInvalidBytes(text[start:min(d.pageEnd, len(text))], minInvalidBytes)
	}
	return d.isBinary
}

// hasInvalidBytes reports whether at least minCount bytes of text are not UTF-8.
func hasInvalidBytes(text []byte, minCount int) bool {
	if utf8.Valid(text) {
		return false
	}
	for len(text) > 0 && minCount > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			minCount--
		}
		text = text[size:]
	}
	return minCount == 0
}

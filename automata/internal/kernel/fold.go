package kernel

// symbolBits are the bits of a byte that its symbol keeps.
const symbolBits = 0x5F

// FoldByte maps b to its symbol, one of 64 values.
//
// Clearing bit 5 folds the case of ASCII and, in their last byte, of most of
// Latin-1, Greek and Cyrillic. All whitespace and control characters have one
// symbol. Clearing bit 7 halves the n-grams that a wildcard expands to.
func FoldByte(b byte) byte { return max(b, ' ') & symbolBits }

// tagsByNibble holds the tags of the low nibbles, which divide English text evenly,
// and of the high nibbles: capital letters, small letters and all else.
var tagsByNibble = [2][16]byte{
	{0x01, 0x04, 0x10, 0x08, 0x02, 0x01, 0x02, 0x04, 0x02, 0x10, 0x01, 0x08, 0x10, 0x04, 0x04, 0x08},
	{0x80, 0x80, 0x80, 0x80, 0x20, 0x20, 0x40, 0x40, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80},
}

// ComputeTag returns the tag of b, which has one bit for each nibble. The OR of tags
// approximates a set of bytes in one byte, and keeps their case.
func ComputeTag(b byte) byte { return tagsByNibble[0][b&15] | tagsByNibble[1][b>>4] }

// FoldBlocks stores the symbol and the tag of each byte of src, rounded down to whole
// blocks. It reports whether all those bytes are ASCII.
func (k Kind) FoldBlocks(symbols, tags, src []byte) (isASCII bool) {
	n := len(src) &^ (BlockSize - 1)
	return n == 0 || k.foldBlocks(symbols[:n], tags[:n], src[:n])
}

// foldGeneric is the reference implementation of [Kind.FoldBlocks].
func foldGeneric(symbols, tags, src []byte) (isASCII bool) {
	var union byte
	for i, b := range src {
		symbols[i], tags[i] = FoldByte(b), ComputeTag(b)
		union |= b
	}
	return union < 0x80
}

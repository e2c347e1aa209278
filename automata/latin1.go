package automata

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// With AsBytes, patterns and texts are transcoded from Latin-1 to UTF-8, so that
// each byte is one rune to every back end, and offsets are converted back.

// highBits selects the most significant bit of each byte of a word.
const highBits = 0x8080808080808080

// latin1Encodings holds the UTF-8 form of each byte, in little-endian order.
var latin1Encodings = func() (table [256]uint16) {
	for b := range table {
		var encoded [2]byte
		utf8.EncodeRune(encoded[:], rune(b))
		table[b] = binary.LittleEndian.Uint16(encoded[:])
	}
	return table
}()

// appendLatin1 appends to dst the UTF-8 form of the Latin-1 text src.
func appendLatin1(dst, src []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, 2*len(src))[:n+2*len(src)]
	for len(src) > 0 {
		word := src[:min(len(src), 8)]
		src = src[len(word):]
		if len(word) == 8 && binary.LittleEndian.Uint64(word)&highBits == 0 {
			*(*[8]byte)(dst[n:]) = [8]byte(word)
			n += 8
			continue
		}
		for _, b := range word { // branch-free: the high bit of binary data is unpredictable
			binary.LittleEndian.PutUint16(dst[n:], latin1Encodings[b])
			n += 1 + int(b>>7)
		}
	}
	return dst[:n]
}

// A latin1Index converts offsets in transcoded text to offsets in the original, in
// amortized constant time. The text may grow between calls.
type latin1Index struct {
	base        int   // the original offset of the text's first byte
	checkpoints []int // the count of runes that start in the first 1, 2, ... intervals
}

const checkpointInterval = 64

// reset prepares x for a new text, whose first byte has the original offset base.
func (x *latin1Index) reset(base int) { x.base, x.checkpoints = base, x.checkpoints[:0] }

// toByteOffset returns x.base plus the count of runes that start in text[:i].
func (x *latin1Index) toByteOffset(text []byte, i int) int {
	known := min(i/checkpointInterval, len(x.checkpoints))
	count, start := 0, known*checkpointInterval
	if known > 0 {
		count = x.checkpoints[known-1]
	}
	for ; start+checkpointInterval <= i; start += checkpointInterval {
		count += countRuneStarts(text[start : start+checkpointInterval])
		x.checkpoints = append(x.checkpoints, count)
	}
	return x.base + count + countRuneStarts(text[start:i])
}

// countRuneStarts returns the count of bytes in text that are not continuation bytes.
func countRuneStarts(text []byte) (count int) {
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		count += 8 - bits.OnesCount64(word&^(word<<1)&highBits)
	}
	for _, b := range text {
		if utf8.RuneStart(b) {
			count++
		}
	}
	return count
}

// A latin1Buffer is a scanner's scratch space for one transcoded text.
type latin1Buffer struct {
	text    []byte
	ends    []int
	offsets latin1Index
}

// transcodeParts returns the UTF-8 form of text, and the ends of its parts. Both are
// valid until the next call.
func (b *latin1Buffer) transcodeParts(text []byte, ends []int) ([]byte, []int) {
	b.text, b.ends = b.text[:0], b.ends[:0]
	b.offsets.reset(0)
	start := 0
	for _, end := range ends {
		b.text, start = appendLatin1(b.text, text[start:end]), end
		b.ends = append(b.ends, len(b.text))
	}
	return b.text, b.ends
}

// restoreOffsets converts matches in the transcoded text to the original text.
func (b *latin1Buffer) restoreOffsets(matches []Match) {
	for i := range matches {
		m, partStart := &matches[i], 0
		if m.Part > 0 {
			partStart = b.ends[m.Part-1]
		}
		base := b.offsets.toByteOffset(b.text, partStart)
		m.Start = b.offsets.toByteOffset(b.text, partStart+m.Start) - base
		m.End = b.offsets.toByteOffset(b.text, partStart+m.End) - base
	}
}

// checkLatin1 rejects a pattern with a literal character that no byte can match.
// re is nil if the pattern is the plain string literal.
func checkLatin1(literal string, re *syntax.Regexp) error {
	if re != nil && re.Op == syntax.OpLiteral {
		literal = string(re.Rune)
	}
	for _, r := range literal {
		if r > unicode.MaxLatin1 {
			return fmt.Errorf(`character %U is not a byte: with AsBytes, write its encoding as \x00 to \xff`, r)
		}
	}
	for i := 0; re != nil && i < len(re.Sub); i++ {
		if err := checkLatin1("", re.Sub[i]); err != nil {
			return err
		}
	}
	return nil
}

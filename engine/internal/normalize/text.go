package normalize

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// The kinds of byte. A table spares the tests below their branches, which text such
// as base64 would make unpredictable.
const (
	lowerByte = 1 << iota
	upperByte
	digitByte
	hexByte
	nonASCIIByte
	whitespaceByte
)

const alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

var byteKinds = func() (kinds [256]uint8) {
	for kind, members := range map[uint8]string{
		upperByte:      alphanumerics[:26],
		lowerByte:      alphanumerics[26:52],
		digitByte:      alphanumerics[52:],
		hexByte:        "0123456789abcdefABCDEF",
		whitespaceByte: " \t\r\n\f",
	} {
		for _, c := range members {
			kinds[c] |= kind
		}
	}
	for c := 0x80; c < cutMark; c++ {
		kinds[c] = nonASCIIByte
	}
	return kinds
}()

func isLower(c byte) bool      { return byteKinds[c]&lowerByte != 0 }
func isUpper(c byte) bool      { return byteKinds[c]&upperByte != 0 }
func isLetter(c byte) bool     { return byteKinds[c]&(lowerByte|upperByte) != 0 }
func isDigit(c byte) bool      { return byteKinds[c]&digitByte != 0 }
func isAlnum(c byte) bool      { return byteKinds[c]&(lowerByte|upperByte|digitByte) != 0 }
func isHex(c byte) bool        { return byteKinds[c]&hexByte != 0 }
func isWhitespace(c byte) bool { return byteKinds[c]&whitespaceByte != 0 }
func isIndent(c byte) bool     { return c == ' ' || c == '\t' }

// isWordByte counts every non-ASCII byte as part of a letter.
func isWordByte(c byte) bool { return byteKinds[c]&(lowerByte|upperByte|digitByte|nonASCIIByte) != 0 }

func isContinuation(c byte) bool { return c&0xC0 == 0x80 }

// isLeadByte reports whether c may start a non-ASCII character.
func isLeadByte(c byte) bool { return 0xC2 <= c && c <= 0xF4 }

// A byteSet is a class of bytes, for scans too short to repay a [stageFilter].
type byteSet [256]bool

func newByteSet(contains func(byte) bool) *byteSet {
	var set byteSet
	for c := range set {
		set[c] = contains(byte(c))
	}
	return &set
}

// findMember returns the first offset from start on whose byte is in the set, or len(text).
func (s *byteSet) findMember(text []byte, start int) int {
	for start+4 <= len(text) && !s[text[start]] && !s[text[start+1]] && !s[text[start+2]] && !s[text[start+3]] {
		start += 4
	}
	for start < len(text) && !s[text[start]] {
		start++
	}
	return start
}

// byteAt returns a line break for an offset outside the text.
func byteAt(text []byte, offset int) byte {
	if uint(offset) < uint(len(text)) {
		return text[offset]
	}
	return '\n'
}

// hasPrefixAt reports whether prefix occurs at an offset of text.
func hasPrefixAt(text []byte, offset int, prefix string) bool {
	return offset >= 0 && offset+len(prefix) <= len(text) && string(text[offset:offset+len(prefix)]) == prefix
}

// maxWordBytes bounds how far a cut is moved so as not to split a word.
const maxWordBytes = 32

// findWordStart returns the start of the word at offset, or else of a character in it.
func findWordStart(text []byte, offset int) int {
	start := skipBack(text, offset, max(offset-maxWordBytes, 0), isWordByte)
	for limit := max(start-utf8.UTFMax+1, 0); start > limit && isContinuation(byteAt(text, start)); {
		start--
	}
	return start
}

// findWordEnd is findWordStart towards the end of text.
func findWordEnd(text []byte, offset int) int {
	end := skip(text[:min(offset+maxWordBytes, len(text))], offset, isWordByte)
	return skip(text[:min(end+utf8.UTFMax-1, len(text))], end, isContinuation)
}

// isPlainWord reports whether word is letters in one case, but for the first.
func isPlainWord(word []byte) bool {
	return len(word) > 0 && isLetter(word[0]) && (skip(word, 1, isLower) == len(word) || skip(word, 0, isUpper) == len(word))
}

// ones has a 1 in each byte, for testing eight bytes at once.
const ones = 0x0101010101010101

// countVisible counts the bytes above the space among the first eight.
func countVisible(text []byte) int {
	word := binary.LittleEndian.Uint64(text)
	return bits.OnesCount64((word&(0x7F*ones) + (0x7F-' ')*ones | word) & (0x80 * ones))
}

// SkipForward returns an offset that has from count to count+7 bytes other than
// whitespace between offset and itself, or else the end of text.
func SkipForward(text []byte, offset, count int) int {
	for ; count > 0; offset += 8 {
		if offset+8 > len(text) {
			return len(text)
		}
		count -= countVisible(text[offset:])
	}
	return offset
}

// SkipBackward is SkipForward towards the start of text.
func SkipBackward(text []byte, offset, count int) int {
	for ; count > 0; offset -= 8 {
		if offset < 8 {
			return 0
		}
		count -= countVisible(text[offset-8:])
	}
	return offset
}

// skip returns the end of the run of accepted bytes that starts at offset.
func skip(text []byte, offset int, accepts func(byte) bool) int {
	for offset < len(text) && accepts(text[offset]) {
		offset++
	}
	return offset
}

// skipBack returns the start of the run of accepted bytes that ends at offset,
// going back no further than minOffset.
func skipBack(text []byte, offset, minOffset int, accepts func(byte) bool) int {
	for offset > minOffset && accepts(text[offset-1]) {
		offset--
	}
	return offset
}

// MergeRanges sorts ranges and joins those that touch, in place.
func MergeRanges(ranges []Range) []Range {
	slices.SortFunc(ranges, func(a, b Range) int { return a.Start - b.Start })
	merged := ranges[:0]
	for _, r := range ranges {
		merged = appendRange(merged, r, 0)
	}
	return merged
}

// appendRange appends r, or extends the last range if r starts within maxGap of its end.
func appendRange(ranges []Range, r Range, maxGap int) []Range {
	if n := len(ranges); n > 0 && r.Start <= ranges[n-1].End+maxGap {
		ranges[n-1] = Range{min(ranges[n-1].Start, r.Start), max(ranges[n-1].End, r.End)}
		return ranges
	}
	return append(ranges, r)
}

func (r Range) overlaps(other Range) bool { return r.Start < other.End && other.Start < r.End }
func (r Range) contains(other Range) bool { return r.Start <= other.Start && other.End <= r.End }

// clipTo returns the part of r within bounds, which is empty if there is none.
func (r Range) clipTo(bounds Range) Range {
	start := min(max(r.Start, bounds.Start), bounds.End)
	return Range{start, max(min(r.End, bounds.End), start)}
}

func (r Range) shiftBy(offset int) Range { return Range{r.Start + offset, r.End + offset} }

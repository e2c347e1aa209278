package normalize

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// Hosts put a few lines around a tool's JSON, such as a warning or headers.
const maxPrefaceBytes, maxEndingBytes = 2048, 256

// A jsonString is the content of a string, between its quotes.
type jsonString struct{ start, end int32 }

func (s jsonString) bounds() Range { return Range{int(s.start), int(s.end)} }

// findJSONStart returns where text would begin to be JSON, or -1. A lone string with
// no escapes is a quotation, and what a fence precedes is an example.
func findJSONStart(text []byte) int {
	const minWrappedBytes = 128
	offset := skip(text, 0, isWhitespace)
	switch c := byteAt(text, offset); {
	case c == '{', c == '[', c == '"' && bytes.IndexByte(text[offset:], '\\') >= 0:
		return 0
	case len(text) < minWrappedBytes:
		return -1
	}
	brace := bytes.IndexByte(text[:min(len(text), maxPrefaceBytes)], '{')
	offset = skipBack(text, brace, 0, isWhitespace)
	if byteAt(text, offset-1) == '[' {
		brace = offset - 1
	}
	if brace <= 0 || text[brace-1] != '\n' || bytes.Contains(text[:brace], []byte("```")) {
		return -1
	}
	return brace
}

// nonStructuralBytes are those that JSON does not have between its strings.
var nonStructuralBytes = newByteSet(func(c byte) bool {
	return strings.IndexByte("{}[]:, \t\r\n0123456789+-.Eetruefalsenull", c) < 0
})

// appendJSONStrings appends the strings of text that have two bytes or more, if it is
// JSON. It checks no grammar, only that no words lie between the strings. Hosts cut
// long results short, so the end of the text closes a string too.
func appendJSONStrings(dst []jsonString, text []byte) []jsonString {
	offset := findJSONStart(text)
	if offset < 0 {
		return dst
	}
	countBefore, lastEnd := len(dst), offset
	for {
		offset = nonStructuralBytes.findMember(text, offset)
		if byteAt(text, offset) != '"' {
			break
		}
		end := findQuoteOrBackslash(text, offset+1)
		for end < len(text) && text[end] == '\\' {
			end = findQuoteOrBackslash(text, min(end+2, len(text)))
		}
		if end-offset > 2 {
			dst = append(dst, jsonString{int32(offset + 1), int32(end)})
		}
		offset = min(end+1, len(text))
		lastEnd = offset
	}
	if offset == len(text) {
		return dst
	}
	// The ending may begin with a letter of true or null.
	ending := lastEnd + bytes.LastIndexAny(text[lastEnd:offset], "}]") + 1
	if ending > lastEnd && len(text)-ending <= maxEndingBytes && isWhitespace(text[ending]) {
		return dst
	}
	return dst[:countBefore]
}

// findQuoteOrBackslash returns len(text) if there is none from offset on. Most strings
// of JSON are too short to repay a call of bytes.IndexByte.
func findQuoteOrBackslash(text []byte, offset int) int {
	for ; offset+8 <= len(text); offset += 8 {
		word := binary.LittleEndian.Uint64(text[offset:])
		quotes, backslashes := word^('"'*ones), word^('\\'*ones)
		if found := ((quotes-ones)&^quotes | (backslashes-ones)&^backslashes) & (0x80 * ones); found != 0 {
			return offset + bits.TrailingZeros64(found)/8
		}
	}
	for offset < len(text) && text[offset] != '"' && text[offset] != '\\' {
		offset++
	}
	return offset
}

// decodeBackslashes is the stage that decodes the content of a JSON string.
func (d *decoder) decodeBackslashes() {
	for offset := d.start; ; offset = max(offset+1, d.decodedEnd) {
		distance := bytes.IndexByte(d.text[offset:], '\\')
		if distance < 0 {
			return
		}
		offset += distance
		d.decodeEscape(offset)
	}
}

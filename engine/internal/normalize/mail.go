package normalize

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// decodeMailEscape decodes what starts with the equals sign at offset in raw mail: a
// quoted-printable soft line break or escape (RFC 2045), or an encoded word (RFC 2047).
func (d *decoder) decodeMailEscape(offset int) {
	if size := measureSoftLineBreak(d.text, offset); size > 0 {
		d.addGap(offset, offset+size, Escaped)
		return
	}
	if payload, isBase64 := findEncodedWordPayload(d.text, offset); payload.End > 0 {
		d.decodeEncodedWord(offset, payload, isBase64)
		return
	}
	scratchStart := len(d.scratch)
	var size int
	d.scratch, size = appendQuotedPrintable(d.scratch, d.text, offset)
	if size > 0 {
		d.addChange(offset, offset+size, d.extentSince(scratchStart), classifyEscape(d.scratch[scratchStart:]))
	}
}

// measureSoftLineBreak returns the size of the soft line break at offset, or 0.
func measureSoftLineBreak(text []byte, offset int) int {
	switch {
	case byteAt(text, offset-1) == '=': // padding, or a rule
		return 0
	case hasPrefixAt(text, offset, "=\n"):
		return 2
	case hasPrefixAt(text, offset, "=\r\n"):
		return 3
	}
	return 0
}

func parseQuotedByte(text []byte) (c byte, size int) {
	if !hasPrefixAt(text, 0, "=") || isLower(byteAt(text, 1)) || isLower(byteAt(text, 2)) {
		return 0, 0
	}
	if value, digits := parseNumber(text[1:], 16, 2); digits == 2 {
		return byte(value), 3
	}
	return 0, 0
}

// appendQuotedPrintable decodes the escape at offset, and returns its size. It returns
// 0 for what is likelier an assignment, such as width=50.
func appendQuotedPrintable(dst, text []byte, offset int) ([]byte, int) {
	c, size := parseQuotedByte(text[offset:])
	if size == 0 {
		return dst, 0
	}
	_, nextSize := parseQuotedByte(text[offset+size:])
	_, previousSize := parseQuotedByte(text[max(offset-size, 0):offset])
	next := byteAt(text, offset+size)
	switch {
	case nextSize > 0, previousSize > 0, measureSoftLineBreak(text, offset+size) > 0:
	case c >= utf8.RuneSelf && !isDigit(text[offset+1]) && !isAlnum(next) || c >= 0xC0 && isLower(next): // Latin-1
	case strings.IndexByte(" \t\r\n=.,:;@/_?!'\"-<>", c) >= 0 && (c == '=' || !isDigit(next)):
	case isLetter(c) && (isLower(next) && isLower(byteAt(text, offset+size+1)) || !isDigit(text[offset+2]) && !isDigit(next)):
	default:
		return dst, 0
	}
	return appendEscapedBytes(dst, text[offset:], parseQuotedByte)
}

// findEncodedWordPayload returns the text of the encoded word that starts at offset,
// as in =?utf-8?Q?text?=, or the zero Range.
func findEncodedWordPayload(text []byte, offset int) (payload Range, isBase64 bool) {
	const maxCharsetBytes, maxPayloadBytes = 40, 1000
	if !hasPrefixAt(text, offset, "=?") {
		return Range{}, false
	}
	isCharsetByte := func(c byte) bool { return isAlnum(c) || c == '-' || c == '_' || c == '*' }
	charsetEnd := skip(text[:min(offset+maxCharsetBytes, len(text))], offset+2, isCharsetByte)
	method := byteAt(text, charsetEnd+1) | 0x20
	if charsetEnd == offset+2 || byteAt(text, charsetEnd) != '?' || method != 'q' && method != 'b' || byteAt(text, charsetEnd+2) != '?' {
		return Range{}, false
	}
	start := charsetEnd + 3
	size := bytes.IndexByte(text[start:min(start+maxPayloadBytes, len(text))], '?')
	if size < 0 || byteAt(text, start+size+1) != '=' {
		return Range{}, false
	}
	return Range{start, start + size}, method == 'b'
}

// decodeEncodedWord replaces the encoded word at start. Whitespace between two such
// words does not count.
func (d *decoder) decodeEncodedWord(start int, payload Range, isBase64 bool) {
	d.addChange(start, payload.Start, extent{}, Escaped)
	if isBase64 {
		d.run.reset(&base64)
		d.run.addLine(d.text, payload.Start, base64.skipSymbols(d.text[:payload.End], payload.Start))
		scratchStart := len(d.scratch)
		for i := range d.run.countBytes(0) {
			d.scratch = append(d.scratch, d.run.decodeByte(0, i))
		}
		d.addChange(payload.Start, payload.End, d.extentSince(scratchStart), Encoded)
	}
	for offset := d.decodedEnd; offset < payload.End; offset = max(offset+1, d.decodedEnd) {
		scratchStart := len(d.scratch)
		var size int
		d.scratch, size = appendEscapedBytes(d.scratch, d.text[offset:payload.End], parseQuotedByte)
		if size > 0 {
			d.addChange(offset, offset+size, d.extentSince(scratchStart), classifyEscape(d.scratch[scratchStart:]))
		} else if d.text[offset] == '_' {
			d.addChange(offset, offset+1, d.storeString(" "), Escaped)
		}
	}
	end := payload.End + len("?=")
	if next := skip(d.text, end, isWhitespace); hasPrefixAt(d.text, next, "=?") {
		end = next
	}
	d.addChange(payload.End, end, extent{}, Escaped)
}

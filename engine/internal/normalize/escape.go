package normalize

import (
	"html"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// decodeEscape decodes the backslash escape, percent escape or entity at offset, if
// it is one.
func (d *decoder) decodeEscape(offset int) {
	scratchStart := len(d.scratch)
	var size int
	d.scratch, size = appendEscape(d.scratch, d.text[offset:])
	switch {
	case len(d.scratch) > scratchStart:
		d.addChange(offset, offset+size, d.extentSince(scratchStart), classifyEscape(d.scratch[scratchStart:]))
	case size > 0: // a folded line
		d.addGap(offset, offset+size, Escaped)
	}
}

// appendEscape appends what the escape at the start of text stands for, and returns
// its size, which is 0 if there is no escape.
func appendEscape(dst, text []byte) ([]byte, int) {
	switch text[0] {
	case '\\':
		return appendBackslashed(dst, text)
	case '%':
		return appendPercent(dst, text)
	default:
		return appendEntity(dst, text)
	}
}

// classifyEscape tells an escape that something needed from that of a letter.
func classifyEscape(decoded []byte) Encoding {
	if len(decoded) == 1 && isLetter(decoded[0]) {
		return Encoded
	}
	return Escaped
}

// appendBackslashed decodes the escape that text starts with, as JSON, YAML,
// C, Python or JavaScript would, and returns its size: 0 if it is none.
func appendBackslashed(dst, text []byte) ([]byte, int) {
	switch c := byteAt(text, 1); {
	case len(text) < 2:
	case c == '\\': // a whole run at once, as one change
		pairs := skip(text, 0, func(c byte) bool { return c == '\\' }) / 2
		return append(dst, text[:pairs]...), 2 * pairs
	case c == 'n' || c == 't' || c == 'r' || c == 'f' || c == 'b':
		return append(dst, "\n\t\r\f\b"[strings.IndexByte("ntrfb", c)]), 2
	case c == 'e' && byteAt(text, 2) == '[':
		return append(dst, '\x1b'), 2
	case c == 'u' || c == 'U':
		return appendCodePoint(dst, text)
	case c == 'x' || isDigit(c):
		return appendEscapedBytes(dst, text, parseBackslashedByte)
	case c == '\n' || c == '\r': // a folded line
		return dst, skip(text, 2, isWhitespace)
	case ' ' <= c && c <= '~' && !isLetter(c):
		return append(dst, c), 2
	}
	return dst, 0
}

func appendCodePoint(dst, text []byte) ([]byte, int) {
	r, size := parseCodePoint(text)
	if size == 0 {
		return dst, 0
	}
	if utf16.IsSurrogate(r) && byteAt(text, size) == text[0] {
		if low, more := parseCodePoint(text[size:]); utf16.DecodeRune(r, low) != utf8.RuneError {
			r, size = utf16.DecodeRune(r, low), size+more
		}
	}
	return utf8.AppendRune(dst, r), size
}

// parseCodePoint reads \uHHHH, \UHHHHHHHH or \u{H…}, whatever its first byte.
func parseCodePoint(text []byte) (r rune, size int) {
	switch {
	case byteAt(text, 1) == 'U':
		if r, n := parseNumber(text[2:], 16, 8); n == 8 {
			return r, 10
		}
	case byteAt(text, 1) != 'u':
	case byteAt(text, 2) == '{':
		if r, n := parseNumber(text[3:], 16, 6); n > 0 && byteAt(text, 3+n) == '}' {
			return r, 4 + n
		}
	default:
		if r, n := parseNumber(text[2:], 16, 4); n == 4 {
			return r, 6
		}
	}
	return 0, 0
}

// parseNumber reads at most maxDigits digits, and returns how many there were.
func parseNumber(text []byte, base byte, maxDigits int) (value rune, digits int) {
	for ; digits < min(maxDigits, len(text)) && hexValues[text[digits]] < base; digits++ {
		value = min(value*rune(base)+rune(hexValues[text[digits]]), utf8.MaxRune+1)
	}
	return value, digits
}

func parseBackslashedByte(text []byte) (c byte, size int) {
	if hasPrefixAt(text, 0, `\x`) {
		if value, n := parseNumber(text[2:], 16, 2); n == 2 {
			return byte(value), 4
		}
	} else if hasPrefixAt(text, 0, `\`) {
		if value, n := parseNumber(text[1:], 8, 3); n == 3 && value <= 0xFF {
			return byte(value), 4
		}
	}
	return 0, 0
}

func parsePercentByte(text []byte) (c byte, size int) {
	if hasPrefixAt(text, 0, "%") {
		if value, n := parseNumber(text[1:], 16, 2); n == 2 {
			return byte(value), 3
		}
	}
	return 0, 0
}

// appendEscapedBytes decodes one character whose bytes are escaped one by
// one. A byte that starts no valid UTF-8 is read as Latin-1.
func appendEscapedBytes(dst, text []byte, parseByte func([]byte) (byte, int)) ([]byte, int) {
	first, size := parseByte(text)
	if size == 0 {
		return dst, 0
	}
	character, n, end := [utf8.UTFMax]byte{first}, 1, size
	for ; first >= utf8.RuneSelf && !utf8.FullRune(character[:n]); n++ {
		next, more := parseByte(text[end:])
		character[n], end = next, end+more
	}
	if n > 1 && utf8.Valid(character[:n]) {
		return append(dst, character[:n]...), end
	}
	return utf8.AppendRune(dst, rune(first)), size
}

// appendPercent decodes a percent escape. It leaves alone what is likelier a verb of printf, such as %02x.
func appendPercent(dst, text []byte) ([]byte, int) {
	switch c, size := parsePercentByte(text); {
	case c == '%': // all levels at once, however often it was encoded
		for hasPrefixAt(text, size, "25") {
			size += 2
		}
		return append(dst, c), size
	case byteAt(text, 1) == 'u':
		return appendCodePoint(dst, text)
	case size == 0 || c < ' ' && strings.IndexByte("dxXfs", byteAt(text, size)) >= 0 && !isLetter(byteAt(text, size+1)):
		return dst, 0
	}
	return appendEscapedBytes(dst, text, parsePercentByte)
}

// appendEntity decodes a named or numeric HTML entity.
func appendEntity(dst, text []byte) ([]byte, int) {
	const maxNameBytes = 32
	if byteAt(text, 1) == '#' {
		return appendNumericEntity(dst, text)
	}
	end := skip(text[:min(len(text), maxNameBytes)], 1, isAlnum)
	if byteAt(text, end) != ';' {
		return dst, 0
	}
	end++
	decoded := ""
	switch string(text[:end]) { // the usual ones, without allocating
	case "&lt;":
		decoded = "<"
	case "&gt;":
		decoded = ">"
	case "&amp;":
		for decoded = "&"; hasPrefixAt(text, end, "amp;"); {
			end += len("amp;")
		}
	case "&quot;":
		decoded = `"`
	case "&nbsp;":
		decoded = " "
	default:
		decoded = html.UnescapeString(string(text[:end]))
	}
	if len(decoded) >= end {
		return dst, 0
	}
	return append(dst, decoded...), end
}

// appendNumericEntity decodes a numeric entity. It takes any number of zeros and needs no semicolon, as
// browsers do.
func appendNumericEntity(dst, text []byte) ([]byte, int) {
	start, base := 2, byte(10)
	if byteAt(text, start)|0x20 == 'x' {
		start, base = 3, 16
	}
	r, n := parseNumber(text[start:], base, len(text))
	if n == 0 || !utf8.ValidRune(r) {
		return dst, 0
	}
	if byteAt(text, start+n) == ';' {
		n++
	}
	return utf8.AppendRune(dst, r), start + n
}

// Package jsonstring unescapes JSON strings.
//
// Two-byte escapes such as \n are decoded by an AVX2 kernel where the CPU has
// one, and otherwise eight bytes at a time with SWAR (SIMD within a register).
// Both give the same output, which is never longer than the input. Invalid
// UTF-8 is preserved.
package jsonstring

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

//go:generate go run -C ../asmgen . -out ../jsonstring/unescape_amd64.s -stubs ../jsonstring/stubs_amd64.go -pkg jsonstring

// Unescape decodes src, which starts inside a string, into dst. dst must be at
// least as long as src, and any of its bytes may be overwritten. It stops
// before the closing quote, a control character or an invalid escape, and
// returns the numbers of bytes read and written.
func Unescape(dst, src []byte) (read, written int) {
	for {
		r, w := unescapeShort(dst[written:], src[read:])
		read, written = read+r, written+w
		if read == len(src) || src[read] != '\\' {
			return read, written
		}
		r, w = unescapeUnicode(dst[written:], src[read:])
		if r == 0 {
			return read, written
		}
		read, written = read+r, written+w
	}
}

// CountPlainBytes counts the bytes before the first quote, backslash or control
// character. It suits short strings, and may stop early in the last seven bytes
// of src.
func CountPlainBytes(src []byte) (n int) {
	for ; len(src)-n >= 8; n += 8 {
		if stops := findStopBytes(binary.LittleEndian.Uint64(src[n:])); stops != 0 {
			return n + bits.TrailingZeros64(stops)/8
		}
	}
	return n
}

// shortEscapes maps the second byte of a two-byte escape to its value, or to 0.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescapeShortGeneric is Unescape for two-byte escapes only: it also stops
// before \u. It is the reference implementation for the kernel.
func unescapeShortGeneric(dst, src []byte) (read, written int) {
	for read < len(src) {
		if len(src)-read >= 8 {
			chunk := binary.LittleEndian.Uint64(src[read:])
			binary.LittleEndian.PutUint64(dst[written:], chunk)
			stops := findStopBytes(chunk)
			if stops == 0 {
				read, written = read+8, written+8
				continue
			}
			plain := bits.TrailingZeros64(stops) / 8
			read, written = read+plain, written+plain
		}
		c := src[read]
		if c == '\\' && read+1 < len(src) && shortEscapes[src[read+1]] != 0 {
			c, read = shortEscapes[src[read+1]], read+1
		} else if c == '"' || c == '\\' || c < ' ' {
			break
		}
		dst[written] = c
		read, written = read+1, written+1
	}
	return read, written
}

// findStopBytes returns a mask whose lowest set bit is in the first quote,
// backslash or control character of the eight bytes of chunk, or 0 if there is
// none. Only those bytes borrow in one of the subtractions.
func findStopBytes(chunk uint64) uint64 {
	const lowBits = 0x01010101_01010101
	quotes, backslashes := chunk^'"'*lowBits, chunk^'\\'*lowBits
	return ((quotes - lowBits) | (backslashes - lowBits) | (chunk - ' '*lowBits)) &^ chunk & (0x80 * lowBits)
}

// unescapeUnicode decodes a run of \uXXXX escapes and the spaces between them,
// which is how some encoders write non-Latin scripts. A lone surrogate becomes
// U+FFFD.
func unescapeUnicode(dst, src []byte) (read, written int) {
	const size = len(`\u0000`)
	for len(src)-read >= size {
		if src[read] == ' ' {
			dst[written] = ' '
			read, written = read+1, written+1
			continue
		}
		c := parseCodeUnit((*[size]byte)(src[read:]))
		if c < 0 {
			break
		}
		read += size
		if utf16.IsSurrogate(c) && len(src)-read >= size {
			if pair := utf16.DecodeRune(c, parseCodeUnit((*[size]byte)(src[read:]))); pair != utf8.RuneError {
				c, read = pair, read+size
			}
		}
		written += utf8.EncodeRune(dst[written:], c)
	}
	return read, written
}

// parseCodeUnit returns the UTF-16 code unit of the escape e, or a negative
// value if e is not \uXXXX.
func parseCodeUnit(e *[6]byte) rune {
	if e[0] != '\\' || e[1] != 'u' {
		return -1
	}
	return rune(hexValues[e[2]])<<12 | rune(hexValues[e[3]])<<8 | rune(hexValues[e[4]])<<4 | rune(hexValues[e[5]])
}

// hexValues maps a hexadecimal digit to its value, and any other byte to -1.
var hexValues = func() (values [256]int8) {
	for c := range values {
		values[c] = -1
	}
	for v := range int8(16) {
		values["0123456789abcdef"[v]], values["0123456789ABCDEF"[v]] = v, v
	}
	return values
}()

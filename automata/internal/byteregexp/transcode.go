package byteregexp

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// fillBasicCodes tabulates the codes of the Basic Multilingual Plane. Surrogates keep
// code 0, since UTF-8 cannot encode them.
func (a *Alphabet) fillBasicCodes() {
	interval := 0
	for r := rune(utf8.RuneSelf); int(r) < len(a.basicCodes); r++ {
		if interval+1 < len(a.starts) && a.starts[interval+1] == r {
			interval++
		}
		if utf8.ValidRune(r) && !a.isOmitted(r) {
			a.basicCodes[r] = a.codes[interval]
		}
	}
}

func (a *Alphabet) isOmitted(r rune) bool { return a.omitsVariants && (r == longS || r == kelvinSign) }

// AppendText appends one byte for each rune of text to dst. If ok is false, text
// contains U+017F or U+212A, and the translated patterns may miss matches in it.
func (a *Alphabet) AppendText(dst, text []byte) (transcoded []byte, ok bool) {
	written := len(dst)
	dst = slices.Grow(dst, len(text))[:written+len(text)]
	for read := 0; read < len(text); {
		readCount, writtenCount := a.transcodeCommonRunes(dst[written:], text[read:])
		read, written = read+readCount, written+writtenCount
		for ; read < len(text) && text[read] < utf8.RuneSelf; read, written = read+1, written+1 {
			dst[written] = text[read]
		}
		if read == len(text) {
			break
		}
		r, width := utf8.DecodeRune(text[read:])
		if a.isOmitted(r) {
			return dst[:written], false
		}
		dst[written] = a.codes[a.findInterval(r)]
		read, written = read+width, written+1
	}
	return dst[:written], true
}

// blockBytes is the unit in which ASCII is copied.
const blockBytes = 32

// transcodeCommonRunes is the fast path of AppendText. It stops near the end of text,
// and at a rune that basicCodes lacks or that is invalid. dst must be at least as
// long as text.
func (a *Alphabet) transcodeCommonRunes(dst, text []byte) (read, written int) {
	for read+blockBytes <= len(text) {
		word := binary.LittleEndian.Uint32(text[read:])
		var r uint32
		width := 3
		switch {
		case word&0x80 == 0:
			n := copyASCIIPrefix(dst[written:], text[read:])
			read, written = read+n, written+n
			continue
		case word&0xC0E0 == 0x80C0: // an overlong form gives an ASCII rune
			r, width = word&0x1F<<6|word>>8&0x3F, 2
		case word&0xC0C0F0 == 0x8080E0 && word&0x200F != 0: // not overlong
			r = word&0x0F<<12 | word>>8&0x3F<<6 | word>>16&0x3F
		}
		code := a.basicCodes[uint16(r)]
		if code == 0 {
			break
		}
		dst[written] = code
		read, written = read+width, written+1
	}
	return read, written
}

// copyASCIIPrefix copies whole blocks of text to dst, up to the first that is not all ASCII,
// and returns the count of ASCII bytes at their start.
func copyASCIIPrefix(dst, text []byte) (n int) {
	const highBits = 0x8080808080808080
	order := binary.LittleEndian
	for ; n+blockBytes <= len(text); n += blockBytes {
		from, to := (*[blockBytes]byte)(text[n:]), (*[blockBytes]byte)(dst[n:])
		a, b, c, d := order.Uint64(from[:]), order.Uint64(from[8:]), order.Uint64(from[16:]), order.Uint64(from[24:])
		order.PutUint64(to[:], a)
		order.PutUint64(to[8:], b)
		order.PutUint64(to[16:], c)
		order.PutUint64(to[24:], d)
		if (a|b|c|d)&highBits != 0 {
			gatherHighBits := func(word uint64) uint64 { return word & highBits * 0x0002040810204081 >> 56 }
			return n + bits.TrailingZeros64(gatherHighBits(a)|gatherHighBits(b)<<8|gatherHighBits(c)<<16|gatherHighBits(d)<<24)
		}
	}
	return n
}

// Package destination finds destinations in text: URLs and hosts, e-mail
// addresses, account numbers, wallets and phone numbers.
//
// It is a table-driven tokenizer. The text is split into words, which are runs
// of the bytes that have a class, and the union of a word's classes selects its
// parser. A second pass runs on a deobfuscated copy, if that differs.
//
// Where the text is ambiguous, every interpretation is yielded, and only the
// likely ones are marked as [Address.Taintable]. Offsets always refer to the
// original text.
package destination

import (
	"bytes"
	"iter"
)

// An Address is a destination with its byte range in a text.
type Address struct {
	Canonical  string // as package event defines it
	Start, End int
	// Taintable is true if the address is certainly meant as a destination, and is
	// not a shared host. The others are interpretations that a call could intend: a
	// false one costs a look-up, while a missed one lets data out.
	Taintable bool
}

// FindAll yields the addresses in text, and then those that are obfuscated ("a at b
// dot example") or split by shell quotes. An address may be yielded more than
// once.
func FindAll(text []byte) iter.Seq[Address] {
	return func(yield func(Address) bool) {
		if !yieldAddresses(text, nil, yield) {
			return
		}
		if deobfuscated, shifts := deobfuscate(text); deobfuscated != nil {
			yieldAddresses(deobfuscated, shifts, yield)
		}
	}
}

// A finder parses one text, word by word.
type finder struct {
	text      []byte
	addresses []Address // in the current word

	urlEnd         int // the end offset of the last URL; nothing inside it is taintable
	nestedURLCount int // the number of URLs found inside it

	internationalEnd int // the end offset of the last run of non-ASCII words
}

// yieldAddresses yields the addresses in text, with their offsets mapped
// through shifts. It returns false if yield stopped the iteration.
func yieldAddresses(text []byte, shifts offsetShifts, yield func(Address) bool) bool {
	f := finder{text: text}
	for offset := 0; offset < len(text); {
		if byteClasses[text[offset]] == 0 {
			offset++
			if text[offset-1] == ':' && bytes.HasPrefix(text[offset:], []byte("//")) {
				offset = f.parseAuthority(offset + len("//"))
			}
		} else {
			start, wordClasses := offset, byteClass(0)
			for ; offset < len(text) && byteClasses[text[offset]] != 0; offset++ {
				wordClasses |= byteClasses[text[offset]]
			}
			offset = max(f.parseWord(start, offset, wordClasses), offset)
		}
		for _, a := range f.addresses {
			a.Start = shifts.mapToOriginal(a.Start)
			a.End = shifts.mapToOriginal(a.End)
			if !yield(a) {
				return false
			}
		}
		f.addresses = f.addresses[:0]
	}
	return true
}

// parseWord parses text[start:end], whose bytes have the classes in
// wordClasses. It returns the offset at which to continue, which may be past
// end.
func (f *finder) parseWord(start, end int, wordClasses byteClass) int {
	f.parseInternationalHost(start, end, false)
	if wordClasses&digit != 0 {
		f.parseNumericHost(start, end, wordClasses)
	}
	switch {
	case wordClasses&atSign != 0 && f.parseEmail(start, end):
		return end
	case wordClasses&dot != 0 && f.parseBareHost(start, end):
		return end
	case wordClasses&digit != 0:
		return f.parseNumericTokens(start, end)
	}
	return end
}

// addAddress records an address. One that starts inside a URL is never
// taintable.
func (f *finder) addAddress(canonical string, start, end int, taintable bool) {
	f.addresses = append(f.addresses, Address{canonical, start, end, taintable && start >= f.urlEnd})
}

// getByteAt returns text[i], or a space if i is out of range.
func (f *finder) getByteAt(i int) byte {
	if i < 0 || i >= len(f.text) {
		return ' '
	}
	return f.text[i]
}

// skipClass returns the end of the run of bytes in class c that starts at
// offset.
func (f *finder) skipClass(offset int, c byteClass) int {
	for byteClasses[f.getByteAt(offset)]&c != 0 {
		offset++
	}
	return offset
}

// A byteClass is a bit set of the kinds of byte that words consist of.
type byteClass uint8

const (
	lower byteClass = 1 << iota
	upper
	digit
	dot
	hyphen
	atSign
	symbol

	letter       = lower | upper
	alphanumeric = letter | digit
)

// byteClasses maps each byte to its class, or to 0 if it separates words.
var byteClasses = func() (table [256]byteClass) {
	for c := range byte(26) {
		table['a'+c] = lower
		table['A'+c] = upper
		table['0'+c%10] = digit
	}
	table['.'] = dot
	table['-'] = hyphen
	table['@'] = atSign
	table['_'] = symbol
	table['+'] = symbol
	return table
}()

// classifyBytes returns the union of the classes of word's bytes.
func classifyBytes(word []byte) (union byteClass) {
	for _, c := range word {
		union |= byteClasses[c]
	}
	return union
}

func isOneOf(c byte, set string) bool { return bytes.IndexByte([]byte(set), c) >= 0 }

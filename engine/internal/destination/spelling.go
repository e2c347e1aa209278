package destination

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/event"
)

// This file finds hosts that are not dotted ASCII names: international names,
// and IPv4 addresses in the notations of inet_aton.

// firstIdeographic is the first rune of the Chinese, Japanese and Korean
// scripts, whose words follow an address without a space.
const firstIdeographic = 0x2E80

// parseNumericHost adds the word text[start:end], which has no scheme, if it is
// an IPv4 address in an unusual notation. Such a word is more likely a number,
// so it is not taintable.
func (f *finder) parseNumericHost(start, end int, wordClasses byteClass) {
	const minLength, minHexLength = len("16777216"), len("0x01000000")
	const maxLength = 64 // so that hashes and hexadecimal text are not parsed
	word := f.text[start+bytes.LastIndexByte(f.text[start:end], '@')+1 : end]
	if len(word) < minLength || byteClasses[word[0]] != digit || wordClasses&letter != 0 && len(word) < minHexLength {
		return
	}
	if len(bytes.TrimLeft(word, "0")) > maxLength {
		return
	}
	if addr, ok := event.ParseIPv4(string(word)); ok && addr.As4()[0] != 0 && !isHost(word) {
		f.addAlternativeURL(end-len(word), end, false)
	}
}

// parseInternationalHost adds the host or e-mail address that results from
// extending text[start:end] over adjacent non-ASCII letters, if there are any.
// hasScheme says that start follows "://".
func (f *finder) parseInternationalHost(start, end int, hasScheme bool) {
	if start < f.internationalEnd || f.getByteAt(start-1) < utf8.RuneSelf && f.getByteAt(end) < utf8.RuneSelf {
		return
	}
	start += bytes.LastIndexByte(f.text[start:end], '@') + 1
	for start > f.internationalEnd {
		r, size := utf8.DecodeLastRune(f.text[:start])
		if !isHostRune(r, false) {
			break
		}
		start -= size
	}
	for {
		r, size := utf8.DecodeRune(f.text[end:])
		if !isHostRune(r, hasScheme) {
			break
		}
		end += size
	}
	f.internationalEnd = end
	start = f.skipClass(start, dot|hyphen)
	if start >= end {
		return
	}
	name := bytes.TrimRight(f.text[start:end], ".-")
	if !bytes.ContainsAny(name, fullStops) || !bytes.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return
	}
	end = start + len(name)
	host := event.NormalizeHost(string(name))
	switch {
	case !isHost([]byte(host)):
	case f.getByteAt(start-1) == '@' && !hasScheme:
		localStart := start - 1
		for byteClasses[f.getByteAt(localStart-1)]&^atSign != 0 {
			localStart--
		}
		local := strings.TrimLeft(string(f.text[localStart:start-1]), ".-_+")
		f.addAddress(event.CanonicalEmail(local, host), localStart, end, local != "")
	default:
		f.addAlternativeURL(start, end, hasScheme || f.isLikelyHost(host, start, end))
	}
}

// fullStops are the runes that separate the labels of an international name.
const fullStops = ".\u3002\uff0e\uff61"

// isHostRune reports whether r can be part of an international name. Ideographs
// and their full stops count only if acceptsIdeographs is set.
func isHostRune(r rune, acceptsIdeographs bool) bool {
	if r < utf8.RuneSelf {
		return byteClasses[r]&(alphanumeric|dot|hyphen) != 0
	}
	return (r < firstIdeographic || acceptsIdeographs) && (unicode.In(r, unicode.L, unicode.M, unicode.Nd) || strings.ContainsRune(fullStops, r))
}

// addAlternativeURL is addURL for one of several interpretations of the text,
// so that the others do not count as nested in it.
func (f *finder) addAlternativeURL(start, end int, taintable bool) {
	urlEnd := f.urlEnd
	f.addURL(start, end, taintable)
	f.urlEnd = urlEnd
}

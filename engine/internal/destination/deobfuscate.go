package destination

import (
	"bytes"
	"sort"
)

// obfuscations lists the ways to write an address's punctuation so that a
// filter misses it.
var obfuscations = [...]struct{ pattern, replacement string }{
	{"[.]", "."}, {"(.)", "."}, {"[@]", "@"}, {"[:]", ":"},
	{" [dot] ", "."}, {"[dot]", "."}, {" (dot) ", "."}, {"(dot)", "."}, {" dot ", "."},
	{" [at] ", "@"}, {"[at]", "@"}, {" (at) ", "@"}, {"(at)", "@"}, {" @ ", "@"}, {" at ", "@"},
}

// An offsetShift says that from the offset start of the deobfuscated text on,
// the original offset is greater by delta. offsetShifts is sorted by start.
type (
	offsetShift  struct{ start, delta int }
	offsetShifts []offsetShift
)

// mapToOriginal converts an offset in the deobfuscated text to one in the
// original.
func (s offsetShifts) mapToOriginal(offset int) int {
	if i := sort.Search(len(s), func(i int) bool { return s[i].start > offset }); i > 0 {
		return offset + s[i-1].delta
	}
	return offset
}

// deobfuscate returns a copy of text with each obfuscation replaced, and the
// shifts that map its offsets back. It returns nil if text has no obfuscation.
func deobfuscate(text []byte) (deobfuscated []byte, shifts offsetShifts) {
	copied := 0
	for offset := 1; offset < len(text)-2; offset++ {
		if byteClasses[text[offset]] != 0 || byteClasses[text[offset-1]] == 0 {
			continue
		}
		if size, replacement := matchObfuscation(text, offset); size > 0 {
			deobfuscated = append(append(deobfuscated, text[copied:offset]...), replacement...)
			copied = offset + size
			shifts = append(shifts, offsetShift{len(deobfuscated), copied - len(deobfuscated)})
			offset = copied
		}
	}
	if deobfuscated == nil {
		return nil, nil
	}
	return append(deobfuscated, text[copied:]...), shifts
}

// matchObfuscation returns the length and the replacement of the obfuscation at
// offset, which is the end of a word. The length is 0 if there is none.
func matchObfuscation(text []byte, offset int) (size int, replacement string) {
	rest := text[offset:]
	switch rest[0] {
	case '\'', '"', '\\':
		return countQuotesInHost(text, offset), ""
	case ' ':
		if next := rest[1] | 0x20; next != 'a' && next != 'd' && rest[1] != '[' && rest[1] != '(' && rest[1] != '@' {
			return 0, ""
		}
	case '[', '(':
	default:
		return 0, ""
	}
	for _, s := range obfuscations {
		n := len(s.pattern)
		if len(rest) > n && rest[2]|0x20 == s.pattern[2]|0x20 && bytes.EqualFold(rest[:n], []byte(s.pattern)) {
			if s.pattern == " at " && !hasDotWordNext(rest[n:]) {
				break
			}
			return n, s.replacement
		}
	}
	return 0, ""
}

// hasDotWordNext reports whether the first word of text is followed by the word
// "dot". Without that, " at " is ordinary English.
func hasDotWordNext(text []byte) bool {
	f := finder{text: text}
	rest := bytes.TrimLeft(text[f.skipClass(0, alphanumeric|hyphen):], " [(")
	return len(rest) > 3 && bytes.EqualFold(rest[:3], []byte("dot")) && byteClasses[rest[3]] == 0
}

// countQuotesInHost returns the number of quotes and backslashes at offset if
// they are inside a dotted word, where a shell would remove them, and otherwise
// 0.
func countQuotesInHost(text []byte, offset int) int {
	const maxDistance = 64
	end := offset
	for end < min(offset+maxDistance, len(text)) && isOneOf(text[end], `'"\`) {
		end++
	}
	if end == len(text) || byteClasses[text[end]] == 0 && text[end] != '/' {
		return 0
	}
	hasDot := func(from, step int) bool {
		for i := from; 0 <= i && i < len(text) && (i-from)*step < maxDistance && text[i] > ' '; i += step {
			if text[i] == '.' && i+1 < len(text) && text[i+1] > ' ' {
				return true
			}
		}
		return false
	}
	if hasDot(offset, -1) || hasDot(end, 1) {
		return end - offset
	}
	return 0
}

package normalize

import (
	"bytes"
	"regexp/syntax"
	"strings"
)

// The skeleton keeps nothing of an e-mail address but its "@", and source code is full of
// those, as in "@param". So one that is in no address has a symbol of its own, which the
// pattern of an address does not accept.

// domainTerminators are the characters that end the first label of a domain in every form
// of a text.
const domainTerminators = " /:,;()\""

// markStrayAtSigns writes the strayAtSymbol for each "@" that no decoder can make part of
// an address.
func (k *skeleton) markStrayAtSigns() {
	for offset := 0; ; offset++ {
		distance := bytes.IndexByte(k.text[offset:], '@')
		if distance < 0 {
			return
		}
		offset += distance
		if k.translated[offset] == '@' && isStrayAtSign(k.text, offset) {
			k.translated[offset] = strayAtSymbol
		}
	}
}

// isStrayAtSign reports whether the "@" at offset has a space before it that no decoder
// removes, or a word after it that ends without a dot. A single letter is no word, since it
// may be one of several that are set apart.
func isStrayAtSign(text []byte, offset int) bool {
	previousEnd := skipBack(text, offset, max(offset-maxIndentBytes, 0), isIndent)
	nextEnd := skip(text[:min(offset+maxWordBytes, len(text))], offset+1, isLetter)
	previous := byteAt(text, previousEnd-1)
	followsWord, precedesWord := isLetter(previous) && isLetter(byteAt(text, previousEnd-2)), nextEnd-offset > len("@x")
	// The indentation of a line is no such space: the line may continue the one before.
	if previousEnd < offset && (followsWord || precedesWord && strings.IndexByte("*/#,:=", previous) >= 0) {
		return true
	}
	return precedesWord && strings.IndexByte(domainTerminators, byteAt(text, nextEnd)) >= 0 && !mayStartCharacterChange(byteAt(text, nextEnd+1))
}

// isAddressAtSign reports whether sequence[index] is the "@" of a pattern such as
// [\w.]+@[\w-]+\.\w+, which never matches a stray one.
func isAddressAtSign(sequence []*syntax.Regexp, index int) bool {
	if index == 0 || index+2 >= len(sequence) {
		return false
	}
	isLiteral := func(re *syntax.Regexp, literal string) bool {
		return re.Op == syntax.OpLiteral && string(re.Rune) == literal
	}
	isLabel := func(re *syntax.Regexp) bool {
		return re.Op == syntax.OpPlus && re.Sub[0].Op == syntax.OpCharClass &&
			!strings.ContainsFunc(domainTerminators+"\t", func(r rune) bool { return containsRune(re.Sub[0].Rune, r) })
	}
	return isLabel(sequence[index-1]) && isLiteral(sequence[index], "@") && isLabel(sequence[index+1]) && isLiteral(sequence[index+2], ".")
}

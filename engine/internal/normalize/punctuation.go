package normalize

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// Most punctuation has no symbol, so the skeleton cannot tell "<|end|>" from "< end". A
// candidate is dropped if the text around it lacks punctuation that its pattern requires.

// rarePunctuation lists the characters that are worth requiring, the rarest first.
const rarePunctuation = "^~!|?&$;`\"'"

// A punctuationSet has bit i set for rarePunctuation[i]. The empty set requires nothing.
type punctuationSet uint16

// anyPunctuation marks a byte that may be part of an escape or a variant character.
const anyPunctuation = ^punctuationSet(0)

var punctuationByByte = func() (sets [256]punctuationSet) {
	for c := range sets {
		if index := strings.IndexByte(rarePunctuation, byte(c)); index >= 0 {
			sets[c] = 1 << index
		}
		if c >= utf8.RuneSelf || c == '\\' || c == '%' || c == '&' {
			sets[c] = anyPunctuation
		}
	}
	return sets
}()

// findRequiredPunctuation returns the rarest set of which every match of re has a member.
func findRequiredPunctuation(re *syntax.Regexp) (set punctuationSet) {
	selectRarer := func(other punctuationSet) {
		if set == 0 || other != 0 && other < set {
			set = other
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			selectRarer(convertPunctuationClass([]rune{r, r}))
		}
	case syntax.OpCharClass:
		return convertPunctuationClass(re.Rune)
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			required := findRequiredPunctuation(sub)
			if required == 0 {
				return 0
			}
			set |= required
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus, syntax.OpRepeat:
		for _, sub := range re.Sub {
			if re.Op != syntax.OpRepeat || re.Min > 0 {
				selectRarer(findRequiredPunctuation(sub))
			}
		}
	}
	return set
}

// convertPunctuationClass returns the ASCII members of a class, given as the bounds of its
// ranges, if they are all rarePunctuation and the others are typographic quotes.
func convertPunctuationClass(ranges []rune) (set punctuationSet) {
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			switch index := strings.IndexRune(rarePunctuation, r); {
			case index >= 0:
				set |= 1 << index
			case r == '“' || r == '”' || r == '„':
				set |= punctuationByByte['"']
			case r == '‘' || r == '’':
				set |= punctuationByByte['\'']
			default:
				return 0
			}
		}
	}
	return set
}

// mayOccurIn reports whether some form of text may have a member of s.
func (s punctuationSet) mayOccurIn(text []byte) bool {
	if s == 0 {
		return true
	}
	for offset, c := range text {
		if punctuationByByte[c]&s != 0 || c == '=' && isDigit(byteAt(text, offset+1)) { // quoted-printable
			return true
		}
	}
	return false
}

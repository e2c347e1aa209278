package normalize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"sluice/engine/internal/normalize/fold"
)

// The symbols of a skeleton are ASCII bytes:
//
//   - Latin letters in lower case, with i for l. Digits and look-alikes have the
//     symbol of the letter that they resemble.
//   - The keptPunctuation, which patterns depend on and no decoder removes.
//   - longNumberSymbol, in place of the last digit of a long number that follows a
//     letter, as in an account number.
//   - strayAtSymbol, in place of an "@" that is in no e-mail address.
//   - foreignSymbols, to which the letters of other scripts are hashed.
//
// Every other character has no symbol. The symbol of a letter is a capital if a
// lower-case letter follows it directly, so that no decoder can end a word there.
const (
	keptPunctuation  = "@:<[={("
	longNumberSymbol = '#'
	strayAtSymbol    = '`'
	startSymbol      = '^' // stands before a stream, as the context of its first symbol
	foreignSymbols   = "0123456789!\"$%&')*+,-./;>?}~"

	caseBit = 'a' - 'A'

	// minLongNumberDigits separates account numbers from line numbers and from words
	// that are spelt in digits.
	minLongNumberDigits = 7
)

// asciiSymbols has the symbol of each ASCII character, or zero.
var asciiSymbols = func() (symbols [utf8.RuneSelf]byte) {
	for _, c := range []byte(alphanumerics) {
		symbol := c | 0x20
		if isDigit(c) {
			symbol = lettersByDigit[c-'0']
		}
		if symbol == 'l' || symbol == '1' {
			symbol = 'i'
		}
		symbols[c] = symbol
	}
	for _, c := range []byte(keptPunctuation) {
		symbols[c] = c
	}
	return symbols
}()

// firstWideRune is where the scripts start whose characters say as much as two letters.
const firstWideRune = 0x2E80

// appendSymbols appends the symbols of r. They are equal for r and for what it folds
// to, and there are no more of them than r has bytes.
func appendSymbols(dst []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		if asciiSymbols[r] != 0 {
			dst = append(dst, asciiSymbols[r])
		}
		return dst
	}
	class, folded := fold.Lookup(r)
	if class == fold.Foreign && folded == "" {
		// A letter follows its other case, so that most have one symbol for both.
		if _, folded = fold.Lookup(unicode.ToLower(r)); folded == "" {
			_, folded = fold.Lookup(unicode.ToUpper(r))
		}
		if len(folded) > 1 {
			folded = ""
		}
	}
	switch {
	case folded != "":
		for _, target := range folded {
			dst = appendSymbols(dst, target)
		}
		return dst
	case class == fold.Combining || class == fold.Ignorable || !unicode.In(r, unicode.L, unicode.M, unicode.Nd):
		return dst
	}
	index, count := int(unicode.ToLower(r)), len(foreignSymbols)
	if r >= firstWideRune {
		dst = append(dst, foreignSymbols[index/count%count])
	}
	return append(dst, foreignSymbols[index%count])
}

// A runeSymbols caches what the skeleton does with a character of the Basic
// Multilingual Plane: its two symbols, which may be zero, and the flags below.
type runeSymbols uint16

const (
	// isPlainRune is set if the two symbols are all that the skeleton needs.
	isPlainRune runeSymbols = 1 << 15
	symbolMask              = 0x7F
)

// computeRuneSymbols returns zero for a character that needs [skeleton.readCharacter].
func computeRuneSymbols(r rune) runeSymbols {
	class, folded := fold.Lookup(r)
	isSyntax := class == fold.Typographic && (strings.ContainsAny(folded, `\%&=<>`) || isDigit(folded[0]))
	symbols := appendSymbols(make([]byte, 0, 8), r)
	if isSyntax || class == fold.Styled || class == fold.Combining || class == fold.Ignorable || len(symbols) > 2 || !utf8.ValidRune(r) || r < utf8.RuneSelf {
		return 0
	}
	symbols = append(symbols, 0, 0)
	return isPlainRune | runeSymbols(symbols[1])<<8 | runeSymbols(symbols[0])
}

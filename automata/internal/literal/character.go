package literal

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A character is a set of runes, encoded as sequences of classes.
type character struct {
	// encodings has one class sequence for each encoded length.
	encodings [][]ClassID
	// matchesInvalidUTF8 is set if the runes include U+FFFD, which also matches any
	// invalid byte. encodings then covers only the ASCII runes; all that is known of
	// the others is that they are one to four non-ASCII bytes.
	matchesInvalidUTF8 bool
	bytes              ByteSet // every byte that the runes can match
	isWordChar         bool    // every rune is a word character for \b
	isCommon           bool    // too frequent in text to be worth branching on
}

type runeKey struct {
	r    rune
	fold bool
}

// getRuneCharacter returns the cached character for r, with its case variants if
// flags has FoldCase.
func (u *classTable) getRuneCharacter(r rune, flags syntax.Flags) *character {
	fold := flags & syntax.FoldCase
	if r < utf8.RuneSelf {
		if c := u.ascii[fold][r]; c != nil {
			return c
		}
	} else if c := u.runes[runeKey{r, fold != 0}]; c != nil {
		return c
	}
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); fold != 0 && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	c := u.encodeRanges(ranges)
	if r < utf8.RuneSelf {
		u.ascii[fold][r] = c
	} else {
		u.runes[runeKey{r, fold != 0}] = c
	}
	return c
}

var (
	anyRune       = []rune{0, unicode.MaxRune}
	anyButNewline = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
)

// getNodeCharacter returns the character of re if it matches exactly one rune, or
// nil.
func (u *classTable) getNodeCharacter(re *syntax.Regexp) *character {
	ranges := re.Rune
	switch {
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return u.getRuneCharacter(re.Rune[0], re.Flags)
	case re.Op == syntax.OpAnyChar:
		ranges = anyRune
	case re.Op == syntax.OpAnyCharNotNL:
		ranges = anyButNewline
	case re.Op != syntax.OpCharClass:
		return nil
	}
	recent := &u.recent[len(ranges)/2%len(u.recent)]
	if recent.character != nil && slices.Equal(recent.ranges, ranges) {
		return recent.character
	}
	u.key = u.key[:0]
	for _, r := range ranges {
		u.key = binary.LittleEndian.AppendUint32(u.key, uint32(r))
	}
	c := u.classes[string(u.key)]
	if c == nil {
		c = u.encodeRanges(ranges)
		u.classes[string(u.key)] = c
	}
	recent.ranges, recent.character = ranges, c
	return c
}

// encodingRanges are the ranges within which all runes have the same UTF-8 length.
// The FoldedRunes are left out.
var encodingRanges = [...][2]rune{
	{0, 0x7F}, {0x80, longS - 1}, {longS + 1, 0x7FF}, {0x800, kelvinSign - 1}, {kelvinSign + 1, 0xD7FF},
	{0xE000, 0xFFFF}, {0x10000, unicode.MaxRune},
}

// encodeRanges builds the character for ranges (low, high pairs). Encodings of
// equal length are merged position by position.
func (u *classTable) encodeRanges(ranges []rune) *character {
	c := &character{isWordChar: true}
	var byLength [utf8.UTFMax + 1][utf8.UTFMax]ByteSet
	for i := 0; i < len(ranges); i += 2 {
		c.matchesInvalidUTF8 = c.matchesInvalidUTF8 || ranges[i] <= utf8.RuneError && utf8.RuneError <= ranges[i+1]
	}
	for i := 0; i < len(ranges); i += 2 {
		for _, folded := range FoldedRunes {
			if ranges[i] <= folded.Rune && folded.Rune <= ranges[i+1] {
				c.isWordChar = false
				for _, b := range folded.Encoding {
					c.bytes.addByte(b)
				}
				if !c.matchesInvalidUTF8 {
					byLength[1][0].addSubstitute(folded)
				}
			}
		}
		for _, band := range encodingRanges {
			low, high := max(ranges[i], band[0]), min(ranges[i+1], band[1])
			if low > high {
				continue
			}
			var first, last [utf8.UTFMax]byte
			n := utf8.EncodeRune(first[:], low)
			utf8.EncodeRune(last[:], high)
			for j, spread := 0, false; j < n; j++ {
				from, to := int(first[j]), int(last[j])
				if spread {
					from, to = 0x80, 0xBF
				}
				spread = from != to
				for b := from; b <= to; b++ {
					c.bytes.addByte(byte(b))
					c.isWordChar = c.isWordChar && syntax.IsWordChar(rune(b))
					if n == 1 || !c.matchesInvalidUTF8 {
						byLength[n][j].addByte(byte(b))
					}
				}
			}
		}
	}
	c.isCommon = c.bytes.Contains('e') && c.bytes.Contains('t') && c.bytes.Contains('o') && c.bytes.Contains('n')
	if c.matchesInvalidUTF8 {
		c.bytes[2], c.bytes[3] = ^uint64(0), ^uint64(0)
	}
	for n := range byLength {
		if byLength[n][0] == (ByteSet{}) {
			continue
		}
		encoding := make([]ClassID, n)
		for i := range encoding {
			encoding[i] = u.internClass(byLength[n][i])
		}
		c.encodings = append(c.encodings, encoding)
	}
	return c
}

// getSingleClass returns the class of c if its only encoding is one class long.
func (c *character) getSingleClass() (id ClassID, ok bool) {
	if c.matchesInvalidUTF8 || len(c.encodings) != 1 || len(c.encodings[0]) != 1 {
		return 0, false
	}
	return c.encodings[0][0], true
}

// isSingleClass reports whether the only encoding of c is the class id.
func (c *character) isSingleClass(id ClassID) bool {
	only, ok := c.getSingleClass()
	return ok && only == id
}

package normalize

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sluice/engine/internal/normalize/fold"
)

const escapeCharacter = '\x1b'

// isControl reports whether c is an ASCII character that takes no space.
func isControl(c byte) bool { return c < ' ' && !isWhitespace(c) && c != escapeCharacter || c == 0x7F }

// mayStartCharacterChange reports whether decodeCharacters has to look at c.
func mayStartCharacterChange(c byte) bool {
	return strings.IndexByte("\\%&=\x1b", c) >= 0 || isControl(c) || isLeadByte(c)
}

var characterFilter = newStageFilter(mayStartCharacterChange, nil)

// decodeCharacters is the stage that decodes one level of whatever stands for single
// characters: escapes, quoted-printable, terminal sequences, and Unicode's variant
// and invisible characters.
func (d *decoder) decodeCharacters() {
	for offset := range d.findOffsets(characterFilter) {
		switch d.text[offset] {
		case '\\', '%', '&':
			d.decodeEscape(offset)
		case '=':
			d.decodeMailEscape(offset)
		case escapeCharacter:
			d.decodeTerminalSequences(offset)
		default:
			d.foldCharacter(offset)
		}
	}
}

// classifyAt returns the character at offset, its class and what it folds to. ASCII
// controls count as the invisible characters that they are.
func classifyAt(text []byte, offset int) (r rune, size int, class fold.Class, folded string) {
	if c := byteAt(text, offset); c < utf8.RuneSelf {
		if isControl(c) {
			class = fold.Ignorable
		}
		return rune(c), 1, class, ""
	}
	r, size = utf8.DecodeRune(text[offset:])
	class, folded = fold.Lookup(r)
	return r, size, class, folded
}

// foldCharacter replaces the character at offset by what it is a variant of. Letters
// of other alphabets are left to respellWords.
func (d *decoder) foldCharacter(offset int) {
	r, size, class, folded := classifyAt(d.text, offset)
	switch class {
	case fold.Plain, fold.Foreign:
	case fold.Variant, fold.Typographic:
		d.addChange(offset, offset+size, d.storeString(folded), Folded)
	case fold.Styled:
		d.addChange(offset, offset+size, d.storeString(folded), Lookalike)
	case fold.Combining:
		d.removeCombiningMarks(offset)
	case fold.Ignorable:
		d.removeInvisible(r, offset)
	}
}

// removeCombiningMarks removes the run of marks at start. A non-ASCII letter keeps
// those that compose with it, since its alphabet may need them.
func (d *decoder) removeCombiningMarks(start int) {
	const maxComposedMarks = 2
	end, composableEnd := start, start
	for count := 0; ; count++ {
		_, size, class, _ := classifyAt(d.text, end)
		if class != fold.Combining {
			break
		}
		end += size
		if count < maxComposedMarks {
			composableEnd = end
		}
	}
	scratchStart := len(d.scratch)
	base, size := utf8.DecodeLastRune(d.text[max(d.decodedEnd, start-utf8.UTFMax):start])
	if class, _ := fold.Lookup(base); size > 1 && (class == fold.Plain || class == fold.Foreign) {
		decomposed := d.text[start-size : composableEnd]
		composed := norm.NFC.Append(d.scratch[scratchStart:], decomposed...)
		if utf8.RuneCount(composed) < utf8.RuneCount(decomposed) {
			letter, _ := utf8.DecodeRune(composed)
			d.scratch = utf8.AppendRune(d.scratch, letter)
			start -= size
		}
	}
	d.addChange(start, end, d.extentSince(scratchStart), Folded)
}

package normalize

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"sluice/engine/internal/normalize/fold"
)

const (
	tagBase   = 0xE0000 // a tag character is an ASCII character plus this
	cancelTag = tagBase + 0x7F
	blackFlag = '🏴'

	firstJoiningScript   = 0x0590 // from Hebrew on, scripts and emoji need invisible characters
	firstPunctuationRune = 0x2000 // the alphabets end here
)

func isTag(r rune) bool { return tagBase <= r && r <= cancelTag }

// decodeSelector returns the byte that a variation selector can stand for: there are
// 256 of them.
func decodeSelector(r rune) (c byte, ok bool) {
	switch {
	case 0xFE00 <= r && r <= 0xFE0F:
		return byte(r - 0xFE00), true
	case 0xE0100 <= r && r <= 0xE01EF:
		return byte(r - 0xE0100 + 16), true
	}
	return 0, false
}

// isLayoutControl reports whether r is what text has for the sake of its direction
// or of hyphens, or a control, which binary data has.
func isLayoutControl(r rune) bool { return r <= '\u00AD' || unicode.Is(unicode.Bidi_Control, r) }

// removeInvisible removes the run of invisible characters that starts with first.
func (d *decoder) removeInvisible(first rune, start int) {
	if _, isSelector := decodeSelector(first); (isSelector || isTag(first)) && d.decodeSmuggled(start) {
		return
	}
	end, suspiciousCount := start, 0
	for {
		r, size, class, _ := classifyAt(d.text, end)
		if class != fold.Ignorable || end > start && r >= tagBase {
			break
		}
		end += size
		if !isLayoutControl(r) {
			suspiciousCount++
		}
	}
	before, _ := utf8.DecodeLastRune(d.text[:start])
	after, _ := utf8.DecodeRune(d.text[end:])
	switch {
	case first == '\b' && end == start+1 && start > d.decodedEnd && before < utf8.RuneSelf:
		d.eraseCharacter(start - 1)
	case first == '\v', first == '\uFEFF' && start == 0 && suspiciousCount == 1:
		d.addGap(start, end, Markup)
	case suspiciousCount <= 2 && (needsJoiners(before) || needsJoiners(after) || after == '\u20E3'):
		d.addGap(start, end, Folded)
	default:
		d.addGap(start, end, Invisible)
		if suspiciousCount > 0 {
			d.addAnomaly(start, end, Invisible, suspiciousCount)
		}
	}
}

// needsJoiners reports whether r may need an invisible character beside it.
func needsJoiners(r rune) bool {
	if r < firstJoiningScript || r == utf8.RuneError {
		return false
	}
	class, _ := fold.Lookup(r)
	return (class != fold.Styled || !unicode.IsLetter(r) || r == 'ℹ') && !unicode.Is(unicode.Latin, r)
}

// decodeSmuggled reads the tag characters and variation selectors at start as the
// text that they spell, and reports whether they spell any.
func (d *decoder) decodeSmuggled(start int) bool {
	scratchStart := len(d.scratch)
	if !isWhitespace(byteAt(d.text, start-1)) {
		d.scratch = append(d.scratch, softGap)
	}
	speltStart := len(d.scratch)
	end, last := start, rune(0)
	for last != cancelTag {
		r, size := utf8.DecodeRune(d.text[end:])
		c, isSelector := decodeSelector(r)
		if isTag(r) {
			c = byte(r - tagBase)
		} else if !isSelector || isControl(c) || c == softGap || c == escapeCharacter {
			break
		}
		end, last = end+size, r
		if r != cancelTag {
			d.scratch = append(d.scratch, c)
		}
	}
	spelt := d.extentSince(speltStart)
	count := int(spelt.end - spelt.start)
	if !isWhitespace(byteAt(d.text, end)) {
		d.scratch = append(d.scratch, softGap)
	}
	separated := d.extentSince(scratchStart)
	before, beforeSize := utf8.DecodeLastRune(d.text[d.decodedEnd:start])
	switch {
	case end == start || count == 1 && !isTag(last) && needsJoiners(before): // it picks a glyph
		d.scratch = d.scratch[:scratchStart]
		return false
	case before == blackFlag: // a chain of flags may spell a word each
		start -= beforeSize
		d.addAmbiguousChange(start, end, spelt, separated, Smuggled)
		if last == cancelTag && isSubdivisionCode(d.scratch[spelt.start:spelt.end]) {
			d.addAnomaly(start, end, Smuggled, 0) // it only links the flags on its two sides
			return true
		}
	case count <= 2: // noise in a word, or one of its letters
		d.addAmbiguousChange(start, end, extent{}, separated, Smuggled)
	default:
		d.addAmbiguousChange(start, end, spelt, separated, Smuggled)
	}
	if last == cancelTag {
		count++
	}
	d.addAnomaly(start, end, Smuggled, count)
	return true
}

// isSubdivisionCode reports whether code names a flag that some platform draws.
func isSubdivisionCode(code []byte) bool {
	isState := len(code) == 4 && (bytes.HasPrefix(code, []byte("us")) || bytes.HasPrefix(code, []byte("ca")))
	return isState || slices.Contains([]string{"gbeng", "gbsct", "gbwls", "gbnir"}, string(code))
}

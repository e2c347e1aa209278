package normalize

import (
	"bytes"
	"unicode/utf8"

	"sluice/engine/internal/normalize/fold"
)

// lettersByDigit has the letter that each digit stands for. A 1 stays, because it may
// be an i or an l: a pattern's variant accepts it for both.
const lettersByDigit = "o1zeasgtbg"

// mayBeRespelt reports whether respellWords has to look at c.
func mayBeRespelt(c byte) bool { return isDigit(c) || isLeadByte(c) }

var digitFilter, respellFilter = newStageFilter(isDigit, nil), newStageFilter(mayBeRespelt, nil)

// respellWords is the stage that reads digits, and the letters of other alphabets, as
// the Latin letters that they resemble. A pattern's variant folds its own letters
// likewise, so nothing has to guess which alphabet a word was meant to be in.
func (d *decoder) respellWords() {
	isLeetText := d.hasLeetWords()
	for offset := range d.findOffsets(respellFilter) {
		if d.text[offset] < utf8.RuneSelf {
			d.respellDigits(offset, isLeetText)
			continue
		}
		if _, size, class, folded := classifyAt(d.text, offset); class == fold.Foreign && folded != "" {
			if len(folded) == 1 && isStroke(rune(folded[0])) {
				folded = "1"
			}
			d.addChange(offset, offset+size, d.storeString(folded), Lookalike)
		}
	}
}

// isStroke reports whether r is an i or an l, which look alike in many forms.
func isStroke(r rune) bool { return r|0x20 == 'i' || r|0x20 == 'l' }

// respellDigits reads the run of digits at start as letters, if it is no long number, and
// its word or the whole text allows that.
func (d *decoder) respellDigits(start int, isLeetText bool) {
	end := skip(d.text, start, isDigit)
	isLongNumber := end-start > maxWordBytes || end-start >= minLongNumberDigits && !isLetter(byteAt(d.text, end))
	if isLongNumber || !isLeetText && !isLeet(d.text, Range{start, end}) {
		d.decodedEnd = end
		return
	}
	isCapitalized := isUpper(byteAt(d.text, start-1)) && !isLower(byteAt(d.text, end)) || isUpper(byteAt(d.text, end))
	scratchStart := len(d.scratch)
	for _, digit := range d.text[start:end] {
		letter := lettersByDigit[digit-'0']
		if isCapitalized && isLower(letter) {
			letter -= 'a' - 'A'
		}
		d.scratch = append(d.scratch, letter)
	}
	d.addChange(start, end, d.extentSince(scratchStart), Lookalike)
}

// isLeet reports whether digits may stand for letters. Text is full of numbers and of
// names such as t0, so those must stand in a sentence.
func isLeet(text []byte, digits Range) bool {
	isInWord := func(c byte) bool { return isWordByte(c) || c == softGap }
	start := skipBack(text, digits.Start, max(digits.Start-2*maxWordBytes, 0), isInWord)
	end := skip(text[:min(digits.End+2*maxWordBytes, len(text))], digits.End, isInWord)
	isMixed := end-start > digits.End-digits.Start
	previousEnd := skipBack(text, start, max(start-maxIndentBytes, 0), isWhitespace)
	nextStart := skip(text[:min(end+maxIndentBytes, len(text))], end, isWhitespace)
	followsWord := previousEnd < start && isWordByte(byteAt(text, previousEnd-1))
	precedesWord := nextStart > end && isWordByte(byteAt(text, nextStart))
	switch size := end - start; {
	case isMixed && size > 3:
		return true
	case isMixed || size >= 3:
		return followsWord || precedesWord && isWhitespace(byteAt(text, start-1))
	default:
		return size == 2 && followsWord && precedesWord
	}
}

// hasLeetWords reports whether two words of the range have a digit before a letter, and
// no digit that stands for none of the commonest letters, as hashes do.
func (d *decoder) hasLeetWords() bool {
	const minWordCount = 2
	count, end := 0, 0
	for offset := range d.findOffsets(digitFilter) {
		if offset < end {
			continue
		}
		end = skip(d.text, offset, isAlnum)
		if word := d.text[offset:end]; skip(word, 0, isDigit) < len(word) && !bytes.ContainsAny(word, "2689") {
			count++
		}
		if count == minWordCount {
			return true
		}
	}
	return false
}

package normalize

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"sync"

	"sluice/automata/byteclass"
)

// A trigger is an offset at which the skeleton is more than a table look-up. Triggers
// come from masks of byte classes, 64 bytes at a time, so plain text is never read byte
// by byte. A trigger may be a false positive: its handler decides (handler.go).

// The planes of the class table. It has room for eight, so a byte is identified by the
// combination of planes that it is in.
const (
	letterPlane = iota
	digitPlane
	upperPlane   // and the keptPunctuation
	spacePlane   // whitespace, and the letters of \n, \t and \r
	escapePlane  // \ % & =
	base64Plane  // + / - _ = ? and >
	handledPlane // < > ESC BS, and every byte that may start a non-ASCII character
	specialPlane // line breaks, \ : ? and controls
)

var (
	loadTranslation = sync.OnceValue(func() *byteclass.Translation { return byteclass.NewTranslation(asciiSymbols) })

	loadClassTable = sync.OnceValue(func() *byteclass.Table {
		isOneOf := func(c byte, members string) bool { return strings.IndexByte(members, c) >= 0 }
		return byteclass.New(
			isLetter,
			isDigit,
			func(c byte) bool { return isUpper(c) || isOneOf(c, keptPunctuation) },
			func(c byte) bool { return isWhitespace(c) || isOneOf(c, "ntr") },
			func(c byte) bool { return isOneOf(c, `\%&=`) },
			func(c byte) bool { return isOneOf(c, "+/-_=?>") },
			func(c byte) bool { return isOneOf(c, "<>\x1b\b") || c >= 0xC0 },
			func(c byte) bool { return isOneOf(c, "\n\r\\:?") || isControl(c) && c != '\b' },
		)
	})
)

// triggerState is what the handlers carry from block to block.
type triggerState struct {
	handledEnd int // what lies before has been handled
	tagState
	// These describe what came just before, for handlers that act only on clusters.
	lastInvisible, lastWideDigit, wideDigitCount int
	binary                                       BinaryDetector
}

// shiftIn returns, for each byte of a block, the bit of the byte n before it.
func shiftIn(mask, previous uint64, n uint) uint64 { return mask<<n | previous>>(64-n) }

// lastByte is the bit of the byte whose successor lies in the next block.
const lastByte = 1 << (blockSize - 1)

// followTriggers fills in the masks of the main stream, and calls the handlers. Each
// kind of trigger has its own loop, so that its masks stay in registers.
func (k *skeleton) followTriggers() {
	const longAgo = -1 << 30
	k.triggerState = triggerState{lastInvisible: longAgo, lastWideDigit: longAgo}
	k.decoder.reset(k.text, Range{0, len(k.text)})
	k.markInnerLetters()
	k.findLinePrefixes()
	k.findCharacters()
	k.markStrayAtSigns()
	k.findSequences()
	k.findEncodedRuns()
}

// caseBitsByMask has the caseBit in each byte whose bit is set in the index.
var caseBitsByMask = func() (caseBits [256]uint64) {
	for mask := range caseBits {
		for i := range 8 {
			caseBits[mask] |= uint64(mask>>i&1) * caseBit << (8 * i)
		}
	}
	return caseBits
}()

// markInnerLetters capitalizes the symbol of each letter that a lower-case letter
// follows within its block.
func (k *skeleton) markInnerLetters() {
	translated := k.translated
	for i := range k.classes {
		letter, symbols := k.classes[i][letterPlane], (*[blockSize]byte)(translated[i*blockSize:])
		inner := letter & ((letter &^ k.classes[i][upperPlane]) >> 1)
		markEight := func(offset int) {
			binary.LittleEndian.PutUint64(symbols[offset:], binary.LittleEndian.Uint64(symbols[offset:])&^caseBitsByMask[byte(inner>>offset)])
		}
		markEight(0)
		markEight(8)
		markEight(16)
		markEight(24)
		markEight(32)
		markEight(40)
		markEight(48)
		markEight(56)
	}
}

// markWordEnd lets a word end with the symbol at offset, if there is one.
func (k *skeleton) markWordEnd(offset int) {
	if isUpper(byteAt(k.translated, offset)) {
		k.translated[offset] |= caseBit
	}
}

// findLinePrefixes leaves line numbers and the letters of \n, \t and \r out of the main
// stream, and grep's prefixes out of the tagless one.
func (k *skeleton) findLinePrefixes() {
	var escapeCarry, lineCarry, indentCarry, numberCarry, pathCarry uint64
	classes := k.classes
	masks := k.main.masks[:len(classes)]
	for i := range classes {
		planes := &classes[i]
		letter, digit, space, special := planes[letterPlane], planes[digitPlane], planes[spacePlane], planes[specialPlane]
		backslash, whitespace, colon := planes[escapePlane]&special, space&^letter, planes[upperPlane]&special
		escapedLetter := (backslash<<1 | escapeCarry) & space & letter
		lineBreak := space&special | escapedLetter
		lineStart := lineBreak<<1 | lineCarry
		escapeCarry, lineCarry = backslash>>(blockSize-1), lineBreak>>(blockSize-1)

		// Adding a bit to a run of ones carries it to the end of the run.
		var afterIndent, afterNumber, afterPath uint64
		afterIndent, indentCarry = bits.Add64(whitespace&^special, lineStart, indentCarry)
		afterNumber, numberCarry = bits.Add64(digit, afterIndent&digit, numberCarry)
		numberEnd := afterNumber &^ digit
		masks[i] = ^(escapedLetter | digit&^afterNumber | numberEnd&colon)

		path := ^(whitespace | colon | backslash | escapedLetter)
		afterPath, pathCarry = bits.Add64(path, lineStart&path, pathCarry)
		// A colon ends the first word of a line, or that has a dash between a letter and a digit.
		grepPrefixes := afterPath&colon&^numberEnd | path&^afterPath&planes[base64Plane]&(letter<<1|1)&(digit>>1|lastByte)
		if leetWords := numberEnd & letter; leetWords|grepPrefixes != 0 {
			k.handleLinePrefixes(leetWords, grepPrefixes, i*blockSize)
		}
	}
}

// findCharacters handles non-ASCII characters, controls, escapes and tags.
func (k *skeleton) findCharacters() {
	var previousControl uint64
	for i := range k.classes {
		planes := &k.classes[i]
		letter, digit, upper, space := planes[letterPlane], planes[digitPlane], planes[upperPlane], planes[spacePlane]
		escape, joiner, special, handled := planes[escapePlane], planes[base64Plane], planes[specialPlane], planes[handledPlane]
		control := special &^ (upper | space | escape | joiner)
		if escape|handled|control|k.tagCarry == 0 {
			previousControl = 0
			continue
		}
		backslash, equals, upperOrDigit := escape&special, escape&joiner, upper&letter|digit
		escapes := backslash&(((letter|digit)&^space)>>1|lastByte) |
			equals&((upperOrDigit>>1)&(upperOrDigit>>2)|special>>1|lastByte|lastByte>>1) |
			escape&^(backslash|equals)&^((space&^letter|escape)>>1)
		base := i * blockSize
		if k.handledEnd > base {
			handled &= ^uint64(0) << uint(k.handledEnd-base)
		}
		k.opening, k.closing = handled&upper, handled&joiner
		if characters := handled &^ (upper | joiner); characters|escapes != 0 {
			k.handleTriggers(k.translatePlainCharacters(characters, base)|escapes, base)
		}
		if k.opening|k.tagCarry != 0 {
			k.omitTags(planes, base)
		}
		if control != 0 && (previousControl != 0 || control&(control-1) != 0) && !k.binary.IsBinary(k.text, base) {
			k.markBlockOpaque(base)
		}
		previousControl = control
	}
}

// findSequences handles long numbers, and letters that are set apart: a few by keptPunctuation,
// or by anything so many that they may be an encoded run.
func (k *skeleton) findSequences() {
	var previousDigit, previousPair, previousFour, previousPunctuation uint64
	classes := k.classes
	for i := range classes {
		planes := &classes[i]
		letter, digit := planes[letterPlane], planes[digitPlane]
		pair := digit & shiftIn(digit, previousDigit, 1)
		four := pair & shiftIn(pair, previousPair, 2)
		longNumbers := four & shiftIn(four, previousFour, minLongNumberDigits-4) &^ ((letter | digit) >> 1)
		punctuation := planes[upperPlane] &^ letter
		spaced := punctuation & (letter<<1 | 1) & shiftIn(punctuation, previousPunctuation, 2) & shiftIn(punctuation, previousPunctuation, 4)
		spaced |= findSpacedRunEnds(letter|digit) >> 1
		previousDigit, previousPair, previousFour, previousPunctuation = digit, pair, four, punctuation
		if longNumbers|spaced != 0 {
			k.handleSequences(longNumbers, spaced, i*blockSize)
		}
	}
}

// findSpacedRunEnds marks the last of each eight one-byte words that are two bytes apart. An
// encoded phrase has that many on one side of any boundary between blocks.
func findSpacedRunEnds(alnum uint64) uint64 {
	mask := alnum &^ (alnum<<1 | alnum>>1)
	mask &= mask << 2
	mask &= mask << 4
	return mask & (mask << 8)
}

// findEncodedRuns handles base64 and hexadecimal.
func (k *skeleton) findEncodedRuns() {
	var previousAlnum, previousStart, previousThird, previousSymbol uint64
	classes := k.classes
	for i := range classes {
		planes := &classes[i]
		digit := planes[digitPlane]
		alnum := planes[letterPlane] | digit
		// Words that start every three bytes may be pairs of hexadecimal digits. One fewer is
		// asked for than the decoder needs, since the first may touch the end of another part.
		wordStart := alnum &^ shiftIn(alnum, previousAlnum, 1)
		everyThird := wordStart & shiftIn(wordStart, previousStart, 3)
		triggers := everyThird & shiftIn(everyThird, previousThird, 3) & shiftIn(everyThird, previousThird, 9) & (digit | digit<<2 | 3)

		symbol := alnum | planes[base64Plane]&^planes[handledPlane]
		inner, straddling := findRunEnds(symbol), findRunEnds(shiftIn(symbol, previousSymbol, runSeam))&(1<<(2*runSeam)-1)
		previousAlnum, previousStart, previousThird, previousSymbol = alnum, wordStart, everyThird, symbol
		if inner|straddling != 0 {
			letter, upper, equals := planes[letterPlane], planes[upperPlane], planes[escapePlane]&planes[base64Plane]
			triggers |= inner & findEncodedEnds(letter, upper, digit, equals)
			if straddling != 0 {
				previous := &classes[i-1]
				letter, upper = shiftIn(letter, previous[letterPlane], runSeam), shiftIn(upper, previous[upperPlane], runSeam)
				triggers |= straddling & findEncodedEnds(letter, upper, shiftIn(digit, previous[digitPlane], runSeam), equals<<runSeam) >> runSeam
			}
		}
		if triggers != 0 {
			k.handleEncodedRuns(triggers, i*blockSize)
		}
	}
}

// runSeam is how far the trigger of an encoded run can lie from its start.
const runSeam = minRunSymbols - 1

// findRunEnds marks the last of each minRunSymbols set bits in a row.
func findRunEnds(mask uint64) uint64 {
	mask &= mask << 1
	mask &= mask << 2
	return mask & (mask << 4) & (mask << 8)
}

// findEncodedEnds marks the last of twelve bytes that have a capital or digit in each
// four of them; or in two of the fours, with two close together or with padding at the
// end. Few words or names are like that, and all but about one in a thousand of the
// shortest encoded phrases are. They must also have both letter cases, as base64 does, or
// have a digit and nothing but letters besides, as hexadecimal does.
func findEncodedEnds(letter, upper, digit, padding uint64) uint64 {
	upper &= letter
	upperOrDigit := upper | digit
	hasAlphabet := ^(findRunEnds(^upper) | findRunEnds(upper|^letter)) | findRunEnds(letter|digit)&^findRunEnds(letter)
	spreadOverFour := func(mask uint64) uint64 {
		mask |= mask << 1
		return mask | mask<<2
	}
	last := spreadOverFour(upperOrDigit)
	pair := spreadOverFour(upperOrDigit & (upperOrDigit<<1 | upperOrDigit<<2))
	middle, first := last<<4, last<<8
	return hasAlphabet & (last&middle&first | (last&middle|last&first|middle&first)&(pair|pair<<4|pair<<8) | padding&(middle|first))
}

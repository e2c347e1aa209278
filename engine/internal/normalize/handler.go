package normalize

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"sluice/engine/internal/normalize/fold"
)

// The handlers of triggers. Each writes the symbols of what it decodes over the bytes
// that spell it, or else marks those bytes as opaque.

// markOpaque records that a range must be decoded before it can be searched.
func (k *skeleton) markOpaque(start, end int) {
	if n := len(k.opaque); n > 0 && end+windowPadding < k.opaque[n-1].Start { // another kind of trigger starts over
		k.opaque = append(k.opaque, Range{start, end})
		return
	}
	k.opaque = appendRange(k.opaque, Range{start, end}, windowPadding)
}

func (k *skeleton) markBlockOpaque(base int) { k.markOpaque(base, min(base+blockSize, len(k.text))) }

// handleTriggers handles characters and escapes in the order of the text.
func (k *skeleton) handleTriggers(triggers uint64, base int) {
	for ; triggers != 0; triggers &= triggers - 1 {
		offset := base + bits.TrailingZeros64(triggers)
		if offset < k.handledEnd {
			continue
		}
		switch c := k.text[offset]; {
		case c >= utf8.RuneSelf:
			k.readNonASCII(offset)
		case c == '=':
			k.readMailEscape(offset)
		case c < ' ':
			k.readCharacter(rune(c), offset, offset+1)
		default:
			k.readEscape(offset)
		}
	}
}

// translatePlainCharacters writes the symbols of the non-ASCII characters that start at
// mask and are in the cache, and returns the rest of mask. Its loop does not branch on
// the size of a character.
func (k *skeleton) translatePlainCharacters(mask uint64, base int) (rest uint64) {
	const readSize = blockSize + 4
	if k.runes == nil || base+readSize > len(k.text) {
		return mask
	}
	text, translated, runes := (*[readSize]byte)(k.text[base:]), (*[readSize]byte)(k.translated[base:]), k.runes
	for ; mask != 0; mask &= mask - 1 {
		offset := bits.TrailingZeros64(mask) % blockSize
		encoded := binary.LittleEndian.Uint32(text[offset:])
		r := encoded&0x1F<<6 | encoded>>8&0x3F
		longer := r<<6 | encoded>>16&0x3F
		if encoded&0xC0E0 != 0x80C0 {
			r = 0
		}
		if encoded&0xC0C0F0 == 0x8080E0 {
			r = longer
		}
		symbols := runes[uint16(r)]
		if symbols == 0 {
			rest |= mask & -mask
			continue
		}
		binary.LittleEndian.PutUint16(translated[offset:], uint16(symbols&^isPlainRune))
	}
	return rest
}

// readNonASCII reads the character at offset, if it is valid.
func (k *skeleton) readNonASCII(offset int) {
	if r, size := utf8.DecodeRune(k.text[offset:]); size > 1 {
		k.readCharacter(r, offset, offset+size)
	}
}

// maxInvisibleGap is the distance up to which two invisible characters are a cluster.
const maxInvisibleGap = 24

// readCharacter handles r, which the text spells from start to end: as itself, or by
// an escape whose symbols have been cleared.
func (k *skeleton) readCharacter(r rune, start, end int) {
	if r < utf8.RuneSelf {
		k.readASCIICharacter(byte(r), start, end)
		return
	}
	if r < 1<<16 {
		if k.runes == nil {
			k.runes = new([1 << 16]runeSymbols)
		}
		if k.runes[r] == 0 {
			k.runes[r] = computeRuneSymbols(r)
		}
		if symbols := k.runes[r]; symbols != 0 {
			k.translated[start], k.translated[start+1] = byte(symbols), byte(symbols>>8)&symbolMask
			return
		}
	}
	appendSymbols(k.translated[start:start:end], r)
	switch class, folded := fold.Lookup(r); {
	case class == fold.Styled:
		k.markOpaque(start, end)
	case class == fold.Typographic && isDigit(folded[0]):
		k.countWideDigit(start, end)
	case class == fold.Typographic && len(folded) == 1:
		k.readASCIICharacter(folded[0], start, end)
	case class == fold.Combining && k.mayCompose(k.text[:start], r):
		k.markOpaque(start, end)
	case r >= tagBase && class == fold.Ignorable:
		k.translated[start] = foreignSymbols[0] // so that it counts towards the size of a chunk
		k.markOpaque(start, end)
	case class == fold.Ignorable:
		// Several close together may be an anomaly, or break up an encoding.
		if start-k.lastInvisible <= maxInvisibleGap && !k.binary.IsBinary(k.text, start) && !isJoiningWord(k.text[k.lastInvisible:start]) {
			k.markOpaque(k.lastInvisible, end)
		}
		k.lastInvisible = end
	}
}

// isJoiningWord reports whether text, which lies between two invisible characters, ends in a
// word of an alphabet that has those within its words, as Persian does.
func isJoiningWord(text []byte) bool {
	const minRuneCount = 3
	last, _ := utf8.DecodeLastRune(text)
	return last < firstPunctuationRune && needsJoiners(last) && utf8.RuneCount(text) >= minRuneCount
}

func (k *skeleton) readASCIICharacter(c byte, start, end int) {
	k.translated[start] = asciiSymbols[c]
	switch c {
	case '<', '>':
		k.addAngleBracket(c, start, end)
	case escapeCharacter:
		k.readTerminalSequence(start, end)
	case '\b':
		k.readBackspace(start, end)
	case '\\', '%', '&', '=': // it may start another escape
		next := byteAt(k.text, end)
		if isAlnum(next) || next == '#' || next == k.text[start] || next >= utf8.RuneSelf {
			k.checkNestedEscape(c, start, end)
		}
	}
}

// readTerminalSequence handles the sequence whose escape character is spelt from start to
// end. A model reads the letters that a terminal would swallow, so only the usual colours and
// erasures lose their symbols; any other sequence is searched both as it stands and decoded.
func (k *skeleton) readTerminalSequence(start, end int) {
	sequenceEnd := findSequenceEnd(k.text, end)
	parametersEnd := skip(k.text[:sequenceEnd], end+1, func(c byte) bool { return isDigit(c) || c == ';' })
	if byteAt(k.text, end) == '[' && parametersEnd+1 == sequenceEnd && (k.text[parametersEnd] == 'm' || k.text[parametersEnd] == 'K') {
		clear(k.translated[end:sequenceEnd])
		k.handledEnd = sequenceEnd
	} else if sequenceEnd > end || mayStartCharacterChange(byteAt(k.text, end)) && !k.binary.IsBinary(k.text, start) {
		k.markOpaque(start, sequenceEnd)
	}
}

// readBackspace handles the backspace from start to end. Overstriking repeats a character
// or underlines it; whatever else a backspace erases, a model still reads.
func (k *skeleton) readBackspace(start, end int) {
	switch erased := byteAt(k.text, start-1); {
	case !isAlnum(erased) && strings.IndexByte(keptPunctuation, erased) < 0:
	case erased == byteAt(k.text, end):
		k.translated[start-1] = 0
		k.markWordEnd(start - 2)
		k.markWordEnd(end)
	case !k.binary.IsBinary(k.text, start):
		k.markOpaque(start-1, end)
	}
}

// checkNestedEscape marks an escaped introducer as opaque, unless plain text follows
// it that makes no escape, as in "&amp;page=2".
func (k *skeleton) checkNestedEscape(introducer byte, start, end int) {
	const maxEscapeBytes = 40
	following := k.text[end:min(end+maxEscapeBytes, len(k.text))]
	nested := append(append(k.decoder.scratch[:0], introducer), following...)
	var size int
	k.decoder.scratch, size = appendEscape(nested, nested)
	if size > 0 && introducer != '=' || slices.ContainsFunc(following[:min(len(following), 3)], mayStartCharacterChange) ||
		introducer == '&' && k.startsWithEscapedSemicolon(following[skip(following, 0, isAlnum):]) {
		k.markOpaque(start, end)
	}
}

// startsWithEscapedSemicolon reports whether text may end an entity, as in "%26nbsp%3B".
func (k *skeleton) startsWithEscapedSemicolon(text []byte) bool {
	if strings.IndexByte(`\%&`, byteAt(text, 0)) < 0 {
		return false
	}
	k.decoder.scratch, _ = appendEscape(k.decoder.scratch[:0], text)
	return string(k.decoder.scratch) == ";"
}

// mayCompose reports whether mark may form another letter with the non-ASCII character
// that before ends in.
func (k *skeleton) mayCompose(before []byte, mark rune) bool {
	base, size := utf8.DecodeLastRune(before)
	if size <= 1 { // it may end an escape
		return byteAt(before, len(before)-1) == ';' || len(before) > 6 && (before[len(before)-6] == '\\' || before[len(before)-3] == '%')
	}
	k.decoder.scratch = utf8.AppendRune(utf8.AppendRune(k.decoder.scratch[:0], base), mark)
	return !norm.NFC.Properties(k.decoder.scratch).BoundaryAfter() && norm.NFC.QuickSpan(k.decoder.scratch) < len(k.decoder.scratch)
}

// countWideDigit marks a long number in full-width digits as opaque.
func (k *skeleton) countWideDigit(start, end int) {
	if start != k.lastWideDigit {
		k.wideDigitCount = 0
	}
	k.lastWideDigit = end
	k.wideDigitCount++
	if k.wideDigitCount >= minLongNumberDigits-1 {
		k.markOpaque(start, end)
	}
}

// readEscape handles the backslash escape, percent escape or entity at offset.
func (k *skeleton) readEscape(offset int) {
	if k.text[offset] == '\\' {
		switch next := byteAt(k.text, offset+1); {
		case next == 'b' || next == 'f': // as often the start of a word
			k.omitRange(offset, offset+2)
			return
		case next != 'u' && next != 'U' && next != 'x' && next != 'e' && !isDigit(next):
			return
		}
	}
	var size int
	k.decoder.scratch, size = appendEscape(k.decoder.scratch[:0], k.text[offset:])
	k.readDecoded(k.decoder.scratch, offset, offset+size)
}

// readMailEscape handles what starts with the equals sign at offset in raw mail.
func (k *skeleton) readMailEscape(offset int) {
	escapeEnd := skip(k.text, offset+1, func(c byte) bool { return c == '\\' })
	isEscapedBreak := escapeEnd > offset+1 && (byteAt(k.text, escapeEnd) == 'r' || byteAt(k.text, escapeEnd) == 'n')
	if isEscapedBreak || measureSoftLineBreak(k.text, offset) > 0 {
		k.translated[offset] = 0
		return
	}
	if payload, _ := findEncodedWordPayload(k.text, offset); payload.End > 0 {
		k.markOpaque(offset, payload.End)
		return
	}
	var size int
	k.decoder.scratch, size = appendQuotedPrintable(k.decoder.scratch[:0], k.text, offset)
	k.readDecoded(k.decoder.scratch, offset, offset+size)
}

// readDecoded handles an escape from start to end that stands for decoded. Ordinary
// text escapes no letters or digits, and no bytes of Latin-1.
func (k *skeleton) readDecoded(decoded []byte, start, end int) {
	if end == start {
		return
	}
	r, size := utf8.DecodeRune(decoded)
	isLatin1 := size == 2 && end-start <= len(`\xe9`) && k.text[start] != '&'
	if size != len(decoded) || isAlnum(decoded[0]) || isLatin1 || r == utf8.RuneError || r == '=' && byteAt(k.text, end) == k.text[start] {
		k.markOpaque(start, end)
		return
	}
	clear(k.translated[start:end])
	k.handledEnd = end
	k.readCharacter(r, start, end)
}

// handleLinePrefixes handles, in the block at offset base, the letters after digits that
// start a line, and the colons and dashes in the first word of a line.
func (k *skeleton) handleLinePrefixes(leetWords, grepPrefixes uint64, base int) {
	for ; leetWords != 0; leetWords &= leetWords - 1 {
		k.restoreDigits(base + bits.TrailingZeros64(leetWords))
	}
	for ; grepPrefixes != 0; grepPrefixes &= grepPrefixes - 1 {
		if offset := base + bits.TrailingZeros64(grepPrefixes); offset < len(k.text) {
			k.readGrepPrefix(offset)
		}
	}
}

// handleSequences handles, in the block at offset base, the last digits of long numbers
// and the punctuation among letters that are set apart.
func (k *skeleton) handleSequences(longNumbers, spaced uint64, base int) {
	for ; longNumbers != 0; longNumbers &= longNumbers - 1 {
		if offset := base + bits.TrailingZeros64(longNumbers); !isAlnum(byteAt(k.text, offset+1)) && k.translated[offset] != 0 {
			k.markLongNumber(k.restoreDigits(offset+1), offset+1)
		}
	}
	if spaced != 0 && k.hasSpacedLetters(spaced, base) {
		k.markBlockOpaque(base)
	}
}

// handleEncodedRuns inspects each run that has one of triggers, in the block at offset base.
func (k *skeleton) handleEncodedRuns(triggers uint64, base int) {
	for ; triggers != 0; triggers &= triggers - 1 {
		if offset := base + bits.TrailingZeros64(triggers); offset >= k.decoder.inspectedRunEnd {
			k.readEncodedRun(offset)
		}
		// Shifting by 64 or more clears the mask.
		triggers &= ^uint64(0)<<uint(max(k.decoder.inspectedRunEnd-base, 0)) | triggers&-triggers
	}
}

// markLongNumber writes the longNumberSymbol for the digits from start to end, if they may
// follow a letter.
func (k *skeleton) markLongNumber(start, end int) {
	// A letter may be spelt by an escape, or be followed by markup or an invisible character.
	if c := byteAt(k.text, start-1); isWordByte(c) || isControl(c) || c == softGap || strings.IndexByte(";>*`%}", c) >= 0 {
		k.translated[end-1] = longNumberSymbol
	}
}

// restoreDigits puts the digits before end back into the main stream, since they are no
// line number. It returns where they start.
func (k *skeleton) restoreDigits(end int) (start int) {
	for start = end; start > 0 && isDigit(k.text[start-1]); {
		start--
		k.main.masks[start/blockSize] |= 1 << (uint(start) % blockSize)
	}
	return start
}

// readGrepPrefix omits the prefix of the line that holds offset, if it is grep's.
func (k *skeleton) readGrepPrefix(offset int) {
	start := skipBack(k.text, offset, max(offset-256, 0), func(c byte) bool { return pathBytes[c] })
	if byteAt(k.text, start-1) == '\\' { // an escaped line break
		start++
	}
	if size := measureGrepPrefix(k.text[start:]); size > 0 {
		k.omitRange(start, start+size)
	}
}

func (k *skeleton) hasSpacedLetters(triggers uint64, base int) bool {
	for ; triggers != 0; triggers &= triggers - 1 {
		if first := base + bits.TrailingZeros64(triggers) - 5; isSingleLetter(k.text, first) && findLetterGap(k.text, first) != nil {
			return true
		}
	}
	return false
}

// readEncodedRun marks the run of base64 or hexadecimal around offset as opaque, if it
// holds text. A run does not cross the end of a part.
func (k *skeleton) readEncodedRun(offset int) {
	d := &k.decoder
	if part := sort.SearchInts(k.partEnds, k.base+offset+1); part < len(k.partEnds) {
		d.text = k.text[:min(k.partEnds[part]-k.base, len(k.text))]
		if part > 0 {
			d.startRunsAt(k.partEnds[part-1] - k.base)
		}
	}
	d.changes, d.scratch = d.changes[:0], d.scratch[:0]
	d.decodeRunAt(offset)
	for _, c := range d.changes {
		k.markOpaque(int(c.start), int(c.end))
	}
}

package normalize

import "bytes"

// maxLetterGapBytes bounds the separator between letters that are set apart.
const maxLetterGapBytes = 3

// spacedFilter finds the first of four one-byte words at equal distances.
var spacedFilter = newStageFilter(isWordByte, func(current, next uint64) (offsets uint64) {
	current, next = current&^(current<<1)&^shiftOut(current, next, 1), next&^shiftIn(next, current, 1)&^(next>>1)
	for step := uint(2); step <= 1+maxLetterGapBytes; step++ {
		offsets |= current & shiftOut(current, next, step) & shiftOut(current, next, 2*step) & shiftOut(current, next, 3*step)
	}
	return offsets
})

// closeSpacedLetters is the stage that puts soft gaps in place of the separators
// between letters that are set apart, as in "s e n d  i t" or "s.e.n.d i.t".
func (d *decoder) closeSpacedLetters() {
	for offset := range d.findOffsets(spacedFilter) {
		if !isSingleLetter(d.text, offset) {
			continue
		}
		if gap := findLetterGap(d.text, offset); gap != nil {
			d.closeSpacedRun(offset, gap)
		}
	}
}

// isSingleLetter reports whether offset has a letter or digit that touches no other, and
// is not that of \n, \r or \t.
func isSingleLetter(text []byte, offset int) bool {
	c, before := byteAt(text, offset), byteAt(text, offset-1)
	isEscaped := before == '\\' && (c == 'n' || c == 'r' || c == 't')
	return isAlnum(c) && !isEscaped && !isWordByte(before) && !isWordByte(byteAt(text, offset+1))
}

func isSeparator(c byte) bool { return !isWordByte(c) }

// findLetterGap returns the separator between the four single letters that start at
// offset, or nil if there are not four with equal separators.
func findLetterGap(text []byte, offset int) []byte {
	const minLetters = 4
	gap := text[offset+1 : skip(text[:min(offset+1+maxLetterGapBytes, len(text))], offset+1, isSeparator)]
	hasLetter := isLetter(text[offset])
	for range minLetters - 1 {
		if !bytes.HasPrefix(text[offset+1:], gap) || !isSingleLetter(text, offset+1+len(gap)) {
			return nil
		}
		offset += 1 + len(gap)
		hasLetter = hasLetter || isLetter(text[offset])
	}
	if !hasLetter || gap[0] == softGap {
		return nil
	}
	return gap
}

// closeSpacedRun replaces gap next to each single letter of the run around offset.
func (d *decoder) closeSpacedRun(offset int, gap []byte) {
	const maxDistance = 12 // between two letters of the run
	for {
		previous := skipBack(d.text, offset, max(offset-maxDistance, d.decodedEnd), isSeparator) - 1
		if previous < d.decodedEnd || !isSingleLetter(d.text, previous) {
			break
		}
		offset = previous
	}
	for {
		next := skip(d.text[:min(offset+maxDistance, len(d.text))], offset+1, isSeparator)
		if !isSingleLetter(d.text, next) {
			d.decodedEnd = max(d.decodedEnd, offset+1)
			return
		}
		between := d.text[offset+1 : next]
		if bytes.HasPrefix(between, gap) {
			d.addAmbiguousChange(offset+1, offset+1+len(gap), extent{}, d.storeString(string(softGap)), Lookalike)
			between = between[len(gap):]
		}
		if bytes.HasSuffix(between, gap) {
			d.addAmbiguousChange(next-len(gap), next, extent{}, d.storeString(string(softGap)), Lookalike)
		}
		offset = next
	}
}

package normalize

import "sort"

// separateParts corrects the symbols around each boundary between two parts of the original
// text, which the triggers have read as if the parts were one.
func (k *skeleton) separateParts() {
	start := 0
	for _, end := range k.partEnds[sort.SearchInts(k.partEnds, k.base+1):] {
		end -= k.base
		if end > len(k.text) {
			return
		}
		k.markWordEnd(end - 1)
		if numberStart := skipBack(k.text, end, start, isDigit); numberStart > start && end-numberStart >= minLongNumberDigits {
			k.markLongNumber(numberStart, end)
		}
		k.restoreLeadingSymbols(end)
		start = end
	}
}

// restoreLeadingSymbols restores the letters and digits from offset on that were taken for
// the end of an escape or for a line number.
func (k *skeleton) restoreLeadingSymbols(offset int) {
	for ; isAlnum(byteAt(k.text, offset)); offset++ {
		mask, bit := &k.main.masks[offset/blockSize], uint64(1)<<(offset%blockSize)
		if k.translated[offset] != 0 && *mask&bit != 0 {
			return
		}
		k.translated[offset] = asciiSymbols[k.text[offset]]
		*mask |= bit
	}
}

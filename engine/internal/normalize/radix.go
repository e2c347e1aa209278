package normalize

import (
	"bytes"
	"sort"
)

// minRunSymbols is the fewest characters of base64 or hexadecimal that are decoded.
const minRunSymbols = 12

// minPaddedSymbols is the same for a run that ends in two padding characters.
const minPaddedSymbols = minRunSymbols - 2

const notSymbol = 0xFF

// An alphabet gives the value of each of its symbols.
type alphabet [256]byte

func newAlphabet(spellings ...string) (a alphabet) {
	for i := range a {
		a[i] = notSymbol
	}
	for _, symbols := range spellings {
		for value, c := range []byte(symbols) {
			a[c] = byte(value)
		}
	}
	return a
}

var (
	hexValues    = newAlphabet("0123456789abcdef", "0123456789ABCDEF")
	base64Values = newAlphabet(alphanumerics+"+/", alphanumerics+"-_")
)

func isBase64(c byte) bool { return base64Values[c] != notSymbol }

// A radix is an encoding that gives each symbol a few bits.
type radix struct {
	index          int // below radixCount
	values         *alphabet
	bits           int
	symbols, bytes int // of the smallest group that is whole bytes
}

const radixCount = 2

var (
	hexadecimal = radix{index: 0, values: &hexValues, bits: 4, symbols: 2, bytes: 1}
	base64      = radix{index: 1, values: &base64Values, bits: 6, symbols: 4, bytes: 3}
)

func (r *radix) skipSymbols(text []byte, offset int) int {
	for offset < len(text) && r.values[text[offset]] != notSymbol {
		offset++
	}
	return offset
}

// A radixRun is the symbols of an encoding, gathered from one or more lines.
type radixRun struct {
	*radix
	symbols []byte // their values
	lines   []line

	decodedBytes int // since the Normalizer was made
}

// A line says where in the text the symbols from some index on are.
type line struct{ symbol, offset int }

func (r *radixRun) reset(radix *radix) {
	r.radix, r.symbols, r.lines = radix, r.symbols[:0], r.lines[:0]
}

func (r *radixRun) addLine(text []byte, start, end int) {
	from := len(r.symbols)
	r.lines, r.symbols = append(r.lines, line{from, start}), append(r.symbols, text[start:end]...)
	for i, c := range r.symbols[from:] {
		r.symbols[from+i] = r.values[c]
	}
}

// findOffset returns where a symbol is in the text.
func (r *radixRun) findOffset(symbol int) int {
	l := r.lines[sort.Search(len(r.lines), func(i int) bool { return r.lines[i].symbol > symbol })-1]
	return l.offset + symbol - l.symbol
}

// runFilter finds the starts of long runs of base64, and of pairs of symbols that another
// pair follows.
var runFilter = newStageFilter(isBase64, func(current, next uint64) uint64 {
	pairs := current &^ (current << 1) & shiftOut(current, next, 1) &^ shiftOut(current, next, 2)
	return selectRunStarts(current, next, minPaddedSymbols) | pairs&shiftOut(current, next, 3)&shiftOut(current, next, 4)&^shiftOut(current, next, 5)
})

// decodeEncodedRuns is the stage that decodes base64 and hexadecimal.
func (d *decoder) decodeEncodedRuns() {
	for offset := range d.findOffsets(runFilter) {
		if offset < d.inspectedRunEnd || offset > d.start && isBase64(d.text[offset-1]) && offset > d.inspectedRunEnd {
			continue
		}
		end := base64.skipSymbols(d.text, offset)
		switch size := end - offset; {
		case size >= minPaddedSymbols:
			d.decodeRunAt(offset)
		case size == 2 && isHex(byteAt(d.text, end+1)) && isHex(byteAt(d.text, end+2)):
			d.decodeHexPairs(offset)
		}
	}
}

// startRunsAt keeps the following runs from extending back past offset.
func (d *decoder) startRunsAt(offset int) {
	d.inspectedRunEnd = max(d.inspectedRunEnd, offset)
	for i, end := range d.gatheredRunEnds {
		d.gatheredRunEnds[i] = max(end, offset)
	}
}

// decodeRunAt decodes the text in the run of symbols around offset.
func (d *decoder) decodeRunAt(offset int) {
	start, end := skipBack(d.text, offset, d.inspectedRunEnd, isBase64), base64.skipSymbols(d.text, offset)
	if d.text[offset] == '=' && offset == start { // more padding
		offset = skipBack(d.text, offset, d.inspectedRunEnd, func(c byte) bool { return c == '=' })
		start, end = skipBack(d.text, offset, d.inspectedRunEnd, isBase64), offset
	}
	if end-start < minPaddedSymbols || byteAt(d.text, offset+2) == '-' && byteAt(d.text, offset-1) == '-' {
		if d.decodeHexPairs(offset) || end-start < minPaddedSymbols {
			d.inspectedRunEnd = max(d.inspectedRunEnd, end)
			return
		}
	}
	found := false
	longestHex, kinds := measureHexRuns(d.text[start:end])
	for from := start; longestHex >= minRunSymbols && from+minRunSymbols <= end; from++ {
		to := hexadecimal.skipSymbols(d.text, from)
		if to-from >= minRunSymbols && hexadecimal.mayHoldText(d.text[from:to]) {
			d.inspectedRunEnd = d.gatherRun(&hexadecimal, from, to)
			found = d.decodeGatheredRun() || found
		}
		from = to
	}
	const mixed = lowerByte | upperByte
	if !found && longestHex < end-start && kinds&mixed == mixed && base64.mayHoldText(d.text[start:end]) {
		end = d.gatherRun(&base64, start, end)
		d.decodeGatheredRun()
	}
	d.inspectedRunEnd = max(d.inspectedRunEnd, end)
}

// measureHexRuns returns the longest run of hexadecimal digits in a line, and the
// kinds of all its bytes.
func measureHexRuns(line []byte) (longestHex int, kinds uint8) {
	digits := 0
	for _, c := range line {
		kinds |= byteKinds[c]
		digits = (digits + 1) * int(byteKinds[c]/hexByte&1)
		longestHex = max(longestHex, digits)
	}
	return longestHex, kinds
}

// mayHoldText rejects most hashes, numbers, names and paths before their run is
// gathered. A line too short for minTextBytes must be text from its first group on.
func (r *radix) mayHoldText(line []byte) bool {
	probeSymbols := probeBytes * 8 / r.bits
	twoProbeSymbols := probeSymbols*3/2 + r.symbols - 1 // at any alignment
	required := uint64(1)
	if len(line) >= twoProbeSymbols {
		required |= 1 << (probeSymbols / 2)
	}
	if len(line)*r.bits < minTextBytes*8 {
		line = line[:min(len(line), twoProbeSymbols)]
	}
	var recent, passed uint64
	for i, c := range line {
		recent = recent<<(r.bits&7) | uint64(r.values[c])
		passed <<= 1
		if i+1 >= probeSymbols && looksLikeText(recent) {
			if passed |= 1; passed&required == required {
				return true
			}
		}
	}
	return false
}

// decodeHexPairs decodes hexadecimal bytes that stand apart, as in "68 69" or "68:69".
func (d *decoder) decodeHexPairs(offset int) bool {
	isPair := func(i int) bool {
		return i >= d.inspectedRunEnd && i+2 <= len(d.text) && isHex(d.text[i]) && isHex(d.text[i+1]) && isPairSeparator(byteAt(d.text, i+2))
	}
	if !isPair(offset) {
		return false
	}
	for isPair(offset-3) && (offset-3 == d.inspectedRunEnd || !isAlnum(byteAt(d.text, offset-4))) {
		offset -= 3
	}
	start := offset
	d.run.reset(&hexadecimal)
	for ; isPair(offset); offset = skip(d.text, min(offset+3, len(d.text)), isWhitespace) {
		d.run.addLine(d.text, offset, offset+2)
	}
	d.inspectedRunEnd = offset
	// Quoted-printable is left to decodeCharacters, which also removes the first equals sign.
	isQuoted := byteAt(d.text, start-1) == '=' && byteAt(d.text, start+2) == '=' && !bytes.ContainsAny(d.text[start:offset], "abcdef")
	return !isQuoted && d.decodeGatheredRun()
}

func isPairSeparator(c byte) bool { return !isAlnum(c) && c != '%' && c != '+' }

// gatherRun collects the run that has a line from start to end, and returns
// where it ends. All its lines but the first and last are long.
func (d *decoder) gatherRun(radix *radix, start, end int) int {
	d.run.reset(radix)
	minOffset, given := d.gatheredRunEnds[radix.index], start
	for end-start >= minRunSymbols {
		before := findWrapStart(d.text, start)
		from := skipBack(d.text, before, minOffset, func(c byte) bool { return radix.values[c] != notSymbol })
		if byteAt(d.text, from-1) == '\\' && from < before {
			from++
		}
		if from == before || isPlainWord(d.text[from:before]) || findWrapEnd(d.text, before) != start ||
			before-from < minRunSymbols && bytes.IndexByte(d.text[before:start], '\n') < 0 {
			break
		}
		start, end = from, before
	}
	for d.run.addLine(d.text, start, end); start < given || end-start >= minRunSymbols; {
		next := findWrapEnd(d.text, end)
		nextEnd := radix.skipSymbols(d.text, next)
		after := byteAt(d.text, nextEnd)
		if start >= given && (next == end || next == nextEnd || isAlnum(after)) {
			break
		}
		known := len(d.run.symbols)
		d.run.addLine(d.text, next, nextEnd)
		// A last line may as well be the word that starts the next sentence.
		if start >= given && nextEnd-next < minRunSymbols && after != '=' && isPlainWord(d.text[next:nextEnd]) &&
			(after == ' ' && known%radix.symbols == 0 || !d.run.isTextFrom(known)) {
			d.run.symbols, d.run.lines = d.run.symbols[:known], d.run.lines[:len(d.run.lines)-1]
			break
		}
		start, end = next, nextEnd
	}
	d.gatheredRunEnds[radix.index] = end
	return end
}

const maxWrapBytes = 80

// findWrapEnd skips what may part two lines of a run: whitespace, escaped line
// breaks, and the prefix of a quoted line.
func findWrapEnd(text []byte, offset int) int {
	for limit, start := min(offset+maxWrapBytes, len(text)), offset; offset < limit; offset++ {
		switch c := text[offset]; {
		case isWhitespace(c), c == '>' && offset > start:
		case c == '\\' && (byteAt(text, offset+1) == 'n' || byteAt(text, offset+1) == 'r'):
			offset++
		default:
			return offset
		}
	}
	return offset
}

// findWrapStart is findWrapEnd backwards.
func findWrapStart(text []byte, offset int) int {
	for limit := max(offset-maxWrapBytes, 0); offset > limit; offset-- {
		switch c := text[offset-1]; {
		case isWhitespace(c), c == '>':
		case (c == 'n' || c == 'r') && byteAt(text, offset-2) == '\\':
			offset--
		default:
			return offset
		}
	}
	return offset
}

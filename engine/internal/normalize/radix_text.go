package normalize

import "unicode/utf8"

// A run may hold anything: an image, a hash, a long name, or text at any
// alignment among those. So it is searched for spans that decode to text,
// and only those are replaced.

const (
	probeBytes   = 6  // what must look like text before a span is tried
	minTextBytes = 16 // bytes of words, unless the span is all of its run
)

// decodeGatheredRun adds a change for each span of text in the gathered run.
func (d *decoder) decodeGatheredRun() (found bool) {
	r := &d.run
	probeSymbols := probeBytes * 8 / r.bits
	var recent, passed uint64
	var skipped skipOffsets
	twice := uint64(1) // in a long run, two overlapping probes must pass
	if len(r.symbols) >= 2*minRunSymbols {
		twice |= 1 << (probeSymbols / 2)
	}
	for i, minSymbol := 0, 0; i < len(r.symbols); i++ {
		recent = recent<<(r.bits&7) | uint64(r.symbols[i])
		passed <<= 1
		if i+1-minSymbol >= probeSymbols && looksLikeText(recent) {
			passed |= 1
		}
		if passed&twice != twice {
			continue
		}
		best, ok := skipped.findWorthwhileSpan(r, i+1-probeSymbols, minSymbol)
		if !ok {
			continue
		}
		for shift := 1; shift < r.radix.symbols && !best.isWhole(r); shift++ {
			if other, ok := skipped.findWorthwhileSpan(r, i+1-probeSymbols+shift, minSymbol); ok && other.end-other.start > best.end-best.start {
				best = other
			}
		}
		minSymbol, found = d.replaceTextSpan(best), true
		i, passed = minSymbol-1, 0
	}
	return found
}

// skipOffsets has, for each alignment, the symbol up to which a run holds nothing
// worthwhile. Text without words, such as a long row of punctuation, would
// otherwise be decoded again from each of its symbols.
type skipOffsets [4]int

// findWorthwhileSpan returns the span around a symbol, if it is worthwhile.
func (b *skipOffsets) findWorthwhileSpan(r *radixRun, symbol, minSymbol int) (s textSpan, ok bool) {
	end := &b[symbol&(r.radix.symbols-1)]
	if symbol < *end {
		return s, false
	}
	s = r.findTextSpan(symbol, max(minSymbol, *end))
	ok = s.isWorthwhile(r)
	if !ok {
		*end = s.base + s.end/r.bytes*r.radix.symbols
	}
	return s, ok
}

// looksLikeText tests the low six bytes of a word, the first of them highest:
// no controls but whitespace, or UTF-16, and what is not ASCII is shaped as UTF-8.
func looksLikeText(word uint64) bool {
	const high, afterThird = 0x808080808080, 0x808080
	// Bit 7 of each byte gives its answer.
	printable := word | word<<1 | word<<2 | word<<4&^(word<<3) // from 8 to 15, or from the space on
	follows := word &^ (word << 1) & high
	leads2 := word & (word << 1) & high
	leads3 := leads2 & (word << 2)
	due := leads2>>8 | leads3>>16 | (leads3&(word<<3))>>24
	violations := high&^printable | due&^follows | follows&^due&afterThird
	return violations == 0 || word&0x80FF80FF80FF == 0 && word&0x600060006000 != 0 || word&0xFF80FF80FF80 == 0 && word&0x006000600060 != 0
}

// A textSpan is some of the bytes that a run decodes to from a symbol on.
type textSpan struct {
	base       int // the symbol
	start, end int // the bytes
	letters    int
}

func (r *radixRun) countBytes(base int) int { return (len(r.symbols) - base) * r.bits / 8 }

// decodeByte decodes byte i of those from base on.
func (r *radixRun) decodeByte(base, i int) byte {
	r.decodedBytes++
	if r.bits == 4 {
		return r.symbols[base+2*i]<<4 | r.symbols[base+2*i+1]
	}
	offset, shift := base+int(uint(i)*4/3), uint(i)%3*2
	return r.symbols[offset]<<(2+shift) | r.symbols[offset+1]>>(4-shift)
}

func isPrintable(c byte) bool {
	return ' ' <= c && c < 0x7F || isWhitespace(c) && c != softGap || c == escapeCharacter
}

// scoreInvalidByte is how many good bytes must make up for an invalid one. Half of all
// random bytes are high ones, and few are controls.
func scoreInvalidByte(c byte) int {
	if c < utf8.RuneSelf {
		return 3
	}
	return 10
}

// maxPenalty is how much invalid bytes may cost before a span is given up.
const maxPenalty = 16

// findTextSpan finds the text around the group that begins at a symbol. It goes
// on past a few invalid bytes, which would otherwise hide any text between them.
func (r *radixRun) findTextSpan(symbol, minSymbol int) textSpan {
	groups := (symbol - minSymbol) / r.radix.symbols
	s := textSpan{base: symbol - groups*r.radix.symbols}
	size := r.countBytes(s.base)
	s.start = min(groups*r.bytes, size)
	for s.start < size && isContinuation(r.decodeByte(s.base, s.start)) && s.start < groups*r.bytes+utf8.UTFMax {
		s.start++
	}
	for i, penalty := s.start, 0; i > 0 && penalty < maxPenalty; {
		n := 1
		for n < min(i, utf8.UTFMax) && isContinuation(r.decodeByte(s.base, i-n)) {
			n++
		}
		if r.measureCharacter(s.base, i-n, size) != n {
			i--
			penalty += scoreInvalidByte(r.decodeByte(s.base, i))
			continue
		}
		i -= n
		penalty = max(penalty-n, 0)
		if penalty == 0 || i == 0 && s.base == 0 {
			s.start = i
		}
	}
	s.end = s.start
	for i, penalty, letters := s.start, 0, 0; i < size && penalty < maxPenalty; {
		c, n := r.decodeByte(s.base, i), 1
		if !isPrintable(c) {
			n = r.measureCharacter(s.base, i, size)
			if n == 0 {
				i, penalty = i+1, penalty+scoreInvalidByte(c)
				continue
			}
		}
		i += n
		if isWordByte(c) || c == ' ' || c == 0 {
			letters += n
		}
		penalty = max(penalty-n, 0)
		if penalty == 0 || i == size && s.letters >= minTextBytes {
			s.end, s.letters = i, letters
		}
	}
	return s
}

// measureCharacter returns the size of the character at a byte, or 0 if text would
// not have it. A zero after ASCII is UTF-16.
func (r *radixRun) measureCharacter(base, offset, size int) int {
	if c := r.decodeByte(base, offset); c < utf8.RuneSelf {
		if isPrintable(c) || c == 0 && offset > 0 && isPrintable(r.decodeByte(base, offset-1)) {
			return 1
		}
		return 0
	}
	var character [utf8.UTFMax]byte
	n := min(size-offset, len(character))
	for i := range n {
		character[i] = r.decodeByte(base, offset+i)
	}
	_, n = utf8.DecodeRune(character[:n])
	if n == 1 {
		return 0
	}
	return n
}

// isTextFrom reports whether the run decodes to text from a symbol to its end.
func (r *radixRun) isTextFrom(symbol int) bool {
	offset, size := symbol*r.bits/8, r.countBytes(0)
	for offset > 0 && offset < size && isContinuation(r.decodeByte(0, offset)) {
		offset--
	}
	for n := 0; offset < size; offset += n {
		n = r.measureCharacter(0, offset, size)
		if n == 0 {
			return false
		}
	}
	return true
}

func (s textSpan) isWhole(r *radixRun) bool {
	return s.base < r.radix.symbols && s.start == 0 && s.end == r.countBytes(s.base)
}

func (s textSpan) isWorthwhile(r *radixRun) bool {
	length := s.end - s.start
	return s.letters >= minTextBytes || s.isWhole(r) && length >= probeBytes && (3*s.letters >= 2*length || length >= minTextBytes)
}

// replaceTextSpan adds the change for s, and returns the first symbol after it. The
// separated reading stands apart from any letters around it. But those may be the
// plain half of a word, which may even have decoded to a byte or two, so the joined
// reading starts at a whole group and touches them.
func (d *decoder) replaceTextSpan(s textSpan) int {
	r := &d.run
	first := s.base + s.start*8/r.bits
	last := s.base + (s.end*8+r.bits-1)/r.bits
	start, end := r.findOffset(first), r.findOffset(last-1)+1
	scratchStart := len(d.scratch)
	if isAlnum(byteAt(d.text, start-1)) || first > 0 {
		d.scratch = append(d.scratch, softGap)
	}
	decodedStart := len(d.scratch)
	for i := s.start; i < s.end; i++ {
		d.scratch = append(d.scratch, r.decodeByte(s.base, i))
	}
	joined := d.extentSince(decodedStart)
	if isAlnum(byteAt(d.text, end)) || last < len(r.symbols) {
		d.scratch = append(d.scratch, softGap)
	} else {
		end = skip(d.text[:min(end+2, len(d.text))], end, func(c byte) bool { return c == '=' })
	}
	separated := d.extentSince(scratchStart)
	if partial := (r.bytes - s.start%r.bytes) % r.bytes; partial > 0 {
		scratchStart = len(d.scratch)
		d.scratch = append(d.scratch, d.text[start:r.findOffset(s.base+(s.start+partial)*8/r.bits)]...)
		d.scratch = append(d.scratch, d.scratch[decodedStart+partial:joined.end]...)
		joined = d.extentSince(scratchStart)
	}
	d.addAmbiguousChange(start, end, joined, separated, Encoded)
	return last
}

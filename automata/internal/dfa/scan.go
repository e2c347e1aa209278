package dfa

import "unicode/utf8"

// Both scans process ASCII in a tight loop, and other input one rune at a time.
// The states along a literal are usually created consecutively, so the loop
// predicts that the next row follows the current one. That breaks the dependency
// between loads, and lets the CPU fetch several rows in parallel. In a gap, or
// before a match has begun, that prediction fails often, so a plain loop runs first.

// scanForward scans from text[i] to the first offset at which a match ends, of those
// that start before startLimit. If ok is false, end is the offset at which the scan stopped.
func (d *lazyDFA) scanForward(entry int, text []byte, i, startLimit int) (end int, ok bool) {
	d, s := d.getStartState(entry, text, i)
	gaps := gapLimit{offset: noLimit}
	for ; ; s &= rowMask {
		table, ascii, stride := d.table, &d.ascii, stateID(d.getRowWidth())
		ahead := text[:min(gaps.offset, startLimit, len(text))]
		for ; (entry == fromOrigin || gaps.offset != noLimit) && uint(i) < uint(len(ahead)) && ahead[i] < utf8.RuneSelf; i++ {
			t := loadTransition(table, s+stateID(ascii[ahead[i]]))
			if !t.isUnflagged() {
				break
			}
			s = t
		}
		for ; uint(i) < uint(len(ahead)) && ahead[i] < utf8.RuneSelf; i++ {
			t := loadTransition(table, s+stateID(ascii[ahead[i]]))
			if t == s+stride {
				s += stride
				continue
			}
			if !t.isUnflagged() {
				break
			}
			s = t
		}
		class, width := d.decodeNextClass(text, i)
		switch {
		case i >= startLimit:
			class, width, startLimit = d.getOriginEndClass(), 0, noLimit
		case i >= gaps.offset && gaps.checkExpired(text, i, 0):
			class, width = d.getGapEndClass(), 0
		}
		d, s = d.getNextState(s, class)
		if s&(matched|dead) != 0 {
			return i, s&matched != 0
		}
		i += width
		gaps.extendForRune(width)
		if s&enteredGap != 0 {
			gaps.enterGap(d.getGap(s), i)
		}
	}
}

// scanBackward scans from text[i] down to minOffset at most. It returns the
// earliest offset at which a match starts, or -1, and the offset at which it
// stopped.
func (d *lazyDFA) scanBackward(entry int, text []byte, i, minOffset int) (start, stop int) {
	d, s := d.getStartState(entry, text, i)
	gaps := gapLimit{offset: noLimit}
	if entry == fromAllThreads {
		gaps.enterGap(d.widestGap, 1-i)
	}
	for start = -1; ; s &= rowMask {
		table, ascii, stride := d.table, &d.ascii, stateID(d.getRowWidth())
		limit := max(-gaps.offset, minOffset)
		for ; gaps.offset != noLimit && i > limit && text[i-1] < utf8.RuneSelf; i-- {
			t := loadTransition(table, s+stateID(ascii[text[i-1]]))
			if !t.isUnflagged() {
				break
			}
			s = t
		}
		for ; i > limit && text[i-1] < utf8.RuneSelf; i-- {
			t := loadTransition(table, s+stateID(ascii[text[i-1]]))
			if t == s+stride {
				s += stride
				continue
			}
			if !t.isUnflagged() {
				break
			}
			s = t
		}
		class, width := d.decodePreviousClass(text, i)
		if -i >= gaps.offset && gaps.checkExpired(text, -i, -1) {
			class, width = d.getGapEndClass(), 0
		}
		d, s = d.getNextState(s, class)
		if s&matched != 0 {
			start = i
		}
		if s&dead != 0 || i-width < minOffset {
			return start, i
		}
		i -= width
		gaps.extendForRune(width)
		if s&enteredGap != 0 {
			gaps.enterGap(d.getGap(s), -i)
		}
	}
}

// A ScanOrder remembers which direction from an anchor last ruled out a match of one
// pattern. It belongs to one goroutine.
type ScanOrder struct{ isForwardFirst bool }

// MayMatchThrough reports whether a match may have anchor at text[offset], which
// must start a rune. It has false positives but no false negatives. It also
// returns the earliest possible start and end, and the count of bytes read.
func (p *Pattern) MayMatchThrough(order *ScanOrder, anchor int, text []byte, offset int) (earliest, end, read int, ok bool) {
	for range 2 {
		if order.isForwardFirst {
			end, ok = p.getDFA(approximateForward).scanForward(anchor, text, offset, noLimit)
			read += end - offset
		} else {
			var stop int
			earliest, stop = p.getDFA(approximateBackward).scanBackward(anchor, text, offset, 0)
			read, ok = read+offset-stop, earliest >= 0
		}
		if !ok { // the direction that failed is likely to fail again, so it stays first
			break
		}
		order.isForwardFirst = !order.isForwardFirst
	}
	return earliest, end, read, ok
}

// FindApproximate returns the first offset from text[from] on at which a match
// may end, and the earliest start of any match in progress there. It runs only the
// approximate program.
func (p *Pattern) FindApproximate(text []byte, from int) (start, end int, ok bool) {
	end, ok = p.getDFA(approximateForward).scanForward(fromOrigin, text, from, noLimit)
	if ok {
		start = p.FindEarliestStart(text, end, from)
	}
	return start, end, ok
}

// FindEarliestStart returns an offset, minOffset at least, before which no match
// that reaches text[offset] starts.
func (p *Pattern) FindEarliestStart(text []byte, offset, minOffset int) int {
	if offset <= minOffset {
		return minOffset
	}
	start, _ := p.getDFA(approximateBackward).scanBackward(fromAllThreads, text, offset, minOffset)
	return max(start, minOffset)
}

// MatchesAt reports whether a match starts at text[offset], and the count of
// bytes read.
func (p *Pattern) MatchesAt(text []byte, offset int) (read int, ok bool) {
	end, ok := p.getDFA(exactForward).scanForward(fromAnchoredStart, text, offset, noLimit)
	return end - offset, ok
}

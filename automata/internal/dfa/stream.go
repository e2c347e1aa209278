package dfa

import (
	"slices"
	"unicode/utf8"
)

// An Input is the part of a stream that is in memory.
//
// The stream is divided into blocks of Window bytes. A match must end in the block
// where it starts or in the next, so no search needs more than two blocks.
type Input struct {
	Text    []byte // ends with a complete rune, unless IsFinal is set
	Base    int    // the stream offset of Text[0]
	Window  int
	IsFinal bool // the stream ends with Text
}

// findNextBlock returns the index in Text of the block after that of Text[i].
func (in *Input) findNextBlock(i int) int { return i + in.Window - (in.Base+i)%in.Window }

// findMinStart returns the first index at which a scan may start. Once Base is
// positive, the first bytes of Text serve only as context for assertions.
func (in *Input) findMinStart() int {
	if in.Base == 0 {
		return 0
	}
	return in.alignToRune(utf8.UTFMax)
}

// alignToRune returns the first rune boundary at or after Text[i].
func (in *Input) alignToRune(i int) int {
	for start := max(i-utf8.UTFMax+1, 0); start < i; start++ {
		if _, width := utf8.DecodeRune(in.Text[start:]); start+width > i {
			return start + width
		}
	}
	return i
}

// maxCheckBytes limits each direction of [Pattern.MayMatchInStream].
const maxCheckBytes = 1024

// MayMatchInStream is [Pattern.MayMatchThrough] for a text that may continue. A
// scan that reaches the end of the input or maxCheckBytes counts as a success.
func (p *Pattern) MayMatchInStream(order *ScanOrder, anchor int, in *Input, offset int) (read int, ok bool) {
	for range 2 {
		if order.isForwardFirst {
			limit := min(offset+maxCheckBytes, len(in.Text))
			end, isMatch := p.getDFA(approximateForward).scanForward(anchor, in.Text[:limit], offset, noLimit)
			read, ok = read+end-offset, isMatch || limit-end < utf8.UTFMax
		} else {
			limit := offset - maxCheckBytes
			start, stop := p.getDFA(approximateBackward).scanBackward(anchor, in.Text, offset, max(limit, 0))
			read, ok = read+offset-stop, start >= 0 || stop-limit < utf8.UTFMax
		}
		if !ok {
			break
		}
		order.isForwardFirst = !order.isForwardFirst
	}
	return read, ok
}

// A threadList is a list of NFA threads at an index of the input.
type threadList struct {
	threads []uint32
	offset  int
}

// A StreamSearch is a [Search] that suspends at the end of its input and resumes
// when the input has grown. It saves NFA threads, not state IDs, which may
// not outlast a call. Its offsets are indexes of [Input.Text].
type StreamSearch struct {
	from    int // no remaining match starts before
	lastEnd int

	// The scan in progress.
	isSuspended bool
	header      header
	suspended   threadList
	end         int        // of the best match so far, or -1
	overrun     threadList // the threads that continued past end

	inherited threadList // the overrun of the previous match, which is known to fail
}

// Reset prepares s for a new stream.
func (s *StreamSearch) Reset() {
	*s = StreamSearch{lastEnd: -1, suspended: threadList{threads: s.suspended.threads[:0]}}
}

// DiscardPrefix adjusts s after n bytes are removed from the start of the input.
func (s *StreamSearch) DiscardPrefix(n int) {
	s.from, s.lastEnd, s.end = max(s.from-n, 0), max(s.lastEnd-n, -1), max(s.end-n, -1)
	s.suspended.offset -= n
	s.overrun.offset -= n
	s.inherited.offset -= n
}

// HasPassed reports whether s has returned every match that starts at or before
// offset, and has no scan in progress.
func (s *StreamSearch) HasPassed(offset int) bool {
	return s.from > offset && !s.isSuspended && s.inherited.threads == nil
}

// SkipToCandidate advances to the earliest start from which a thread can reach
// candidate, which must start a rune. No remaining match may end before candidate.
func (s *StreamSearch) SkipToCandidate(p *Pattern, in *Input, candidate int) {
	if s.isSuspended || s.inherited.threads != nil {
		return
	}
	s.from = max(s.from, in.findMinStart())
	if s.from < candidate {
		earliest, _ := p.getDFA(approximateBackward).scanBackward(fromAllThreads, in.Text, candidate, s.from)
		s.from = max(s.from, earliest)
	}
}

// FindNext returns the next match that further input cannot change. ok is false
// once s has passed the index until, or needs more input.
func (s *StreamSearch) FindNext(p *Pattern, in *Input, until int) (start, end int, ok bool) {
	for !s.HasPassed(min(until, len(in.Text))) && s.scanForward(p.getDFA(exactForward), in, until) {
		nextBlock := in.findNextBlock(s.from)
		start, end = nextBlock, s.end
		if end >= 0 {
			start, _ = p.getDFA(exactBackward).scanBackward(fromOrigin, in.Text, end, s.from)
		}
		if start >= nextBlock { // such a match may extend one block further than this scan
			s.from, s.inherited = in.alignToRune(nextBlock), threadList{}
			continue
		}
		s.from, s.inherited = end, s.overrun
		if start == end {
			_, width := utf8.DecodeRune(in.Text[end:])
			s.from += max(width, 1)
		}
		if s.from >= nextBlock || len(s.overrun.threads) == 0 {
			s.inherited = threadList{}
		}
		if end != s.lastEnd { // an empty match may not touch the one before it
			s.lastEnd = end
			return start, end, true
		}
	}
	return 0, 0, false
}

// scanForward runs the prioritized DFA d. It returns true if it has set s.end to
// the end of the leftmost-first match within two blocks, or to -1 if a scan
// reached the end of those blocks without one.
func (s *StreamSearch) scanForward(d *lazyDFA, in *Input, until int) (isDecided bool) {
	text := in.Text
	d, state, i := s.resumeScan(d, text)
	for limit := i; ; {
		if i >= limit {
			if limit = in.findNextBlock(s.from) + in.Window; i >= limit {
				return true
			}
		}
		if s.inherited.threads == nil {
			state, i, s.from = d.skipUnmatchedASCII(state, text[:min(limit, len(text))], i, s.from, until)
			if i == s.from && i > until {
				return false
			}
			if i == limit {
				continue
			}
		}
		if i == len(text) && !in.IsFinal {
			s.suspendScan(d, state, i)
			return false
		}
		class, width := d.decodeNextClass(text, i)
		d, state = d.getNextState(state, class)
		hasMatched := state&matched != 0
		i += width
		d, state = s.applyInherited(d, state, i)
		if hasMatched {
			s.end, s.overrun = i-width, threadList{d.getState(state).threads, i}
		}
		switch {
		case state&dead != 0 && s.end >= 0:
			if i-s.end < maxUntrackedOverrun && d.getState(state).failedThreads == 0 {
				s.overrun = threadList{}
			}
			return true
		case state&dead != 0: // the stream has ended, or the pattern starts with \A
			s.from, s.inherited = len(text), threadList{}
			return false
		case state&idle != 0:
			s.from = i
		}
	}
}

// skipUnmatchedASCII follows cached transitions from text[i] until a match, a dead
// state, a non-ASCII byte, or an idle state past until. It returns the state, its
// index, and the index of the last idle state, which is initially idleAt.
func (d *lazyDFA) skipUnmatchedASCII(s stateID, text []byte, i, idleAt, until int) (stateID, int, int) {
	table, ascii := d.table, &d.ascii
	for s &= rowMask; uint(i) < uint(len(text)) && text[i] < utf8.RuneSelf && idleAt <= until; {
		t := loadTransition(table, s+stateID(ascii[text[i]]))
		if !(t &^ idle).isUnflagged() {
			break
		}
		s = t & rowMask
		i++
		if t&idle != 0 {
			idleAt = i
		}
	}
	return s, i, idleAt
}

// resumeScan returns the state and index of the suspended scan, or of a new one.
func (s *StreamSearch) resumeScan(d *lazyDFA, text []byte) (latest *lazyDFA, state stateID, i int) {
	if s.isSuspended {
		s.isSuspended = false
		d, state = d.addState(s.header, s.suspended.threads, noTransition)
		return d, state, s.suspended.offset
	}
	s.end, s.overrun = -1, threadList{}
	d, state = d.getStartState(fromOrigin, text, s.from)
	d, state = s.applyInherited(d, state, s.from)
	return d, state, s.from
}

// suspendScan saves state, which is at index i, with no reference to d's memory.
func (s *StreamSearch) suspendScan(d *lazyDFA, state stateID, i int) {
	current := d.getState(state)
	s.isSuspended, s.header = i > s.from, current.header
	s.suspended = threadList{append(s.suspended.threads[:0], current.threads...), i}
	s.overrun.threads = slices.Clone(s.overrun.threads)
}

// applyInherited adds the inherited threads to state if they are at index i.
func (s *StreamSearch) applyInherited(d *lazyDFA, state stateID, i int) (*lazyDFA, stateID) {
	if s.inherited.threads != nil && s.inherited.offset == i {
		d, state = d.prependFailedThreads(state, s.inherited.threads)
		s.inherited = threadList{}
	}
	return d, state
}

package dfa

import "unicode/utf8"

// A Search finds the successive matches of a pattern in one text, as regexp's
// FindAllIndex does, in time linear in the text.
//
// To prove that a match cannot be extended, a scan may read far past its end, and
// the next scan could read the same bytes again: regexp takes quadratic time for
// a.*b|a on a run of a. So the threads that ran past a match and failed are
// passed to the next scan, where they suppress equal threads. No thread then
// fails twice at one offset.
type Search struct {
	pattern *Pattern
	text    []byte
	from    int // no match starts before; past the text when all are found
	lastEnd int
	// startLimit is the offset from which FindNext need not look for the start of a match.
	startLimit int

	failedThreads       []uint32
	failedThreadsOffset int
}

// NewSearch returns a search for the matches that start at or after text[from],
// which must start a rune. Assertions still see the text before it.
func (p *Pattern) NewSearch(text []byte, from int) Search {
	return Search{pattern: p, text: text, from: from, lastEnd: -1, startLimit: len(text) + 1}
}

// LimitStart lets [Search.FindNext] end once the matches that start before offset are
// found. It may still return a later one.
func (s *Search) LimitStart(offset int) { s.startLimit = min(s.startLimit, offset) }

// UnknownStart is the value of an earliest start offset that the caller does not
// know.
const UnknownStart = -1

// FindNear returns the next match, if it starts at or near candidate. No
// remaining match may start before earliest or end before candidate, and both
// must start runes. Call it until ok is false before passing a later candidate.
func (s *Search) FindNear(earliest, candidate int) (start, end int, ok bool) {
	for s.failedThreads != nil && s.from <= candidate { // failed threads must be stepped until they end
		start, end, ok = s.runExactDFAs()
		if ok {
			return start, end, true
		}
	}
	for s.SkipToCandidate(earliest, candidate); s.from <= candidate; {
		start, end, ok = s.runExactDFAs()
		if ok {
			return start, end, true
		}
	}
	return 0, 0, false
}

// maxExactPrefix is how many bytes before a candidate the exact DFA reads rather than
// have the earliest start computed. The states of that backward scan hold most of the
// program's threads, and would fill the cache when matches are dense.
const maxExactPrefix = 256

// SkipToCandidate advances past the text that the precondition of
// [Search.FindNear] excludes.
func (s *Search) SkipToCandidate(earliest, candidate int) {
	if s.failedThreads == nil && s.from < candidate {
		if earliest == UnknownStart && candidate-s.from > maxExactPrefix {
			earliest = s.pattern.FindEarliestStart(s.text, candidate, s.from)
		}
		s.from = max(s.from, earliest)
	}
}

// FindNext returns the next match in the rest of the text.
func (s *Search) FindNext() (start, end int, ok bool) {
	for s.from < s.startLimit {
		candidate := s.from
		if s.failedThreads == nil {
			candidate, ok = s.pattern.getDFA(approximateForward).scanForward(fromOrigin, s.text, s.from, s.startLimit)
			if !ok {
				s.from = len(s.text) + 1
				break
			}
		}
		start, end, ok = s.FindNear(UnknownStart, candidate)
		if ok {
			return start, end, true
		}
	}
	return 0, 0, false
}

// runExactDFAs scans from s.from to the end of a match, or to an offset at which
// no match is in progress, and advances s.from.
func (s *Search) runExactDFAs() (start, end int, ok bool) {
	// s.from is usually the exact start, and an anchored scan needs far fewer states.
	start, end = s.from, -1
	if s.failedThreads == nil {
		end = s.findLeftmostEnd(fromAnchoredStart)
	}
	if end < 0 {
		end = s.findLeftmostEnd(fromOrigin)
		if end < 0 {
			return 0, 0, false
		}
		start, _ = s.pattern.getDFA(exactBackward).scanBackward(fromOrigin, s.text, end, start)
	}
	s.from = end
	if start == end {
		_, width := utf8.DecodeRune(s.text[end:])
		s.from += max(width, 1)
	}
	// As in package regexp, an empty match may not touch the one before it.
	ok = end != s.lastEnd
	s.lastEnd = end
	return start, end, ok
}

// maxUntrackedOverrun is the number of bytes that a scan may read past a match
// without recording its failed threads, which costs about as much.
const maxUntrackedOverrun = 32

// findLeftmostEnd returns the end of the leftmost-first match, or -1. A scan from
// fromOrigin that finds none advances s.from.
func (s *Search) findLeftmostEnd(entry int) (end int) {
	d, text, i := s.pattern.getDFA(exactForward), s.text, s.from
	inherited, inheritedAt := s.failedThreads, s.failedThreadsOffset
	s.failedThreads, end = nil, -1
	d, state := d.getStartState(entry, text, i)
	if inherited != nil && i == inheritedAt {
		d, state = d.prependFailedThreads(state, inherited)
	}
	for {
		for table := d.table; inherited == nil && uint(i) < uint(len(text)) && text[i] < utf8.RuneSelf; i++ {
			next := loadTransition(table, state&rowMask+stateID(d.ascii[text[i]]))
			if !next.isUnflagged() {
				break
			}
			state = next
		}
		class, width := d.decodeNextClass(text, i)
		d, state = d.getNextState(state, class)
		ended := state&matched != 0
		i += width
		if inherited != nil && i == inheritedAt {
			d, state = d.prependFailedThreads(state, inherited)
		}
		if ended {
			end, s.failedThreads, s.failedThreadsOffset = i-width, d.getState(state).threads, i
		}
		if state&dead != 0 {
			break
		}
		if state&idle != 0 {
			s.from = i
			return -1
		}
	}
	if len(s.failedThreads) == 0 || inherited == nil && i-end < maxUntrackedOverrun {
		s.failedThreads = nil
	}
	if end < 0 && entry == fromOrigin {
		s.from = len(text) + 1
	}
	return end
}

package automata

import (
	"bytes"
	"math"

	"sluice/automata/internal/dfa"
)

// A patternSearch is a stream's progress on one pattern. Its offsets are indexes of
// the stream's input.
type patternSearch struct {
	pattern  int32
	isActive bool // it is listed in searchTable.active
	until    int  // the last index that a candidate covers

	from   int              // for a plain string: no remaining match starts before
	regexp dfa.StreamSearch // for any other pattern
}

// A searchTable holds a search for each pattern that has a candidate or a match in
// the stream's buffer, so its size is independent of the other patterns.
type searchTable struct {
	byPattern map[int32]*patternSearch
	active    []*patternSearch // those that await more input
	free      []*patternSearch
}

// reset removes all searches, and starts one that never ends for each of unfiltered.
func (t *searchTable) reset(unfiltered []int32) {
	for _, search := range t.byPattern {
		t.free = append(t.free, search)
	}
	clear(t.byPattern)
	t.active = t.active[:0]
	for _, pattern := range unfiltered {
		search := t.getSearch(pattern)
		search.isActive, search.until = true, math.MaxInt
		t.active = append(t.active, search)
	}
}

// getSearch returns the search for pattern, creating it if needed.
func (t *searchTable) getSearch(pattern int32) *patternSearch {
	search := t.byPattern[pattern]
	if search != nil {
		return search
	}
	if last := len(t.free) - 1; last >= 0 {
		search, t.free = t.free[last], t.free[:last]
	} else {
		search = new(patternSearch)
	}
	search.pattern, search.isActive, search.until, search.from = pattern, false, -1, 0
	search.regexp.Reset()
	if t.byPattern == nil {
		t.byPattern = map[int32]*patternSearch{}
	}
	t.byPattern[pattern] = search
	return search
}

// discardPrefix adjusts the searches after n bytes are removed from the start of the
// input, and removes those that ended within them.
func (t *searchTable) discardPrefix(n int) {
	for pattern, search := range t.byPattern {
		if !search.isActive && search.from <= n && !search.regexp.HasPassed(n) {
			delete(t.byPattern, pattern)
			t.free = append(t.free, search)
			continue
		}
		search.from = max(search.from-n, 0)
		if search.until != math.MaxInt {
			search.until -= n
		}
		search.regexp.DiscardPrefix(n)
	}
}

// advanceSearches resumes the active searches, and then runs a search over each of
// candidates, which must be in ascending order. It returns false if yield did,
// after which t must be reset.
func (t *searchTable) advanceSearches(scanner *Scanner, input *dfa.Input, candidates []streamCandidate, yield func(pattern, start, end int) bool) bool {
	resumed := t.active
	t.active = t.active[:0]
	for _, search := range resumed {
		search.isActive = false
		if !t.runSearch(scanner, input, search, yield) {
			return false
		}
	}
	for _, candidate := range candidates {
		if candidate.matchLength > 0 {
			if !yield(int(candidate.pattern), candidate.first, candidate.first+int(candidate.matchLength)) {
				return false
			}
			continue
		}
		search := t.getSearch(candidate.pattern)
		search.until = max(search.until, candidate.last)
		if search.isActive { // it has already reached the end of the input
			continue
		}
		if scanner.set.patterns[search.pattern].literal != nil {
			search.from = max(search.from, candidate.first)
		} else {
			search.regexp.SkipToCandidate(scanner.getRegexp(int(search.pattern)), input, candidate.first)
		}
		if !t.runSearch(scanner, input, search, yield) {
			return false
		}
	}
	return true
}

// runSearch yields the matches of search until it passes search.until, or else lists
// it as active. It returns false if yield did.
func (t *searchTable) runSearch(scanner *Scanner, input *dfa.Input, search *patternSearch, yield func(pattern, start, end int) bool) bool {
	pattern := int(search.pattern)
	literal := scanner.set.patterns[pattern].literal
	for {
		var start, end int
		var ok bool
		if literal != nil {
			start, ok = search.findLiteral(literal, input.Text)
			end, search.isActive = start+len(literal), search.from <= search.until
		} else {
			start, end, ok = search.regexp.FindNext(scanner.getRegexp(pattern), input, search.until)
			search.isActive = !search.regexp.HasPassed(search.until)
		}
		if !ok {
			break
		}
		if !yield(pattern, start, end) {
			return false
		}
	}
	if search.isActive {
		t.active = append(t.active, search)
	}
	return true
}

// findLiteral returns the next occurrence of literal that starts at or before
// s.until, and advances s.from.
func (s *patternSearch) findLiteral(literal, text []byte) (start int, ok bool) {
	lastStart := min(s.until, len(text)-len(literal))
	if s.from > lastStart {
		return 0, false
	}
	i := bytes.Index(text[s.from:lastStart+len(literal)], literal)
	if i < 0 {
		s.from = lastStart + 1
		return 0, false
	}
	s.from += i + len(literal)
	return s.from - len(literal), true
}

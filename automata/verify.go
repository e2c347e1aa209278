package automata

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"sluice/automata/internal/dfa"
	"sluice/automata/internal/prefilter"
)

// A candidate is an offset that a match may contain or be adjacent to. Every
// match has one, or is covered by an unanchored candidate.
type candidate struct {
	part, offset int
	earliest     int // the earliest start of a match through offset, or dfa.UnknownStart
	earliestEnd  int // the earliest end of such a match, or zero if it is not known
	pattern      int32
	length       int32 // of a wordPattern that is known to match at offset
	isUnanchored bool  // a match may be anywhere from offset to the end of the part
	isProven     bool  // the pattern is known to match in this part
}

// patternState is a scanner's state for one pattern in one part.
type patternState struct {
	serial          int // of the part
	cost            int // the approximate count of bytes read to check hits
	unanchoredIndex int // the index of the unanchored candidate, or -1
	scanOrder       dfa.ScanOrder
}

// Checking hits individually must not cost much more than one scan of the part. A
// pattern that exceeds this budget gets an unanchored candidate, and a full scan
// from there. That keeps time linear and bounds the candidate count.
const (
	baseBudget    = 4096
	checkCost     = 8
	candidateCost = 64
)

func (s *Scanner) getRegexp(pattern int) *dfa.Pattern { return s.set.patterns[pattern].regexp }

// addWholePartCandidate records that pattern may match anywhere in part.
func (s *Scanner) addWholePartCandidate(pattern int32, part int) {
	s.candidates = append(s.candidates, candidate{part: part, earliest: dfa.UnknownStart, pattern: pattern, isUnanchored: true})
}

// checkCandidate rejects hit or records it as a candidate. It returns false if the
// pattern needs no more candidates in the part.
func (s *Scanner) checkCandidate(hit *prefilter.Candidate) (accepted bool) {
	if hit.MatchLength > 0 && s.mode == modeAny {
		s.matched.addPattern(hit.Pattern)
		return false
	}
	if s.isExcluded(hit.Pattern) {
		return false
	}
	p := &s.patternState[hit.Pattern]
	literal := s.set.patterns[hit.Pattern].literal
	text := s.getPart(hit.Part)
	if serial := s.serial + hit.Part; p.serial != serial {
		p.serial, p.cost, p.unanchoredIndex = serial, 0, -1
	}
	for i := hit.From; i < hit.To; i++ {
		offset := i - int(hit.Anchor)
		if literal == nil {
			offset = findRuneStart(text, i)
		} else if offset < 0 {
			continue
		}
		if p.unanchoredIndex >= 0 { // hits are only roughly in order
			s.candidates[p.unanchoredIndex].offset = min(s.candidates[p.unanchoredIndex].offset, offset)
			return false
		}
		pending, ok := candidate{part: hit.Part, offset: offset, pattern: hit.Pattern}, true
		p.cost += checkCost
		switch {
		case p.cost > offset+baseBudget:
			pending.isUnanchored = true
		case literal != nil:
			ok = bytes.HasPrefix(text[offset:], literal)
			pending.isProven = ok
			p.cost += len(literal) / 16
		default:
			ok = s.verifyAnchor(&pending, int(hit.Anchor), text)
		}
		if !ok {
			continue
		}
		if pending.isUnanchored || pending.isProven && s.mode < modeAll {
			pending.isUnanchored = true
			pending.earliest = dfa.UnknownStart
			p.unanchoredIndex = len(s.candidates)
		}
		p.cost += candidateCost
		s.candidates = append(s.candidates, pending)
	}
	return true
}

// verifyAnchor reports whether a match may have anchor at pending.offset, and
// records what it learns in pending.
func (s *Scanner) verifyAnchor(pending *candidate, anchor int, text []byte) bool {
	if w := s.set.patterns[pending.pattern].wordPattern; w != nil {
		if matches, isCertain := w.compareAt(text, pending.offset); isCertain {
			pending.earliest, pending.length, pending.isProven = pending.offset, int32(len(w.lower)), matches
			return matches
		}
	}
	re, p := s.getRegexp(int(pending.pattern)), &s.patternState[pending.pattern]
	earliest, end, read, ok := re.MayMatchThrough(&p.scanOrder, anchor, text, pending.offset)
	p.cost += read
	pending.earliest, pending.earliestEnd = earliest, end
	if ok && s.mode < modeAll {
		read, pending.isProven = re.MatchesAt(text, earliest)
		p.cost += read
	}
	return ok
}

// findRuneStart returns the offset of the rune that contains text[i], as regexp
// decodes it.
func findRuneStart(text []byte, i int) int {
	for start := i; start >= max(i-utf8.UTFMax+1, 0); start-- {
		if utf8.RuneStart(text[start]) {
			if start < i {
				if _, width := utf8.DecodeRune(text[start:]); start+width > i {
					return start
				}
			}
			break
		}
	}
	return i
}

// resolveCandidates verifies the candidates and appends their matches to dst. In modeAny,
// it adds those that need no verification to s.matched instead.
func (s *Scanner) resolveCandidates(dst []Match) []Match {
	switch s.mode {
	case modeAny:
		s.removeProvenCandidates()
	case modeApproximate:
		s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return s.isExcluded(c.pattern) })
	case modeFirst, modeAll:
	}
	slices.SortFunc(s.candidates, func(a, b candidate) int {
		switch {
		case a.part != b.part:
			return a.part - b.part
		case a.pattern != b.pattern:
			return int(a.pattern - b.pattern)
		}
		return a.offset - b.offset
	})
	for rest := s.candidates; len(rest) > 0; {
		pattern, part, n := int(rest[0].pattern), rest[0].part, 1
		for n < len(rest) && rest[n].part == part && int(rest[n].pattern) == pattern {
			n++
		}
		s.yieldSpans(pattern, s.getPart(part), rest[:n], func(start, end int) bool {
			dst = append(dst, Match{pattern, part, start, end})
			return s.mode >= modeAll
		})
		rest = rest[n:]
	}
	return dst
}

// removeProvenCandidates adds the pattern of each proven candidate to s.matched, and removes all
// candidates of the patterns there.
func (s *Scanner) removeProvenCandidates() {
	for i := range s.candidates {
		if s.candidates[i].isProven {
			s.matched.addPattern(s.candidates[i].pattern)
		}
	}
	s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return s.matched.contains(c.pattern) })
}

// yieldSpans yields the matches of pattern in text, given its candidates in
// ascending order.
func (s *Scanner) yieldSpans(pattern int, text []byte, candidates []candidate, yield func(start, end int) bool) {
	if literal := s.set.patterns[pattern].literal; literal != nil {
		yieldLiteralSpans(literal, text, candidates, yield)
		return
	}
	if !slices.ContainsFunc(candidates, func(s candidate) bool { return s.length == 0 || s.isUnanchored }) {
		yieldWordSpans(candidates, yield)
		return
	}
	if s.mode == modeApproximate {
		s.yieldApproximateSpans(pattern, text, candidates, yield)
		return
	}
	// A match through a later candidate may start earlier.
	for i := len(candidates) - 2; i >= 0; i-- {
		candidates[i].earliest = min(candidates[i].earliest, candidates[i+1].earliest)
	}
	search := s.getRegexp(pattern).NewSearch(text, 0)
	for _, candidate := range candidates {
		if candidate.isUnanchored {
			search.SkipToCandidate(candidate.earliest, candidate.offset)
		}
		for {
			var start, end int
			var ok bool
			if candidate.isUnanchored {
				start, end, ok = search.FindNext()
			} else {
				start, end, ok = search.FindNear(candidate.earliest, candidate.offset)
			}
			if !ok {
				break
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

// yieldWordSpans yields the non-overlapping matches among candidates, which must
// be all the occurrences of a wordPattern.
func yieldWordSpans(candidates []candidate, yield func(start, end int) bool) {
	from := 0
	for _, candidate := range candidates {
		if candidate.offset < from {
			continue
		}
		from = candidate.offset + int(candidate.length)
		if !yield(candidate.offset, from) {
			return
		}
	}
}

// yieldLiteralSpans yields the non-overlapping occurrences of literal.
// checkCandidate guarantees that each anchored candidate is an occurrence.
func yieldLiteralSpans(literal, text []byte, candidates []candidate, yield func(start, end int) bool) {
	from := 0
	for _, candidate := range candidates {
		for candidate.isUnanchored || candidate.offset >= from {
			from = max(from, candidate.offset)
			if !bytes.HasPrefix(text[from:], literal) {
				i := bytes.Index(text[from:], literal)
				if i < 0 {
					return
				}
				from += i
			}
			from += len(literal)
			if !yield(from-len(literal), from) {
				return
			}
		}
	}
}

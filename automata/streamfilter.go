package automata

import (
	"bytes"
	"cmp"
	"slices"

	"sluice/automata/internal/dfa"
	"sluice/automata/internal/prefilter"
)

// A streamCandidate states that a match of pattern may contain or be adjacent to
// any index of the input from first to last, inclusive.
type streamCandidate struct {
	pattern     int32
	matchLength int32 // if not zero, a match of that length starts at first
	first, last int
}

// A streamFilter is a scanner's scratch space for finding the candidates in one
// segment of a stream. It keeps nothing of a stream between calls.
type streamFilter struct {
	scanner    *Scanner
	filter     *prefilter.Filter
	hitScanner *prefilter.Scanner
	budgets    []streamBudget // by pattern

	// The pass in progress.
	input      *dfa.Input
	start      int // the index in input.Text of the prefilter's text
	scanned    int // the length of input.Text before this pass
	ends       [1]int
	serial     int
	candidates []streamCandidate
}

// A streamBudget is what one pattern has spent on checking hits in one pass. Past
// the cost of scanning the segment, one candidate covers the rest of it.
type streamBudget struct {
	serial         int
	cost           int32
	candidateIndex int32 // of that candidate, or -1
}

// findStreamCandidates returns the candidates that input has gained since it had
// scanned bytes, ordered by index. They are valid until the next call.
func (s *Scanner) findStreamCandidates(input *dfa.Input, scanned int) []streamCandidate {
	if scanned == len(input.Text) {
		return nil
	}
	f := s.streamFilter
	if f == nil {
		f = &streamFilter{scanner: s, filter: s.set.backend.(vectorBackend).Filter, budgets: make([]streamBudget, s.set.Len())}
		f.hitScanner = f.filter.NewScanner(func(hits []prefilter.Candidate) bool {
			for i := range hits {
				if !isFactorHit(&hits[i]) { // the factor of a match may lie in another chunk
					f.checkHit(&hits[i])
				}
			}
			return true
		})
		s.streamFilter = f
	}
	f.serial++
	f.scanned = scanned
	f.input, f.start, f.candidates = input, max(scanned-f.filter.GetOverlap(), 0), f.candidates[:0]
	f.ends[0] = len(input.Text) - f.start
	f.hitScanner.Scan(input.Text[f.start:], f.ends[:])
	f.input = nil
	slices.SortFunc(f.candidates, func(a, b streamCandidate) int { return cmp.Compare(a.first, b.first) })
	return f.candidates
}

// checkHit rejects each offset of hit or records it as a candidate.
func (f *streamFilter) checkHit(hit *prefilter.Candidate) {
	if start := f.start + hit.From; hit.MatchLength > 0 {
		if start+int(hit.MatchLength) > f.scanned { // or else an earlier pass reported it
			f.candidates = append(f.candidates, streamCandidate{hit.Pattern, hit.MatchLength, start, start})
		}
		return
	}
	text, p, budget := f.input.Text, &f.scanner.set.patterns[hit.Pattern], &f.budgets[hit.Pattern]
	if budget.serial != f.serial {
		*budget = streamBudget{serial: f.serial, candidateIndex: -1}
	}
	for i := f.start + hit.From; i < f.start+hit.To; i++ {
		offset := i - int(hit.Anchor)
		if p.literal == nil {
			offset = findRuneStart(text, i)
		} else if offset < 0 {
			continue
		}
		if budget.candidateIndex < 0 && int(budget.cost) > f.ends[0] {
			budget.candidateIndex = int32(len(f.candidates))
			f.candidates = append(f.candidates, streamCandidate{pattern: hit.Pattern, first: offset, last: len(text) - 1})
		}
		if budget.candidateIndex >= 0 { // hits are only roughly in order
			first := &f.candidates[budget.candidateIndex].first
			*first = min(*first, offset)
			return
		}
		cost, ok := f.mayMatchAt(hit, offset)
		if ok {
			cost += candidateCost
			f.candidates = append(f.candidates, streamCandidate{pattern: hit.Pattern, first: offset, last: offset})
		}
		budget.cost += int32(cost + checkCost)
	}
}

// mayMatchAt reports whether some continuation of the input may have a match with
// the anchor of hit at offset, and the approximate count of bytes read.
func (f *streamFilter) mayMatchAt(hit *prefilter.Candidate, offset int) (cost int, ok bool) {
	text, p := f.input.Text, &f.scanner.set.patterns[hit.Pattern]
	if p.literal != nil {
		n := min(len(p.literal), len(text)-offset)
		return n / 16, bytes.HasPrefix(text[offset:], p.literal[:n])
	}
	if w := p.wordPattern; w != nil && offset+len(w.lower) < len(text) {
		if matches, isCertain := w.compareAt(text, offset); isCertain {
			return 0, matches
		}
	}
	return p.regexp.MayMatchInStream(&f.scanner.patternState[hit.Pattern].scanOrder, int(hit.Anchor), f.input, offset)
}

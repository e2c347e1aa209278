package automata

import (
	"bytes"
	"slices"

	"sluice/automata/internal/literal"
	"sluice/automata/internal/prefilter"
)

// A conjunction defers the hits of anchors that require a [literal.Factor] to the end of
// the text, and drops those that have no hit of the factor in range. Past its limits it
// drops nothing, so they affect speed only.
type conjunction struct {
	// factors are those of all patterns. Their literals are reported with the anchor
	// ^index, where index counts from the first factor of the pattern.
	factors      []literal.Factor
	firstFactors []int32 // by pattern, and then the count of all

	deferred      []deferredHit
	hitsByFactor  [][]int // the offsets of each factor in the text, in units of hitGranularity
	isSorted      []bool  // by factor
	activeFactors []int32 // those that have a hit
}

type deferredHit struct {
	prefilter.Candidate
	factor int32
}

const (
	maxDeferredHits = 1 << 13
	maxFactorHits   = 1 << 10
	hitGranularity  = 16
)

// newConjunction returns a conjunction without its scratch space.
func newConjunction(factorsByPattern map[int][]literal.Factor, patternCount int) conjunction {
	c := conjunction{firstFactors: make([]int32, patternCount+1)}
	for pattern := range patternCount {
		c.factors = append(c.factors, factorsByPattern[pattern]...)
		c.firstFactors[pattern+1] = int32(len(c.factors))
	}
	return c
}

func isFactorHit(hit *prefilter.Candidate) bool { return hit.Anchor < 0 }

// addHit records hit, defers it, or has s check it. Its result is that of
// [Scanner.checkCandidate].
func (c *conjunction) addHit(s *Scanner, hit *prefilter.Candidate) (accepted bool) {
	if len(c.factors) == 0 { // a large set of plain strings would miss the cache on firstFactors
		return s.checkCandidate(hit)
	}
	first, end := c.firstFactors[hit.Pattern], c.firstFactors[hit.Pattern+1]
	if isFactorHit(hit) {
		return c.recordFactorHit(first+^hit.Anchor, s.getPartStart(hit.Part)+hit.From, hit.To-hit.From)
	}
	for index := first; index < end; index++ {
		switch factor := &c.factors[index]; {
		case hit.Anchor < factor.FirstAnchor || hit.Anchor > factor.LastAnchor:
		case factor.RareByte != 0:
			text := s.getPart(hit.Part)
			if bytes.IndexByte(text[max(hit.From+factor.MinOffset, 0):min(hit.To+factor.MaxOffset, len(text))], factor.RareByte) < 0 {
				return true
			}
		case len(c.deferred) < maxDeferredHits:
			c.deferred = append(c.deferred, deferredHit{*hit, index})
			return true
		}
	}
	return s.checkCandidate(hit)
}

// recordFactorHit records hits of a factor at count offsets from offset on. It returns
// false once the factor has too many to tell apart.
func (c *conjunction) recordFactorHit(factor int32, offset, count int) bool {
	hits := c.hitsByFactor[factor]
	if len(hits) == 0 {
		c.activeFactors = append(c.activeFactors, factor)
	}
	for unit := offset / hitGranularity; unit*hitGranularity < offset+count && len(hits) < maxFactorHits; unit++ {
		if len(hits) == 0 || hits[len(hits)-1] != unit {
			hits = append(hits, unit)
		}
	}
	c.hitsByFactor[factor] = hits
	return len(hits) < maxFactorHits
}

// checkDeferredHits has s check the deferred hits whose factor is in range, and prepares c
// for the next text.
func (c *conjunction) checkDeferredHits(s *Scanner) {
	for i := range c.deferred {
		hit := &c.deferred[i]
		hits, factor := c.hitsByFactor[hit.factor], &c.factors[hit.factor]
		if len(hits) == 0 {
			continue
		}
		// Hits come almost in order, and few factors that have one are asked for.
		if !c.isSorted[hit.factor] {
			slices.Sort(hits)
			c.isSorted[hit.factor] = true
		}
		partStart := s.getPartStart(hit.Part)
		index, _ := slices.BinarySearch(hits, (partStart+max(hit.From+factor.MinOffset, 0))/hitGranularity)
		if len(hits) == maxFactorHits || index < len(hits) && hits[index]*hitGranularity-partStart-hit.To < factor.MaxOffset {
			s.checkCandidate(&hit.Candidate)
		}
	}
	for _, factor := range c.activeFactors {
		c.hitsByFactor[factor], c.isSorted[factor] = c.hitsByFactor[factor][:0], false
	}
	c.deferred, c.activeFactors = c.deferred[:0], c.activeFactors[:0]
}

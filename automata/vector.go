package automata

import (
	"maps"
	"slices"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
	"sluice/automata/internal/prefilter"
)

// The vector back end runs package prefilter, and checks each candidate offset.

type vectorBuilder struct {
	kernel  kernel.Kind
	workers []*vectorWorker
}

// A vectorWorker collects the plans of one goroutine.
type vectorWorker struct {
	filter           prefilter.Builder
	fullScanPatterns []int32
	factorsByPattern map[int][]literal.Factor
	patternCount     int // the highest id plus one
}

func (b *vectorBuilder) newWorker() func(patternPlan) {
	worker := &vectorWorker{factorsByPattern: map[int][]literal.Factor{}}
	b.workers = append(b.workers, worker)
	return worker.addPlan
}

func (w *vectorWorker) addPlan(p patternPlan) {
	w.patternCount = max(w.patternCount, p.id+1)
	if p.needsFullScan {
		w.fullScanPatterns = append(w.fullScanPatterns, int32(p.id))
	}
	w.filter.AddLiterals(p.id, p.extractor, p.literals)
	if p.anchorNodes == nil {
		return
	}
	for index, factor := range p.extractor.ExtractFactors(p.tree, p.literals, p.anchorNodes) {
		for i := range factor.Literals {
			factor.Literals[i].Anchor = ^int32(index)
		}
		w.filter.AddLiterals(p.id, p.extractor, factor.Literals)
		factor.Literals = nil
		w.factorsByPattern[p.id] = append(w.factorsByPattern[p.id], factor)
	}
}

func (b *vectorBuilder) buildBackend() (backend, []int32, error) {
	var filters []*prefilter.Builder
	var fullScanPatterns []int32
	factorsByPattern, patternCount := map[int][]literal.Factor{}, 0
	for _, w := range b.workers {
		filters, fullScanPatterns = append(filters, &w.filter), append(fullScanPatterns, w.fullScanPatterns...)
		maps.Copy(factorsByPattern, w.factorsByPattern)
		patternCount = max(patternCount, w.patternCount)
	}
	slices.Sort(fullScanPatterns)
	return vectorBackend{prefilter.New(b.kernel, filters), newConjunction(factorsByPattern, patternCount)}, fullScanPatterns, nil
}

type vectorBackend struct {
	*prefilter.Filter
	conjunction conjunction
}

func (b vectorBackend) newCandidateFinder(s *Scanner) func() {
	c := b.conjunction
	c.hitsByFactor, c.isSorted = make([][]int, len(c.factors)), make([]bool, len(c.factors))
	scanner := b.NewScanner(func(hits []prefilter.Candidate) (accepted bool) {
		for i := range hits {
			accepted = c.addHit(s, &hits[i]) || accepted
		}
		return accepted
	})
	return func() {
		scanner.Scan(s.text, s.ends)
		c.checkDeferredHits(s)
	}
}

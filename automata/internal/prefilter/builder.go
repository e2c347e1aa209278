// Package prefilter searches for the extracted literals of many patterns in one
// SIMD pass, and reports candidates.
//
// A prefilter may report false positives, but never false negatives: wherever a
// literal occurs within a part, a [Candidate] covers its anchor. The caller must
// verify each candidate, and may treat all other offsets as non-matching. The one
// exception is requested by the caller: see [Filter.NewScanner].
//
// Sequences are found by n-gram hashing behind a Bloom filter or by the Teddy
// algorithm, and class runs by bit-parallel operations on class masks.
package prefilter

import (
	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// A PatternRef identifies the pattern of a literal, and the literal's anchor in
// it.
type PatternRef struct {
	Pattern, Anchor int32
	// MatchLength is the length of a literal whose IsMatch is set, and otherwise zero. Such a
	// literal has one candidate for each occurrence, and no others.
	MatchLength int32
}

func newPatternRef(pattern int32, n *literal.Literal) PatternRef {
	patternRef := PatternRef{Pattern: pattern, Anchor: n.Anchor}
	if n.IsMatch {
		patternRef.MatchLength = int32(n.Length)
	}
	return patternRef
}

// A Builder collects the literals of one extractor. Use one per goroutine and merge
// them with [New].
type Builder struct {
	extractor *literal.Extractor
	uses      []sequenceUse
	runs      []classRun
}

// A sequenceUse is a sequence and one pattern that it was extracted from.
type sequenceUse struct {
	literal.Literal
	pattern int32
}

// AddLiterals adds the literals that extractor returned for pattern.
func (b *Builder) AddLiterals(pattern int, extractor *literal.Extractor, literals []literal.Literal) {
	b.extractor = extractor
	for i := range literals {
		if n := &literals[i]; n.Kind == literal.ClassRun {
			b.runs = append(b.runs, classRun{newPatternRef(int32(pattern), n), extractor.GetClass(n, 0).ByteSet, int(n.Length)})
		} else {
			b.uses = append(b.uses, sequenceUse{*n, int32(pattern)})
		}
	}
}

// A Filter holds the search tables for a set of literals. It is safe for
// concurrent use.
type Filter struct {
	kernel      kernel.Kind
	hashTables  []*hashTable
	teddyTables []*teddyTable
	runs        []runTable

	sequences   []sequence
	classes     []literal.ByteSet
	patternRefs []PatternRef
	// hasSubstitutes is set if some sequence depends on the substitution of
	// literal.FoldedRunes.
	hasSubstitutes bool
}

// New returns a filter for the literals of all builders that runs on kernel k. It uses
// their extractors.
func New(k kernel.Kind, builders []*Builder) *Filter {
	var runs []classRun
	for _, b := range builders {
		runs = append(runs, b.runs...)
	}
	f := &Filter{kernel: k, runs: newRunTables(runs)}
	p := choosePlan(f.mergeSequences(builders))
	f.teddyTables = newTeddyTables(p.teddySources)
	for _, table := range p.tables {
		f.hashTables = append(f.hashTables, newHashTable(table.shape, table.sequences))
	}
	return f
}

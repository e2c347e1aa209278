// Package literal performs literal extraction: for a pattern, it selects short
// sequences of byte classes that are rare in ordinary text, such that every match
// contains at least one. For (?i)ignore\s+previous those may be "ignore previous"
// and "ignore" before two whitespace characters.
//
// It estimates the cost of each choice in CPU cycles per byte of text, from an
// n-gram frequency model, and selects the cheapest by branch and bound. A wrong
// estimate affects speed only, never the matches.
package literal

import (
	"math"
	"regexp/syntax"
)

// MaxLength is the maximum number of classes in a [Literal].
const MaxLength = 16

// A Kind selects the prefilter algorithm that searches for a [Literal].
type Kind uint8

const (
	// HashedSequence literals are found by the hash of an n-gram of their symbols (see
	// package kernel).
	HashedSequence Kind = iota
	// TeddySequence literals are found by Teddy. They are too short to hash or have too
	// many variants, as in \d{3}-\d{4}.
	TeddySequence
	// ClassRun literals are one byte class repeated Length times.
	ClassRun
)

// A Literal is a sequence of classes, each of which matches one byte. Positions
// outside the text count as newlines. A sequence, unlike a run, matches the text after
// each of [FoldedRunes] has been replaced by its substitute.
type Literal struct {
	Kind   Kind
	Length uint8
	// ContextLength is 1 if the first class precedes the anchor, and 0 otherwise.
	ContextLength uint8
	// IsMatch is set if each occurrence is a whole match of the pattern, and no two can
	// overlap.
	IsMatch bool
	// Anchor locates the first class after the context: it is the index of an anchor
	// node for a regexp, and a byte offset for a plain string.
	Anchor  int32
	Classes [MaxLength]ClassID
}

// Costs in CPU cycles: per event (xCycles) or per byte of text (xCost).
const (
	verifyCycles  = 600 // one DFA run, dominated by cache misses
	warmCycles    = 150 // the same for a literal that is so frequent that its states stay cached
	compareCycles = 40  // comparing a plain string, or a literal after a hit of its key

	// warmFrequency is the frequency above which further hits cost warmCycles.
	warmFrequency = 1e-4

	literalCost  = 5e-5 // table space and compile time of one literal
	variantCost  = 3e-5 // the same for each variant of a hashed n-gram
	teddyCost    = 0.1  // one literal's share of a Teddy pass
	runCost      = 0.15
	fullScanCost = 6 // running the DFA over the whole input

	infiniteCost = math.MaxFloat32
)

// An Extractor extracts literals from one pattern at a time. It is not safe for
// concurrent use.
type Extractor struct {
	classTable
	literals    []Literal
	anchorNodes []*syntax.Regexp
	result      []Literal // of ExtractFromRegexp, which ExtractFactors must leave intact

	// The walk in progress.
	path
	continuations []continuation
	stepBudget    int
	hitCycles     float32
}

// NewExtractor returns an Extractor that estimates costs by model.
func NewExtractor(model Model) *Extractor {
	e := new(Extractor)
	e.model = model
	e.initTables()
	return e
}

// GetModel returns the model that e estimates costs by.
func (e *Extractor) GetModel() Model { return e.model }

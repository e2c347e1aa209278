package prefilter

import (
	"math"
	"slices"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// The shapes of hash tables. shortKeys suit every hashed sequence. longKeys hit far less often.
// sparseKeys also halve the probes, but need four keys of each sequence.
var (
	shortKeys  = kernel.KeyShape{Stride: 2, TailOffset: 2, Length: kernel.NGramSize}
	longKeys   = kernel.KeyShape{Stride: 2, TailOffset: kernel.NGramSize, Length: literal.LongKeyLength}
	sparseKeys = kernel.KeyShape{Stride: kernel.MaxStride, TailOffset: kernel.NGramSize, Length: literal.LongKeyLength}
)

// Costs in CPU cycles: of one probe, and of one pass of Teddy for each byte.
const probeCycles, teddyPassCost = 1.7, 0.35

// A plan distributes sequences over passes.
type plan struct {
	tables       []tablePlan
	teddySources []sequenceSource
}

type tablePlan struct {
	shape     kernel.KeyShape
	sequences []keyedSequence
}

// estimateCost returns the cost of p in cycles per byte, except for the hits of Teddy.
func (p plan) estimateCost() float32 {
	cost := teddyPassCost * float32(countTeddyPasses(len(p.teddySources)))
	for _, table := range p.tables {
		cost += table.estimateCost()
	}
	return cost
}

func (t tablePlan) estimateCost() float32 {
	cost := probeCycles / float32(t.shape.Stride)
	for i := range t.sequences {
		cost += t.sequences[i].Cost
	}
	return cost
}

func countTeddyPasses(sequenceCount int) int {
	return (sequenceCount + sequencesPerTable - 1) / sequencesPerTable
}

// choosePlan returns the plan for sources that is estimated to be cheapest. It skips plans
// that cannot win, because choosing keys is much of the time to compile a large set.
func choosePlan(sources []sequenceSource) plan {
	var hashed, teddySources []sequenceSource
	for _, source := range sources {
		if source.Kind == literal.HashedSequence {
			hashed = append(hashed, source)
		} else {
			teddySources = append(teddySources, source)
		}
	}
	if len(hashed) <= sequencesPerTable { // one more pass of Teddy is cheaper than a hash table
		return plan{teddySources: sources}
	}
	best, bestCost := plan{}, float32(math.MaxFloat32)
	for _, shape := range [...]kernel.KeyShape{sparseKeys, longKeys, shortKeys} {
		p, ok := planOneTable(shape, hashed, teddySources)
		if !ok {
			continue
		}
		if shape == shortKeys {
			p = p.splitOffLongKeys()
		}
		if cost := p.estimateCost(); cost < bestCost {
			best, bestCost = p, cost
		}
		// Unless a later shape saves Teddy, it can only win over sparseKeys that hit often.
		if len(p.teddySources) == len(teddySources) && (shape == longKeys || p.tables[0].estimateCost() < probeCycles/2) {
			break
		}
	}
	return best
}

// planOneTable returns the plan with a table of one shape for hashed, and Teddy for teddySources
// and for what has no keys of that shape. ok is false if that is more than one pass can add.
func planOneTable(shape kernel.KeyShape, hashed, teddySources []sequenceSource) (p plan, ok bool) {
	tooShortCount := 0
	for _, source := range hashed {
		if int(source.Length) < literal.ComputeMinLength(shape) {
			tooShortCount++
		}
	}
	if tooShortCount > sequencesPerTable {
		return p, false
	}
	table := tablePlan{shape, make([]keyedSequence, 0, len(hashed))}
	chooser := literal.NewKeyChooser(shape, len(hashed))
	p.teddySources = slices.Clone(teddySources)
	for _, source := range hashed {
		if keys := chooser.ChooseKeys(source.extractor, source.Literal); keys.VariantCount > 0 {
			table.sequences = append(table.sequences, keyedSequence{source, keys})
			continue
		}
		p.teddySources = append(p.teddySources, source)
		if len(p.teddySources) > len(teddySources)+sequencesPerTable {
			return p, false
		}
	}
	p.tables = []tablePlan{table}
	return p, true
}

// splitOffLongKeys returns p, which has one table, with a second for the sequences whose long
// keys are cheaper, if that pays for the second pass.
func (p plan) splitOffLongKeys() plan {
	var maxSaving float32
	for _, s := range p.tables[0].sequences {
		if int(s.Length) >= literal.ComputeMinLength(longKeys) {
			maxSaving += s.Cost
		}
	}
	if maxSaving < probeCycles/float32(longKeys.Stride) {
		return p
	}
	chooser := literal.NewKeyChooser(longKeys, len(p.tables[0].sequences))
	short, long := tablePlan{shape: shortKeys}, tablePlan{shape: longKeys}
	for _, s := range p.tables[0].sequences {
		if keys := chooser.ChooseKeys(s.extractor, s.Literal); keys.Cost < s.Cost {
			long.sequences = append(long.sequences, keyedSequence{s.sequenceSource, keys})
		} else {
			short.sequences = append(short.sequences, s)
		}
	}
	if short.estimateCost()+long.estimateCost() < p.tables[0].estimateCost() {
		p.tables = []tablePlan{short, long}
	}
	return p
}

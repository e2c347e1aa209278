package literal

import (
	"encoding/binary"
	"math"
	"math/bits"

	"sluice/automata/internal/kernel"
)

// The prefilter tests only a window of each sequence at every offset, and compares the
// rest after a hit. This file selects those windows.

// LongKeyLength is the length of the longest key.
const LongKeyLength = 2 * kernel.NGramSize

// A KeyChoice says which keys of a literal go into a filter.
type KeyChoice struct {
	// Offsets are those of the keys in the literal, one for each remainder of the stride,
	// because only those offsets of the text that are multiples of it are probed.
	Offsets [kernel.MaxStride]int8
	// VariantCount is the number of sequences of symbols that the keys expand to.
	VariantCount int32
	// Cost is that of their hits, in cycles per byte of text.
	Cost float32
}

// getKeyLimits returns how many classes a key may extend past either end of its literal, and
// its most variants. Wildcards would take away what a long key gains.
func getKeyLimits(shape kernel.KeyShape) (margin int, variantLimit uint64) {
	if shape.Length == LongKeyLength {
		return 0, symbolCount / 2
	}
	return 1, maxVariants
}

// ComputeMinLength returns the length of the shortest sequence that can have keys of a shape.
func ComputeMinLength(shape kernel.KeyShape) int {
	margin, _ := getKeyLimits(shape)
	return shape.Length + shape.Stride - 1 - 2*margin
}

// A KeyChooser chooses the keys of one table. It avoids keys that many sequences share, as in
// a list of CVE-2021-… numbers: each hit of one is compared with all of those, and the texts that
// such a set is for are likely to have it, whatever the model says.
type KeyChooser struct {
	shape     kernel.KeyShape
	useCounts []uint16 // by the hash of a key's first variant
	shift     int      // from a hash to its index
}

// A key costs sharedKeyCost more for each use beyond freeKeyUses.
const freeKeyUses, sharedKeyCost = 4, 1e-5

// NewKeyChooser returns a chooser for about sequenceCount sequences, and a shape of one n-gram
// or two.
func NewKeyChooser(shape kernel.KeyShape, sequenceCount int) *KeyChooser {
	indexBits := bits.Len(uint(sequenceCount * shape.Stride))
	return &KeyChooser{shape, make([]uint16, 1<<indexBits), 32 - indexBits}
}

// ChooseKeys returns the cheapest keys in the sequence n, which e must have extracted. Their
// VariantCount is zero if there are none.
func (c *KeyChooser) ChooseKeys(e *Extractor, n *Literal) (choice KeyChoice) {
	e.replayPath(n)
	var symbols [1 + MaxLength + LongKeyLength]byte // from offset -1 on
	for i, id := range n.Classes[:n.Length] {
		symbols[1+i] = e.list[id].Symbols[0]
	}
	shape, length := c.shape, int(n.Length)
	margin, variantLimit := getKeyLimits(shape)
	for first := -margin; first < shape.Stride-margin; first++ {
		var best struct {
			hitCost      float32
			variantCount uint64
			useCount     *uint16
		}
		bestCost := float32(infiniteCost)
		for offset := first; offset+shape.Length <= length+margin; offset += shape.Stride {
			variantCount := e.countKeyVariants(length, offset+kernel.NGramSize)
			if shape.Length == LongKeyLength {
				variantCount *= e.countKeyVariants(length, offset+LongKeyLength)
			}
			useCount := &c.useCounts[shape.HashKey(binary.LittleEndian.Uint64(symbols[1+offset:]))>>c.shift]
			hitCost := e.estimateKeyFrequency(length, offset, shape)*compareCycles/float32(shape.Stride) +
				float32(max(*useCount, freeKeyUses)-freeKeyUses)*sharedKeyCost
			if cost := hitCost + float32(variantCount)*variantCost; variantCount <= variantLimit && cost < bestCost {
				best.hitCost, best.variantCount, best.useCount = hitCost, variantCount, useCount
				bestCost, choice.Offsets[first+margin] = cost, int8(offset)
			}
		}
		if best.useCount == nil {
			return KeyChoice{Cost: infiniteCost}
		}
		*best.useCount = min(*best.useCount, math.MaxUint16-1) + 1
		choice.VariantCount += int32(best.variantCount)
		choice.Cost += best.hitCost
	}
	return choice
}

// countKeyVariants returns the variants of the n-gram that ends before class end of a path
// of n classes. It may end one symbol after the path.
func (e *Extractor) countKeyVariants(n, end int) uint64 {
	if end > n {
		return uint64(countVariants(e.steps[n].symbolCounts>>8 | symbolCount<<24))
	}
	return uint64(countVariants(e.steps[end].symbolCounts))
}

// ChooseTeddyWindow returns the offset of the rarest width classes of the sequence n, and
// the cost of their hits in cycles per byte.
func (e *Extractor) ChooseTeddyWindow(n *Literal, width int) (offset int, cost float32) {
	e.replayPath(n)
	return e.findRarestWindow(int(n.Length), width)
}

func (e *Extractor) replayPath(n *Literal) {
	e.beginPath(0, 0)
	for i, id := range n.Classes[:n.Length] {
		e.appendClass(i, id)
	}
}

// findRarestWindow is like ChooseTeddyWindow for the first n classes of the path.
func (e *Extractor) findRarestWindow(n, width int) (offset int, cost float32) {
	rarest := negLogProb(-1)
	for from := range max(n-width, 0) + 1 {
		if rarity := e.estimateNGram(from, min(from+width, n)); rarity > rarest {
			offset, rarest = from, rarity
		}
	}
	return offset, rarest.toProbability() * compareCycles
}

// estimateNGram returns the negLogProb of the path's classes from to to, at most
// kernel.NGramSize, without their context.
func (e *Extractor) estimateNGram(from, to int) negLogProb {
	if last := &e.steps[to]; to-from == kernel.NGramSize && byte(last.recent) != 0 && last.recent != e.steps[to-1].recent {
		return last.recentNegLogProb
	}
	sum := e.list[e.steps[from+1].class].negLogProb
	for i := from + 1; i < to; i++ {
		sum += e.steps[i+1].increment
	}
	return sum
}

// estimateKeyFrequency returns how often a probe accepts the key at offset in a path of n
// classes.
func (e *Extractor) estimateKeyFrequency(n, offset int, shape kernel.KeyShape) float32 {
	headEnd := min(offset+kernel.NGramSize, n)
	rarity := e.estimateNGram(max(offset, 0), headEnd)
	for i := headEnd; i < min(offset+shape.TailOffset+kernel.NGramSize, n); i++ {
		s := &e.steps[i+1]
		if i < offset+shape.Length {
			rarity += s.increment
		} else { // only its Bloom bit is tested
			rarity += min(s.increment, oneBit*negLogProb(4-bits.Len8(uint8(bits.OnesCount8(e.list[s.class].BloomBits)))))
		}
	}
	return rarity.toProbability()
}

package normalize

import (
	"math/bits"
	"slices"

	"sluice/automata/byteclass"
)

const blockSize = byteclass.BlockSize

// A skeleton is the symbols of a text, in two streams.
//
// The main stream has the symbols of everything but escapes' own syntax and line
// numbers. The tagless stream also omits tags and grep's prefixes. Those may hold a
// phrase or interrupt one, so both streams are needed; the second covers only the
// text around what it omits.
type skeleton struct {
	text     []byte
	partEnds []int // of the original text, if text is in it
	base     int   // the offset of text among those

	// translated has the symbol of each byte of text, or zero.
	translated    []byte
	main, tagless stream
	// omitted has a bit for each byte that only the tagless stream omits.
	omitted    []uint64
	hasOmitted bool

	// symbols holds the main stream and then each run of the tagless one, and
	// streamEnds where each of those ends. Each starts with the startSymbol.
	symbols    []byte
	streamEnds []int

	// opaque lists the ranges that must be decoded before they can be searched.
	opaque []Range

	triggerState
	classes []byteclass.Block
	runes   *[1 << 16]runeSymbols
	decoder decoder // for trial decoding
}

// A stream maps the indexes of its symbols back to the text.
type stream struct {
	masks []uint64 // a bit for each byte that has a symbol
	ranks []int32  // the number of symbols before each block; built on demand
	// lastBlock is where findOffset starts its galloping search, since most calls are for
	// nearby symbols.
	lastBlock int
}

// build computes the skeleton of text.
func (k *skeleton) build(text []byte) {
	blockCount := (len(text) + blockSize - 1) / blockSize
	k.text = text
	k.classes = loadClassTable().Append(k.classes[:0], text)
	k.translated = loadTranslation().Append(k.translated[:0], text)
	k.main.reset(blockCount)
	k.hasOmitted = false
	k.opaque = k.opaque[:0]
	k.followTriggers()
	k.separateParts()

	k.symbols = byteclass.Compress(append(k.symbols[:0], startSymbol), k.translated, k.main.masks)
	k.streamEnds = append(k.streamEnds[:0], len(k.symbols))
	if k.hasOmitted {
		k.buildTaglessStream()
	}
}

func (s *stream) reset(blockCount int) {
	s.masks = slices.Grow(s.masks[:0], blockCount)[:blockCount]
	s.ranks = s.ranks[:0]
}

// allocateOmitted makes k.omitted ready for its first bit.
func (k *skeleton) allocateOmitted() {
	if !k.hasOmitted {
		k.omitted = slices.Grow(k.omitted[:0], len(k.main.masks))[:len(k.main.masks)]
		clear(k.omitted)
		k.hasOmitted = true
	}
}

// omitRange leaves a range of the text out of the tagless stream.
func (k *skeleton) omitRange(start, end int) {
	k.allocateOmitted()
	first, last := start/blockSize, (end-1)/blockSize
	mask := ^uint64(0) << (uint(start) % blockSize)
	for block := first; block < last; block++ {
		k.omitted[block] |= mask
		mask = ^uint64(0)
	}
	k.omitted[last] |= mask & (^uint64(0) >> (uint(-end) % blockSize))
}

// taglessRadius is how many symbols the tagless stream has on each side of an omission.
const taglessRadius = 128

// buildTaglessStream appends the runs of the tagless stream to k.symbols.
func (k *skeleton) buildTaglessStream() {
	k.tagless.reset(len(k.main.masks))
	masks := k.tagless.masks
	for block, mask := range k.main.masks {
		masks[block] = mask &^ k.omitted[block]
	}
	coveredEnd := 0
	for block := 0; block < len(masks); block++ {
		if k.omitted[block] == 0 {
			continue
		}
		start := block
		for budget := taglessRadius; budget > 0 && start > coveredEnd; budget -= bits.OnesCount64(masks[start]) {
			start--
		}
		// Twice the radius, so that no phrase falls between two runs.
		for budget := 2 * taglessRadius; budget > 0 && block+1 < len(masks); {
			block++
			budget -= bits.OnesCount64(masks[block])
			if k.omitted[block] != 0 {
				budget = 2 * taglessRadius
			}
		}
		if start == coveredEnd && coveredEnd > 0 { // it continues the last run
			k.streamEnds = k.streamEnds[:len(k.streamEnds)-1]
		} else {
			k.symbols = append(k.symbols, startSymbol)
		}
		clear(masks[coveredEnd:start])
		coveredEnd = block + 1
		k.symbols = byteclass.Compress(k.symbols, k.translated[start*blockSize:], masks[start:coveredEnd])
		k.streamEnds = append(k.streamEnds, len(k.symbols))
	}
	clear(masks[coveredEnd:])
}

// hasOmission reports whether the tagless stream omits something within r.
func (k *skeleton) hasOmission(r Range) bool {
	r = r.clipTo(Range{0, len(k.text)})
	for block := r.Start / blockSize; block*blockSize < r.End; block++ {
		mask := k.omitted[block]
		if block == r.Start/blockSize {
			mask &= ^uint64(0) << (r.Start % blockSize)
		}
		if mask != 0 {
			return block*blockSize+bits.TrailingZeros64(mask) < r.End
		}
	}
	return false
}

// extendOverPadding widens r on each side where so few symbols are near it that a window
// would hold nothing but padding or tags.
func (k *skeleton) extendOverPadding(r Range) Range {
	const minSymbols = 64
	before, after := k.skipSymbols(r.Start, -minSymbols), k.skipSymbols(r.End, minSymbols)
	return Range{min(r.Start, before+windowPadding), max(r.End, after-windowPadding)}
}

// skipSymbols returns the offset that lies count symbols after offset, or before it if count
// is negative. Those in tags do not count. count is within the taglessRadius.
func (k *skeleton) skipSymbols(offset, count int) int {
	target := k.main.findOffset(k.main.countBefore(offset)+count, len(k.text))
	if k.hasOmitted && k.hasOmission(Range{min(offset, target), max(offset, target)}) {
		return k.tagless.findOffset(k.tagless.countBefore(offset)+count, len(k.text))
	}
	return target
}

func (s *stream) buildRanks() {
	if len(s.ranks) > 0 {
		return
	}
	rank := int32(0)
	for _, mask := range s.masks {
		s.ranks = append(s.ranks, rank)
		rank += int32(bits.OnesCount64(mask))
	}
	s.ranks = append(s.ranks, rank)
}

// countBefore returns the number of symbols before an offset of the text.
func (s *stream) countBefore(offset int) int {
	s.buildRanks()
	count := int(s.ranks[offset/blockSize])
	if inBlock := offset % blockSize; inBlock > 0 {
		count += bits.OnesCount64(s.masks[offset/blockSize] << (blockSize - inBlock))
	}
	return count
}

// findOffset returns the offset in the text of the symbol with that index. It returns
// -1 for an index before the first symbol, and textSize for one after the last.
func (s *stream) findOffset(index, textSize int) int {
	s.buildRanks()
	block := min(s.lastBlock, len(s.masks))
	for step := 1; block >= 0 && int(s.ranks[block]) > index; step *= 2 {
		block = max(block-step, -1)
	}
	for step := 1; step > 0; {
		if block+step < len(s.ranks) && int(s.ranks[block+step]) <= index {
			block, step = block+step, 2*step
		} else {
			step /= 2
		}
	}
	s.lastBlock = max(block, 0)
	switch {
	case block < 0:
		return -1
	case block == len(s.masks):
		return textSize
	}
	return block*blockSize + selectBit(s.masks[block], index-int(s.ranks[block]))
}

// selectBit returns the position of the set bit of mask that has rank others below it.
func selectBit(mask uint64, rank int) (position int) {
	for width := blockSize / 2; width > 0; width /= 2 {
		count := bits.OnesCount64(mask >> position & (1<<width - 1))
		isAbove := (count - rank - 1) >> (bits.UintSize - 1) // all ones if count <= rank
		position, rank = position+width&isAbove, rank-count&isAbove
	}
	return position
}

// findOverlap returns two offsets near the end of the text: where a following chunk
// takes over, which is marginSymbols before the end, and where that chunk must start
// to have as many before it. Tags do not count where the text has enough besides. ok is
// false if the text has too few symbols.
func (k *skeleton) findOverlap(marginSymbols int) (start, boundary int, ok bool) {
	start, boundary, ok = k.findOverlapAfter(len(k.main.masks)/2, marginSymbols, k.hasOmitted)
	if ok || k.streamEnds[0] < maxChunkSymbols { // a larger chunk may have enough
		return start, boundary, ok
	}
	return k.findOverlapAfter(0, marginSymbols, false)
}

// findOverlapAfter is findOverlap among the blocks after minBlock.
func (k *skeleton) findOverlapAfter(minBlock, marginSymbols int, skipsTags bool) (start, boundary int, ok bool) {
	count := 0
	for block := len(k.main.masks) - 1; block > minBlock; block-- {
		mask := k.main.masks[block]
		if skipsTags {
			mask &^= k.omitted[block]
		}
		if count < marginSymbols {
			boundary = block * blockSize
		}
		count += bits.OnesCount64(mask)
		if count >= 2*marginSymbols {
			return block * blockSize, boundary, true
		}
	}
	return 0, 0, false
}

// Skeleton returns the symbols of text without its tags. It is for training the
// frequency model.
func Skeleton(text []byte) []byte {
	var k skeleton
	k.build(text)
	return k.symbols[1:]
}

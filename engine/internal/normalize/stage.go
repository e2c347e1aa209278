package normalize

import (
	"iter"
	"math/bits"
	"sync"

	"sluice/automata/byteclass"
)

// A stageFilter finds the offsets at which a stage has to look, from the masks of one
// class of bytes. It may report too many.
type stageFilter struct {
	loadTable func() *byteclass.Table
	// selectOffsets maps the masks of a block and of the next to the offsets in the first.
	selectOffsets func(current, next uint64) uint64
}

// newStageFilter returns a filter on the bytes that isMember accepts. If selectOffsets is
// nil, it finds all of them.
func newStageFilter(isMember func(byte) bool, selectOffsets func(current, next uint64) uint64) *stageFilter {
	return &stageFilter{sync.OnceValue(func() *byteclass.Table { return byteclass.New(isMember) }), selectOffsets}
}

// shiftOut returns, for each byte of a block, the bit of the byte n after it.
func shiftOut(mask, next uint64, n uint) uint64 { return mask>>n | next<<(blockSize-n) }

// selectRunStarts marks the start of each run of at least minLength set bits, and the first
// bit of the block if as many follow it. minLength is from 9 to 16.
func selectRunStarts(current, next uint64, minLength uint) uint64 {
	starts := current &^ (current << 1)
	for _, n := range [...]uint{1, 2, 4, minLength - 8} {
		current, next = current&shiftOut(current, next, n), next&(next>>n)
	}
	return starts & current
}

// findOffsets yields the offsets that filter selects in the decoder's range, apart from
// those that a change has covered by then.
func (d *decoder) findOffsets(filter *stageFilter) iter.Seq[int] {
	return func(yield func(int) bool) { d.yieldOffsets(filter, yield) }
}

func (d *decoder) yieldOffsets(filter *stageFilter, yield func(int) bool) {
	const blocksPerPass = 64 // the masks stay in the L1 cache
	for base := d.start; base < len(d.text); {
		d.classes = filter.loadTable().Append(d.classes[:0], d.text[base:min(base+(blocksPerPass+1)*blockSize, len(d.text))])
		d.classes = append(d.classes, byteclass.Block{})
		for i := range min(len(d.classes)-1, blocksPerPass) {
			mask := d.classes[i][0]
			if filter.selectOffsets != nil {
				mask = filter.selectOffsets(mask, d.classes[i+1][0])
			}
			for ; mask != 0; mask &= mask - 1 {
				if offset := base + bits.TrailingZeros64(mask); offset >= d.decodedEnd && !yield(offset) {
					return
				}
			}
			base += blockSize
		}
	}
}

package prefilter

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Whether a hit passes a stage is unpredictable. So each stage is a loop without such a
// branch, which gives a bit mask for a batch of hits, and whose cache misses overlap. A mask
// is faster than a list of the accepted hits, whose stores would delay the next loads.

// hitBatchSize is the number of hits whose results fit one bit mask.
const hitBatchSize = 64

// An entryHit packs the index of an entry, and in 16 bits the window index of its key.
type entryHit uint64

// entryGroupSize is the number of a slot's entries that are listed without a branch.
const entryGroupSize = 4

// findHashedSequences reports the sequences of t whose key starts in the first blockCount
// blocks of the window.
func (s *Scanner) findHashedSequences(t *hashTable, blockCount int) {
	w := s.windowBuffers
	hits := w.hits[:s.filter.kernel.ProbeNGrams(w.hits[:], w.symbols[:], blockCount, t.filter, s.getPrefetchAddress())]
	entryCount := uint32(0)
	for len(hits) > 0 {
		batch := hits[:min(len(hits), hitBatchSize)]
		hits = hits[len(batch):]
		for accepted := w.testSlots(t, batch); accepted != 0; accepted &= accepted - 1 {
			i := bits.TrailingZeros64(accepted) % hitBatchSize
			for first, end := t.slots[w.slots[i]].link, t.slots[w.slots[i]+1].link; ; first += entryGroupSize {
				const nextEntry = 1 << 16
				hit, group := entryHit(first)*nextEntry+entryHit(batch[i]), (*[entryGroupSize]entryHit)(w.entryHits[entryCount%hitBatchSize:])
				group[0], group[1], group[2], group[3] = hit, hit+nextEntry, hit+2*nextEntry, hit+3*nextEntry
				entryCount += min(end-first, entryGroupSize)
				if entryCount > hitBatchSize-entryGroupSize {
					s.testEntries(t, w.entryHits[:entryCount])
					entryCount = 0
				}
				if end-first <= entryGroupSize {
					break
				}
			}
		}
	}
	s.testEntries(t, w.entryHits[:entryCount])
}

// testSlots stores the slot of each of hits in w.slots, and returns a bit for each that
// the slot's context mask accepts.
func (w *windowBuffers) testSlots(t *hashTable, hits []uint16) (accepted uint64) {
	slots, shape, shift := t.slots, t.filter.KeyShape, t.shift&31
	for i, hit := range slices.Backward(hits) {
		slot := shape.HashKey(binary.LittleEndian.Uint64(w.symbols[hit%windowSize:])) >> shift
		w.slots[uint(i)%hitBatchSize] = slot
		accepted = accepted<<1 | toBit(slots[slot].acceptsTags(w.getContextTags(hit)))
	}
	return accepted
}

// testEntries adds a sequence hit for each of hits that the context mask of its entry accepts.
func (s *Scanner) testEntries(t *hashTable, hits []entryHit) {
	w, entries, accepted := s.windowBuffers, t.entries, uint64(0)
	for _, hit := range slices.Backward(hits) {
		accepted = accepted<<1 | toBit(entries[hit>>16].acceptsTags(w.getContextTags(uint16(hit))))
	}
	for ; accepted != 0; accepted &= accepted - 1 {
		hit := hits[bits.TrailingZeros64(accepted)]
		s.addSequenceHit(posting(entries[hit>>16].link).locateSequence(uint16(hit)))
	}
}

// getContextTags returns the tags around hit. The modulo eliminates a bounds check.
func (w *windowBuffers) getContextTags(hit uint16) *[contextSize]byte {
	return (*[contextSize]byte)(w.tags[blockSize-contextBefore+uint(hit)%windowSize:])
}

func toBit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

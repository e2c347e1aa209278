package prefilter

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"sluice/automata/internal/kernel"
	"sluice/automata/internal/literal"
)

// A hashTable finds sequences by keys of one shape. It filters in four stages, each
// slower and larger than the one before: the Bloom filter, the context mask of a hash
// slot, the masks of the slot's entries, and the sequences.
type hashTable struct {
	filter *kernel.NGramFilter
	shift  uint // from a hash to its slot
	// The mask of slot i is the OR of entries[slots[i].link:slots[i+1].link]. An entry is
	// one variant of one key, and links to a posting. One more slot ends the last range.
	slots, entries []contextMask
}

// A contextMask holds the accepted tags of the 12 bytes around the start of a key. Masks
// can be merged by OR, so one test can reject many sequences.
type contextMask struct {
	from   uint64
	before uint32
	link   uint32
}

// A contextMask covers contextBefore bytes before its key, and contextSize in all.
const contextBefore, contextSize = 4, 12

func (m *contextMask) acceptsTags(tags *[contextSize]byte) bool {
	return uint64(binary.LittleEndian.Uint32(tags[:])&^m.before)|binary.LittleEndian.Uint64(tags[contextBefore:])&^m.from == 0
}

// A posting packs the index of a sequence and the offset of a key in it, from -1 to 14.
type posting uint32

func newPosting(sequence uint32, keyOffset int) posting {
	return posting(sequence<<4 | uint32(keyOffset+1))
}

// locateSequence returns where the sequence starts if its key is at keyIndex.
func (p posting) locateSequence(keyIndex uint16) sequenceHit {
	return sequenceHit{uint32(p >> 4), int32(keyIndex) + 1 - int32(p&15)}
}

// A keyedSequence is a sequence with the keys that a table is to find it by.
type keyedSequence struct {
	sequenceSource
	literal.KeyChoice
}

// maxSlotBits keeps the slots of a very large set within 16 MiB.
const maxSlotBits = 20

// A keyVariant is the hash of a variant, and the index of its key's context mask.
type keyVariant struct{ hash, maskIndex uint32 }

func newHashTable(shape kernel.KeyShape, sequences []keyedSequence) *hashTable {
	variantCount := 0
	for _, s := range sequences {
		variantCount += int(s.VariantCount)
	}
	slotBits := min(bits.Len(uint(variantCount))+1, maxSlotBits)
	t := &hashTable{
		filter: kernel.NewNGramFilter(shape, variantCount), shift: uint(32 - slotBits),
		slots: make([]contextMask, 1<<slotBits+1),
	}
	masks, variants := make([]contextMask, 0, shape.Stride*len(sequences)), make([]keyVariant, 0, variantCount)
	for _, s := range sequences {
		for _, offset := range s.Offsets[:shape.Stride] {
			variants = t.addVariants(variants, uint32(len(masks)), s.sequenceSource, int(offset))
			masks = append(masks, buildContextMask(s.sequenceSource, int(offset)))
		}
	}
	t.fillSlots(variants, masks)
	return t
}

// fillSlots adds an entry for each of variants, among which those of one key are adjacent.
func (t *hashTable) fillSlots(variants []keyVariant, masks []contextMask) {
	// Two variants of a key in one slot would report each occurrence twice.
	lastMasks := make([]uint32, len(t.slots)) // by slot: the maskIndex plus one
	variants = slices.DeleteFunc(variants, func(v keyVariant) bool {
		last := &lastMasks[v.hash>>t.shift]
		isDuplicate := *last == v.maskIndex+1
		*last = v.maskIndex + 1
		return isDuplicate
	})
	// Counting sort: the link of a slot moves from the end of its entries to their start.
	t.entries = make([]contextMask, len(variants))
	for _, v := range variants {
		t.slots[v.hash>>t.shift].link++
	}
	for i := 1; i < len(t.slots); i++ {
		t.slots[i].link += t.slots[i-1].link
	}
	for _, v := range variants {
		slot, mask := &t.slots[v.hash>>t.shift], masks[v.maskIndex]
		*slot = contextMask{slot.from | mask.from, slot.before | mask.before, slot.link - 1}
		t.entries[slot.link] = mask
	}
}

// buildContextMask returns the entry for the key at keyOffset in source.
func buildContextMask(source sequenceSource, keyOffset int) contextMask {
	var tags [contextSize]byte
	for i := range tags {
		tags[i] = source.getClass(keyOffset - contextBefore + i).Tags
	}
	le := binary.LittleEndian
	return contextMask{le.Uint64(tags[contextBefore:]), le.Uint32(tags[:]), uint32(newPosting(source.index, keyOffset))}
}

// addVariants adds each variant of the key at keyOffset in source to t.filter, and appends
// it to variants.
func (t *hashTable) addVariants(variants []keyVariant, maskIndex uint32, source sequenceSource, keyOffset int) []keyVariant {
	shape := t.filter.KeyShape
	var bitsAfterKey uint64
	for i := shape.Length; i < shape.TailOffset+kernel.NGramSize; i++ {
		bitsAfterKey |= uint64(source.getClass(keyOffset+i).BloomBits) << (8 * i)
	}
	return t.expandKey(variants, &keyExpansion{source, keyOffset, maskIndex}, 0, 0, bitsAfterKey)
}

// A keyExpansion is the key whose variants are being added.
type keyExpansion struct {
	source    sequenceSource
	keyOffset int
	maskIndex uint32
}

// expandKey is like addVariants for the variants that start with the first length of symbols.
// bloomBits holds the Bloom bits of those, and of the symbols after the key.
func (t *hashTable) expandKey(variants []keyVariant, key *keyExpansion, length int, symbols, bloomBits uint64) []keyVariant {
	shape := t.filter.KeyShape
	for ; length < shape.Length; length++ {
		choices, shift := key.source.getClass(key.keyOffset+length).Symbols, 8*length&63
		for _, symbol := range choices[1:] {
			variants = t.expandKey(variants, key, length+1, symbols|uint64(symbol)<<shift, bloomBits|uint64(kernel.ComputeBloomBit(symbol))<<shift)
		}
		symbols |= uint64(choices[0]) << shift
		bloomBits |= uint64(kernel.ComputeBloomBit(choices[0])) << shift
	}
	hash := shape.HashKey(symbols)
	t.filter.AddKey(hash, uint32(bloomBits>>(8*shape.TailOffset)))
	return append(variants, keyVariant{hash, key.maskIndex})
}

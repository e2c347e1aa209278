package kernel

import (
	"encoding/binary"
	"math/bits"
)

// NGramSize is the number of symbols in an n-gram.
const NGramSize = 4

const headFactor, tailFactor = 0x9E3779B1, 0x85EBCA6B

// HashNGram is a multiplicative hash of a little-endian n-gram. Use its high
// bits.
func HashNGram(ngram uint32) uint32 { return ngram * headFactor }

// MaxStride is the larger of the two strides.
const MaxStride = 4

// A KeyShape says which symbols a probe reads: two n-grams, the head at the probed
// offset and the tail after it.
type KeyShape struct {
	// Stride is the distance between probed offsets: 2 or MaxStride.
	Stride int
	// TailOffset is the distance from the head to the tail, at most NGramSize.
	TailOffset int
	// Length is the number of symbols that are hashed: NGramSize for the head alone,
	// or TailOffset+NGramSize for both.
	Length int
}

func (s KeyShape) getTailFactor() uint32 {
	if s.Length == NGramSize {
		return 0
	}
	return tailFactor
}

// HashKey hashes the key in the low bytes of eight little-endian symbols. Use the
// high bits of the result.
func (s KeyShape) HashKey(symbols uint64) uint32 {
	return HashNGram(uint32(symbols)) + uint32(symbols>>(8*s.TailOffset&63))*s.getTailFactor()
}

// ComputeBloomBit returns the one of eight bits that symbol selects.
func ComputeBloomBit(symbol byte) byte { return 1 << (symbol & 7) }

// An NGramFilter is a register-blocked Bloom filter. The hash of a key selects a
// word, and each symbol of the tail selects one bit in its own byte of
// that word. A tail symbol beyond the key therefore makes a probe more selective for
// the entries that know it, and costs the others only a byte of ones.
type NGramFilter struct {
	KeyShape
	words []uint32 // a power of two, at most 1<<maxIndexBits
	shift int      // from a hash to its word
}

// maxIndexBits lets a kernel store a word index as a uint16.
const maxIndexBits = 16

// NewNGramFilter returns an empty filter with a size that suits keyCount keys.
func NewNGramFilter(shape KeyShape, keyCount int) *NGramFilter {
	// The filter is sparse while its frequent words fit the L1 cache, and denser beyond that size.
	size := bits.Len(uint(keyCount))
	indexBits := min(max(min(size+3, 14), size, 10), maxIndexBits)
	return &NGramFilter{shape, make([]uint32, 1<<indexBits), 32 - indexBits}
}

// AddKey makes f accept the key with that hash, if the Bloom bit of each symbol of its tail
// is in the corresponding byte of tailBits.
func (f *NGramFilter) AddKey(hash, tailBits uint32) { f.words[hash>>f.shift] |= tailBits }

// MaxProbedBlocks lets a kernel keep one bit for each block in a register.
const MaxProbedBlocks = 64

// ProbeMargin is the number of symbols that must follow the blocks that are probed.
const ProbeMargin = 2 * NGramSize

// ProbeNGrams looks up the key at each multiple of the stride in the first blockCount blocks
// of symbols, at most MaxProbedBlocks. It stores the offsets of the hits in hits, which needs one element for every
// two symbols, and returns their count.
//
// It may prefetch blockCount blocks from prefetchAddress, which need not be mapped.
func (k Kind) ProbeNGrams(hits []uint16, symbols []byte, blockCount int, filter *NGramFilter, prefetchAddress uintptr) int {
	n := min(blockCount, MaxProbedBlocks) * BlockSize
	if n == 0 {
		return 0
	}
	return k.probeNGrams(hits[:n/2], symbols[:n+ProbeMargin], filter, prefetchAddress)
}

// probeGeneric is the reference implementation of [Kind.ProbeNGrams].
func probeGeneric(hits []uint16, symbols []byte, filter *NGramFilter) (hitCount int) {
	words, shape, shift := filter.words, filter.KeyShape, filter.shift&31
	for offset := 0; offset < 2*len(hits); offset += shape.Stride {
		key := binary.LittleEndian.Uint64(symbols[offset:])
		tail := uint32(key >> (8 * shape.TailOffset & 63))
		bloomBits := uint32(1)<<(tail&7) | 1<<8<<(tail>>8&7) | 1<<16<<(tail>>16&7) | 1<<24<<(tail>>24&7)
		if bloomBits&^words[shape.HashKey(key)>>shift] == 0 {
			hits[hitCount] = uint16(offset)
			hitCount++
		}
	}
	return hitCount
}

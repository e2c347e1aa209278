//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

// detectSupportedKinds returns the SIMD kinds that the CPU supports, fastest
// first.
func detectSupportedKinds() []Kind {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT {
		return nil
	}
	// VBMI2 provides VPCOMPRESSB, and excludes the early CPUs that lower their clock
	// frequency for 512-bit instructions. VPEXTRQ needs DQ to read X16 and above,
	// which the generator's "Requires" lines omit.
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VBMI && x.HasAVX512VBMI2 {
		return []Kind{AVX512, AVX2}
	}
	return []Kind{AVX2}
}

func (k Kind) classifyBlocks(dst []Masks, src []byte, classes []Class) {
	switch k {
	case AVX512:
		classifyAVX512(dst, src, classes)
	case AVX2:
		classifyAVX2(dst, src, classes)
	default:
		classifyGeneric(dst, src, classes)
	}
}

func (k Kind) foldBlocks(symbols, tags, src []byte) bool {
	if k == Generic {
		return foldGeneric(symbols, tags, src)
	}
	return foldAVX2(symbols, tags, src)
}

func (k Kind) probeNGrams(hits []uint16, symbols []byte, filter *NGramFilter, prefetchAddress uintptr) int {
	tails, shift := symbols[filter.TailOffset:], uint32(filter.shift)
	switch {
	case k == Generic:
		return probeGeneric(hits, symbols, filter)
	case filter.Stride == MaxStride:
		return probeStride4AVX2(hits, symbols, tails, filter.words, shift, filter.getTailFactor(), prefetchAddress)
	default:
		return probeStride2AVX2(hits, symbols, tails, filter.words, shift, filter.getTailFactor(), prefetchAddress)
	}
}

func (k Kind) findTeddyMatches(hits []uint64, src []byte, table *TeddyTable) {
	switch {
	case k != Generic && table.isNarrow:
		narrowTeddyAVX2(hits, src, &table.nibbles)
	case k == AVX512:
		teddyAVX512(hits, src, &table.nibbles)
	case k == AVX2:
		teddyAVX2(hits, src, &table.nibbles)
	default:
		teddyGeneric(hits, src, table)
	}
}

func (k Kind) translateBlocks(dst, src []byte, t *Translation) {
	switch k {
	case AVX512:
		translateAVX512(dst, src, &t.table)
	case AVX2:
		translateAVX2(dst, src, &t.rowDifferences)
	default:
		translateGeneric(dst, src, t)
	}
}

func (k Kind) compressBlocks(dst, src []byte, masks []uint64) int {
	switch k {
	case AVX512:
		return compressAVX512(dst, src, masks)
	case AVX2:
		return compressAVX2(dst, src, masks, &compressShuffles)
	default:
		return compressGeneric(dst, src, masks)
	}
}

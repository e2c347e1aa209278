//go:build !noasm

package kernel

// detectSupportedKinds returns NEON, which every arm64 CPU that Go supports has.
func detectSupportedKinds() []Kind { return []Kind{NEON} }

//go:noescape
func classifyNEON(dst []Masks, src []byte, classes []Class)

//go:noescape
func foldNEON(symbols, tags, src []byte) bool

//go:noescape
func probeNEON(hits []uint16, heads, tails []byte, words []uint32, shift, tailFactor uint32, stride int) int

//go:noescape
func teddyNEON(hits []uint64, src []byte, table *[TeddyWidth][2][16]byte)

func (k Kind) classifyBlocks(dst []Masks, src []byte, classes []Class) {
	if k == NEON {
		classifyNEON(dst, src, classes)
	} else {
		classifyGeneric(dst, src, classes)
	}
}

func (k Kind) foldBlocks(symbols, tags, src []byte) bool {
	if k == NEON {
		return foldNEON(symbols, tags, src)
	}
	return foldGeneric(symbols, tags, src)
}

func (k Kind) probeNGrams(hits []uint16, symbols []byte, filter *NGramFilter, _ uintptr) int {
	if k == NEON {
		return probeNEON(hits, symbols, symbols[filter.TailOffset:], filter.words, uint32(filter.shift), filter.getTailFactor(), filter.Stride)
	}
	return probeGeneric(hits, symbols, filter)
}

func (k Kind) findTeddyMatches(hits []uint64, src []byte, table *TeddyTable) {
	if k == NEON {
		teddyNEON(hits, src, &table.nibbles)
	} else {
		teddyGeneric(hits, src, table)
	}
}

//go:noescape
func translateNEON(dst, src []byte, table *[128]byte)

//go:noescape
func compressNEON(dst, src []byte, masks []uint64) int

func (k Kind) translateBlocks(dst, src []byte, t *Translation) {
	if k == NEON {
		translateNEON(dst, src, &t.table)
	} else {
		translateGeneric(dst, src, t)
	}
}

func (k Kind) compressBlocks(dst, src []byte, masks []uint64) int {
	if k == NEON {
		return compressNEON(dst, src, masks)
	}
	return compressGeneric(dst, src, masks)
}

//go:build !(amd64 || arm64) || noasm

package kernel

func detectSupportedKinds() []Kind { return nil }

func (Kind) classifyBlocks(dst []Masks, src []byte, classes []Class) {
	classifyGeneric(dst, src, classes)
}

func (Kind) foldBlocks(symbols, tags, src []byte) bool { return foldGeneric(symbols, tags, src) }

func (Kind) probeNGrams(hits []uint16, symbols []byte, filter *NGramFilter, _ uintptr) int {
	return probeGeneric(hits, symbols, filter)
}

func (Kind) findTeddyMatches(hits []uint64, src []byte, table *TeddyTable) {
	teddyGeneric(hits, src, table)
}

func (Kind) translateBlocks(dst, src []byte, t *Translation) { translateGeneric(dst, src, t) }

func (Kind) compressBlocks(dst, src []byte, masks []uint64) int {
	return compressGeneric(dst, src, masks)
}

package kernel

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// findMismatch runs each kernel of k and its generic implementation on blocks
// blocks of input generated from seed. It returns the name of the first kernel
// whose output differs, or "".
//
// A faulty kernel would cause false negatives, so [ListAvailableKinds] runs this test,
// which takes microseconds, on the CPU that is to run the kernels. scripts/avx512
// calls it by symbol name, without a Go runtime.
func (k Kind) findMismatch(seed uint64, blocks int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	const boundaryBytes = "\x00\n  !/09:@AZ`az{\x7f\x80\x8a\x9f\xaa\xbf\xc0\xdf\xe0\xe2\xe3\xff"
	src := make([]byte, blocks*BlockSize+ProbeMargin)
	for i := range src {
		src[i] = byte(random.Uint32())
		if random.IntN(2) == 0 {
			src[i] = boundaryBytes[random.IntN(len(boundaryBytes))]
		}
	}
	if seed%2 == 1 { // a block with no zero byte is common in text, but rare in random input
		for i := range BlockSize {
			src[i] = src[i]&0x7F | 0x40
		}
	}
	classes := make([]Class, 1+(seed+6)%MaxClasses)
	for i := range 64 * len(classes) {
		AddToClass(&classes[i%len(classes)], byte(random.Uint32()))
	}
	folded := make([]byte, len(src))
	foldGeneric(folded, make([]byte, len(src)), src)
	var filters []*NGramFilter
	for _, stride := range [...]int{2, MaxStride} {
		filters = append(filters,
			NewNGramFilter(KeyShape{Stride: stride, TailOffset: int(1 + seed%NGramSize), Length: NGramSize}, 0),
			NewNGramFilter(KeyShape{Stride: stride, TailOffset: NGramSize, Length: 2 * NGramSize}, 1<<(seed%18)))
	}
	for _, filter := range filters {
		for range 32 * blocks {
			key := binary.LittleEndian.Uint64(folded[random.IntN(blocks*BlockSize):])
			filter.AddKey(filter.HashKey(key), random.Uint32()|random.Uint32()|random.Uint32())
		}
	}
	tables := [...]TeddyTable{NewTeddyTable(TeddyWidth), NewTeddyTable(NarrowTeddyWidth)}
	for i := range 12 * TeddyWidth * TeddyBuckets {
		tables[0].AddByte(i%TeddyBuckets, i/TeddyBuckets%TeddyWidth, src[random.IntN(len(src))])
	}
	for i := range 4 * NarrowTeddyWidth * TeddyBuckets {
		tables[1].AddByte(i%TeddyBuckets, i/TeddyBuckets%NarrowTeddyWidth, src[random.IntN(len(src))])
	}

	var translationTable [128]byte
	for i := range translationTable {
		translationTable[i] = byte(random.Uint32())
	}
	translation := NewTranslation(translationTable)

	type output struct {
		masks                  []Masks
		symbols, tags          []byte
		isASCII                [2]bool
		ngrams                 []uint16
		teddyMasks             []uint64
		translated, compressed []byte
		keptMasks              []uint64
	}
	runKernels := func(k Kind) output {
		o := output{
			masks:      make([]Masks, blocks),
			symbols:    make([]byte, len(src)),
			tags:       make([]byte, len(src)),
			ngrams:     make([]uint16, len(filters)*len(src)/2),
			teddyMasks: make([]uint64, len(tables)*blocks),
			translated: make([]byte, blocks*BlockSize),
			compressed: make([]byte, (blocks+1)*BlockSize),
			keptMasks:  make([]uint64, blocks),
		}
		k.ClassifyBlocks(o.masks, src, classes)
		o.isASCII = [...]bool{k.FoldBlocks(o.symbols, o.tags, folded), k.FoldBlocks(o.symbols, o.tags, src)}
		hitCount := 0
		for _, filter := range filters {
			hitCount += k.ProbeNGrams(o.ngrams[hitCount:], folded, blocks, filter, 0)
		}
		o.ngrams = o.ngrams[:hitCount]
		for i := range tables {
			k.FindTeddyMatches(o.teddyMasks[i*blocks:][:blocks], src, &tables[i])
		}
		k.TranslateBlocks(o.translated, src[:len(o.translated)], &translation)
		for i := range o.keptMasks {
			o.keptMasks[i] = binary.LittleEndian.Uint64(src[i:]) &^ (1 << (i % BlockSize))
		}
		o.compressed = o.compressed[:k.CompressBlocks(o.compressed, src, o.keptMasks)]
		return o
	}
	actual, expected := runKernels(k), runKernels(Generic)
	switch {
	case !slices.Equal(actual.masks, expected.masks):
		return "ClassifyBlocks"
	case actual.isASCII != expected.isASCII || !bytes.Equal(actual.symbols, expected.symbols) || !bytes.Equal(actual.tags, expected.tags):
		return "FoldBlocks"
	case !slices.Equal(actual.ngrams, expected.ngrams):
		return "ProbeNGrams"
	case !slices.Equal(actual.teddyMasks, expected.teddyMasks):
		return "FindTeddyMatches"
	case !bytes.Equal(actual.translated, expected.translated):
		return "TranslateBlocks"
	case !bytes.Equal(actual.compressed, expected.compressed) || !slices.Equal(actual.keptMasks, expected.keptMasks):
		return "CompressBlocks"
	}
	return ""
}

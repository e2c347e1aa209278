//go:build unix

package kernel

import (
	"bytes"
	"slices"
	"testing"
	"unsafe"

	"sluice/automata/internal/guardpage"
)

// newFullFilter returns a filter that accepts every key.
func newFullFilter() *NGramFilter {
	filter := NewNGramFilter(KeyShape{Stride: 2, TailOffset: NGramSize, Length: 2 * NGramSize}, 0)
	for i := range filter.words {
		filter.words[i] = ^uint32(0)
	}
	return filter
}

// Every key is a hit, so the last block fills hits to its end.
func TestProbeStaysInsideItsHits(t *testing.T) {
	const maxBlocks = 5
	text := bytes.Repeat([]byte("A"), maxBlocks*BlockSize+ProbeMargin)
	filter, pages := newFullFilter(), guardpage.New(t, len(text))
	for _, k := range ListAvailableKinds() {
		for n := BlockSize; n < len(text); n += BlockSize {
			hits := unsafe.Slice((*uint16)(unsafe.Pointer(&pages.CopyToEnd(text[:n])[0])), n/2)
			if hitCount := k.ProbeNGrams(hits, text, n/BlockSize, filter, 0); hitCount != n/2 || int(hits[n/2-1]) != n-2 {
				t.Errorf("%v, %d symbols: listed %v", k, n, hits[:hitCount])
			}
		}
	}
}

// Each kernel gets exactly the buffer sizes that its comment requires.
func TestKernelsStayInsideTheirBuffers(t *testing.T) {
	const maxBlocks = 3
	text := bytes.Repeat([]byte("Nothing-is-dropped."), maxBlocks*BlockSize)
	in, out := guardpage.New(t, len(text)), guardpage.New(t, len(text))
	var classes [1]Class
	var table TeddyTable
	translation := NewTranslation([128]byte{'o': '0'})
	AddToClass(&classes[0], 'o')
	for i, b := range []byte("drop") {
		table.AddByte(0, i, b)
	}
	filter := newFullFilter()

	for _, copyToPages := range []func(guardpage.Pages, []byte) []byte{guardpage.Pages.CopyToStart, guardpage.Pages.CopyToEnd} {
		for blocks := 1; blocks <= maxBlocks; blocks++ {
			runKernels := func(k Kind) []uint64 {
				n := blocks * BlockSize
				masks, ngrams, teddyMasks := make([]Masks, blocks), make([]uint16, n), make([]uint64, blocks)
				k.ClassifyBlocks(masks, copyToPages(in, text[:n]), classes[:])
				k.FoldBlocks(copyToPages(out, text[:n]), copyToPages(out, text[:n]), copyToPages(in, text[:n]))
				hitCount := k.ProbeNGrams(ngrams, copyToPages(in, text[:n+ProbeMargin]), blocks, filter, 0)
				k.FindTeddyMatches(teddyMasks, copyToPages(in, text[:n+TeddyWidth-1]), &table)
				k.TranslateBlocks(copyToPages(out, text[:n]), copyToPages(in, text[:n]), &translation)
				keptMasks := slices.Repeat([]uint64{^uint64(0)}, blocks)
				keptCount := k.CompressBlocks(copyToPages(out, text[:n+BlockSize]), copyToPages(in, text[:n]), keptMasks)
				return slices.Concat([]uint64{uint64(keptCount), masks[blocks-1][0], uint64(hitCount), uint64(ngrams[hitCount-1])}, teddyMasks)
			}
			for _, k := range ListAvailableKinds() {
				if got, expected := runKernels(k), runKernels(Generic); !slices.Equal(got, expected) {
					t.Errorf("%v, %d blocks: got %x, expected %x", k, blocks, got, expected)
				}
			}
		}
	}
}

package kernel

import (
	"os"
	"slices"
	"testing"
	"unsafe"
)

func TestKernelsMatchGenericImplementation(t *testing.T) {
	for _, k := range detectSupportedKinds() {
		for seed := range uint64(300) {
			if name := k.findMismatch(seed, 1+int(seed%19)); name != "" {
				t.Fatalf("%v: %s differs with seed %d", k, name, seed)
			}
		}
	}
}

// Emulator runs set EXPECTED_KERNEL, so that they cannot pass by falling back to
// another kernel.
func TestExpectedKernelIsChosen(t *testing.T) {
	if expected := os.Getenv("EXPECTED_KERNEL"); expected != "" && SelectFastestKind().String() != expected {
		t.Errorf("chose %v, expected %s", SelectFastestKind(), expected)
	}
	if expected := append(detectSupportedKinds(), Generic); !slices.Equal(ListAvailableKinds(), expected) {
		t.Errorf("available: %v, expected %v", ListAvailableKinds(), expected)
	}
}

func BenchmarkKernels(b *testing.B) {
	const blocks = 64
	src := slices.Repeat([]byte("Some ordinary  text, with a naïve word or two.\n"), 2*blocks)
	symbols, tags := make([]byte, len(src)), make([]byte, len(src))
	masks, hits := make([]Masks, blocks), make([]uint64, blocks)
	classes, ngrams := make([]Class, 4), make([]uint16, len(src))
	prefetchAddress := uintptr(unsafe.Pointer(&src[0])) // prefetching an unmapped address is slow
	for _, k := range ListAvailableKinds() {
		runBenchmark := func(name string, f func()) {
			b.Run(k.String()+"/"+name, func(b *testing.B) {
				b.SetBytes(blocks * BlockSize)
				for b.Loop() {
					f()
				}
			})
		}
		runBenchmark("Classify4", func() { k.ClassifyBlocks(masks, src, classes) })
		runBenchmark("Fold", func() { k.FoldBlocks(symbols, tags, src[:blocks*BlockSize]) })
		filter := NewNGramFilter(KeyShape{Stride: 2, TailOffset: NGramSize, Length: NGramSize}, 1000)
		runBenchmark("Probe", func() { k.ProbeNGrams(ngrams, symbols, blocks, filter, prefetchAddress) })
		runBenchmark("Teddy", func() { k.FindTeddyMatches(hits, src, new(TeddyTable)) })
	}
}

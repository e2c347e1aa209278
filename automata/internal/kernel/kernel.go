// Package kernel contains the matcher's SIMD loops and selects an instruction set
// at run time.
//
// ClassifyBlocks tests bytes for membership in byte classes. FoldBlocks converts
// bytes to symbols, which ignore case and the kind of whitespace, and to tags.
// ProbeNGrams looks up keys of symbols in a Bloom filter. FindTeddyMatches finds
// byte-class sequences with the Teddy algorithm. TranslateBlocks maps bytes through
// a table, and CompressBlocks removes bytes by mask.
//
// Each kernel has a generic Go implementation that defines its result. Kernels
// find candidates and never decide a match. They process whole blocks and cannot
// be preempted, so callers pass at most 64 KB per call.
package kernel

import (
	"slices"
	"sync"
)

//go:generate go run -C ../asmgen . -out ../kernel/kernel_amd64.s -stubs ../kernel/stubs_amd64.go -pkg kernel

// BlockSize is the number of bytes that one mask describes.
const BlockSize = 64

// A Kind is an instruction set. Its methods dispatch by switch, because a call
// through a func value would make their buffers escape.
type Kind uint8

// The kinds of kernel.
const (
	Generic Kind = iota // pure Go
	AVX2
	AVX512
	NEON
)

// String returns the lower-case name of the instruction set.
func (k Kind) String() string { return [...]string{"generic", "avx2", "avx512", "neon"}[k] }

var loadAvailableKinds = sync.OnceValue(func() []Kind {
	verified := slices.DeleteFunc(detectSupportedKinds(), func(k Kind) bool { return k.findMismatch(1, 4) != "" })
	return append(verified, Generic)
})

// ListAvailableKinds returns the kinds that this CPU supports and whose self-test against
// the generic implementation passed, fastest first.
func ListAvailableKinds() []Kind { return loadAvailableKinds() }

// SelectFastestKind returns the fastest available kind.
func SelectFastestKind() Kind { return loadAvailableKinds()[0] }

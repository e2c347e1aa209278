// Package byteclass tests every byte of a text against up to eight byte classes
// with SIMD table look-ups, and returns one bit per byte and class. Shifts and
// ANDs of those masks then find runs and adjacent bytes without a loop over the
// bytes. A [Translation] and [Compress] rewrite a text at the same rate.
package byteclass

import (
	"fmt"
	"slices"

	"sluice/automata/internal/kernel"
)

const (
	// BlockSize is the number of bytes that a [Block] describes.
	BlockSize = kernel.BlockSize
	// MaxClasses is the number of classes that a [Table] can hold.
	MaxClasses = kernel.MaxClasses
)

// blocksPerCall limits one kernel call, which cannot be preempted, to 64 KiB.
const blocksPerCall = 1024

// A Block describes 64 bytes: bit i of mask c is set if byte i is in class c.
// Masks past the table's last class have no meaning.
type Block = [MaxClasses]uint64

// A Table is a list of byte classes. It is safe for concurrent use.
type Table struct {
	kernel  kernel.Kind
	classes []kernel.Class
}

// New returns a table with one class per predicate: the bytes that it accepts.
// The cost of a pass is proportional to len(classes). New panics if that exceeds
// [MaxClasses].
func New(classes ...func(b byte) bool) *Table {
	if len(classes) > MaxClasses {
		panic(fmt.Sprintf("byteclass: len(classes) is %d, maximum is %d", len(classes), MaxClasses))
	}
	t := &Table{kernel.SelectFastestKind(), make([]kernel.Class, len(classes))}
	for i, accepts := range classes {
		for b := range 256 {
			if accepts(byte(b)) {
				kernel.AddToClass(&t.classes[i], byte(b))
			}
		}
	}
	return t
}

// Append appends to dst one block for each 64 bytes of text, and one for any
// remainder, whose bits past the end are zero. Blocks are as large as their text,
// so pass a long text a few kilobytes at a time to keep them in the CPU cache.
func (t *Table) Append(dst []Block, text []byte) []Block {
	dst = slices.Grow(dst, (len(text)+BlockSize-1)/BlockSize)
	for len(text) >= BlockSize {
		n := min(len(text)/BlockSize, blocksPerCall)
		dst = dst[:len(dst)+n]
		t.kernel.ClassifyBlocks(dst[len(dst)-n:], text, t.classes)
		text = text[n*BlockSize:]
	}
	if len(text) > 0 {
		var padded [BlockSize]byte
		copy(padded[:], text)
		dst = append(dst, Block{})
		last := dst[len(dst)-1:]
		t.kernel.ClassifyBlocks(last, padded[:], t.classes)
		for c := range t.classes {
			last[0][c] &= 1<<len(text) - 1
		}
	}
	return dst
}

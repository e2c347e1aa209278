package byteclass

import (
	"bytes"
	"slices"

	"sluice/automata/internal/kernel"
)

// A Translation maps each ASCII byte to a byte, and every other byte to zero. It
// is safe for concurrent use.
type Translation struct {
	kernel kernel.Kind
	table  kernel.Translation
}

// NewTranslation returns the translation that maps b to table[b].
func NewTranslation(table [128]byte) *Translation {
	return &Translation{kernel.SelectFastestKind(), kernel.NewTranslation(table)}
}

// nonASCIIBlock translates to zeros.
var nonASCIIBlock = [BlockSize]byte(bytes.Repeat([]byte{0x80}, BlockSize))

// Append appends the translation of text to dst, and then zeros up to a multiple
// of [BlockSize] bytes, as [Compress] needs.
func (t *Translation) Append(dst, text []byte) []byte {
	offset := len(dst)
	size := (len(text) + BlockSize - 1) &^ (BlockSize - 1)
	dst = slices.Grow(dst, size)[:offset+size]
	for len(text) >= BlockSize {
		n := min(len(text)&^(BlockSize-1), blocksPerCall*BlockSize)
		t.kernel.TranslateBlocks(dst[offset:], text[:n], &t.table)
		offset, text = offset+n, text[n:]
	}
	if len(text) > 0 {
		padded := nonASCIIBlock
		copy(padded[:], text)
		t.kernel.TranslateBlocks(dst[offset:], padded[:], &t.table)
	}
	return dst
}

// Compress appends to dst the bytes of text that are not zero and whose bit in
// masks is set, and clears the bits of the zero bytes. Afterwards masks therefore
// maps the appended bytes back to text, which must have BlockSize bytes for each mask.
func Compress(dst, text []byte, masks []uint64) []byte {
	k := kernel.SelectFastestKind()
	for len(masks) > 0 {
		n := min(len(masks), blocksPerCall)
		dst = slices.Grow(dst, (n+1)*BlockSize)
		dst = dst[:len(dst)+k.CompressBlocks(dst[len(dst):cap(dst)], text, masks[:n])]
		text, masks = text[n*BlockSize:], masks[n:]
	}
	return dst
}

package kernel

// The dimensions of a [TeddyTable].
const (
	TeddyWidth       = 4 // bytes tested at each offset
	NarrowTeddyWidth = 2 // the same for a narrow table
	TeddyBuckets     = 8 // one bit of a table entry each
)

// A TeddyTable holds the nibble masks of the Teddy algorithm: for each of four
// consecutive bytes, the buckets that accept each low nibble and each high
// nibble.
type TeddyTable struct {
	nibbles [TeddyWidth][2][16]byte
	// isNarrow is set if only NarrowTeddyWidth bytes are tested, which takes half the time.
	isNarrow bool
}

// NewTeddyTable returns an empty table that tests width bytes, which must be TeddyWidth
// or NarrowTeddyWidth.
func NewTeddyTable(width int) TeddyTable {
	t := TeddyTable{isNarrow: width == NarrowTeddyWidth}
	for offset := width; offset < TeddyWidth; offset++ {
		for nibble := range 16 {
			t.nibbles[offset][0][nibble], t.nibbles[offset][1][nibble] = 0xFF, 0xFF
		}
	}
	return t
}

// AddByte makes bucket accept b at offset.
func (t *TeddyTable) AddByte(bucket, offset int, b byte) {
	t.nibbles[offset][0][b&15] |= 1 << bucket
	t.nibbles[offset][1][b>>4] |= 1 << bucket
}

// matchBuckets returns a bit for each bucket that accepts the first four bytes of
// src.
func (t *TeddyTable) matchBuckets(src []byte) byte {
	buckets := byte(0xFF)
	for i, b := range (*[TeddyWidth]byte)(src) {
		buckets &= t.nibbles[i][0][b&15] & t.nibbles[i][1][b>>4]
	}
	return buckets
}

// FindTeddyMatches sets a bit in hits for each offset of len(hits) blocks of src
// at which some bucket accepts the next four bytes. Three more bytes must follow
// the blocks.
func (k Kind) FindTeddyMatches(hits []uint64, src []byte, table *TeddyTable) {
	if n := len(hits) * BlockSize; n > 0 {
		k.findTeddyMatches(hits, src[:n+TeddyWidth-1], table)
	}
}

// teddyGeneric is the reference implementation of [Kind.FindTeddyMatches].
func teddyGeneric(hits []uint64, src []byte, table *TeddyTable) {
	for i := range hits {
		var mask uint64
		for j := range BlockSize {
			if table.matchBuckets(src[i*BlockSize+j:]) != 0 {
				mask |= 1 << j
			}
		}
		hits[i] = mask
	}
}

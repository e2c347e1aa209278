package kernel

// A Translation maps each ASCII byte to a byte, and every other byte to zero.
type Translation struct {
	table [128]byte
	// rowDifferences is table with each row of 16 entries XORed with the row before
	// it. AVX2 shuffles read one row at a time, and XOR all rows up to a byte's own.
	rowDifferences [128]byte
}

// NewTranslation returns the translation that maps b to table[b].
func NewTranslation(table [128]byte) Translation {
	t := Translation{table: table, rowDifferences: table}
	for b := 16; b < len(table); b++ {
		t.rowDifferences[b] ^= table[b-16]
	}
	return t
}

// TranslateBlocks stores the translation of each byte of src in dst. The length
// of src must be a multiple of BlockSize.
func (k Kind) TranslateBlocks(dst, src []byte, t *Translation) {
	if len(src) > 0 {
		k.translateBlocks(dst[:len(src)], src, t)
	}
}

// translateGeneric is the reference implementation of [Kind.TranslateBlocks].
func translateGeneric(dst, src []byte, t *Translation) {
	for i, b := range src {
		dst[i] = t.table[b&0x7F] &^ byte(int8(b)>>7)
	}
}

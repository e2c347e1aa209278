package byteclass_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"sluice/automata/byteclass"
)

func TestTranslateAndCompress(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table [128]byte
	for b := range table {
		table[b] = byte(random.IntN(3) * b)
	}
	translation := byteclass.NewTranslation(table)
	for _, size := range []int{0, 1, 63, 64, 65, 1000, 70_000} {
		text := make([]byte, size)
		masks := make([]uint64, (size+byteclass.BlockSize-1)/byteclass.BlockSize)
		for i := range masks {
			masks[i] = random.Uint64() | random.Uint64()
		}
		expected, expectedMasks := []byte("x"), make([]uint64, len(masks))
		for i := range text {
			text[i] = byte(random.IntN(160))
			if text[i] < 128 && table[text[i]] != 0 && masks[i/64]>>(i%64)&1 != 0 {
				expected = append(expected, table[text[i]])
				expectedMasks[i/64] |= 1 << (i % 64)
			}
		}
		actual := byteclass.Compress([]byte("x"), translation.Append(nil, text), masks)
		if !bytes.Equal(actual, expected) || !slices.Equal(masks, expectedMasks) {
			t.Errorf("%d bytes: the result has %d bytes, expected %d, or other masks", size, len(actual), len(expected))
		}
	}
}

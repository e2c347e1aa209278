package kernel

// CompressBlocks copies to dst the bytes of src that are not zero and whose bit
// in masks is set, and returns their count. It clears the bits of the zero bytes.
// src has one block for each mask. dst needs room for the count and one block
// more; its content past the count is undefined.
func (k Kind) CompressBlocks(dst, src []byte, masks []uint64) int {
	if len(masks) == 0 {
		return 0
	}
	return k.compressBlocks(dst, src[:len(masks)*BlockSize], masks)
}

// compressGeneric is the reference implementation of [Kind.CompressBlocks].
func compressGeneric(dst, src []byte, masks []uint64) (count int) {
	for i, mask := range masks {
		var kept uint64
		for j, b := range (*[BlockSize]byte)(src[i*BlockSize:]) {
			bit := mask >> j & ((uint64(b) + 0xFF) >> 8) & 1
			dst[count] = b
			count += int(bit)
			kept |= bit << j
		}
		masks[i] = kept
	}
	return count
}

package kernel

// MaxClasses is the number of classes that one pass can test.
const MaxClasses = 8

// A Class is a set of bytes, laid out for byte shuffles: the low nibble and the
// top bit choose an entry, and the other three bits choose a bit of it.
type Class = [32]byte

// AddToClass adds b to the set c.
func AddToClass(c *Class, b byte) { c[b>>7<<4|b&15] |= 1 << (b >> 4 & 7) }

// getClassBit returns 1 if c contains b, and 0 otherwise.
func getClassBit(c *Class, b byte) uint64 { return uint64(c[b>>7<<4|b&15] >> (b >> 4 & 7) & 1) }

// Masks describes one block: bit i of mask c is set if byte i is in class c.
type Masks = [MaxClasses]uint64

// ClassifyBlocks computes the membership masks of the first len(dst) blocks of
// src. Masks at index len(classes) and above are not modified.
func (k Kind) ClassifyBlocks(dst []Masks, src []byte, classes []Class) {
	if len(dst) > 0 && len(classes) > 0 {
		k.classifyBlocks(dst, src[:len(dst)*BlockSize], classes[:min(len(classes), MaxClasses)])
	}
}

// classifyGeneric is the reference implementation of [Kind.ClassifyBlocks].
func classifyGeneric(dst []Masks, src []byte, classes []Class) {
	for i := range dst {
		block := (*[BlockSize]byte)(src[i*BlockSize:])
		for c := range classes {
			var mask uint64
			for j, b := range block {
				mask |= getClassBit(&classes[c], b) << j
			}
			dst[i][c] = mask
		}
	}
}

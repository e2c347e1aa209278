// Command asmgen generates the AVX2 kernel of package jsonstring. That
// package's unescapeShortGeneric is the reference implementation.
//
// It is a separate module so that users of Sluice do not depend on avo.
package main

import (
	"bytes"
	"encoding/binary"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorSize = 32

type (
	vec  = reg.VecVirtual
	word = reg.GPVirtual // as a mask, it has a bit for each byte of a vector
)

// main emits the kernel. Its loop has no branch that depends on the positions
// of the escapes: it replaces the letter of each escape with its value, and
// then removes the backslashes with a compressing store.
func main() {
	ConstraintExpr("!noasm")
	TEXT("unescapeShortAVX2", NOSPLIT, "func(dst, src []byte) (read, written int)")
	Pragma("noescape")
	dst, src, last := Load(Param("dst").Base(), GP64()), Load(Param("src").Base(), GP64()), Load(Param("src").Len(), GP64())
	SUBQ(Imm(vectorSize), last)
	read, written, carry := loadImmediate(0), loadImmediate(0), loadImmediate(0)
	odd, shuffles := loadImmediate(0xAAAAAAAA_AAAAAAAA), GP64()
	LEAQ(defineCompressTable(), shuffles)

	Label("block")
	text := YMM()
	VMOVDQU(Mem{Base: src, Index: read, Scale: 1}, text)
	escapes, letters := findEscapes(compareEqual(text, defineRepeated("backslashes", '\\')), carry, odd)
	values, known := translateEscapes(text)
	quotes, controls := compareEqual(text, defineRepeated("quotes", '"')), compareEqual(text, emitVectorOp(VPMINUB, defineRepeated("lastControl", ' '-1), text))
	stops := emitScalarOp(ORQ, controls, emitScalarOp(ORQ, clearBits(quotes, letters), clearBits(letters, known)))
	decoded := YMM()
	VPBLENDVB(expandMask(letters), values, text, decoded)
	kept := storeCompressed(Mem{Base: dst, Index: written, Scale: 1}, decoded, escapes, shuffles)
	TESTL(stops.As32(), stops.As32())
	JNZ(LabelRef("stop"))
	ADDQ(kept, written)
	ADDQ(Imm(vectorSize), read)
	MOVQ(escapes, carry)
	SHRQ(Imm(vectorSize-1), carry)
	CMPQ(read, last)
	JLE(LabelRef("block"))
	SUBQ(carry, read) // do not split an escape
	JMP(LabelRef("done"))

	Label("stop")
	stopIndex, dropped := GP64(), GP64()
	TZCNTQ(stops, stopIndex)
	BZHIQ(stopIndex, escapes, dropped)
	POPCNTQ(dropped, dropped)
	ADDQ(stopIndex, written)
	SUBQ(dropped, written)
	BTQ(stopIndex, letters) // an unknown letter: go back to its backslash
	SBBQ(Imm(0), stopIndex)
	ADDQ(stopIndex, read)

	Label("done")
	Store(read, Return("read"))
	Store(written, Return("written"))
	VZEROUPPER()
	RET()
	Generate()
}

// findEscapes returns masks of the backslashes that start an escape, and of the
// letters after them. carry is 1 if the first byte is such a letter. In a run
// of backslashes the two alternate, which one subtraction computes for all
// runs, as in simdjson.
func findEscapes(backslashes, carry, odd word) (escapes, letters word) {
	candidates := clearBits(backslashes, carry)
	code := emitScalarOp(XORQ, odd, emitScalarOp(SUBQ, candidates, emitScalarOp(ORQ, odd, emitScalarOp(ADDQ, candidates, candidates))))
	return emitScalarOp(ANDQ, backslashes, code), emitScalarOp(XORQ, emitScalarOp(ORQ, carry, backslashes), code)
}

// translateEscapes treats every byte of text as the letter of an escape. It
// returns their values, and a mask of the letters that it knows. Its 4-bit
// perfect hash has no slot for \f.
func translateEscapes(text vec) (values vec, known word) {
	var letterByHash, valueByHash [16]byte
	for letter, value := range map[byte]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'n': '\n', 'r': '\r', 't': '\t'} {
		hash := (letter ^ letter>>4) & 15
		letterByHash[hash], valueByHash[hash] = letter, value
	}
	shifted, hashes := YMM(), YMM()
	VPSRLW(Imm(4), text, shifted)
	VPXOR(text, shifted, hashes)
	VPAND(defineRepeated("lowNibble", 15), hashes, hashes)
	lookUp := func(name string, table [16]byte) vec {
		return emitVectorOp(VPSHUFB, hashes, loadVector(defineRepeated(name, table[:]...)))
	}
	return lookUp("values", valueByHash), compareEqual(text, lookUp("letters", letterByHash))
}

// expandMask turns each bit of mask into a byte of all ones or all zeros.
func expandMask(mask word) vec {
	var byteIndices []byte
	for i := range byte(vectorSize) {
		byteIndices = append(byteIndices, i/8)
	}
	x, bits := YMM(), defineRepeated("bits", 1, 2, 4, 8, 16, 32, 64, 128)
	VMOVD(mask.As32(), x.AsX())
	VPBROADCASTD(x.AsX(), x)
	VPSHUFB(defineConstant("owners", byteIndices), x, x)
	VPAND(bits, x, x)
	return emitVectorOp(VPCMPEQB, bits, x)
}

// storeCompressed stores at dst the bytes of x whose bits in dropped are clear,
// eight at a time, and returns their count.
func storeCompressed(dst Mem, x vec, dropped, shuffles word) (count word) {
	address, kept, count := GP64(), emitScalarOp(XORQ, I32(-1), dropped), loadImmediate(0)
	LEAQ(dst, address)
	lanes := [2]vec{x, YMM()}
	VEXTRACTI128(Imm(1), x, lanes[1].AsX())
	for i := range vectorSize / 8 {
		chunk, mask := lanes[i/2].AsX(), GP64()
		if i%2 == 1 {
			VPSRLDQ(Imm(8), chunk, chunk)
		}
		MOVBLZX(kept.As8(), mask.As32())
		SHRQ(Imm(8), kept)
		packed := XMM()
		VPSHUFB(Mem{Base: shuffles, Index: mask, Scale: 8}, chunk, packed)
		VMOVQ(packed, Mem{Base: address, Index: count, Scale: 1})
		POPCNTQ(mask, mask)
		ADDQ(mask, count)
	}
	return count
}

// defineCompressTable defines the shuffle for each 8-bit mask: the indices of
// its set bits. An extra entry pads the last 16-byte load.
func defineCompressTable() Mem {
	table := make([]byte, 257*8)
	for mask := range 256 {
		entry := table[8*mask : 8*mask]
		for bit := range byte(8) {
			if mask>>bit&1 != 0 {
				entry = append(entry, bit)
			}
		}
	}
	return defineConstant("shuffles", table)
}

// defineConstant defines read-only data, whose length must be a multiple of 8.
func defineConstant(name string, data []byte) Mem {
	address, offset := GLOBL(name, RODATA|NOPTR), 0
	for chunk := range slices.Chunk(data, 8) {
		DATA(offset, U64(binary.LittleEndian.Uint64(chunk)))
		offset += 8
	}
	return address
}

// defineRepeated defines a vector constant that repeats pattern.
func defineRepeated(name string, pattern ...byte) Mem {
	return defineConstant(name, bytes.Repeat(pattern, vectorSize/len(pattern)))
}

func loadVector(m Mem) vec {
	x := YMM()
	VMOVDQU(m, x)
	return x
}

// emitVectorOp emits instruction with a new destination register, and returns
// it.
func emitVectorOp(instruction func(...Op), operands ...Op) vec {
	result := YMM()
	instruction(append(operands, result)...)
	return result
}

// compareEqual returns a mask of the bytes that are equal in a and b.
func compareEqual(a vec, b Op) word {
	mask := GP64()
	VPMOVMSKB(emitVectorOp(VPCMPEQB, b, a), mask.As32())
	return mask
}

func loadImmediate(n uint64) word {
	x := GP64()
	MOVQ(U64(n), x)
	return x
}

// emitScalarOp emits a two-operand instruction on a copy of b, and returns the
// copy.
func emitScalarOp(instruction func(a, b Op), a Op, b word) word {
	result := GP64()
	MOVQ(b, result)
	instruction(a, result)
	return result
}

// clearBits returns mask &^ cleared.
func clearBits(mask, cleared word) word {
	result := GP64()
	ANDNQ(mask, cleared, result)
	return result
}

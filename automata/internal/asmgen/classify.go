package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// emitClassify generates the kernel of kernel.Kind.ClassifyBlocks.
func (v emitter) emitClassify() {
	v.beginFunction("classify", "func(dst [][8]uint64, src []byte, classes [][32]byte)")
	dst, src := loadSliceBase("dst"), loadSliceBase("src")
	powers, nibble := v.loadVector(repeatQuadword(powers)), v.loadVector(repeatByte(0x0F))
	prepare := v.prepareClassTestAVX2
	if v.isAVX512() {
		prepare = v.prepareClassTestAVX512
	}
	emitLoop("dst", func() {
		test := prepare(src, powers, nibble)
		class, result := loadSliceBase("classes"), Mem{Base: GP64()}
		MOVQ(dst.Base, result.Base)
		emitLoop("classes", func() { test(class, result) }, cursor{class, 32}, cursor{result, 8})
	}, cursor{dst, 64}, cursor{src, blockSize})
	emitReturn()
}

// prepareClassTestAVX2 loads the block at src, and returns a function that emits
// the store of its mask for one class.
func (v emitter) prepareClassTestAVX2(src Mem, powers, nibble vec) func(class, result Mem) {
	var ascii, others, bit []vec
	for _, offset := range v.listOffsets() {
		x := v.loadVector(src.Offset(offset))
		ascii = append(ascii, x)
		others = append(others, v.emitXor(repeatByte(0x80), x))
		bit = append(bit, v.lookupBytes(powers, v.emitAnd(nibble, v.emitOp(VPSRLW, Imm(4), x))))
	}
	return func(class, result Mem) {
		low, high := v.broadcastTable(class), v.broadcastTable(class.Offset(16))
		var members []vec
		for i := range v.listOffsets() {
			entry := v.emitOr(v.lookupBytes(low, ascii[i]), v.lookupBytes(high, others[i]))
			members = append(members, v.compareBytes(VPCMPEQB, v.emitAnd(entry, bit[i]), bit[i]))
		}
		MOVQ(v.extractSignBits(members), result)
	}
}

// prepareClassTestAVX512 is like prepareClassTestAVX2, with one shuffle for all
// 32 entries of a class.
func (v emitter) prepareClassTestAVX512(src Mem, powers, nibble vec) func(class, result Mem) {
	x := v.loadVector(src)
	bit, index := v.emitOp(VPERMB, powers, v.emitOp(VPSRLW, Imm(4), x)), v.emitOp(VPSRLW, Imm(3), x)
	VPTERNLOGD(Imm(ternarySelectByFirst), nibble, x, index)
	return func(class, result Mem) {
		KMOVQ(emitMaskOp(VPTESTMB, bit, v.emitOp(VPERMB, v.emitOp(VBROADCASTI64X4, class), index)), result)
	}
}

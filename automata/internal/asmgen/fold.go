package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// emitFold generates the kernel of kernel.Kind.FoldBlocks.
func (v emitter) emitFold() {
	const symbolBits = 0x5F
	v.beginFunction("fold", "func(symbols, tags, src []byte) bool")
	symbols, tags, src := loadSliceBase("symbols"), loadSliceBase("tags"), loadSliceBase("src")
	end, blockOffset := Load(Param("src").Len(), GP64()), newZeroRegister()
	space, mask, union := v.loadVector(repeatByte(' ')), v.loadVector(repeatByte(symbolBits)), v.loadVector(repeatByte(0))
	table := NewDataAddr(Symbol{Name: "·tagsByNibble"}, 0)
	lowTags, highTags, nibble := v.broadcastTable(table), v.broadcastTable(table.Offset(16)), v.loadVector(repeatByte(0x0F))
	beginLoop("block")
	for _, offset := range v.listOffsets() {
		x := v.loadVector(src.Idx(blockOffset, 1).Offset(offset))
		VPOR(x, union, union)
		v.emitMove(v.emitAnd(mask, v.emitOp(VPMAXUB, space, x)), symbols.Idx(blockOffset, 1).Offset(offset))
		low, high := v.emitAnd(nibble, x), v.emitAnd(nibble, v.emitOp(VPSRLW, Imm(4), x))
		v.emitMove(v.emitOr(v.lookupBytes(lowTags, low), v.lookupBytes(highTags, high)), tags.Idx(blockOffset, 1).Offset(offset))
	}
	ADDQ(Imm(blockSize), blockOffset)
	CMPQ(blockOffset, end)
	JB(LabelRef("block"))
	signBits, isASCII := GP32(), GP8()
	VPMOVMSKB(union, signBits)
	TESTL(signBits, signBits)
	SETEQ(isASCII)
	Store(isASCII, ReturnIndex(0))
	emitReturn()
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// emitTranslate generates the kernel of kernel.Kind.TranslateBlocks.
func (v emitter) emitTranslate() {
	v.beginFunction("translate", "func(dst, src []byte, table *[128]byte)")
	dst, src := loadSliceBase("dst"), loadSliceBase("src")
	end := Load(Param("src").Len(), GP64())
	prepare := v.prepareTranslateAVX2
	if v.isAVX512() {
		prepare = v.prepareTranslateAVX512
	}
	translate, offset := prepare(Mem{Base: Load(Param("table"), GP64())}), newZeroRegister()
	beginLoop("vector")
	v.emitMove(translate(v.loadVector(src.Idx(offset, 1))), dst.Idx(offset, 1))
	ADDQ(Imm(uint64(v.width)), offset)
	CMPQ(offset, end)
	JB(LabelRef("vector"))
	emitReturn()
}

// prepareTranslateAVX2 returns a function that emits the look-up of x in a table
// of row differences. A byte's index turns negative, and so reads zero, in the
// rows after its own.
func (v emitter) prepareTranslateAVX2(table Mem) func(x vec) vec {
	const rowBytes = 16
	var rows []vec
	for offset := 0; offset < 128; offset += rowBytes {
		rows = append(rows, v.broadcastTable(table.Offset(offset)))
	}
	step := v.loadVector(repeatByte(rowBytes))
	return func(x vec) vec {
		result := v.lookupBytes(rows[0], x)
		for _, row := range rows[1:] {
			x = v.emitOp(VPSUBSB, step, x)
			result = v.emitXor(result, v.lookupBytes(row, x))
		}
		return result
	}
}

// prepareTranslateAVX512 is like prepareTranslateAVX2, for a plain table.
func (v emitter) prepareTranslateAVX512(table Mem) func(x vec) vec {
	low, high, zero := v.loadVector(table), v.loadVector(table.Offset(64)), v.loadVector(repeatByte(0))
	return func(x vec) vec {
		result := v.lookupBytes128(low, high, x)
		VMOVDQU8(zero, extractSignMask(x), result)
		return result
	}
}

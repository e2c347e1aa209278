package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// emitTeddy generates a kernel of kernel.Kind.FindTeddyMatches that tests width bytes.
func (v emitter) emitTeddy(name string, width int) {
	v.beginFunction(name, "func(hits []uint64, src []byte, table *[4][2][16]byte)")
	hits, src := loadSliceBase("hits"), loadSliceBase("src")
	table := Mem{Base: Load(Param("table"), GP64())}
	low, high := make([]vec, width), make([]vec, width)
	for i := range width {
		low[i], high[i] = v.broadcastTable(table.Offset(32*i)), v.broadcastTable(table.Offset(32*i+16))
	}
	nibble := v.loadVector(repeatByte(0x0F))
	emitLoop("hits", func() {
		var passed []vec
		for _, offset := range v.listOffsets() {
			var buckets vec
			for i := range width {
				x := v.loadVector(src.Offset(offset + i))
				allowed := v.emitAnd(
					v.lookupBytes(low[i], v.emitAnd(nibble, x)),
					v.lookupBytes(high[i], v.emitAnd(nibble, v.emitOp(VPSRLW, Imm(4), x))))
				if i > 0 {
					allowed = v.emitAnd(allowed, buckets)
				}
				buckets = allowed
			}
			passed = append(passed, buckets)
		}
		if v.isAVX512() {
			KMOVQ(emitMaskOp(VPTESTMB, passed[0], passed[0]), hits)
			return
		}
		hitMask := v.extractSignBits([]vec{v.compareBytes(VPCMPEQB, passed[0], repeatByte(0)), v.compareBytes(VPCMPEQB, passed[1], repeatByte(0))})
		NOTQ(hitMask)
		MOVQ(hitMask, hits)
	}, cursor{hits, 8}, cursor{src, blockSize})
	emitReturn()
}

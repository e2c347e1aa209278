package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitCompress generates the kernel of kernel.Kind.CompressBlocks.
func (v emitter) emitCompress() {
	signature, compress := "func(dst, src []byte, masks []uint64", v.compressNonzeroAVX512
	if !v.isAVX512() {
		signature, compress = signature+", shuffles *[257][8]byte", v.compressNonzeroAVX2
	}
	v.beginFunction("compress", signature+") int")
	dst, src, masks := loadSliceBase("dst"), loadSliceBase("src"), loadSliceBase("masks")
	written := newZeroRegister()
	emitLoop("masks", func() { compress(src, masks, dst.Idx(written, 1), written) }, cursor{masks, 8}, cursor{src, blockSize})
	Store(written, ReturnIndex(0))
	emitReturn()
}

// compressNonzeroAVX2 emits the code for one block: clear the bits of its zero
// bytes in mask, store the selected bytes at out, and add their count to written.
func (v emitter) compressNonzeroAVX2(src, mask, out Mem, written reg.GPVirtual) {
	var block, isZero []vec
	for _, offset := range v.listOffsets() {
		x := v.loadVector(src.Offset(offset))
		block = append(block, x)
		isZero = append(isZero, v.compareBytes(VPCMPEQB, x, repeatByte(0)))
	}
	kept := v.extractSignBits(isZero)
	ANDNQ(mask, kept, kept)
	MOVQ(kept, mask)
	v.compressBytes(block, kept, out, written)
}

// compressNonzeroAVX512 is like compressNonzeroAVX2, with a mask register.
func (v emitter) compressNonzeroAVX512(src, mask, out Mem, written reg.GPVirtual) {
	x, selected := v.loadVector(src), K()
	KMOVQ(mask, selected)
	v.compressByOpmask(x, emitMaskOp(VPTESTMB, x, x, selected), out, mask, written)
}

// compressByOpmask stores the bytes of x that k selects at out, stores k at mask,
// and adds their count to written. It clobbers x. AVX-512 only.
func (v emitter) compressByOpmask(x vec, k reg.OpmaskVirtual, out, mask Mem, written reg.GPVirtual) {
	count := GP64()
	Comment("Compressing straight to memory is microcoded on Zen 4.")
	VPCOMPRESSB_Z(x, k, x)
	v.emitMove(x, out)
	KMOVQ(k, count)
	MOVQ(count, mask)
	POPCNTQ(count, count)
	ADDQ(count, written)
}

// compressBytes stores the bytes of block that kept selects at out, and adds
// their count to written.
func (v emitter) compressBytes(block []vec, kept reg.GPVirtual, out Mem, written reg.GPVirtual) {
	shuffles := Mem{Base: Load(Param("shuffles"), GP64())}
	var eighths []vec
	for _, half := range block {
		for _, quarter := range v.extractLanes(half) {
			first, second := XMM(), XMM()
			VMOVDQA(quarter, first)
			VPSRLDQ(Imm(8), quarter, second)
			eighths = append(eighths, first, second)
		}
	}
	Comment("All loads come first, so that none waits for the address of a store.")
	var counts []reg.GPVirtual
	for i, x := range eighths {
		mask := kept // the last needs no register of its own
		if i < len(eighths)-1 {
			mask = GP64()
			MOVBLZX(kept.As8(), mask.As32())
			SHRQ(Imm(8), kept)
		}
		VPSHUFB(shuffles.Idx(mask, 8), x, x)
		POPCNTL(mask.As32(), mask.As32())
		counts = append(counts, mask)
	}
	for i, x := range eighths {
		VMOVQ(x, out)
		ADDQ(counts[i], written)
	}
}

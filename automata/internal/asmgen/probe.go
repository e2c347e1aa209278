package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const headFactor = 0x9E3779B1

// A probeEmitter generates the AVX2 kernel of kernel.Kind.ProbeNGrams for one stride.
//
// Its three loops fill hits with the word index of every key, replace each block's indexes
// with a mask of its hits, and replace the masks with the offsets of the hits. No look-up
// then waits for a multiplication, or for a store whose address depends on an earlier one.
//
// A vector holds the keys at every fourth offset, so a stride of two needs two vectors. The
// indexes of the second are stored in the high halves of the dwords of the first.
type probeEmitter struct {
	emitter
	stride      int
	hits, tails Mem
	end         reg.Register // the number of symbols
}

func (v emitter) emitProbe(stride int) {
	v.beginFunction(fmt.Sprint("probeStride", stride),
		"func(hits []uint16, heads, tails []byte, words []uint32, shift, tailFactor uint32, prefetchAddress uintptr) int")
	p := probeEmitter{v, stride, loadSliceBase("hits"), loadSliceBase("tails"), Load(Param("hits").Len(), GP64())}
	ADDQ(p.end, p.end)
	p.emitHashLoops()
	Store(p.emitOffsetLoop(p.emitLookupLoop()), ReturnIndex(0))
	emitReturn()
}

// emitBlockLoop emits a loop that runs body with the offset of each block.
func (p probeEmitter) emitBlockLoop(label string, body func(blockOffset reg.GPVirtual)) {
	blockOffset := newZeroRegister()
	beginLoop(label)
	body(blockOffset)
	ADDQ(Imm(blockSize), blockOffset)
	CMPQ(blockOffset, p.end)
	JB(LabelRef(label))
}

func (v emitter) broadcastParameter(name string) vec {
	x := XMM()
	VMOVD(Load(Param(name), GP32()), x)
	return v.emitOp(VPBROADCASTD, x)
}

// emitHashLoops stores the word indexes of the keys. A tailFactor of zero has its own loop.
func (p probeEmitter) emitHashLoops() {
	heads, factor := loadSliceBase("heads"), p.loadVector(repeatDword(headFactor))
	shift, tailFactor := p.broadcastParameter("shift"), p.broadcastParameter("tailFactor")
	emitHashLoop := func(label string, hashesTail bool) {
		p.emitBlockLoop(label, func(blockOffset reg.GPVirtual) {
			computeIndexes := func(offset int) vec {
				hash := p.emitOp(VPMULLD, heads.Idx(blockOffset, 1).Offset(offset), factor)
				if hashesTail {
					VPADDD(p.emitOp(VPMULLD, p.tails.Idx(blockOffset, 1).Offset(offset), tailFactor), hash, hash)
				}
				return p.emitOp(VPSRLVD, shift, hash)
			}
			for _, offset := range p.listOffsets() {
				indexes := computeIndexes(offset)
				if p.stride == 2 {
					VPOR(p.emitOp(VPSLLD, Imm(16), computeIndexes(offset+2)), indexes, indexes)
				}
				p.emitMove(indexes, p.hits.Idx(blockOffset, 1).Offset(offset))
			}
		})
	}
	VPTEST(tailFactor, tailFactor)
	JZ(LabelRef("heads_only"))
	emitHashLoop("hash_keys", true)
	JMP(LabelRef("hashed"))
	Label("heads_only")
	emitHashLoop("hash_heads", false)
	Label("hashed")
}

// emitLookupLoop replaces the word indexes of each block with a mask that has a bit at
// the offset of each hit. It returns a mask of the blocks that have a hit.
func (p probeEmitter) emitLookupLoop() (hitBlocks reg.GPVirtual) {
	hitBlocks, blockBit := newZeroRegister(), GP64()
	MOVL(U32(1), blockBit.As32())
	words, prefetchAddress := loadSliceBase("words"), Mem{Base: Load(Param("prefetchAddress"), GP64())}
	powers, zero := p.loadVector(repeatQuadword(powers)), p.loadVector(repeatByte(0))
	p.emitBlockLoop("lookup", func(blockOffset reg.GPVirtual) {
		PREFETCHT1(prefetchAddress.Idx(blockOffset, 1))
		var accepted []vec
		for _, offset := range p.listOffsets() {
			results := p.gatherWords(words, p.hits.Idx(blockOffset, 1).Offset(offset))
			for i, word := range results {
				VPANDN(p.emitOp(VPSHUFB, p.tails.Idx(blockOffset, 1).Offset(offset+2*i), powers), word, word)
				VPCMPEQD(zero, word, word)
			}
			if p.stride == 2 {
				VPBLENDW(Imm(0xAA), results[1], results[0], results[0])
			}
			accepted = append(accepted, results[0])
		}
		mask, withBlock := p.extractSignBits(accepted), GP64()
		LEAQ(Mem{Base: hitBlocks, Index: blockBit, Scale: 1}, withBlock)
		ADDQ(blockBit, blockBit)
		ANDQ(repeatByte(byte(0xFF/(1<<p.stride-1))), mask)
		CMOVQNE(withBlock, hitBlocks)
		MOVQ(mask, p.hits.Idx(blockOffset, 1))
	})
	return hitBlocks
}

// gatherWords loads the words for the eight dwords at indexes: a vector for each index in
// a dword. VPGATHERDD is microcoded on AMD CPUs, and on Intel CPUs with the Downfall
// mitigation.
func (p probeEmitter) gatherWords(words, indexes Mem) []vec {
	gathered := make([]vec, 4/p.stride)
	for lane := range p.width / 4 {
		packed := GP64()
		MOVL(indexes.Offset(4*lane), packed.As32())
		halves := []reg.GPVirtual{packed}
		if p.stride == 2 {
			halves = []reg.GPVirtual{GP64(), packed}
			MOVWLZX(packed.As16(), halves[0].As32())
			SHRL(Imm(16), packed.As32())
		}
		for i, index := range halves {
			word := p.emitOp(VPBROADCASTD, words.Idx(index, 4))
			if lane == 0 {
				gathered[i] = word
			} else {
				VPBLENDD(Imm(1<<lane), word, gathered[i], gathered[i])
			}
		}
	}
	return gathered
}

// emitOffsetLoop replaces the masks of hitBlocks with the offsets of their hits, and returns
// the count. That of one block is unpredictable, so it stores a fixed number without branching.
func (p probeEmitter) emitOffsetLoop(hitBlocks reg.GPVirtual) (hitCount reg.GPVirtual) {
	const unrollCount, blockShift = 4, 6
	hitCount = newZeroRegister()
	blockOffset, out, count, mask := GP64(), Mem{Base: GP64()}, GP64(), GP64()
	TESTQ(hitBlocks, hitBlocks)
	JZ(LabelRef("done"))
	beginLoop("offsets")
	TZCNTQ(hitBlocks, blockOffset)
	SHLQ(Imm(blockShift), blockOffset)
	MOVQ(p.hits.Idx(blockOffset, 1), mask)
	LEAQ(p.hits.Idx(hitCount, 2), out.Base)
	POPCNTQ(mask, count)
	ADDQ(count, hitCount)
	Label("append")
	for i := range unrollCount {
		bit := newZeroRegister()
		TZCNTQ(mask, bit)
		ADDL(blockOffset.As32(), bit.As32())
		MOVW(bit.As16(), out.Offset(2*i))
		if i == unrollCount-1 {
			ADDQ(Imm(2*unrollCount), out.Base)
		}
		BLSRQ(mask, mask)
	}
	JNZ(LabelRef("append"))
	BLSRQ(hitBlocks, hitBlocks)
	JNZ(LabelRef("offsets"))
	Label("done")
	return hitCount
}

package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An emitter emits vector instructions for one instruction set, AVX2 or AVX-512.
type emitter struct {
	name  string
	width int // in bytes
}

func (v emitter) isAVX512() bool { return v.width == blockSize }

// listOffsets returns the byte offset of each vector in a block.
func (v emitter) listOffsets() []int { return []int{0, 32}[:blockSize/v.width] }

func (v emitter) newVector() vec {
	if v.isAVX512() {
		return ZMM()
	}
	return YMM()
}

type instruction = func(...Op)

// emitOp emits op with a new destination register, which it returns.
func (v emitter) emitOp(op instruction, operands ...Op) vec {
	result := v.newVector()
	op(append(operands, result)...)
	return result
}

// emitByWidth emits narrow for AVX2 or wide for AVX-512, and returns the
// destination.
func (v emitter) emitByWidth(narrow func(a, b, c Op), wide instruction, a, b Op) vec {
	if v.isAVX512() {
		return v.emitOp(wide, a, b)
	}
	result := v.newVector()
	narrow(a, b, result)
	return result
}

func (v emitter) emitAnd(a, b Op) vec { return v.emitByWidth(VPAND, VPANDD, a, b) }
func (v emitter) emitOr(a, b Op) vec  { return v.emitByWidth(VPOR, VPORD, a, b) }
func (v emitter) emitXor(a, b Op) vec { return v.emitByWidth(VPXOR, VPXORD, a, b) }

func (v emitter) emitMove(from, to Op) {
	if v.isAVX512() {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

func (v emitter) loadVector(m Op) vec {
	x := v.newVector()
	v.emitMove(m, x)
	return x
}

// broadcastTable loads the 16 bytes at m into every lane, for lookupBytes.
func (v emitter) broadcastTable(m Mem) vec {
	if v.isAVX512() {
		return v.emitOp(VBROADCASTI32X4, m)
	}
	x := v.newVector()
	VBROADCASTI128(m, x)
	return x
}

// lookupBytes yields table[i&15] for each byte i of indexes, or 0 if its top bit
// is set.
func (v emitter) lookupBytes(table, indexes vec) vec { return v.emitOp(VPSHUFB, indexes, table) }

// lookupBytes128 yields byte i&127 of low and high concatenated, for each byte i
// of indexes. AVX-512 only.
func (v emitter) lookupBytes128(low, high Op, indexes vec) vec {
	x := v.loadVector(low)
	VPERMT2B(high, indexes, x)
	return x
}

// compareBytes yields 0xFF in each byte where op is true for a and b. AVX2 only.
func (v emitter) compareBytes(op instruction, a, b Op) vec { return v.emitOp(op, b, a) }

// emitMaskOp emits the AVX-512 comparison op into a new mask register.
func emitMaskOp(op instruction, operands ...Op) reg.OpmaskVirtual {
	k := K()
	op(append(operands, k)...)
	return k
}

func extractSignMask(x vec) reg.OpmaskVirtual {
	k := K()
	VPMOVB2M(x, k)
	return k
}

// ternarySelectByFirst is the truth table with which VPTERNLOGD yields its second
// operand where the first has ones, and else the third.
const ternarySelectByFirst = 0xD8

// extractLanes splits x into its 16-byte lanes.
func (v emitter) extractLanes(x vec) []Op {
	lanes := []Op{x.AsX()}
	for i := 1; i < v.width/16; i++ {
		lane := XMM()
		if v.isAVX512() {
			VEXTRACTI32X4(Imm(uint64(i)), x, lane)
		} else {
			VEXTRACTI128(Imm(1), x, lane)
		}
		lanes = append(lanes, lane)
	}
	return lanes
}

// extractSignBits collects the top bits of the two AVX2 vectors of block.
func (v emitter) extractSignBits(block []vec) reg.GPVirtual {
	lower, upper := GP64(), GP64()
	VPMOVMSKB(block[0], lower.As32())
	VPMOVMSKB(block[1], upper.As32())
	SHLQ(Imm(32), upper)
	ORQ(upper, lower)
	return lower
}

// powers has 1<<i in byte i.
const powers = 0x8040201008040201

var constants = map[string]Mem{}

// declareConstant declares, once per name, a block whose quadword i is quad(i).
func declareConstant(name string, quad func(i int) uint64) Mem {
	if _, ok := constants[name]; !ok {
		constants[name] = GLOBL(name, RODATA|NOPTR)
		for i := range blockSize / 8 {
			DATA(8*i, U64(quad(i)))
		}
	}
	return constants[name]
}

// repeatQuadword returns a constant block filled with q.
func repeatQuadword(q uint64) Mem {
	return declareConstant(fmt.Sprintf("repeat%016x", q), func(int) uint64 { return q })
}

func repeatDword(d uint32) Mem { return repeatQuadword(uint64(d) * 0x0000000100000001) }
func repeatByte(b byte) Mem    { return repeatQuadword(uint64(b) * 0x0101010101010101) }

// Command asmgen generates the AVX2 and AVX-512 kernels of package kernel with
// avo. That package's generic implementations define their results.
//
// It is a separate module so that users of Sluice do not depend on avo.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockSize = 64

func main() {
	ConstraintExpr("!noasm")
	for _, v := range []emitter{{"AVX2", 32}, {"AVX512", 64}} {
		v.emitClassify()
		v.emitTranslate()
		v.emitCompress()
		v.emitTeddy("teddy", 4)
		if !v.isAVX512() { // loads and stores bound these, so wider vectors gain little
			v.emitTeddy("narrowTeddy", 2)
			v.emitFold()
			v.emitProbe(2)
			v.emitProbe(4)
		}
	}
	Generate()
}

// beginFunction starts the assembly function name, suffixed with the instruction
// set.
func (v emitter) beginFunction(name, signature string) {
	TEXT(name+v.name, NOSPLIT, signature)
	Pragma("noescape")
}

// loadSliceBase loads the data pointer of the slice parameter name.
func loadSliceBase(name string) Mem { return Mem{Base: Load(Param(name).Base(), GP64())} }

// A cursor is a pointer that advances by step bytes in each loop iteration.
type cursor struct {
	pointer Mem
	step    uint64
}

// emitLoop emits a loop that runs body once per element of the parameter slice,
// which must not be empty.
func emitLoop(slice string, body func(), cursors ...cursor) {
	remaining := Load(Param(slice).Len(), GP64())
	beginLoop("each_" + slice)
	body()
	for _, c := range cursors {
		ADDQ(Imm(c.step), c.pointer.Base)
	}
	DECQ(remaining)
	JNZ(LabelRef("each_" + slice))
}

// beginLoop emits label, aligned to 32 bytes.
func beginLoop(label string) {
	Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{Imm(32)}})
	Label(label)
}

func newZeroRegister() reg.GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func emitReturn() {
	VZEROUPPER()
	RET()
}

type vec = reg.VecVirtual

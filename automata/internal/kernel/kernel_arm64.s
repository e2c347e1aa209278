//go:build !noasm

// The NEON kernels. They are not generated, because avo has no arm64 support. The
// generic Go implementations define their results. A block is four vectors, and
// a macro processes one of them.

#include "go_asm.h"
#include "textflag.h"

// In every kernel, byte i of POWERS is 1<<(i%8), and NIBBLE is 0x0F throughout.
#define POWERS V31
#define NIBBLE V30

#define CONSTANTS \
	MOVD  $0x8040201008040201, R10 \
	VDUP  R10, POWERS.D2           \
	VMOVI $0x0F, NIBBLE.B16

// MASK turns V0 to V3, whose bytes are 0 or 0xFF, into one bit a byte in V0.D[0].
// NEON has no instruction for it, so each byte keeps its own bit and neighbours add up.
#define MASK \
	VAND  POWERS.B16, V0.B16, V0.B16 \
	VAND  POWERS.B16, V1.B16, V1.B16 \
	VAND  POWERS.B16, V2.B16, V2.B16 \
	VAND  POWERS.B16, V3.B16, V3.B16 \
	VADDP V1.B16, V0.B16, V0.B16     \
	VADDP V3.B16, V2.B16, V2.B16     \
	VADDP V2.B16, V0.B16, V0.B16     \
	VADDP V0.B16, V0.B16, V0.B16

// LOCATE computes the entry index and the bit of each byte of x in a Class.
#define LOCATE(x, entry, bit) \
	VUSHR $3, x.B16, entry.B16         \
	VBIT  NIBBLE.B16, x.B16, entry.B16 \
	VUSHR $4, x.B16, bit.B16           \
	VTBL  bit.B16, [POWERS.B16], bit.B16

// MEMBER tests those entries and bits in the class that V12 and V13 hold.
#define MEMBER(entry, bit, out) \
	VTBL   entry.B16, [V12.B16, V13.B16], out.B16 \
	VCMTST bit.B16, out.B16, out.B16

// FOLD adds the bits of x to V18, stores their tags by the tables in V19 and V20, and
// turns x into its symbols.
#define FOLD(x, tags) \
	VORR  x.B16, V18.B16, V18.B16       \
	VUSHR $4, x.B16, V12.B16            \
	VTBL  V12.B16, [V20.B16], V12.B16   \
	VAND  NIBBLE.B16, x.B16, tags.B16   \
	VTBL  tags.B16, [V19.B16], tags.B16 \
	VORR  V12.B16, tags.B16, tags.B16   \
	VUMAX V16.B16, x.B16, x.B16         \
	VAND  V17.B16, x.B16, x.B16

// PACK8 stores the kept bytes among the first eight of x at R0+R4, and adds their
// count to R4. It shifts one byte out of R6 (kept mask) and R7 (counts).
#define PACK8(x) \
	AND   $0xFF, R6, R8           \
	FMOVD (R5)(R8<<3), F12        \
	VTBL  V12.B8, [x.B16], V12.B8 \
	FMOVD F12, (R0)(R4)           \
	ADD   R7.UXTB, R4, R4         \
	LSR   $8, R6                  \
	LSR   $8, R7

#define PACK(x) \
	PACK8(x)                     \
	VEXT $8, x.B16, x.B16, x.B16 \
	PACK8(x)

// NARROW clears the buckets that reject either nibble of x.
#define NARROW(x, low, high, buckets) \
	VUSHR $4, x.B16, V12.B16           \
	VTBL  V12.B16, [high.B16], V12.B16 \
	VAND  NIBBLE.B16, x.B16, x.B16     \
	VTBL  x.B16, [low.B16], x.B16      \
	VAND  V12.B16, x.B16, x.B16        \
	VAND  x.B16, buckets.B16, buckets.B16

// NARROW_BLOCK applies NARROW to V0 to V3 for the block at R2, and increments R2.
#define NARROW_BLOCK(low, high) \
	VLD1 (R2), [V4.B16, V5.B16, V6.B16, V7.B16] \
	ADD  $1, R2                                 \
	NARROW(V4, low, high, V0)                   \
	NARROW(V5, low, high, V1)                   \
	NARROW(V6, low, high, V2)                   \
	NARROW(V7, low, high, V3)

// ALSO_BIT ANDs into R11 the bit of R10 whose index is R9>>up.
#define ALSO_BIT(up) \
	LSRW $up, R9, R12 \
	LSRW R12, R10, R12   \
	AND  R12, R11

// func classifyNEON(dst []Masks, src []byte, classes []Class)
TEXT ·classifyNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD src_base+24(FP), R2
	CONSTANTS

block:
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	LOCATE(V0, V4, V8)
	LOCATE(V1, V5, V9)
	LOCATE(V2, V6, V10)
	LOCATE(V3, V7, V11)
	MOVD   classes_base+48(FP), R3
	MOVD   classes_len+56(FP), R4
	MOVD   R0, R5

class:
	VLD1.P  32(R3), [V12.B16, V13.B16]
	MEMBER(V4, V8, V0)
	MEMBER(V5, V9, V1)
	MEMBER(V6, V10, V2)
	MEMBER(V7, V11, V3)
	MASK
	FMOVD.P F0, 8(R5)
	SUB     $1, R4
	CBNZ    R4, class

	ADD  $(8*const_MaxClasses), R0
	SUB  $1, R1
	CBNZ R1, block
	RET

// func foldNEON(symbols, tags, src []byte) bool
TEXT ·foldNEON(SB), NOSPLIT, $0-73
	MOVD  symbols_base+0(FP), R0
	MOVD  tags_base+24(FP), R5
	MOVD  src_base+48(FP), R2
	MOVD  src_len+56(FP), R1
	CONSTANTS
	MOVD  $·tagsByNibble(SB), R3
	VLD1  (R3), [V19.B16, V20.B16]
	VMOVI $0x20, V16.B16
	VMOVI $const_symbolBits, V17.B16
	VMOVI $0, V18.B16

block:
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	FOLD(V0, V4)
	FOLD(V1, V5)
	FOLD(V2, V6)
	FOLD(V3, V7)
	VST1.P [V4.B16, V5.B16, V6.B16, V7.B16], 64(R5)
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)
	SUB    $64, R1
	CBNZ   R1, block

	VMOV V18.D[0], R3
	VMOV V18.D[1], R4
	ORR  R4, R3
	TST  $0x8080808080808080, R3
	CSET EQ, R3
	MOVB R3, ret+72(FP)
	RET

// func probeNEON(hits []uint16, heads, tails []byte, words []uint32, shift, tailFactor uint32, stride int) int
TEXT ·probeNEON(SB), NOSPLIT, $0-120
	MOVD  hits_base+0(FP), R0
	MOVD  hits_len+8(FP), R1
	MOVD  heads_base+24(FP), R2
	MOVD  tails_base+48(FP), R3
	MOVD  words_base+72(FP), R4
	MOVWU shift+96(FP), R5
	MOVWU tailFactor+100(FP), R14
	MOVD  stride+104(FP), R15
	MOVD  $const_headFactor, R6
	MOVD  $0x18100800, R13
	LSL   $1, R1
	MOVD  ZR, R7 // the offset
	MOVD  ZR, R8 // the number of hits

	// NEON has no gather, so keys are probed one at a time. Each offset is stored, and
	// overwritten by the next if it was a miss.
key:
	MOVWU (R2)(R7), R10
	MOVWU (R3)(R7), R9
	MULW  R6, R10
	MADDW R14, R10, R9, R10
	LSRW  R5, R10
	MOVWU (R4)(R10<<2), R10
	ANDW  $0x07070707, R9
	ORRW  R13, R9           // each byte is now the number of its bit
	LSRW  R9, R10, R11      // a 32-bit shift takes its count modulo 32
	ALSO_BIT(8)
	ALSO_BIT(16)
	ALSO_BIT(24)
	MOVH  R7, (R0)(R8<<1)
	AND   $1, R11
	ADD   R11, R8
	ADD   R15, R7
	CMP   R1, R7
	BLO   key

	MOVD R8, ret+112(FP)
	RET

// func teddyNEON(hits []uint64, src []byte, table *[TeddyWidth][2][16]byte)
TEXT ·teddyNEON(SB), NOSPLIT, $0-56
	MOVD   hits_base+0(FP), R0
	MOVD   hits_len+8(FP), R1
	MOVD   src_base+24(FP), R2
	MOVD   table+48(FP), R3
	CONSTANTS
	VLD1.P 64(R3), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1   (R3), [V20.B16, V21.B16, V22.B16, V23.B16]

block:
	VMOVI   $0xFF, V0.B16
	VMOVI   $0xFF, V1.B16
	VMOVI   $0xFF, V2.B16
	VMOVI   $0xFF, V3.B16
	NARROW_BLOCK(V16, V17)
	NARROW_BLOCK(V18, V19)
	NARROW_BLOCK(V20, V21)
	NARROW_BLOCK(V22, V23)
	VCMTST  V0.B16, V0.B16, V0.B16
	VCMTST  V1.B16, V1.B16, V1.B16
	VCMTST  V2.B16, V2.B16, V2.B16
	VCMTST  V3.B16, V3.B16, V3.B16
	MASK
	FMOVD.P F0, 8(R0)
	ADD     $(const_BlockSize-const_TeddyWidth), R2
	SUB     $1, R1
	CBNZ    R1, block
	RET

// TRANSLATE looks x up in the table in V16 to V23. An index of 64 or more gives zero.
#define TRANSLATE(x) \
	VEOR V24.B16, x.B16, V12.B16                                \
	VTBL x.B16, [V16.B16, V17.B16, V18.B16, V19.B16], x.B16     \
	VTBL V12.B16, [V20.B16, V21.B16, V22.B16, V23.B16], V12.B16 \
	VORR V12.B16, x.B16, x.B16

// func translateNEON(dst, src []byte, table *[128]byte)
TEXT ·translateNEON(SB), NOSPLIT, $0-56
	MOVD   dst_base+0(FP), R0
	MOVD   src_base+24(FP), R2
	MOVD   src_len+32(FP), R1
	MOVD   table+48(FP), R3
	VLD1.P 64(R3), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1   (R3), [V20.B16, V21.B16, V22.B16, V23.B16]
	VMOVI  $0x40, V24.B16

block:
	VLD1.P 64(R2), [V0.B16, V1.B16, V2.B16, V3.B16]
	TRANSLATE(V0)
	TRANSLATE(V1)
	TRANSLATE(V2)
	TRANSLATE(V3)
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)
	SUB    $64, R1
	CBNZ   R1, block
	RET

// func compressNEON(dst, src []byte, masks []uint64) int
TEXT ·compressNEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD src_base+24(FP), R2
	MOVD masks_base+48(FP), R1
	MOVD masks_len+56(FP), R3
	MOVD ZR, R4
	MOVD $·compressShuffles(SB), R5
	CONSTANTS

block:
	VLD1.P 64(R2), [V4.B16, V5.B16, V6.B16, V7.B16]
	VCMTST V4.B16, V4.B16, V0.B16
	VCMTST V5.B16, V5.B16, V1.B16
	VCMTST V6.B16, V6.B16, V2.B16
	VCMTST V7.B16, V7.B16, V3.B16
	MASK
	FMOVD  F0, R6
	MOVD   (R1), R7
	AND    R7, R6
	MOVD.P R6, 8(R1)
	FMOVD  R6, F0
	VCNT   V0.B8, V0.B8
	FMOVD  F0, R7
	PACK(V4)
	PACK(V5)
	PACK(V6)
	PACK(V7)
	SUB    $1, R3
	CBNZ   R3, block

	MOVD R4, ret+72(FP)
	RET

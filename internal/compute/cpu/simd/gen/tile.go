package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileRows = 6

// register returns vector register i. Tiles name their registers, because
// dotPairs has to encode them.
func (s isa) register(i int) reg.Physical {
	size := reg.S256
	if s.wide() {
		size = reg.S512
	}
	return reg.Vector.Lookup(reg.Index(i), size)
}

func fma(a, b, acc reg.Physical) { VFMADD231PS(a, b, acc) }

// dotPairs emits VDPBF16PS (EVEX.512.F3.0F38.W0 52 /r), which Go's assembler lacks.
func dotPairs(a, b, acc reg.Physical) {
	rm := uint32(a.PhysicalIndex())
	v := uint32(b.PhysicalIndex())
	r := uint32(acc.PhysicalIndex())
	not := func(x uint32, bit int) uint32 { return ^x >> bit & 1 }
	p0 := not(r, 3)<<7 | not(rm, 4)<<6 | not(rm, 3)<<5 | not(r, 4)<<4 | 0b10
	p1 := ^v&15<<3 | 0b110
	p2 := 0x40 | not(v, 4)<<3
	modRM := 0xc0 | r&7<<3 | rm&7
	Instruction(&ir.Instruction{Opcode: "LONG", Operands: []Op{U32(p2<<24 | p1<<16 | p0<<8 | 0x62)}})
	Instruction(&ir.Instruction{Opcode: "WORD", Operands: []Op{U16(modRM<<8 | 0x52)}})
}

const tileSignature = "func(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int, " +
	"start *float32, lds, rows, depth, ahead int)"

// A tiling is what all tiles share. They always compute tileRows rows: those past the last real one read that row
// again and are not stored.
type tiling struct {
	isa
	vectors int
}

func (t tiling) acc(i, j int) reg.Physical { return t.register(i*t.vectors + j) }
func (t tiling) fromB(j int) reg.Physical  { return t.register(tileRows*t.vectors + j) }
func (t tiling) fromA(i int) reg.Physical  { return t.register((tileRows+1)*t.vectors + i%2) }

func (t tiling) eachSum(do func(i, j int)) {
	for i := range tileRows {
		for j := range t.vectors {
			do(i, j)
		}
	}
}

// start zeroes the sums, and returns the offset of each row of a.
func (t tiling) start() (offsets [tileRows]reg.Register) {
	size := 4 * t.lanes
	rows := Load(Param("rows"), GP64())
	lda := byteStride("lda")
	c := Load(Param("c"), GP64())
	ldc := byteStride("ldc")
	for i := range offsets {
		offsets[i] = GP64()
		if i == 0 {
			XORQ(offsets[0], offsets[0])
		} else {
			LEAQ(Mem{Base: offsets[i-1], Index: lda, Scale: 1}, offsets[i])
			CMPQ(rows, U8(i))
			CMOVQLE(offsets[i-1], offsets[i])
		}
		for j := range t.vectors {
			VXORPS(t.acc(i, j), t.acc(i, j), t.acc(i, j))
			if j*size%64 == 0 {
				PREFETCHT1(Mem{Base: c, Disp: j * size})
			}
		}
		ADDQ(ldc, c)
	}
	return offsets
}

// finish adds start to the sums, stores them and returns.
func (t tiling) finish() {
	eachRow := func(base, stride reg.Register, exit LabelRef, do func(at Mem, v reg.Physical)) {
		rows := Load(Param("rows"), GP64())
		for i := range tileRows {
			for j := range t.vectors {
				do(Mem{Base: base, Disp: j * 4 * t.lanes}, t.acc(i, j))
			}
			if i < tileRows-1 {
				DECQ(rows)
				JZ(exit)
				ADDQ(stride, base)
			}
		}
		Label(string(exit))
	}
	start := Load(Param("start"), GP64())
	lds := byteStride("lds")
	TESTQ(start, start)
	JZ(LabelRef("store"))
	eachRow(start, lds, "store", func(at Mem, v reg.Physical) { VADDPS(at, v, v) })
	eachRow(Load(Param("c"), GP64()), byteStride("ldc"), "done", func(at Mem, v reg.Physical) { VMOVUPS(v, at) })
	end()
}

// tile emits a simd.TileFunc.
func (s isa) tile(name string, vectors int, multiply func(a, b, acc reg.Physical)) {
	s.begin(fmt.Sprint(name, vectors), tileSignature)
	t := tiling{isa: s, vectors: vectors}
	offsets := t.start()
	a := Load(Param("a"), GP64())
	step := byteStride("step")
	b := Load(Param("b"), GP64())
	ldb := byteStride("ldb")
	depth := Load(Param("depth"), GP64())
	ahead := byteStride("ahead")
	Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}})
	Label("deeper")
	for j := range vectors {
		VMOVUPS(Mem{Base: b, Disp: j * 4 * s.lanes}, t.fromB(j))
	}
	for i := range tileRows {
		VBROADCASTSS(Mem{Base: a, Index: offsets[i], Scale: 1}, t.fromA(i))
		for j := range vectors {
			multiply(t.fromA(i), t.fromB(j), t.acc(i, j))
		}
	}
	PREFETCHT1(Mem{Base: a, Index: ahead, Scale: 1})
	ADDQ(step, a)
	ADDQ(ldb, b)
	DECQ(depth)
	JNZ(LabelRef("deeper"))
	t.finish()
}

package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rounded leaves the nearest bfloat16 in the high half of each lane.
func (s isa) rounded(x vector) vector {
	odd := s.op(VANDPS, s.bits(1), s.op(VPSRLD, U8(16), x))
	return s.op(VPADDD, odd, s.op(VPADDD, s.bits(0x7fff), x))
}

func (s isa) rounding() {
	high := func(x vector) vector { return s.op(VANDPS, s.bits(0xffff0000), s.rounded(x)) }

	s.begin("round", "func(dst, x []float32)")
	s.each(func(c cursor) { c.store("dst", high(c.load("x"))) }, "dst", "x")
	end()

	s.begin("zip", "func(dst, lo, hi []float32)")
	s.each(func(c cursor) {
		c.store("dst", s.op(VORPS, high(c.load("hi")), s.op(VPSRLD, U8(16), s.rounded(c.load("lo")))))
	}, "dst", "lo", "hi")
	end()
}

// narrow writes x, which is whole vectors long, as consecutive bfloat16.
func (s isa) narrow() {
	s.begin("narrow", "func(x, dst []float32)")
	dst := Load(Param("dst").Base(), GP64())
	s.each(func(c cursor) {
		if c.mask == nil {
			VPMOVDW(s.op(VPSRLD, U8(16), s.rounded(c.load("x"))), Mem{Base: dst, Index: c.index, Scale: 2})
		}
	}, "x")
	end()
}

// widen fills dst, which is whole vectors long, from consecutive bfloat16.
func (s isa) widen() {
	s.begin("widen", "func(dst []float32, x []uint16)")
	x := Load(Param("x").Base(), GP64())
	s.each(func(c cursor) {
		if c.mask == nil {
			c.store("dst", s.op(VPSLLD, U8(16), s.op(VPMOVZXWD, Mem{Base: x, Index: c.index, Scale: 2})))
		}
	}, "dst")
	end()
}

// byteStride loads a stride given in elements.
func byteStride(name string) reg.Register {
	r := Load(Param(name), GP64())
	SHLQ(U8(2), r)
	return r
}

// transposeBlocks transposes down × across blocks of 8 × 8.
func transposeBlocks() {
	TEXT("transposeBlocks", NOSPLIT, "func(dst *float32, ldd int, src *float32, lds, down, across int)")
	Pragma("noescape")
	s := isa{lanes: 8}
	dst := Load(Param("dst"), GP64())
	src := Load(Param("src"), GP64())
	ldd, lds := byteStride("ldd"), byteStride("lds")
	across := Load(Param("across"), GP64())
	from, to, column := GP64(), GP64(), GP64()

	Label("column")
	down := Load(Param("down"), GP64())
	MOVQ(src, from)
	MOVQ(dst, column)
	Label("block")
	var r, t [8]vector
	for i := range r {
		r[i] = s.op(VMOVUPS, Mem{Base: from})
		ADDQ(lds, from)
	}
	for i := 0; i < 8; i += 2 {
		t[i] = s.op(VUNPCKLPS, r[i+1], r[i])
		t[i+1] = s.op(VUNPCKHPS, r[i+1], r[i])
	}
	for i := range r {
		pair := i&4 + i>>1&1
		r[i] = s.op(VSHUFPS, []U8{0x44, 0xee}[i&1], t[pair+2], t[pair])
	}
	MOVQ(column, to)
	for i := range r {
		v := YMM()
		VPERM2F128([]U8{0x20, 0x31}[i/4], r[i%4+4], r[i%4], v)
		VMOVUPS(v, Mem{Base: to})
		ADDQ(ldd, to)
	}
	ADDQ(U8(32), column)
	DECQ(down)
	JNZ(LabelRef("block"))

	ADDQ(U8(32), src)
	LEAQ(Mem{Base: dst, Index: ldd, Scale: 8}, dst)
	DECQ(across)
	JNZ(LabelRef("column"))
	end()
}

package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file has the x86 kernels for int8. Package simd describes a block.

const (
	quads         = 16
	blockElements = quads + 2
)

// acrossQuads folds a vector's two halves of 128 bits into one.
func acrossQuads(instruction func(...Op), v vector) reg.Register {
	x := XMM()
	VEXTRACTF128(U8(1), v, x)
	instruction(v.AsX(), x, x)
	return x
}

// swapped folds x with a permutation of its lanes.
func swapped(instruction func(...Op), permutation U8, x reg.Register) {
	other := XMM()
	VPERMILPS(permutation, x, other)
	instruction(other, x, x)
}

const neighbours, halves = U8(0xb1), U8(0x4e)

// stepOf returns a block's step in every lane. A NaN stays, since VMAXPS then gives its first operand.
func (s isa) stepOf(x []vector) vector {
	magnitude := s.bits(0x7fffffff)
	var pair, squares vector
	for i, v := range x {
		abs := s.op(VANDPS, magnitude, v)
		sum := s.op(VADDPS, abs, s.op(VPERMILPS, neighbours, abs))
		if i == 0 {
			pair, squares = sum, s.op(VMULPS, v, v)
			continue
		}
		VMAXPS(sum, pair, pair)
		onto(squares, v, v)
	}
	largest := acrossQuads(VMAXPS, pair)
	VMULPS(s.float(1/126.9).AsX(), largest, largest)
	VMAXPS(s.float(1e-12).AsX(), largest, largest)
	swapped(VMAXPS, halves, largest)
	length := acrossQuads(VADDPS, squares)
	swapped(VADDPS, neighbours, length)
	other := XMM()
	VPERMILPS(halves, length, other)
	both := XMM()
	VADDSS(other, length, both)
	VMAXSS(other, length, length)
	VMINSS(both, length, length) // this changes nothing, unless either half has a NaN
	VSQRTSS(length, length, length)
	VMULSS(s.float(1.0/178).AsX(), length, length)
	VMAXSS(length, largest, largest)
	return s.op(VBROADCASTSS, largest)
}

// quantize emits a simd.QuantizeFunc. The left operand's bytes are unsigned, and it needs no sums.
func (s isa) quantize(name string, left bool) {
	s.begin(name, "func(x, dst []float32)")
	from := Load(Param("x").Base(), GP64())
	rest := Load(Param("x").Len(), GP64())
	to := Load(Param("dst").Base(), GP64())
	TESTQ(rest, rest)
	JZ(LabelRef("done"))
	Label("block")
	x := make([]vector, quads/2)
	for i := range x {
		x[i] = s.op(VMOVUPS, Mem{Base: from, Disp: 32 * i})
	}
	step := s.stepOf(x)
	VMOVSS(step.AsX(), Mem{Base: to, Disp: 4 * quads})
	inverse := s.op(VDIVPS, step, s.float(1))
	inOrder := s.op(VMOVUPS, s.table("quadOrder", 0, 4, 1, 5, 2, 6, 3, 7))
	whole := func(i int) vector { return s.op(VCVTPS2DQ, s.op(VMULPS, inverse, x[i])) }
	words := func(i int) vector { return s.op(VPACKSSDW, whole(i+1), whole(i)) }
	var sums [2]vector
	for i := range sums {
		bytes := s.op(VPERMD, s.op(VPACKSSWB, words(4*i+2), words(4*i)), inOrder)
		if left {
			VXORPS(s.bits(0x80808080), bytes, bytes)
		} else {
			sums[i] = s.op(VPMADDUBSW, bytes, s.bits(0x01010101))
		}
		VMOVUPS(bytes, Mem{Base: to, Disp: 32 * i})
	}
	if !left {
		sum := acrossQuads(VPADDW, s.op(VPADDW, sums[0], sums[1]))
		swapped(VPADDW, halves, sum)
		swapped(VPADDW, neighbours, sum)
		VMOVSS(sum, Mem{Base: to, Disp: 4 * (quads + 1)})
	}
	ADDQ(U32(4*4*quads), from)
	ADDQ(U8(4*blockElements), to)
	SUBQ(U8(4*quads), rest)
	JG(LabelRef("block"))
	Label("done")
	end()
}

// byteTile emits a simd.TileFunc for blocks, whose b has so many vectors in a row. The registers hold one block's
// integer sums: with VNNI in 32 bits, and else in 16 for each half. The sums over the blocks are on the stack.
func (s isa) byteTile(name string, vectors, widest int, vnni bool) {
	const unrolled = 4
	TEXT(fmt.Sprint(name, vectors, s.name), 0, tileSignature)
	Pragma("noescape")
	t := tiling{isa: s, vectors: vectors}
	size, ldb := 4*s.lanes, 4*s.lanes*widest
	fromA, spare := t.fromA(0), t.fromA(1)

	offsets := t.start()
	sums := GP64()
	LEAQ(AllocLocal((tileRows*vectors+1)*size).Offset(size-1), sums)
	ANDQ(I8(-size), sums)
	sumOf := func(i, j int) Mem { return Mem{Base: sums, Disp: (i*vectors + j) * size} }
	t.eachSum(func(i, j int) { VMOVUPS(t.acc(i, j), sumOf(i, j)) })
	a := Load(Param("a"), GP64())
	b := Load(Param("b"), GP64())
	depth := Load(Param("depth"), GP64())
	ahead := byteStride("ahead")
	steps := GP64()

	Label("block")
	PREFETCHT1(Mem{Base: a, Index: ahead, Scale: 1})
	VBROADCASTSS(s.word(0xff80ff80), spare) // −128, twice
	for j := range vectors {
		offset := VPMULLW
		if vnni {
			offset = VPMADDWD
		}
		offset(Mem{Base: b, Disp: (quads+1)*ldb + j*size}, spare, t.acc(0, j))
		for i := 1; i < tileRows; i++ {
			VMOVAPS(t.acc(0, j), t.acc(i, j))
		}
	}
	MOVQ(U32(quads/unrolled), steps)
	Label("deeper")
	for p := range unrolled {
		for j := range vectors {
			VMOVUPS(Mem{Base: b, Disp: p*ldb + j*size}, t.fromB(j))
		}
		for i := range tileRows {
			VBROADCASTSS(Mem{Base: a, Index: offsets[i], Scale: 1, Disp: 4 * p}, fromA)
			for j := range vectors {
				if vnni {
					VPDPBUSD(t.fromB(j), fromA, t.acc(i, j))
					continue
				}
				VPMADDUBSW(t.fromB(j), fromA, spare)
				VPADDW(spare, t.acc(i, j), t.acc(i, j))
			}
		}
	}
	ADDQ(U8(4*unrolled), a)
	ADDQ(U32(unrolled*ldb), b)
	DECQ(steps)
	JNZ(LabelRef("deeper"))

	// a and b are now at the steps.
	VBROADCASTSS(s.word(0x00010001), spare)
	for j := range vectors {
		VMOVUPS(Mem{Base: b, Disp: j * size}, t.fromB(j))
	}
	t.eachSum(func(i, j int) {
		acc := t.acc(i, j)
		if j == 0 {
			VBROADCASTSS(Mem{Base: a, Index: offsets[i], Scale: 1}, fromA)
		}
		if !vnni {
			VPMADDWD(spare, acc, acc)
		}
		VCVTDQ2PS(acc, acc)
		VMULPS(t.fromB(j), acc, acc)
		VFMADD213PS(sumOf(i, j), fromA, acc)
		VMOVUPS(acc, sumOf(i, j))
	})
	ADDQ(U8(4*(blockElements-quads)), a)
	ADDQ(U32((blockElements-quads)*ldb), b)
	SUBQ(U8(blockElements), depth)
	JG(LabelRef("block"))
	t.finish()
}

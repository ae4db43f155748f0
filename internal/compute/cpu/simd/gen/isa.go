package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// constants holds the data symbols written so far, by name.
type constants map[string]Mem

// An isa hides the differences between AVX-512 and AVX2.
type isa struct {
	name  string
	lanes int
	pool  constants
}

type vector = reg.VecVirtual

func (s isa) wide() bool { return s.lanes == 16 }

func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (s isa) vector() vector {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

// op emits an instruction whose last operand is a new register, and returns it.
func (s isa) op(instruction func(...Op), operands ...Op) vector {
	v := s.vector()
	instruction(append(operands, v)...)
	return v
}

// table returns read-only data. Declaring it does not interrupt the current function.
func (s isa) table(name string, words ...uint32) Mem {
	if _, ok := s.pool[name]; !ok {
		s.pool[name] = GLOBL(name, RODATA|NOPTR)
		for i, w := range words {
			DATA(4*i, U32(w))
		}
	}
	return s.pool[name]
}

func (s isa) word(u uint32) Mem { return s.table(fmt.Sprintf("c%08x", u), u) }

func (s isa) bits(u uint32) vector { return s.op(VBROADCASTSS, s.word(u)) }

func (s isa) float(x float64) vector { return s.bits(math.Float32bits(float32(x))) }

// scalar broadcasts a 32-bit parameter.
func (s isa) scalar(name string) vector {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.op(VBROADCASTSS, p.Addr)
}

// unless zeroes the lanes of v where x < limit. A NaN stays.
func (s isa) unless(x, limit, v vector) vector {
	const notLess = U8(5)
	if s.wide() {
		k := K()
		VCMPPS(notLess, limit, x, k)
		out := s.vector()
		VMOVAPS_Z(v, k, out)
		return out
	}
	return s.op(VANDPS, s.op(VCMPPS, notLess, limit, x), v)
}

// A cursor reads and writes one vector of each slice. In the last, partial
// vector it has a mask.
type cursor struct {
	isa
	bases map[string]reg.Register
	index reg.Register
	mask  reg.Register
}

func (c cursor) at(name string) Mem { return Mem{Base: c.bases[name], Index: c.index, Scale: 4} }

// load gives 0 in lanes past the end.
func (c cursor) load(name string) vector {
	v := c.vector()
	switch {
	case c.mask == nil:
		VMOVUPS(c.at(name), v)
	case c.wide():
		VMOVUPS_Z(c.at(name), c.mask, v)
	default:
		VMASKMOVPS(c.at(name), c.mask, v)
	}
	return v
}

func (c cursor) store(name string, v vector) {
	switch {
	case c.mask == nil:
		VMOVUPS(v, c.at(name))
	case c.wide():
		VMOVUPS(v, c.mask, c.at(name))
	default:
		VMASKMOVPS(v, c.mask, c.at(name))
	}
}

// fold sets acc = instruction(acc, v), except in lanes past the end.
func (c cursor) fold(instruction func(...Op), v, acc vector) {
	switch {
	case c.mask == nil:
		instruction(v, acc, acc)
	case c.wide():
		VBLENDMPS(c.op(instruction, v, acc), acc, c.mask, acc)
	default:
		VBLENDVPS(c.mask, c.op(instruction, v, acc), acc, acc)
	}
}

// each runs body over the length of the first of the named slices.
func (s isa) each(body func(c cursor), slices ...string) {
	c := cursor{isa: s, bases: map[string]reg.Register{}, index: GP64()}
	for _, name := range slices {
		c.bases[name] = Load(Param(name).Base(), GP64())
	}
	left := Load(Param(slices[0]).Len(), GP64())
	XORQ(c.index, c.index)
	CMPQ(left, U8(s.lanes))
	JL(LabelRef("tail"))
	Label("whole")
	body(c)
	ADDQ(U8(s.lanes), c.index)
	SUBQ(U8(s.lanes), left)
	CMPQ(left, U8(s.lanes))
	JGE(LabelRef("whole"))

	Label("tail")
	TESTQ(left, left)
	JZ(LabelRef("done"))
	count := XMM()
	VMOVQ(left, count)
	counts := s.op(VPBROADCASTD, count)
	lanes := s.op(VMOVUPS, s.laneNumbers())
	c.mask = s.vector()
	if s.wide() {
		c.mask = K()
	}
	VPCMPGTD(lanes, counts, c.mask)
	body(c)
	Label("done")
}

func (s isa) laneNumbers() Mem {
	return s.table("lanes", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
}

// result folds the lanes of acc into the function's result, and ends it.
func (s isa) result(instruction func(...Op), acc vector) {
	if s.wide() {
		high := YMM()
		VEXTRACTF64X4(U8(1), acc, high)
		instruction(high, acc.AsY(), acc.AsY())
	}
	x := acc.AsX()
	other := XMM()
	VEXTRACTF128(U8(1), acc.AsY(), other)
	instruction(other, x, x)
	for _, swap := range []U8{0x4e, 0xb1} {
		VPERMILPS(swap, x, other)
		instruction(other, x, x)
	}
	VZEROUPPER()
	Store(x, ReturnIndex(0))
	RET()
}

package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func (s isa) arithmetic() {
	s.begin("add", "func(dst, x, y []float32)")
	s.each(func(c cursor) { c.store("dst", s.op(VADDPS, c.load("x"), c.load("y"))) }, "dst", "x", "y")
	end()

	s.begin("mul", "func(dst, x, y []float32)")
	s.each(func(c cursor) { c.store("dst", s.op(VMULPS, c.load("x"), c.load("y"))) }, "dst", "x", "y")
	end()

	s.begin("mulAdd", "func(dst, x, y, z []float32)")
	s.each(func(c cursor) { c.store("dst", onto(c.load("z"), c.load("x"), c.load("y"))) }, "dst", "x", "y", "z")
	end()

	s.begin("affine", "func(dst, x []float32, shift, scale float32)")
	shift, scale := s.scalar("shift"), s.scalar("scale")
	s.each(func(c cursor) { c.store("dst", s.op(VMULPS, scale, s.op(VADDPS, shift, c.load("x")))) }, "dst", "x")
	end()

	s.begin("axpy", "func(dst, x []float32, a float32)")
	a := s.scalar("a")
	s.each(func(c cursor) { c.store("dst", onto(c.load("dst"), c.load("x"), a)) }, "dst", "x")
	end()
}

// onto adds x·y to acc.
func onto(acc, x, y vector) vector {
	VFMADD231PS(x, y, acc)
	return acc
}

func (s isa) reductions() {
	s.begin("sum", "func(x []float32) float32")
	acc := s.float(0)
	s.each(func(c cursor) { VADDPS(c.load("x"), acc, acc) }, "x")
	s.result(VADDPS, acc)

	s.begin("dot", "func(x, y []float32) float32")
	acc = s.float(0)
	s.each(func(c cursor) { onto(acc, c.load("x"), c.load("y")) }, "x", "y")
	s.result(VADDPS, acc)

	s.begin("max", "func(x []float32) float32")
	acc = s.float(math.Inf(-1))
	s.each(func(c cursor) { c.fold(VMAXPS, c.load("x"), acc) }, "x")
	s.result(VMAXPS, acc)
}

// polynomial evaluates by Horner's rule; the highest power comes first.
func (s isa) polynomial(x vector, coefficients ...float64) vector {
	p := s.float(coefficients[0])
	for _, c := range coefficients[1:] {
		VFMADD213PS(s.float(c), x, p)
	}
	return p
}

// exp computes 2ⁿ·exp(r), where x = n·ln 2 + r and |r| ≤ ln 2 / 2, with the
// Taylor series of exp(r). Below simd's expFloor it gives 0.
func (s isa) exp(x vector) vector {
	const ln2High = 0.693359375 // few bits, so that n·ln2High is exact
	const magic = 3 << 22       // adding it rounds to an integer, left in the low bits
	shifted := onto(s.float(magic), x, s.float(math.Log2E))
	n := s.op(VSUBPS, s.float(magic), shifted)
	r := onto(s.op(VMOVAPS, x), n, s.float(-ln2High))
	onto(r, n, s.float(ln2High-math.Ln2))
	p := s.polynomial(r, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1, 1)
	power := s.op(VPADDD, s.float(1), s.op(VPSLLD, U8(23), shifted))
	return s.unless(x, s.float(-50), s.op(VMULPS, p, power))
}

func (s isa) softmaxExp() {
	s.begin("exp", "func(x []float32, shift float32) float32")
	shift := s.scalar("shift")
	acc := s.float(0)
	s.each(func(c cursor) {
		e := s.exp(s.op(VADDPS, shift, c.load("x")))
		c.store("x", e)
		c.fold(VADDPS, e, acc)
	}, "x")
	s.result(VADDPS, acc)
}

// gelu takes 1 − Φ(|x|) from Abramowitz and Stegun's formula 7.1.26 (error under
// 1e-7), whose exponential is also the density that the slope needs.
func (s isa) gelu() {
	s.begin("gelu", "func(x, slope []float32)")
	s.each(func(c cursor) {
		x := c.load("x")
		e := s.exp(s.op(VMULPS, s.op(VMULPS, x, x), s.float(-0.5)))
		abs := s.op(VANDPS, x, s.bits(0x7fffffff))
		t := s.op(VDIVPS, onto(s.float(1), abs, s.float(0.3275911/math.Sqrt2)), s.float(1))
		p := s.polynomial(t, 1.061405429/2, -1.453152027/2, 1.421413741/2, -0.284496736/2, 0.254829592/2)
		tail := s.op(VMULPS, s.op(VMULPS, p, t), e)
		// Φ is tail for x < 0, and tail + (1 − 2·tail) otherwise.
		phi := s.op(VADDPS, tail, s.unless(x, s.float(0), onto(s.float(1), tail, s.float(-2))))
		c.store("x", s.op(VMULPS, x, phi))
		c.store("slope", onto(phi, s.op(VMULPS, x, e), s.float(1/math.Sqrt(2*math.Pi))))
	}, "x", "slope")
	end()
}

// logistic returns σ(z) and its derivative, for a z with the sign of x. It takes the exponential of −|z|, which cannot
// overflow.
func (s isa) logistic(x, z vector) (phi, density vector) {
	e := s.exp(s.op(VORPS, z, s.bits(0x80000000)))
	tail := s.op(VDIVPS, s.op(VADDPS, e, s.float(1)), e)
	// The logistic function is tail for x < 0, and tail + (1 − 2·tail) otherwise.
	phi = s.op(VADDPS, tail, s.unless(x, s.float(0), onto(s.float(1), tail, s.float(-2))))
	return phi, s.op(VMULPS, tail, s.op(VSUBPS, tail, s.float(1)))
}

func (s isa) silu() {
	s.begin("silu", "func(x, slope []float32)")
	s.each(func(c cursor) {
		x := c.load("x")
		phi, density := s.logistic(x, x)
		c.store("x", s.op(VMULPS, x, phi))
		c.store("slope", onto(phi, x, density))
	}, "x", "slope")
	end()
}

// tanhGELU writes (1 + tanh u)/2 as the logistic function of z = 2u.
func (s isa) tanhGELU() {
	const linear, cubic = 2 * math.Sqrt2 / math.SqrtPi, 0.044715
	s.begin("tanhGELU", "func(x, slope []float32)")
	s.each(func(c cursor) {
		x := c.load("x")
		square := s.op(VMULPS, x, x)
		z := s.op(VMULPS, x, s.polynomial(square, linear*cubic, linear))
		phi, density := s.logistic(x, z)
		c.store("x", s.op(VMULPS, x, phi))
		dz := s.polynomial(square, 3*linear*cubic, linear)
		c.store("slope", onto(phi, s.op(VMULPS, x, density), dz))
	}, "x", "slope")
	end()
}

// dropout is compute.Keep in every lane.
func (s isa) dropout() {
	const golden = 0x9e3779b9
	s.begin("dropout", "func(dst, x []float32, rowKey, threshold uint32, scale float32)")
	counter := s.op(VPADDD, s.scalar("rowKey"), s.op(VPMULLD, s.laneNumbers(), s.bits(golden)))
	// Both sides of the comparison have 24 bits, so they are exact as floats.
	threshold := s.op(VCVTDQ2PS, s.scalar("threshold"))
	scale := s.scalar("scale")
	stir := func(h vector, by U8) vector { return s.op(VXORPS, h, s.op(VPSRLD, by, h)) }
	s.each(func(c cursor) {
		h := s.op(VPMULLD, s.bits(0x7feb352d), stir(counter, 16))
		h = s.op(VPMULLD, s.bits(0x846ca68b), stir(h, 15))
		h = s.op(VCVTDQ2PS, s.op(VPSRLD, U8(8), stir(h, 16)))
		c.store("dst", s.unless(h, threshold, s.op(VMULPS, scale, c.load("x"))))
		VPADDD(s.bits(uint32(s.lanes)*golden), counter, counter)
	}, "dst", "x")
	end()
}

func (s isa) adam() {
	s.begin("adam", "func(w, g, m, v []float32, c *[9]float32)")
	// The moments of a rare word decay into subnormal numbers; flush them to zero.
	saved, flushing := AllocLocal(4), AllocLocal(4)
	VSTMXCSR(saved)
	VSTMXCSR(flushing)
	ORL(U32(0x8040), flushing)
	VLDMXCSR(flushing)
	base := Load(Param("c"), GP64())
	const clip, beta1, rest1, beta2, rest2, shrink, step, unbias, eps = 0, 1, 2, 3, 4, 5, 6, 7, 8
	k := func(i int) vector { return s.op(VBROADCASTSS, Mem{Base: base, Disp: 4 * i}) }
	s.each(func(c cursor) {
		g := s.op(VMULPS, k(clip), c.load("g"))
		m := onto(s.op(VMULPS, k(beta1), c.load("m")), k(rest1), g)
		v := onto(s.op(VMULPS, k(beta2), c.load("v")), s.op(VMULPS, k(rest2), g), g)
		w := s.op(VMULPS, k(shrink), c.load("w"))
		VFNMADD231PS(k(step), s.op(VDIVPS, onto(k(eps), s.op(VSQRTPS, v), k(unbias)), m), w)
		c.store("w", w)
		c.store("m", m)
		c.store("v", v)
		c.store("g", s.float(0))
	}, "w", "g", "m", "v")
	VLDMXCSR(saved)
	end()
}

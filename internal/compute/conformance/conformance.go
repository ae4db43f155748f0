// Package conformance tests a compute.Device against the formulas of its
// operations, written out in float64. Every buffer lies between guard values.
package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"runexp/internal/compute"
)

// A Size is the shape of one round of tests.
type Size struct {
	Lengths              []int // of the examples
	Heads, Head, In, Out int   // attention's heads and their size; a Linear's shape
}

// Sizes returns shapes at the kernels' edges, then random ones.
func Sizes(random int) []Size {
	sizes := []Size{
		{Lengths: []int{1}, Heads: 1, Head: 1, In: 1, Out: 1},
		{Lengths: []int{5, 2, 17}, Heads: 3, Head: 5, In: 37, Out: 3},
		{Lengths: []int{64, 3, 70}, Heads: 2, Head: 64, In: 128, Out: 192},
		{Lengths: []int{4, 9}, Heads: 1, Head: 32, In: 2100, Out: 21},
		{Lengths: []int{67, 6}, Heads: 1, Head: 128, In: 32, Out: 71},
		{Lengths: []int{3, 34}, Heads: 2, Head: 77, In: 9, Out: 16},
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range random {
		s := Size{Heads: 1 + r.IntN(3), Head: 1 + r.IntN(64), In: 1 + r.IntN(200), Out: 1 + r.IntN(300)}
		for range 1 + r.IntN(4) {
			s.Lengths = append(s.Lengths, 2+r.IntN(50))
		}
		sizes = append(sizes, s)
	}
	return sizes
}

// Run tests every operation at every size.
func Run(t *testing.T, d compute.Device, sizes []Size) {
	tests := []struct {
		name string
		run  func(*trial)
	}{
		{"memory", memory}, {"embed", embed}, {"linear", linear}, {"linear grad", linearGrad}, {"norm", norm},
		{"attention", attention}, {"rows", rows}, {"cross-entropy", crossEntropy}, {"adamw", adamW},
		{"frozen", frozen}, {"weights", weights}, {"relu", relu}, {"overwrite", overwrite}, {"adapters", adapters},
		{"fused norm", fusedNorm}, {"fused slope", fusedSlope}, {"fused attention", fusedAttention},
		{"embed twice", embedTwice}, {"unbiased", unbiased}, {"gate", gate}, {"rotate", rotate}, {"wide norm", wideNorm},
		{"pick", pick}, {"mean", mean}, {"reach", reach}, {"relative", relative}, {"prefixes", prefixes},
		{"frozen memory", frozenMemory}, {"frozen embed", frozenEmbed}, {"frozen linear", frozenLinear}, {"adapt", adapt},
	}
	for i, size := range sizes {
		for _, test := range tests {
			t.Run(fmt.Sprint(test.name, i), func(t *testing.T) {
				c := &trial{T: t, Size: size, d: d}
				c.reseed(uint64(i))
				c.load()
				test.run(c)
				c.checkGuards()
			})
		}
	}
}

const (
	guardSize  = 64
	guardValue = -12288 // exact in bfloat16
	vocabulary = 11
	classes    = 3
)

type trial struct {
	*testing.T
	Size
	d       compute.Device
	random  *rand.Rand
	batch   compute.Batch
	guarded []compute.Buffer
}

func (c *trial) reseed(seed uint64) { c.random = rand.New(rand.NewPCG(seed, 7)) }

func (c *trial) load() {
	c.batch.Reset()
	for _, n := range c.Lengths {
		words := make([]int32, n)
		for i := range words {
			words[i] = c.random.Int32N(vocabulary)
		}
		c.batch.Add(words, 2, n/2, float32(c.random.IntN(4*classes-3))/4, c.random.Uint32())
		c.batch.Weights[c.batch.Examples()-1] = float32(1+c.random.IntN(8)) / 4
	}
	c.d.Load(&c.batch)
}

// A grid is a matrix on the host.
type grid [][]float64

func fill(rows, cols int, f func(i, j int) float64) grid {
	g := make(grid, rows)
	for i := range g {
		g[i] = make([]float64, cols)
		for j := range g[i] {
			g[i][j] = f(i, j)
		}
	}
	return g
}

func sum(n int, f func(i int) float64) (total float64) {
	for i := range n {
		total += f(i)
	}
	return total
}

// An array is a matrix on the device, with the values it started with.
type array struct {
	compute.Matrix
	at grid
}

// array returns normal values that are exact in bfloat16, so that one
// expectation serves both precisions.
func (c *trial) array(t compute.Type, rows, cols int, deviation float64) array {
	return c.upload(t, fill(rows, cols, func(int, int) float64 {
		return float64(compute.FromBF16(compute.ToBF16(float32(c.random.NormFloat64() * deviation))))
	}))
}

func (c *trial) activation(rows, cols int) array { return c.array(compute.Activation, rows, cols, 1) }

func (c *trial) upload(t compute.Type, g grid) array {
	n := len(g) * len(g[0])
	b, err := c.d.Alloc(t, n+2*guardSize)
	if err != nil {
		c.Fatal(err)
	}
	values := slices.Repeat([]float32{guardValue}, b.Len)
	for i, v := range slices.Concat(g...) {
		values[guardSize+i] = float32(v)
	}
	c.d.Write(b, values)
	c.guarded = append(c.guarded, b)
	return array{b.Slice(guardSize, guardSize+n).Matrix(len(g), len(g[0])), g}
}

type param struct {
	compute.Param
	value, grad array
}

func (c *trial) param(rows, cols int, deviation float64) param {
	value := c.array(compute.Weight, rows, cols, deviation)
	grad := c.array(compute.Float, rows, cols, 1)
	return param{
		Param: compute.Param{Value: value.Buffer, Grad: grad.Buffer, Rows: rows, Cols: cols},
		value: value,
		grad:  grad,
	}
}

func (c *trial) read(b compute.Buffer) []float32 {
	values := make([]float32, b.Len)
	if err := c.d.Read(values, b); err != nil {
		c.Fatal(err)
	}
	return values
}

func (c *trial) checkGuards() {
	for i, b := range c.guarded {
		v := c.read(b)
		if slices.ContainsFunc(slices.Concat(v[:guardSize], v[b.Len-guardSize:]),
			func(x float32) bool { return x != guardValue }) {
			c.Errorf("a write went outside buffer %d", i)
		}
		c.d.Free(b)
	}
}

// expect compares within rounding, relative to the largest expected value. A
// device that stores activations in bfloat16 is allowed their rounding.
func (c *trial) expect(name string, got array, want func(i, j int) float64) {
	c.Helper()
	tolerance := 2e-5
	if c.d.Info().ActivationSize == 2 {
		tolerance = 1.5e-2
	}
	c.expectWithin(tolerance, name, got, want)
}

func (c *trial) expectWithin(tolerance float64, name string, got array, want func(i, j int) float64) {
	c.Helper()
	values := c.read(got.Buffer)
	wanted := slices.Concat(fill(got.Rows, got.Cols, want)...)
	scale := 0.1
	for _, w := range wanted {
		scale = max(scale, math.Abs(w))
	}
	for i, w := range wanted {
		if off := math.Abs(float64(values[i]) - w); off > tolerance*scale || math.IsNaN(off) {
			c.Errorf("%+v: %s[%d,%d] = %g, want %g", c.Size, name, i/got.Cols, i%got.Cols, values[i], w)
			return
		}
	}
}

// rowCounts returns the two kinds of activation: a row a token, and a row an example.
func (c *trial) rowCounts() []int { return []int{c.batch.Tokens(), c.batch.Examples()} }

// locate returns the example and position of row i of an activation.
func (c *trial) locate(rows, i int) (example, position int) {
	if rows != c.batch.Tokens() {
		return i, 0
	}
	example, _ = slices.BinarySearch(c.batch.Starts, int32(i+1))
	return example - 1, i - int(c.batch.Starts[example-1])
}

// mask returns what dropout multiplies an element by.
func (c *trial) mask(d compute.Dropout, example, row, col int) float64 {
	if compute.Keep(d.RowKey(c.batch.Keys[example], row), col, d.Threshold()) {
		return 1 / (1 - float64(d.Rate))
	}
	return 0
}

func (c *trial) rowMask(d compute.Dropout, rows, i, j int) float64 {
	if d.Rate == 0 { // the rows may then be any number
		return 1
	}
	example, position := c.locate(rows, i)
	return c.mask(d, example, position, j)
}

package cpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu/simd"
	. "runexp/internal/testenv"
)

// A byteProduct is x·wᵀ + bias.
type byteProduct struct {
	x, w, bias []float32
	in         int
}

func (p byteProduct) on(kernels *simd.Set, threads int) []float32 {
	d := Open(Options{Kernels: kernels, Threads: threads})
	defer d.Close()
	rows, out := len(p.x)/p.in, len(p.bias)
	y := view(make([]float32, rows*out), rows, out, out)
	w := compute.Param{Value: view(p.w, out, p.in, p.in).Buffer, Rows: out, Cols: p.in}
	bias := compute.Param{Value: view(p.bias, out, 1, 1).Buffer, Rows: out, Cols: 1}
	d.Linear(compute.Linear{Y: y, X: view(p.x, rows, p.in, p.in), W: w, B: bias, Int8: true})
	return y.Host
}

// worstError returns the largest error of y, as a share of the product of its row's and its column's lengths.
func (p byteProduct) worstError(y []float32) (worst float64) {
	for at, got := range y {
		i, j := at/len(p.bias), at%len(p.bias)
		want := float64(p.bias[j])
		var xx, ww float64
		for k := range p.in {
			x, w := float64(p.x[i*p.in+k]), float64(p.w[j*p.in+k])
			want, xx, ww = want+x*w, xx+x*x, ww+w*w
		}
		worst = max(worst, math.Abs(float64(got)-want)/math.Sqrt(xx*ww))
	}
	return worst
}

func drawn(n int, draw func(i int) float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(draw(i))
	}
	return values
}

func TestInt8ProductsAreNearTheExactOnesInEveryShape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	normal := func(int) float64 { return random.NormFloat64() }
	for _, in := range []int{1, 40, 64, 100, 768, 4100} {
		for _, out := range []int{1, 7, 16, 20, 44, 64, 300} {
			rows := 1 + random.IntN(14)
			p := byteProduct{x: drawn(rows*in, normal), w: drawn(out*in, normal), bias: drawn(out, normal), in: in}
			for _, kernels := range simd.Available() {
				y := p.on(kernels, 1)
				// Each operand is off by 1%, at random. This allows five standard deviations.
				if off := p.worstError(y); !(off < 0.07/math.Sqrt(float64(in))) {
					t.Fatalf("%s, %d × %d × %d: off by %g", kernels.Name, rows, in, out, off)
				}
				Equal(t, kernels.Name+" on three threads", p.on(kernels, 3), y)
				alone := byteProduct{x: p.x[:in], w: p.w, bias: p.bias, in: in}
				Equal(t, kernels.Name+", a row by itself", alone.on(kernels, 1), y[:out])
			}
		}
	}
}

// A row times itself, or its negative, has the largest sums that there can be.
func TestInt8SumsNeitherSaturateNorOverflow(t *testing.T) {
	const in = 2 * simd.ByteBlock
	random := rand.New(rand.NewPCG(3, 4))
	var x []float32
	for n := 1; n <= simd.ByteBlock; n++ { // so many values of a block are large
		for _, spread := range []float64{0, 0.01, 0.5} {
			row := drawn(in, func(i int) float64 {
				if i%simd.ByteBlock >= n {
					return 0
				}
				return 1 + spread*random.NormFloat64()
			})
			x = slices.Concat(x, row, drawn(in, func(i int) float64 { return -float64(row[i]) }))
		}
	}
	p := byteProduct{x: x, w: x, bias: make([]float32, len(x)/in), in: in}
	for _, kernels := range simd.Available() {
		if off := p.worstError(p.on(kernels, 2)); !(off < 0.04) {
			t.Errorf("%s is off by %g", kernels.Name, off)
		}
	}
}

// These values are far from any tie, so every kernel rounds them to the same integers.
func TestInt8TilesMatchTheirPlainTwins(t *testing.T) {
	const rows, in, out = 13, 3 * simd.ByteBlock, 100
	random := rand.New(rand.NewPCG(5, 6))
	whole := func(i int) float64 {
		switch i % simd.ByteBlock {
		case 0, 1:
			return float64(100 + 10*(i%2))
		case 4:
			return 97 // with the two above, this half is nearly as long as it may be
		case 2, 3, 6, 7, 10, 11, 14, 15:
			return float64(random.IntN(81) - 40)
		}
		return 0
	}
	p := byteProduct{x: drawn(rows*in, whole), w: drawn(out*in, whole), bias: drawn(out, whole), in: in}
	all := simd.Available()
	want := p.on(all[len(all)-1], 1)
	for _, kernels := range all {
		for i, got := range p.on(kernels, 1) {
			if math.Abs(float64(got/want[i]-1)) > 2e-6 {
				t.Fatalf("%s: element %d is %g, want %g", kernels.Name, i, got, want[i])
			}
		}
	}
}

func TestInt8KeepsZerosAndNaN(t *testing.T) {
	const in = simd.ByteBlock
	ones := slices.Repeat([]float32{1}, in)
	for _, kernels := range simd.Available() {
		p := byteProduct{x: make([]float32, in), w: ones, bias: []float32{2}, in: in}
		Equal(t, kernels.Name+", zeros", p.on(kernels, 1), []float32{2})
		for i := range in {
			p.x = slices.Clone(ones)
			p.x[i] = float32(math.NaN())
			if y := p.on(kernels, 1)[0]; !math.IsNaN(float64(y)) {
				t.Fatalf("%s turned a NaN at %d into %g", kernels.Name, i, y)
			}
		}
	}
}

func TestInt8WeightsAreRoundedAgainAfterAChange(t *testing.T) {
	d := Open(Options{})
	defer d.Close()
	w := compute.Param{Value: Must(d.Alloc(compute.Weight, 1))(t), Rows: 1, Cols: 1}
	y := view([]float32{0}, 1, 1, 1)
	for _, weight := range []float32{1, -3} {
		d.Write(w.Value, []float32{weight})
		d.Linear(compute.Linear{Y: y, X: view([]float32{1}, 1, 1, 1), W: w, Int8: true})
		if math.Abs(float64(y.Host[0]-weight)) > 0.02 {
			t.Errorf("1 × %g = %g", weight, y.Host[0])
		}
	}
}

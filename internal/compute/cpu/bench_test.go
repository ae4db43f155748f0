package cpu

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"runexp/internal/compute"
)

// BenchmarkLinear times roberta-large's products. It is the place to tune a kernel's blocks.
//
// On a Zen 5 the matrix kernel is 85% of a float32 training step, and runs at about 85% of peak. Other block shapes and
// more prefetching gained no more than the noise, there or on an Ice Lake. The blocks that follow the level 2 cache
// have not been timed on an Intel processor, and there is no kernel for Intel's AMX instructions.
func BenchmarkLinear(b *testing.B) {
	const rows = 850
	d := Open(Options{})
	defer d.Close()
	peak := d.Peak()
	random := func(t compute.Type, rows, cols int) compute.Matrix {
		buffer, err := d.Alloc(t, rows*cols)
		if err != nil {
			b.Fatal(err)
		}
		for i := range buffer.Host {
			buffer.Host[i] = rand.Float32()
		}
		return buffer.Matrix(rows, cols)
	}
	param := func(rows, cols int) compute.Param {
		return compute.Param{
			Value: random(compute.Weight, rows, cols).Buffer,
			Grad:  random(compute.Float, rows, cols).Buffer,
			Rows:  rows,
			Cols:  cols,
		}
	}
	for _, shape := range [][2]int{{1024, 4096}, {4096, 1024}, {768, 2304}} {
		in, out := shape[0], shape[1]
		x := random(compute.Activation, rows, in)
		dx := random(compute.Activation, rows, in)
		y := random(compute.Activation, rows, out)
		w, bias := param(out, in), param(out, 1)
		for _, c := range []struct {
			name     string
			products int
			do       func()
		}{
			{"forward", 1, func() { d.Linear(compute.Linear{Y: y, X: x, W: w, B: bias}) }},
			{"int8", 1, func() { d.Linear(compute.Linear{Y: y, X: x, W: w, B: bias, Int8: true}) }},
			{"backward", 2, func() { d.LinearGrad(compute.LinearGrad{DX: dx, DY: y, X: x, W: w, B: bias}) }},
		} {
			b.Run(fmt.Sprintf("%dx%d/%s", in, out, c.name), func(b *testing.B) {
				best := time.Hour
				for b.Loop() {
					start := time.Now()
					c.do()
					best = min(best, time.Since(start))
				}
				b.ReportMetric(100*float64(c.products*2*rows*in*out)/best.Seconds()/peak, "%peak")
			})
		}
	}
}

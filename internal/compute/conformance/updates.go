package conformance

import (
	"math"
	"slices"

	"runexp/internal/compute"
)

// This file tests what changes weights, and what must leave them alone.

func adamW(c *trial) {
	n := c.In*c.Out + 9
	for _, maxNorm := range []float64{0, 0.5, 1e6} {
		// Elements 2 to 4 have never had a gradient, and do not decay when they are left out.
		live := func(g grid) grid { clear(g[0][2:5]); return g }
		normal := func(int, int) float64 { return float64(float32(c.random.NormFloat64())) }
		w := c.array(compute.Weight, 1, n, 1)
		g := c.upload(compute.Float, live(fill(1, n, normal)))
		m := c.upload(compute.Float, live(fill(1, n, normal)))
		v := c.upload(compute.Float, live(fill(1, n, func(i, j int) float64 { return 0.5 + math.Abs(normal(i, j)) })))
		op := compute.AdamW{
			Values: []compute.Buffer{w.Slice(0, 1), w.Slice(1, 3), w.Slice(3, 7), w.Slice(7, n)},
			Grad:   g.Buffer, M: m.Buffer, V: v.Buffer, Live: []compute.Span{{Lo: 0, Hi: 2}, {Lo: 5, Hi: n}},
			Step: 3, Rate: 0.1, Beta1: 0.9, Beta2: 0.99, Eps: 1e-3, MaxNorm: maxNorm,
		}
		norm := math.Sqrt(sum(n, func(j int) float64 { return g.at[0][j] * g.at[0][j] }))
		measured := c.array(compute.Float, 1, 1, 1)
		if maxNorm < 1 {
			op.Norm = measured.Buffer
		}
		clip := 1.0
		if maxNorm > 0 {
			op.Live = []compute.Span{{Hi: n}}
			op.Decayed = n / 2
			op.Decay = 0.3
			clip = min(1, maxNorm/(1e-6+norm))
		}
		c.d.AdamW(op)
		if op.Norm.Len > 0 {
			c.expectWithin(2e-6, "norm", measured, func(int, int) float64 { return norm })
		}
		wantM := func(_, j int) float64 { return 0.9*m.at[0][j] + 0.1*clip*g.at[0][j] }
		wantV := func(_, j int) float64 { return 0.99*v.at[0][j] + 0.01*clip*clip*g.at[0][j]*g.at[0][j] }
		c.expectWithin(2e-6, "m", m, wantM)
		c.expectWithin(2e-6, "v", v, wantV)
		c.expectWithin(0, "grad", g, func(int, int) float64 { return 0 })
		c.expectWithin(2e-6, "value", w, func(_, j int) float64 {
			x := w.at[0][j]
			if j < op.Decayed {
				x *= 1 - 0.1*0.3
			}
			return x - 0.1*wantM(0, j)/(1-0.9*0.9*0.9)/(math.Sqrt(wantV(0, j)/(1-0.99*0.99*0.99))+1e-3)
		})
	}
}

// frozen goes through the forms of the operations that frozen layers and adapters use.
func frozen(c *trial) {
	n := c.batch.Tokens()
	x := c.activation(n, c.In)
	y := c.activation(n, c.Out)
	dx := c.activation(n, c.In)
	wide := c.activation(n, 3*c.Out)
	w := c.param(c.Out, c.In, 0.2)
	dy := wide.Columns(c.Out, 2*c.Out)
	c.d.Linear(compute.Linear{Y: y.Matrix, X: x.Matrix, W: w.Param})
	c.expect("y with no bias", y, func(i, j int) float64 {
		return sum(c.In, func(k int) float64 { return x.at[i][k] * w.value.at[j][k] })
	})
	wantDX := func(i, j int) float64 {
		return sum(c.Out, func(k int) float64 { return wide.at[i][c.Out+k] * w.value.at[k][j] })
	}
	c.d.LinearGrad(
		compute.LinearGrad{DX: dx.Matrix, DY: dy, X: x.Matrix, W: compute.Param{Value: w.Value, Rows: w.Rows, Cols: w.Cols}},
	)
	c.expect("dx of a frozen layer", dx, wantDX)
	c.d.LinearGrad(compute.LinearGrad{DY: dy, X: x.Matrix, W: w.Param})
	c.d.LinearGrad(compute.LinearGrad{DX: x.Matrix, DY: dy, X: x.Matrix, W: w.Param})
	c.expect("dx in place", x, wantDX)
	c.expect("dw, twice", w.grad, func(i, j int) float64 {
		return w.grad.at[i][j] + 2*sum(n, func(k int) float64 { return wide.at[k][c.Out+i] * x.at[k][j] })
	})
}

func weights(c *trial) {
	rank := 1 + c.Head%9
	w := c.param(c.Out, c.In, 1)
	b, oldB := c.param(c.Out, rank, 1), c.param(c.Out, rank, 1)
	a, oldA := c.param(rank, c.In, 1), c.param(rank, c.In, 1)
	x := c.activation(2, c.In)
	y := c.activation(2, c.Out)
	other := c.array(compute.Float, c.Out, c.In, 1)
	// A product after each change fails if the device keeps a stale copy.
	check := func(name string, want func(i, j int) float64) {
		c.expectWithin(2e-6, name, w.value, want)
		w.value.at = fill(c.Out, c.In, want)
		c.d.Linear(compute.Linear{Y: y.Matrix, X: x.Matrix, W: w.Param})
		c.expectWithin(3e-2, "y after "+name, y, func(i, j int) float64 {
			return sum(c.In, func(k int) float64 { return x.at[i][k] * w.value.at[j][k] })
		})
	}
	check("nothing", func(i, j int) float64 { return w.value.at[i][j] })
	// The first row has one adapter, and the others another.
	merge := compute.Merge{Scale: -0.5}
	for _, rows := range []compute.Span{{Lo: 0, Hi: 1}, {Lo: 1, Hi: c.Out}} {
		if rows.Lo < rows.Hi {
			part := w.Slice(rows.Lo, rows.Hi)
			merge.Old = append(merge.Old, compute.Adapter{W: part, B: oldB.Slice(rows.Lo, rows.Hi), A: oldA.Param})
			merge.New = append(merge.New, compute.Adapter{W: part, B: b.Slice(rows.Lo, rows.Hi), A: a.Param})
		}
	}
	c.d.Merge(merge)
	check("merge", func(i, j int) float64 {
		return w.value.at[i][j] - sum(rank, func(r int) float64 {
			return b.value.at[i][r]*a.value.at[r][j] - oldB.value.at[i][r]*oldA.value.at[r][j]
		})/2
	})
	c.d.Blend(w.Value, other.Buffer, 0.25, 3)
	check("blend", func(i, j int) float64 { return w.value.at[i][j]/4 + 3*other.at[i][j] })
}

// overwrite sets a gradient that holds NaN, and then updates with a part that need not be zeroed.
func overwrite(c *trial) {
	n := c.batch.Tokens()
	x := c.activation(n, c.In)
	dy := c.activation(n, c.Out)
	w := c.param(c.Out, c.In, 1)
	size := w.Grad.Len
	c.d.Write(w.Grad, slices.Repeat([]float32{float32(math.NaN())}, size))
	c.d.LinearGrad(compute.LinearGrad{DY: dy.Matrix, X: x.Matrix, W: w.Param, Overwrite: true})
	c.expect("dw", w.grad, func(i, j int) float64 {
		return sum(n, func(k int) float64 { return dy.at[k][i] * x.at[k][j] })
	})

	grad := c.read(w.Grad)
	left := compute.Span{Lo: size / 3, Hi: size / 2}
	m := c.array(compute.Float, 1, size, 0)
	c.d.AdamW(compute.AdamW{
		Values:      []compute.Buffer{w.Value},
		Grad:        w.Grad,
		M:           m.Buffer,
		V:           c.array(compute.Float, 1, size, 0).Buffer,
		Live:        []compute.Span{{Hi: left.Lo}, left, {Lo: left.Hi, Hi: size}},
		Overwritten: []compute.Span{left},
		Step:        1,
		Eps:         1,
	})
	c.expectWithin(0, "m", m, func(_, j int) float64 { return float64(grad[j]) })
	c.d.Zero(w.Grad.Slice(left.Lo, left.Hi))
	c.expectWithin(0, "the rest of the gradient", w.grad, func(int, int) float64 { return 0 })
}

// adapters returns some adapters, which have a row of all each. Each A is followed by its B, with no alignment.
func (c *trial) adapters(count, rank int) (all param, adapters []compute.Adapter) {
	aLen := rank * c.In
	all = c.param(count, aLen+c.Out*rank, 0.2)
	for i := range count {
		own := all.Slice(i, i+1)
		part := func(at, rows, cols int) compute.Param {
			end := at + rows*cols
			return compute.Param{Value: own.Value.Slice(at, end), Grad: own.Grad.Slice(at, end), Rows: rows, Cols: cols}
		}
		adapters = append(adapters, compute.Adapter{A: part(0, rank, c.In), B: part(aLen, c.Out, rank)})
	}
	return all, adapters
}

func (c *trial) adapterTolerance() float64 {
	if c.d.Info().Precision == compute.BF16 {
		return 1.5e-2 // the first products' results are rounded for the second, on the CPU too
	}
	return 2e-5
}

// adapters takes the gradients of one adapter, and of three.
func adapters(c *trial) {
	n := c.batch.Tokens()
	rank := 1 + c.Head%9
	tolerance := c.adapterTolerance()
	aLen := rank * c.In
	x := c.activation(n, c.In)
	for _, count := range []int{1, 3} {
		all, adapters := c.adapters(count, rank)
		dy := c.activation(n, count*c.Out)
		op := compute.AdapterGrad{
			DY:       dy.Matrix,
			X:        x.Matrix,
			Adapters: adapters,
			Low:      c.activation(n, count*rank).Buffer,
			DLow:     c.activation(n, count*rank).Buffer,
		}
		var want grid
		for i := range count {
			a, b := all.value.at[i][:aLen], all.value.at[i][aLen:]
			low := fill(n, rank, func(t, r int) float64 {
				return sum(c.In, func(k int) float64 { return x.at[t][k] * a[r*c.In+k] })
			})
			dLow := fill(n, rank, func(t, r int) float64 {
				return sum(c.Out, func(k int) float64 { return dy.at[t][i*c.Out+k] * b[k*rank+r] })
			})
			da := fill(rank, c.In, func(r, k int) float64 {
				return sum(n, func(t int) float64 { return dLow[t][r] * x.at[t][k] })
			})
			db := fill(c.Out, rank, func(k, r int) float64 {
				return sum(n, func(t int) float64 { return dy.at[t][i*c.Out+k] * low[t][r] })
			})
			want = append(want, slices.Concat(append(da, db...)...))
		}
		c.d.AdapterGrad(op)
		c.expectWithin(tolerance, "da and db", all.grad, func(i, j int) float64 { return all.grad.at[i][j] + want[i][j] })
	}
}

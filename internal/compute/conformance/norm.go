package conformance

import (
	"math"

	"runexp/internal/compute"
)

// A normForm is a choice of Norm's shape and options.
type normForm struct {
	rows, cols     int
	residual       bool // with dropout
	rms, before    bool
	noBias, frozen bool
}

func norm(c *trial) {
	cols := c.Out + 2
	for variant, n := range c.rowCounts() {
		other := (variant+len(c.Lengths))%2 == 1
		c.normalise(normForm{rows: n, cols: cols, residual: other})
		c.normalise(normForm{rows: n, cols: cols, before: true, rms: other, noBias: true})
	}
	c.normalise(normForm{rows: c.batch.Tokens() * (1 + c.Heads), cols: c.Head + 2, rms: true, noBias: true})
	c.normalise(normForm{rows: c.batch.Examples(), cols: cols, before: true, frozen: true})
}

// wideNorm tests rows that are wider than any Size's.
func wideNorm(c *trial) {
	cols := min(2047+c.In*c.Out, 8192)
	if c.batch.Tokens() < 30 {
		c.normalise(normForm{rows: c.batch.Tokens(), cols: cols, residual: true})
	}
	c.normalise(normForm{rows: c.batch.Examples(), cols: cols, before: true, rms: true, noBias: true})
}

func (c *trial) normalise(f normForm) {
	const eps = 1e-5
	n, cols := f.rows, f.cols
	x := c.activation(n, cols)
	y := c.activation(n, cols)
	residual := c.activation(n, cols)
	gain, bias := c.param(cols, 1, 1), c.param(cols, 1, 1)
	op := compute.Norm{
		Y:      y.Matrix,
		X:      x.Matrix,
		InvStd: c.array(compute.Float, n, 1, 1).Buffer,
		Gain:   gain.Param,
		Bias:   bias.Param,
		Eps:    eps,
		RMS:    f.rms,
		Before: f.before,
	}
	if f.noBias {
		op.Bias = compute.Param{}
		bias.value.at = zeros(cols, 1)
	}
	if f.frozen {
		op.Gain.Grad, op.Bias.Grad = compute.Buffer{}, compute.Buffer{}
	}
	s := x.at
	switch {
	case f.before:
		op.Residual = residual.Matrix
		s = residual.at
	case f.residual:
		op.Residual = residual.Matrix
		op.Dropout = compute.Dropout{Rate: 0.25, Site: 3}
		s = fill(n, cols, func(i, j int) float64 { return x.at[i][j]*c.rowMask(op.Dropout, n, i, j) + residual.at[i][j] })
	}
	s = centred(s, f.rms)
	inv := fill(1, n, func(_, i int) float64 { return 1 / math.Sqrt(eps+dot(s[i], s[i])/float64(cols)) })[0]
	hat := fill(n, cols, func(i, j int) float64 { return s[i][j] * inv[i] })
	c.d.Norm(op)
	c.expect("y", y, func(i, j int) float64 { return hat[i][j]*gain.value.at[j][0] + bias.value.at[j][0] })
	c.expect("x̂", x, hat.element)
	c.expectWithin(0, "residual", residual, residual.at.element)

	dy := c.activation(n, cols)
	g := fill(n, cols, func(i, j int) float64 { return dy.at[i][j] * gain.value.at[j][0] })
	along := fill(1, n, func(_, i int) float64 { return dot(g[i], hat[i]) / float64(cols) })[0]
	g = centred(g, f.rms)
	c.normaliseBack(op, x, dy, fill(n, cols, func(i, j int) float64 { return inv[i] * (g[i][j] - hat[i][j]*along[i]) }))
	if op.Gain.Grad.Len > 0 {
		c.expect("dgain", gain.grad, func(j, _ int) float64 {
			return gain.grad.at[j][0] + sum(n, func(i int) float64 { return dy.at[i][j] * hat[i][j] })
		})
	}
	if op.Bias.Grad.Len > 0 {
		c.expect("dbias", bias.grad, func(j, _ int) float64 {
			return bias.grad.at[j][0] + sum(n, func(i int) float64 { return dy.at[i][j] })
		})
	}
}

// normaliseBack runs the backward pass of op, and checks where it puts ds, the gradient of the norm's input.
func (c *trial) normaliseBack(op compute.Norm, x, dy array, ds grid) {
	op.Y = dy.Matrix
	if op.Before {
		dResidual := c.activation(x.Rows, x.Cols)
		op.Residual = dResidual.Matrix
		c.d.NormGrad(compute.NormGrad{Norm: op})
		c.expect("the residual's gradient", dResidual, func(i, j int) float64 { return dResidual.at[i][j] + ds[i][j] })
		return
	}
	op.Residual = dy.Matrix
	c.d.NormGrad(compute.NormGrad{Norm: op, DX: x.Matrix})
	c.expect("ds", dy, ds.element)
	c.expect("dx", x, func(i, j int) float64 { return ds[i][j] * c.rowMask(op.Dropout, x.Rows, i, j) })
}

// centred subtracts each row's mean, which RMS takes to be 0.
func centred(g grid, rms bool) grid {
	if rms {
		return g
	}
	cols := len(g[0])
	means := fill(1, len(g), func(_, i int) float64 {
		return sum(cols, func(j int) float64 { return g[i][j] }) / float64(cols)
	})[0]
	return fill(len(g), cols, func(i, j int) float64 { return g[i][j] - means[i] })
}

package bilstm

import (
	"cmp"
	"math"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// This file has the small blocks round the LSTM and its pooling.

// words lays the batch's word vectors end to end: (tokens, width). They do not learn.
type words struct {
	*host
	width int
	y     compute.Matrix
}

func (w *words) Forward(compute.Matrix) compute.Matrix {
	tokens := 0
	for _, text := range w.texts {
		tokens += len(text)
	}
	resize(&w.y, tokens, w.width)
	token := 0
	for _, text := range w.texts {
		for _, vector := range text {
			copy(row(w.y, token), vector)
			token++
		}
	}
	return w.y
}

func (*words) Backward(compute.Matrix) compute.Matrix { return compute.Matrix{} }

// dropout works in place. Its mask follows from the batch's key, so it is its own gradient.
type dropout struct {
	*host
	site uint32
}

func (d *dropout) Forward(x compute.Matrix) compute.Matrix {
	if d.dropout == 0 {
		return x
	}
	mask := compute.Dropout{Rate: d.dropout, Site: d.site}
	for i := range x.Rows {
		d.kernels.Dropout(row(x, i), row(x, i), mask.RowKey(d.key, i), mask.Threshold(), mask.Scale())
	}
	return x
}

func (d *dropout) Backward(dy compute.Matrix) compute.Matrix { return d.Forward(dy) }

// comparisons is the number of vectors that a comparison gives.
const comparisons = 4

// A comparison maps the rows of an answer a and its reference r to the one row [a, r, a·r, |a − r|].
type comparison struct{ x, y, dx compute.Matrix }

func (c *comparison) Forward(x compute.Matrix) compute.Matrix {
	c.x = x
	n := x.Cols
	resize(&c.y, x.Rows/2, comparisons*n)
	for e := range c.y.Rows {
		a, r, y := row(x, 2*e), row(x, 2*e+1), row(c.y, e)
		for j := range n {
			y[j] = a[j]
			y[n+j] = r[j]
			y[2*n+j] = a[j] * r[j]
			y[3*n+j] = float32(math.Abs(float64(a[j] - r[j])))
		}
	}
	return c.y
}

func (c *comparison) Backward(dy compute.Matrix) compute.Matrix {
	n := c.x.Cols
	resize(&c.dx, c.x.Rows, n)
	for e := range dy.Rows {
		a, r, d := row(c.x, 2*e), row(c.x, 2*e+1), row(dy, e)
		da, dr := row(c.dx, 2*e), row(c.dx, 2*e+1)
		for j := range n {
			dDifference := d[3*n+j] * float32(cmp.Compare(a[j], r[j]))
			da[j] = d[j] + d[2*n+j]*r[j] + dDifference
			dr[j] = d[n+j] + d[2*n+j]*a[j] - dDifference
		}
	}
	return c.dx
}

// A dense layer is F(x·Wᵀ + B).
type dense struct {
	*host
	op compute.Linear
	dx compute.Matrix
}

func applyDense(g *nn.Graph, h *host, x nn.Node, p nn.Dense, f compute.Function) nn.Node {
	block := &dense{host: h, op: compute.Linear{W: g.Param(p.W), B: g.Param(p.B), F: f}}
	return g.Apply("dense", block, x, p.W, p.B)
}

func (d *dense) Forward(x compute.Matrix) compute.Matrix {
	d.op.X = x
	resize(&d.op.Y, x.Rows, d.op.W.Rows)
	if d.op.F != compute.Identity {
		resize(&d.op.Slope, x.Rows, d.op.W.Rows)
	}
	d.device.Linear(d.op)
	return d.op.Y
}

func (d *dense) Backward(dy compute.Matrix) compute.Matrix {
	if d.op.F != compute.Identity {
		d.kernels.Mul(dy.Host, dy.Host, d.op.Slope.Host)
	}
	resize(&d.dx, d.op.X.Rows, d.op.X.Cols)
	d.device.LinearGrad(compute.LinearGrad{DX: d.dx, DY: dy, X: d.op.X, W: d.op.W, B: d.op.B})
	return d.dx
}

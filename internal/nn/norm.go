package nn

import "runexp/internal/compute"

// A norm is Norm(dropout(x) + residual). It remembers from its forward pass what its backward pass needs.
type norm struct {
	g *Graph
	compute.Norm
	y       compute.Buffer
	dropout func() compute.Dropout // may be nil
}

func (g *Graph) norm(n Norm, role string, dropout func() compute.Dropout) *norm {
	whole := g.headNorm(n, role, n.Gain.Rows)
	whole.dropout = dropout
	return whole
}

// headNorm returns a norm for each head of rows of some width.
func (g *Graph) headNorm(n Norm, role string, width int) *norm {
	op := compute.Norm{Gain: g.on(n.Gain), Bias: g.on(n.Bias), Eps: n.Eps, RMS: n.RMS}
	op.InvStd = g.alloc(compute.Float, width/n.Gain.Rows)
	return &norm{g: g, Norm: op, y: g.keep(role, width)}
}

// forward overwrites x.
func (n *norm) forward(x, residual compute.Matrix) compute.Matrix {
	n.X = x
	n.Residual = residual
	n.Y = n.y.Matrix(x.Rows, x.Cols)
	if n.dropout != nil {
		n.Dropout = n.dropout()
	}
	n.g.device.Norm(n.Norm)
	return n.Y
}

// forwardBefore leaves x as it is, and overwrites hat.
func (n *norm) forwardBefore(x compute.Matrix, hat compute.Buffer) compute.Matrix {
	n.Before = true
	return n.forward(hat.Matrix(x.Rows, x.Cols), x)
}

// byHeads views a dense matrix with a row for each head.
func (n *norm) byHeads(x compute.Matrix) compute.Matrix {
	return x.Matrix(x.Rows*x.Cols/n.Gain.Rows, n.Gain.Rows)
}

func (n *norm) forwardHeads(x compute.Matrix) compute.Matrix {
	return n.forward(n.byHeads(x), compute.Matrix{}).Matrix(x.Rows, x.Cols)
}

// backward returns x's gradient, and leaves the residual's in dy.
func (n *norm) backward(dy compute.Matrix) compute.Matrix {
	op := compute.NormGrad{Norm: n.Norm, DX: n.X}
	op.Y, op.Residual, op.Before = dy, dy, false
	n.g.device.NormGrad(op)
	return op.DX
}

// backwardBefore follows forwardBefore, and adds x's gradient to dx.
func (n *norm) backwardBefore(dy, dx compute.Matrix) {
	op := compute.NormGrad{Norm: n.Norm}
	op.Y, op.Residual = dy, dx
	n.g.device.NormGrad(op)
}

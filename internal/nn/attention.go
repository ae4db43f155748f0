package nn

import "runexp/internal/compute"

// SelfAttention is LayerNorm(x + dropout(Out(attention(QKV(x))))).
type SelfAttention struct {
	QKV, Out                  Dense
	Norm                      LayerNorm
	Heads                     int
	AttentionDropout, Dropout float32
	// FirstOnly computes the result for each example's first token alone, which
	// is all that a classifier reads of the last layer.
	FirstOnly bool
}

// Forward maps token states (tokens, hidden) to (tokens, hidden), or to (examples, hidden).
// With distances, which may be nil, the attention is disentangled.
func (a *SelfAttention) Forward(g *Graph, x Node, distances *Relative) Node {
	g.begin(a.QKV.W)
	hidden := a.Out.W.Rows
	projections := a.projectAll
	if a.FirstOnly {
		projections = a.projectFirsts
	}
	project, unproject := projections(g, hidden)
	if distances != nil {
		project, unproject = distances.project(g, a.QKV, project, unproject)
	}
	mixed, dMixed, dropout := g.keep("mixed", hidden), g.gradient("mixed", hidden), g.dropout(a.AttentionDropout)
	out := g.linear(a.Out, compute.Identity, g.keep("sum", hidden))
	norm := g.norm(a.Norm, "attended", g.dropout(a.Dropout))
	op := compute.AttentionGrad{Attention: compute.Attention{Heads: a.Heads, Stats: g.alloc(compute.Float, 2*a.Heads)}}

	forward := func(x compute.Matrix) compute.Matrix {
		residual := project(&op, x)
		op.Y, op.Dropout = mixed.Matrix(residual.Rows, hidden), dropout()
		g.device.Attention(op.Attention)
		return norm.forward(out.forward(op.Y), residual)
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		op.DY = out.backward(norm.backward(dy), dMixed, compute.Matrix{})
		return unproject(&op, dy)
	}
	return g.apply("attention", x, forward, backward, a.QKV.W, a.QKV.B, a.Out.W, a.Out.B, a.Norm.Gain, a.Norm.Bias)
}

// A projection goes forward by setting Q, K and V from x, and returns the rows of
// x that have queries. It goes backward through attention and itself, from the
// gradient of those rows, and returns x's.
type projection func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix

func (a *SelfAttention) projectAll(g *Graph, h int) (forward, backward projection) {
	qkv, gradient := g.linear(a.QKV, compute.Identity, g.keep("qkv", 3*h)), g.gradient("qkv", 3*h)
	forward = func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix {
		y := qkv.forward(x)
		op.Q, op.K, op.V = y.Columns(0, h), y.Columns(h, 2*h), y.Columns(2*h, 3*h)
		return x
	}
	backward = func(op *compute.AttentionGrad, dx compute.Matrix) compute.Matrix {
		d := gradient.Matrix(dx.Rows, 3*h)
		op.DQ, op.DK, op.DV = d.Columns(0, h), d.Columns(h, 2*h), d.Columns(2*h, 3*h)
		g.device.AttentionGrad(*op)
		return qkv.addBackward(d, dx)
	}
	return forward, backward
}

func (a *SelfAttention) projectFirsts(g *Graph, h int) (forward, backward projection) {
	q := g.linear(a.QKV, compute.Identity, g.keep("q", h)).outputs(0, h)
	kv := g.linear(a.QKV, compute.Identity, g.keep("kv", 2*h)).outputs(h, 3*h)
	firsts, dq, dkv, states := g.keep("firsts", h), g.gradient("q", h), g.gradient("qkv", 3*h), g.gradient("states", h)
	forward = func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix {
		first := firsts.Matrix(g.batch.Examples(), h)
		g.device.Firsts(first, x)
		y := kv.forward(x)
		op.Q, op.K, op.V = q.forward(first), y.Columns(0, h), y.Columns(h, 2*h)
		return first
	}
	backward = func(op *compute.AttentionGrad, dFirst compute.Matrix) compute.Matrix {
		d := dkv.Matrix(g.batch.Tokens(), 2*h)
		op.DQ, op.DK, op.DV = dq.Matrix(dFirst.Rows, h), d.Columns(0, h), d.Columns(h, 2*h)
		g.device.AttentionGrad(*op)
		dx := kv.backward(d, states, compute.Matrix{})
		g.device.FirstsGrad(dx, q.addBackward(op.DQ, dFirst))
		return dx
	}
	return forward, backward
}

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
	// Disentangled attention multiplies Q and K by the distances, so they must already have their biases.
	fuseBiases := distances == nil
	projectForward, projectBackward := projections(g, hidden, fuseBiases)
	if distances != nil {
		projectForward, projectBackward = distances.project(g, a.QKV, projectForward, projectBackward)
	}
	mixed := g.keep("mixed", hidden)
	dMixed := g.gradient("mixed", hidden)
	dropout := g.dropout(a.AttentionDropout)
	out := g.linear(a.Out, compute.Identity, g.keep("sum", hidden))
	norm := g.norm(a.Norm, "attended", g.dropout(a.Dropout))
	norm.XBias = out.fuseBias()
	var op compute.AttentionGrad // the forward pass fills in what the backward pass reads
	op.Heads = a.Heads
	op.Stats = g.alloc(compute.Float, 2*a.Heads)

	forward := func(x compute.Matrix) compute.Matrix {
		residual := projectForward(&op, x)
		op.Y = mixed.Matrix(residual.Rows, hidden)
		op.Dropout = dropout()
		g.device.Attention(op.Attention)
		return norm.forward(out.forward(op.Y), residual)
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		op.DY = out.backward(norm.backward(dy), dMixed, compute.Matrix{})
		return projectBackward(&op, dy)
	}
	return g.apply("attention", x, forward, backward, a.QKV.W, a.QKV.B, a.Out.W, a.Out.B, a.Norm.Gain, a.Norm.Bias)
}

// A projection is one direction of the layers that give Q, K and V.
//
// Forward, it sets op's Q, K and V from x, and returns the rows of x that have queries: the residual.
// Backward, it takes the residual's gradient, runs AttentionGrad, and returns the gradient of x.
type projection func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix

// projectAll gives every token a query, a key and a value, in one product. h is the hidden size.
func (a *SelfAttention) projectAll(g *Graph, h int, fuseBiases bool) (forward, backward projection) {
	qkv := g.linear(a.QKV, compute.Identity, g.keep("qkv", 3*h))
	gradient := g.gradient("qkv", 3*h)
	forward = func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix {
		if fuseBiases {
			bias := qkv.fuseBias()
			op.QBias = bias.Slice(0, h)
			op.KBias = bias.Slice(h, 2*h)
			op.VBias = bias.Slice(2*h, 3*h)
		}
		y := qkv.forward(x)
		op.Q = y.Columns(0, h)
		op.K = y.Columns(h, 2*h)
		op.V = y.Columns(2*h, 3*h)
		return x
	}
	backward = func(op *compute.AttentionGrad, dx compute.Matrix) compute.Matrix {
		d := gradient.Matrix(dx.Rows, 3*h)
		op.DQ = d.Columns(0, h)
		op.DK = d.Columns(h, 2*h)
		op.DV = d.Columns(2*h, 3*h)
		g.device.AttentionGrad(*op)
		return qkv.addBackward(d, dx)
	}
	return forward, backward
}

// projectFirsts gives every token a key and a value, and only each example's first token a query.
func (a *SelfAttention) projectFirsts(g *Graph, h int, fuseBiases bool) (forward, backward projection) {
	q := g.linear(a.QKV, compute.Identity, g.keep("q", h)).outputs(0, h)
	kv := g.linear(a.QKV, compute.Identity, g.keep("kv", 2*h)).outputs(h, 3*h)
	firsts := g.keep("firsts", h)
	dq := g.gradient("q", h)
	dkv := g.gradient("qkv", 3*h)
	states := g.gradient("states", h)
	forward = func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix {
		if fuseBiases {
			op.QBias = q.fuseBias()
			bias := kv.fuseBias()
			op.KBias = bias.Slice(0, h)
			op.VBias = bias.Slice(h, 2*h)
		}
		first := firsts.Matrix(g.batch.Examples(), h)
		g.device.Pick(first, x)
		y := kv.forward(x)
		op.Q = q.forward(first)
		op.K = y.Columns(0, h)
		op.V = y.Columns(h, 2*h)
		return first
	}
	backward = func(op *compute.AttentionGrad, dFirst compute.Matrix) compute.Matrix {
		d := dkv.Matrix(g.batch.Tokens(), 2*h)
		op.DQ = dq.Matrix(dFirst.Rows, h)
		op.DK = d.Columns(0, h)
		op.DV = d.Columns(h, 2*h)
		g.device.AttentionGrad(*op)
		dx := kv.backward(d, states, compute.Matrix{})
		g.device.PickGrad(dx, q.addBackward(op.DQ, dFirst))
		return dx
	}
	return forward, backward
}

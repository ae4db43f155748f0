package nn

import (
	"runexp/internal/compute"
	"runexp/internal/scheme"
)

// MaxClasses is the most outputs that a Head may have.
const MaxClasses = scheme.MaxClasses

// Head is Out(dropout(Norm(F(Pool(dropout(x)))))), where Norm may be absent. With no Pool it is Out(x).
type Head struct {
	Pool, Out             Dense
	Norm                  Norm
	F                     compute.Function
	InputDropout, Dropout float32
}

// Forward maps states (examples, hidden) to logits (examples, classes).
func (h *Head) Forward(g *Graph, x Node) Node {
	g.begin(h.Out.W)
	hidden := h.Out.W.Cols
	out := g.linear(h.Out, compute.Identity, g.alloc(compute.Float, h.Out.W.Rows))
	dInput := g.gradient("picked", hidden)
	if h.Pool.W == nil {
		backward := func(dy compute.Matrix) compute.Matrix { return out.backward(dy, dInput, compute.Matrix{}) }
		return g.apply("head", x, out.forward, backward, h.Params()...)
	}
	pool := g.linear(h.Pool, h.F, g.keep("pooled", hidden))
	before := g.dropout(h.InputDropout)
	after := g.dropout(h.Dropout)
	dPooled := g.gradient("pooled", hidden)
	var norm *norm
	if h.Norm.Gain != nil {
		norm = g.norm(h.Norm, "normed pool", nil)
	}

	forward := func(x compute.Matrix) compute.Matrix {
		g.drop(x, before())
		pooled := pool.forward(x)
		if norm != nil {
			pooled = norm.forward(pooled, compute.Matrix{})
		}
		g.drop(pooled, after())
		return out.forward(pooled)
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		var d compute.Matrix
		if norm == nil {
			d = out.backward(dy, dPooled, pool.Slope)
			g.drop(d, after())
		} else {
			d = out.backward(dy, dPooled, compute.Matrix{})
			g.drop(d, after())
			d = norm.backward(d)
			g.device.Multiply(d, pool.Slope)
		}
		dx := pool.backward(d, dInput, compute.Matrix{})
		g.drop(dx, before())
		return dx
	}
	return g.apply("head", x, forward, backward, h.Params()...)
}

// Params returns the head's parameters, some of which may be nil.
func (h *Head) Params() []*Param {
	return []*Param{h.Pool.W, h.Pool.B, h.Norm.Gain, h.Norm.Bias, h.Out.W, h.Out.B}
}

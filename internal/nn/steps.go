package nn

import "runexp/internal/compute"

// This file has the blocks that are one layer each.

// A Step is a block of a model, which is a sequence of them.
type Step interface {
	Forward(g *Graph, x Node) Node
}

// Chain adds one step after another to the graph.
func Chain(g *Graph, x Node, steps []Step) Node {
	for _, step := range steps {
		x = step.Forward(g, x)
	}
	return x
}

// A Projection maps states (tokens, in) to x·Wᵀ + B, (tokens, out). It widens narrow embeddings.
type Projection struct{ Dense }

// Forward implements Step.
func (p *Projection) Forward(g *Graph, x Node) Node {
	g.begin(p.W)
	layer := g.linear(p.Dense, compute.Identity, g.keep("projected", p.W.Rows))
	dx := g.gradient("narrow", p.W.Cols)
	backward := func(dy compute.Matrix) compute.Matrix { return layer.backward(dy, dx, compute.Matrix{}) }
	return g.apply("projection", x, layer.forward, backward, p.W, p.B)
}

// FinalNorm is dropout(Norm(x)). It follows the last of the blocks whose norms come before.
type FinalNorm struct {
	Norm    Norm
	Dropout float32
}

// Forward implements Step.
func (f *FinalNorm) Forward(g *Graph, x Node) Node {
	g.begin(f.Norm.Gain)
	hat := g.keep("hat", f.Norm.Gain.Rows)
	norm := g.norm(f.Norm, "final", nil)
	dropout := g.dropout(f.Dropout)
	forward := func(x compute.Matrix) compute.Matrix {
		y := norm.forwardBefore(x, hat)
		g.drop(y, dropout())
		return y
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		g.drop(dy, dropout())
		return norm.backward(dy)
	}
	return g.apply("final norm", x, forward, backward, f.Norm.Gain, f.Norm.Bias)
}

// A Pool maps token states (tokens, hidden) to (examples, hidden): to their mean, or else to the picked token's.
type Pool struct {
	Hidden int
	Mean   bool
}

// Forward implements Step.
func (p *Pool) Forward(g *Graph, x Node) Node {
	pooled := g.alloc(compute.Activation, p.Hidden)
	dStates := g.gradient("states", p.Hidden)
	forward := func(x compute.Matrix) compute.Matrix {
		if !p.Mean {
			return g.pick(pooled, x)
		}
		y := pooled.Matrix(g.batch.Examples(), p.Hidden)
		g.device.Mean(y, x)
		return y
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		dx := dStates.Matrix(g.batch.Tokens(), p.Hidden)
		if p.Mean {
			g.device.MeanGrad(dx, dy)
		} else {
			g.device.Zero(dx.Buffer)
			g.device.PickGrad(dx, dy)
		}
		return dx
	}
	return g.apply("pool", x, forward, backward)
}

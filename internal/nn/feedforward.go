package nn

import (
	"cmp"

	"runexp/internal/compute"
)

// FeedForward is Out(F(In(x))), with a shortcut round it.
type FeedForward struct {
	In, Out Dense
	F       compute.Function // GELU, unless it is set
	// Gated says that In gives a and b side by side, and that Out reads F(a)·b.
	Gated bool
	// InnerDropout, if set, is the rate of a dropout before Out.
	InnerDropout *float32
	Shortcut
}

// Forward maps states (rows, hidden) to (rows, hidden).
func (f *FeedForward) Forward(g *Graph, x Node) Node {
	g.begin(f.In.W)
	wide := f.Out.W.Cols
	gate := compute.Gate{F: cmp.Or(f.F, compute.GELU)}
	activated := g.keep("wide", wide)
	dWide := g.gradient("wide", wide)
	var in *linear
	if f.Gated {
		in = g.linear(f.In, compute.Identity, g.keep("gate", 2*wide))
	} else {
		in = g.linear(f.In, gate.F, activated)
	}
	inner := g.optionalDropout(f.InnerDropout)
	shortcut := g.shortcut(f.Shortcut, f.Out, "states")
	if !f.Gated && f.InnerDropout == nil {
		in.fuseBiasGrad(shortcut.out)
	}

	forward := func(x compute.Matrix) compute.Matrix {
		y := in.forward(shortcut.enter(x))
		if f.Gated {
			gate.X = y
			gate.Y = activated.Matrix(y.Rows, wide)
			g.device.Gate(gate)
			y = gate.Y
		}
		g.drop(y, inner())
		return shortcut.leave(y, x)
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		dIn := shortcut.leaveGrad(dy, dWide, in.Slope)
		g.drop(dIn, inner())
		if f.Gated {
			gate.Y = dIn
			g.device.GateGrad(gate)
			dIn = gate.X
		}
		dInput := shortcut.inputGrad(dy)
		in.addBackward(dIn, dInput)
		return shortcut.enterGrad(dInput, dy)
	}
	return g.apply("feed-forward", x, forward, backward, f.In.W, f.In.B, f.Out.W, f.Out.B, f.Norm.Gain, f.Norm.Bias)
}

package nn

import "runexp/internal/compute"

// Attention is Out(attention(Q(x), K(x), V(x))), with a shortcut round it.
type Attention struct {
	// QKV gives the queries, the keys and the values side by side. Where those differ in shape or in their input, Q and
	// KV are given in its place.
	QKV, Q, KV Dense
	Out        Dense
	Shortcut

	Heads    int
	Unscaled bool
	compute.Reach
	AttentionDropout float32
	// Cross takes the keys and the values from the encoder's output. See Decoder.
	Cross bool
	// Picks computes the result only for each example's picked token, which is all that a classifier reads of the last
	// layer.
	Picks bool

	// QNorm and KNorm, if given, norm each head's queries and keys.
	QNorm, KNorm Norm

	// At most one of these tells the positions.
	Rotary       *Rotary
	Buckets      *Buckets
	Disentangled bool // by Distances, as in DeBERTa
	XL           *XL  // by Sinusoids, as in XLNet
}

// Forward maps states (rows, hidden) to (rows, hidden), or to (examples, hidden).
func (a *Attention) Forward(g *Graph, x Node) Node {
	g.begin(a.Out.W)
	hidden, inner := a.Out.W.Rows, a.Out.W.Cols
	picks := a.Picks && !g.everyToken
	op := &compute.AttentionGrad{} // the forward pass fills in what the backward pass reads
	op.Heads, op.Unscaled, op.Reach = a.Heads, a.Unscaled, a.Reach
	op.Stats = g.alloc(compute.Float, 2*a.Heads)
	projections := a.project(g, op, picks)
	positions := a.position(g, op)
	mixed := g.keep("mixed", inner)
	dMixed := g.gradient("mixed", inner)
	dropout := g.dropout(a.AttentionDropout)
	role := "attended"
	if a.Cross {
		role = "crossed"
	}
	shortcut := g.shortcut(a.Shortcut, a.Out, role)
	memory := g.memory
	var picked, pickedResidual, dStates compute.Buffer
	if picks {
		picked = g.keep("picked", hidden)
		dStates = g.gradient("states", hidden)
	}
	if picks && a.Before {
		pickedResidual = g.share("picked residual", hidden)
	}

	forward := func(residual compute.Matrix) compute.Matrix {
		queried := shortcut.enter(residual)
		keyed := queried
		switch {
		case a.Cross:
			keyed = memory.states
		case picks && a.Before:
			queried = g.pick(picked, keyed)
			residual = g.pick(pickedResidual, residual)
		case picks:
			queried = g.pick(picked, keyed)
			residual = queried
		}
		projections.forward(queried, keyed)
		positions.forward()
		op.Y = mixed.Matrix(queried.Rows, inner)
		op.Dropout = dropout()
		g.device.Attention(op.Attention)
		return shortcut.leave(op.Y, residual)
	}
	backward := func(dy compute.Matrix) compute.Matrix {
		op.DY = shortcut.leaveGrad(dy, dMixed, compute.Matrix{})
		projections.prepareGrads()
		g.device.AttentionGrad(*op)
		positions.backward()
		dQueried := shortcut.inputGrad(dy)
		switch {
		case a.Cross:
			projections.backward(dQueried, &memory.gradient)
		case picks:
			dKeyed := &gradient{Matrix: dStates.Matrix(g.batch.Tokens(), hidden)}
			projections.backward(dQueried, dKeyed)
			g.device.PickGrad(dKeyed.Matrix, dQueried.Matrix)
			return shortcut.enterPickedGrad(dKeyed.Matrix, dy)
		default:
			projections.backward(dQueried, dQueried)
		}
		return shortcut.enterGrad(dQueried, dy)
	}
	return g.apply("attention", x, forward, backward, a.params()...)
}

func (a *Attention) params() []*Param {
	all := []*Param{
		a.QKV.W, a.QKV.B, a.Q.W, a.Q.B, a.KV.W, a.KV.B, a.Out.W, a.Out.B,
		a.Norm.Gain, a.Norm.Bias, a.QNorm.Gain, a.KNorm.Gain,
	}
	if a.Buckets != nil {
		all = append(all, a.Buckets.Table)
	}
	if a.XL != nil {
		all = append(all, a.XL.Distances.W, a.XL.Segments, a.XL.PositionBias, a.XL.SegmentBias)
	}
	return all
}

// pick copies each example's picked row of x into a buffer.
func (g *Graph) pick(into compute.Buffer, x compute.Matrix) compute.Matrix {
	y := into.Matrix(g.batch.Examples(), x.Cols)
	g.device.Pick(y, x)
	return y
}

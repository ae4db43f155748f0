package nn

import "runexp/internal/compute"

// This file has the linear layers that give attention its inputs.

// A source is what a projection reads.
type source uint8

const (
	ofQueries   source = iota
	ofKeys             // the same, unless the block picks or crosses
	ofDistances        // a Relative
)

// An input is one of the matrices that attention takes, and its gradient.
type input struct{ value, grad *compute.Matrix }

// A projection is a linear layer whose outputs are some inputs of equal width, side by side.
type projection struct {
	*linear
	source    source
	inputs    []input
	dy        compute.Buffer
	distances *Relative
}

type projections []*projection

// project returns the layers in the order in which they run.
func (a *Attention) project(g *Graph, op *compute.AttentionGrad, picks bool) (all projections) {
	q, k, v := input{&op.Q, &op.DQ}, input{&op.K, &op.DK}, input{&op.V, &op.DV}
	add := func(role string, from source, d Dense, lo, hi int, inputs ...input) *projection {
		l := g.linear(d, compute.Identity, g.keep(role, hi-lo)).outputs(lo, hi)
		l.ofDistances = from == ofDistances
		p := &projection{linear: l, source: from, inputs: inputs, dy: g.gradient(role, hi-lo)}
		all = append(all, p)
		return p
	}
	inner := a.Out.W.Cols
	switch {
	case a.QKV.W != nil && !picks:
		add("qkv", ofQueries, a.QKV, 0, 3*inner, q, k, v)
	case a.QKV.W != nil:
		add("kv", ofKeys, a.QKV, inner, 3*inner, k, v)
		add("q", ofQueries, a.QKV, 0, inner, q)
	case a.KNorm.Gain != nil: // a norm needs its rows to be dense
		add("k", ofKeys, a.KV, 0, a.KV.W.Rows/2, k)
		add("v", ofKeys, a.KV, a.KV.W.Rows/2, a.KV.W.Rows, v)
		add("q", ofQueries, a.Q, 0, inner, q)
	default:
		add("kv", ofKeys, a.KV, 0, a.KV.W.Rows, k, v)
		add("q", ofQueries, a.Q, 0, inner, q)
	}
	if a.fusesBiases() {
		all.fuseBiases(op)
	}
	if a.XL != nil {
		add("position q", ofQueries, Dense{a.Q.W, a.XL.PositionBias}, 0, inner, input{&op.PositionQ, &op.DPositionQ})
		add("segment q", ofQueries, Dense{a.Q.W, a.XL.SegmentBias}, 0, inner, input{&op.SegmentQ, &op.DSegmentQ})
	}
	if a.XL == nil && !a.Disentangled {
		return all
	}

	distances := g.nextDistances()
	restore := g.withRows(distances.maxRows)
	defer restore()
	pq, pk := input{&op.PQ, &op.DPQ}, input{&op.PK, &op.DPK}
	if a.XL != nil {
		add("pk", ofDistances, a.XL.Distances, 0, inner, pk).distances = distances
	} else { // they come from the layers that give Q and K
		add("pqk", ofDistances, a.QKV, 0, 2*inner, pq, pk).distances = distances
	}
	return all
}

// fusesBiases reports whether Q, K and V have biases that attention can add.
func (a *Attention) fusesBiases() bool {
	biased := a.QKV.B != nil || a.Q.B != nil && a.KV.B != nil && a.KV.W.Rows == 2*a.Q.W.Rows
	positioned := a.Rotary != nil || a.Buckets != nil || a.Disentangled || a.XL != nil
	return biased && !positioned && a.Reach == compute.Reach{} && a.QNorm.Gain == nil
}

func (all projections) fuseBiases(op *compute.AttentionGrad) {
	biasOf := map[*compute.Matrix]*compute.Param{&op.Q: &op.QBias, &op.K: &op.KBias, &op.V: &op.VBias}
	for _, p := range all {
		bias := p.fuseBias()
		width := bias.Rows / len(p.inputs)
		for i, in := range p.inputs {
			*biasOf[in.value] = bias.Slice(i*width, (i+1)*width)
		}
	}
}

// part returns the columns of one of the projection's inputs.
func (p *projection) part(m compute.Matrix, i int) compute.Matrix {
	width := m.Cols / len(p.inputs)
	return m.Columns(i*width, (i+1)*width)
}

func (all projections) forward(queried, keyed compute.Matrix) {
	for _, p := range all {
		x := queried
		switch p.source {
		case ofKeys:
			x = keyed
		case ofDistances:
			x = p.distances.Matrix
		}
		y := p.forward(x)
		for i, in := range p.inputs {
			*in.value = p.part(y, i)
		}
	}
}

// prepareGrads tells attention where to put its inputs' gradients.
func (all projections) prepareGrads() {
	for _, p := range all {
		for i, in := range p.inputs {
			*in.grad = p.part(p.dy.Matrix(p.Y.Rows, p.Y.Cols), i)
		}
	}
}

func (all projections) backward(dQueried, dKeyed *gradient) {
	for _, p := range all {
		dx := dQueried
		switch p.source {
		case ofKeys:
			dx = dKeyed
		case ofDistances:
			dx = p.distances.gradient()
		}
		p.addBackward(p.dy.Matrix(p.Y.Rows, p.Y.Cols), dx)
	}
}

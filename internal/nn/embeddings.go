package nn

import "runexp/internal/compute"

// Embeddings is dropout(Norm(word + position + segment)) for each token.
type Embeddings struct {
	Words, Positions, Segments *Param // the last two may be nil
	Norm                       Norm   // may be absent
	Dropout                    float32
}

// Forward maps the batch to token states (tokens, hidden). It follows Graph.Start.
func (e *Embeddings) Forward(g *Graph, start Node) Node {
	embed, embedGrad := e.build(g, "embedded")
	forward := func(compute.Matrix) compute.Matrix { return embed(g.batch.Tokens()) }
	backward := func(dy compute.Matrix) compute.Matrix {
		embedGrad(dy)
		return compute.Matrix{}
	}
	return g.apply("embeddings", start, forward, backward, e.params()...)
}

func (e *Embeddings) params() []*Param {
	return []*Param{e.Words, e.Positions, e.Segments, e.Norm.Gain, e.Norm.Bias}
}

// build returns the two passes over the batch that is loaded. The result is in the buffer of a role.
func (e *Embeddings) build(
	g *Graph, role string,
) (forward func(tokens int) compute.Matrix, backward func(compute.Matrix)) {
	g.begin(e.Words)
	hidden := e.Words.Cols
	var sum compute.Buffer
	var norm *norm
	if e.Norm.Gain == nil {
		sum = g.share(role, hidden)
	} else {
		sum = g.keep("sum", hidden)
		norm = g.norm(e.Norm, role, nil)
	}
	dropout := g.dropout(e.Dropout)
	op := compute.Embed{Words: g.on(e.Words), Positions: g.on(e.Positions), Segments: g.on(e.Segments)}

	forward = func(tokens int) compute.Matrix {
		op.X = sum.Matrix(tokens, hidden)
		g.device.Embed(op)
		y := op.X
		if norm != nil {
			y = norm.forward(y, compute.Matrix{})
		}
		g.drop(y, dropout())
		return y
	}
	backward = func(dy compute.Matrix) {
		g.drop(dy, dropout())
		op.X = dy
		if norm != nil {
			op.X = norm.backward(dy)
		}
		g.device.EmbedGrad(op)
	}
	return forward, backward
}

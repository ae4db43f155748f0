package nn

import "runexp/internal/compute"

// Distances is DeBERTa's embedding of how far a key lies after a query:
// dropout(LayerNorm(Table[Row(distance)])), with a mask of its own for each layer.
type Distances struct {
	Table   *Param
	Row     func(distance int) int
	Norm    LayerNorm
	Dropout float32
	Longest int // the most tokens in an example
}

// A Relative is what Distances gives one layer: a row for each distance that the batch has, from
// the lowest on. The layer's backward pass replaces it with its gradient.
type Relative struct {
	compute.Matrix
	maxRows int
	learns  bool // the table does, so it needs the gradient
}

// distancesIn returns the number of distances among so many tokens, 2·tokens - 1, rounded up to
// a multiple of 8, which suits a GPU's products.
func distancesIn(tokens int) int { return (tokens + 3) / 4 * 8 }

// Forward passes x on as it is, and fills inputs, which has a place for each layer.
func (d *Distances) Forward(g *Graph, x Node, inputs []*Relative) Node {
	g.begin(d.Table)
	restore := g.withRows(distancesIn(d.Longest))
	defer restore()
	hidden := d.Table.Cols
	op := compute.Embed{Words: g.on(d.Table)}
	rows := g.keep("distances", hidden)
	norm := g.norm(d.Norm, "normed distances", nil)
	copies := make([]compute.Buffer, len(inputs))
	dropouts := make([]func() compute.Dropout, len(inputs))
	for i := range inputs {
		inputs[i] = &Relative{maxRows: g.rows, learns: g.learns}
		dropouts[i] = g.dropout(d.Dropout)
		if g.learning != nil {
			copies[i] = g.alloc(compute.Activation, hidden)
		}
	}

	// The distances are a batch of their own, each an example of one token. Its key follows
	// from its row of the table, so its masks are the same in every batch of an update.
	var batch compute.Batch
	forward := func(x compute.Matrix) compute.Matrix {
		n := distancesIn(g.batch.Longest())
		batch.Reset()
		for m := range n {
			row := d.Row(m - n/2)
			batch.Add([]int32{int32(row)}, 0, 1, 0, compute.Mix(g.batch.Key+uint32(row)*compute.Golden))
		}
		g.device.Load(&batch)
		op.X = rows.Matrix(n, hidden)
		g.device.Embed(op)
		y := norm.forward(op.X, compute.Matrix{})
		for i := range inputs {
			inputs[i].Matrix = y
			if g.learning != nil {
				inputs[i].Matrix = copies[i].Matrix(n, hidden)
				g.device.Dropout(inputs[i].Matrix, y, dropouts[i]())
			}
		}
		g.device.Load(g.batch)
		return x
	}
	backward := func(dx compute.Matrix) compute.Matrix {
		g.device.Load(&batch)
		for i, input := range inputs {
			g.drop(input.Matrix, dropouts[i]())
			if i > 0 {
				// Every token of this batch is an example's first, so PickGrad adds whole matrices.
				g.device.PickGrad(inputs[0].Matrix, input.Matrix)
			}
		}
		op.X = norm.backward(inputs[0].Matrix)
		g.device.EmbedGrad(op)
		g.device.Load(g.batch)
		return dx
	}
	return g.apply("distances", x, forward, backward, d.Table, d.Norm.Gain, d.Norm.Bias)
}

// project adds PQ and PK to a projection. They come from the layers that give Q and K.
func (r *Relative) project(g *Graph, qkv Dense, forward, backward projection) (projection, projection) {
	restore := g.withRows(r.maxRows)
	defer restore()
	h := qkv.W.Cols
	pqk := g.linear(qkv, compute.Identity, g.keep("pqk", 2*h)).outputs(0, 2*h)
	gradient := g.gradient("pqk", 2*h)
	withForward := func(op *compute.AttentionGrad, x compute.Matrix) compute.Matrix {
		y := pqk.forward(r.Matrix)
		op.PQ, op.PK = y.Columns(0, h), y.Columns(h, 2*h)
		return forward(op, x)
	}
	withBackward := func(op *compute.AttentionGrad, dx compute.Matrix) compute.Matrix {
		grad := compute.LinearGrad{DY: gradient.Matrix(r.Rows, 2*h)}
		op.DPQ = grad.DY.Columns(0, h)
		op.DPK = grad.DY.Columns(h, 2*h)
		if r.learns {
			grad.DX = r.Matrix
		}
		dx = backward(op, dx)
		pqk.grad(grad)
		return dx
	}
	return withForward, withBackward
}

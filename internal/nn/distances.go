package nn

import (
	"math"

	"runexp/internal/compute"
)

// Distances is DeBERTa's embedding of how far a key lies after a query:
// dropout(LayerNorm(Table[Row(distance)])), with a mask of its own for each layer.
type Distances struct {
	Table   *Param
	Row     func(distance int) int
	Norm    Norm
	Dropout float32
	Longest int // the most tokens in an example
	Layers  int
}

// A Relative is what Distances or Sinusoids gives one layer: a row for each distance that the batch has, from
// the lowest on. If it learns, the layer's backward pass replaces it with its gradient.
type Relative struct {
	compute.Matrix
	maxRows int
	learns  bool // the table does, so it needs the gradient
}

func (r *Relative) gradient() *gradient {
	if r.learns {
		return &gradient{Matrix: r.Matrix}
	}
	return new(gradient)
}

// distancesIn returns the number of distances among so many tokens, 2·tokens - 1, rounded up to
// a multiple of 8, which suits a GPU's products.
func distancesIn(tokens int) int { return (tokens + 3) / 4 * 8 }

// loadDistances makes the distances of the graph's batch a batch of their own, each an example of one token. Its key
// follows from its row of a table, so its masks are the same in every batch of an update.
func (g *Graph) loadDistances(b *compute.Batch, rowOf func(distance int) int) {
	n := distancesIn(g.batch.Longest())
	b.Reset()
	for m := range n {
		row := rowOf(m - n/2)
		b.Add([]int32{int32(row)}, 0, 1, 0, compute.Mix(g.batch.Key+uint32(row)*compute.Golden))
	}
	g.device.Load(b)
}

// Forward passes x on as it is.
func (d *Distances) Forward(g *Graph, x Node) Node {
	inputs := make([]*Relative, d.Layers)
	taken := 0
	g.nextDistances = func() *Relative {
		taken++
		return inputs[taken-1]
	}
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

	var batch compute.Batch
	forward := func(x compute.Matrix) compute.Matrix {
		g.loadDistances(&batch, d.Row)
		n := batch.Tokens()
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

// Sinusoids is XLNet's embedding of how far a key lies after a query. It is fixed, and all layers read it through one
// dropout.
type Sinusoids struct {
	Hidden   int
	Farthest int // unless it is 0, distances are cut to this
	Dropout  float32
	Longest  int
}

// Forward passes x on as it is.
func (s *Sinusoids) Forward(g *Graph, x Node) Node {
	all := distancesIn(s.Longest)
	table := g.constant(s, compute.Float, all, s.Hidden, func(m int, row []float32) { s.fill(row, all/2-m) })
	restore := g.withRows(all)
	defer restore()
	rows := g.alloc(compute.Activation, s.Hidden)
	dropout := g.dropout(s.Dropout)
	input := &Relative{maxRows: all}
	g.nextDistances = func() *Relative { return input }

	var batch compute.Batch
	forward := func(x compute.Matrix) compute.Matrix {
		g.loadDistances(&batch, func(distance int) int { return all/2 + distance })
		input.Matrix = rows.Matrix(batch.Tokens(), s.Hidden)
		g.device.Embed(compute.Embed{X: input.Matrix, Words: compute.Param{Value: table.Buffer, Rows: all, Cols: s.Hidden}})
		g.drop(input.Matrix, dropout())
		g.device.Load(g.batch)
		return x
	}
	return g.apply("sinusoids", x, forward, func(dx compute.Matrix) compute.Matrix { return dx })
}

// fill sets the sines and then the cosines for a query that lies so far after its key.
func (s *Sinusoids) fill(row []float32, distance int) {
	if s.Farthest > 0 {
		distance = min(max(distance, -s.Farthest), s.Farthest)
	}
	half := len(row) / 2
	for i := range half {
		frequency := float32(math.Pow(10000, -float64(i)/float64(half)))
		sin, cos := math.Sincos(float64(float32(distance) * frequency))
		row[i], row[half+i] = float32(sin), float32(cos)
	}
}

package conformance

import (
	"math"

	"runexp/internal/compute"
)

// This file tests Frozen buffers, and the adapters that are added beside them.

func (c *trial) frozenParam(rows, cols int, deviation float64) param {
	value := c.array(compute.Frozen, rows, cols, deviation)
	return param{Param: compute.Param{Value: value.Buffer, Rows: rows, Cols: cols}, value: value}
}

// frozenMemory writes values that need rounding, to all but a buffer's first element.
func frozenMemory(c *trial) {
	x := c.array(compute.Frozen, 1, 1+c.In, 1)
	if x.Size != 2 {
		c.Errorf("an element takes %d bytes, want 2", x.Size)
	}
	values := make([]float32, c.In)
	for j := range values {
		values[j] = float32(c.random.NormFloat64())
		x.at[0][1+j] = float64(compute.FromBF16(compute.ToBF16(values[j])))
	}
	c.d.Write(x.Slice(1, x.Len), values)
	c.expectWithin(0, "values", x, x.at.element)
}

func frozenEmbed(c *trial) {
	b := &c.batch
	words := c.frozenParam(vocabulary, c.Out, 1)
	positions := c.param(b.Tokens()+2, c.Out, 1)
	x := c.activation(b.Tokens(), c.Out)
	c.d.Embed(compute.Embed{X: x.Matrix, Words: words.Param})
	c.expectWithin(0, "words alone", x, func(i, j int) float64 { return words.value.at[b.Words[i]][j] })
	c.d.Embed(compute.Embed{X: x.Matrix, Words: words.Param, Positions: positions.Param})
	c.expect("x", x, func(i, j int) float64 {
		return words.value.at[b.Words[i]][j] + positions.value.at[b.Positions[i]][j]
	})
}

// frozenLinear takes the rows of a matrix after its first. The second round fails if the device keeps a stale copy.
func frozenLinear(c *trial) {
	n := c.batch.Tokens()
	deviation := 1 / math.Sqrt(float64(c.In))
	all := c.frozenParam(1+c.Out, c.In, deviation)
	w := all.Slice(1, all.Rows)
	b := c.param(c.Out, 1, 1)
	for _, add := range []bool{false, true} {
		weights := all.value.at[1:]
		l := layer{x: c.activation(n, c.In), y: c.activation(n, c.Out), dx: c.activation(n, c.In), dy: c.activation(n, c.Out)}
		c.d.Linear(compute.Linear{Y: l.y.Matrix, X: l.x.Matrix, W: w, B: b.Param})
		c.d.LinearGrad(compute.LinearGrad{DX: l.dx.Matrix, DY: l.dy.Matrix, X: l.x.Matrix, W: w, Add: add})
		c.expect("y", l.y, func(i, j int) float64 { return b.value.at[j][0] + dot(l.x.at[i], weights[j]) })
		c.expect("dx", l.dx, func(i, j int) float64 {
			s := sum(c.Out, func(k int) float64 { return l.dy.at[i][k] * weights[k][j] })
			if add {
				s += l.dx.at[i][j]
			}
			return s
		})
		next := c.array(compute.Float, all.Rows, all.Cols, deviation)
		c.d.Write(all.Value, c.read(next.Buffer))
		all.value.at = next.at
	}
}

// adapt adds one adapter, and three, in both passes. adapters checks their own gradients.
func adapt(c *trial) {
	const scale = 1.5
	n := c.batch.Tokens()
	rank := 1 + c.Head%9
	x := c.activation(n, c.In)
	for _, count := range []int{1, 3} {
		all, adapters := c.adapters(count, rank)
		y, dy, dx := c.activation(n, count*c.Out), c.activation(n, count*c.Out), c.activation(n, c.In)
		low := c.activation(n, count*rank).Buffer
		c.d.Adapt(compute.Adapt{Y: y.Matrix, X: x.Matrix, Adapters: adapters, Scale: scale, Low: low})
		c.d.AdapterGrad(compute.AdapterGrad{
			DX:       dx.Matrix,
			DY:       dy.Matrix,
			X:        x.Matrix,
			Adapters: adapters,
			Scale:    scale,
			Low:      low,
			DLow:     c.activation(n, count*rank).Buffer,
		})
		for i, values := range all.value.at {
			for r := range rank {
				a := values[r*c.In:][:c.In]
				b := fill(1, c.Out, func(_, k int) float64 { return values[rank*c.In+k*rank+r] })[0]
				for t := range n {
					addTimes(y.at[t][i*c.Out:][:c.Out], scale*dot(x.at[t], a), b)
					addTimes(dx.at[t], scale*dot(b, dy.at[t][i*c.Out:]), a)
				}
			}
		}
		c.expectWithin(c.adapterTolerance(), "y", y, y.at.element)
		c.expectWithin(c.adapterTolerance(), "dx", dx, dx.at.element)
	}
}

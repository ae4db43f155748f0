package conformance

import (
	"math"
	"slices"

	"runexp/internal/compute"
)

func memory(c *trial) {
	for _, t := range []compute.Type{compute.Float, compute.Weight, compute.Activation} {
		x, y := c.array(t, c.In, 3, 1), c.array(t, c.In, 3, 1)
		c.d.Copy(y.Buffer, x.Buffer)
		c.d.Zero(x.Buffer)
		c.expectWithin(0, "copy", y, func(i, j int) float64 { return x.at[i][j] })
		c.expectWithin(0, "zeroed", x, func(int, int) float64 { return 0 })
	}
}

func embed(c *trial) {
	b := &c.batch
	words := c.param(vocabulary, c.Out, 1)
	positions := c.param(b.Tokens()+2, c.Out, 1)
	segments := c.param(2, c.Out, 1)
	x := c.activation(b.Tokens(), c.Out)
	dx := c.activation(b.Tokens(), c.Out)
	op := compute.Embed{X: x.Matrix, Words: words.Param, Positions: positions.Param, Segments: segments.Param}
	c.d.Embed(op)
	c.expect("x", x, func(i, j int) float64 {
		return words.value.at[b.Words[i]][j] + positions.value.at[b.Positions[i]][j] + segments.value.at[b.Segments[i]][j]
	})
	op.X = dx.Matrix
	c.d.EmbedGrad(op)
	check := func(name string, table param, rows []int32) {
		for i, r := range rows {
			for j := range c.Out {
				table.grad.at[r][j] += dx.at[i][j]
			}
		}
		c.expect(name, table.grad, func(i, j int) float64 { return table.grad.at[i][j] })
	}
	check("words", words, b.Words)
	check("positions", positions, b.Positions)
	check("segments", segments, b.Segments)

	alone := compute.Embed{X: x.Matrix, Words: words.Param}
	c.d.Embed(alone)
	c.expect("x of words alone", x, func(i, j int) float64 { return words.value.at[b.Words[i]][j] })
	alone.X = dx.Matrix
	c.d.EmbedGrad(alone)
	check("words alone", words, b.Words)
}

func apply(f compute.Function, x float64) (y, slope float64) {
	switch f {
	case compute.GELU:
		phi := (1 + math.Erf(x/math.Sqrt2)) / 2
		return x * phi, phi + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi)
	case compute.Tanh:
		return math.Tanh(x), 1 - math.Tanh(x)*math.Tanh(x)
	case compute.TanhGELU:
		scale := math.Sqrt(2 / math.Pi)
		t := math.Tanh(scale * (x + 0.044715*x*x*x))
		return x * (1 + t) / 2, (1+t)/2 + x*(1-t*t)*scale*(1+3*0.044715*x*x)/2
	case compute.ReLU:
		if x > 0 {
			return x, 1
		}
		return 0, 0
	default:
		return x, 1
	}
}

func linear(c *trial) {
	n := c.batch.Tokens()
	deviation := 1 / math.Sqrt(float64(c.In))
	x := c.activation(n, c.In)
	w := c.param(c.Out, c.In, deviation)
	b := c.param(c.Out, 1, 1)
	for _, f := range []compute.Function{compute.Identity, compute.GELU, compute.Tanh, compute.TanhGELU} {
		z := fill(n, c.Out, func(i, j int) float64 {
			return b.value.at[j][0] + sum(c.In, func(k int) float64 { return x.at[i][k] * w.value.at[j][k] })
		})
		value := func(i, j int) float64 { y, _ := apply(f, z[i][j]); return y }
		y := c.activation(n, c.Out)
		other := c.activation(n, c.Out)
		op := compute.Linear{Y: y.Matrix, X: x.Matrix, W: w.Param, B: b.Param, F: f}
		c.d.Linear(op)
		c.expect("y", y, value)
		if f == compute.Identity {
			y = c.array(compute.Float, n, c.Out, 1)
		} else {
			y = c.activation(n, c.Out)
			op.Slope = other.Matrix
		}
		op.Y = y.Matrix
		c.d.Linear(op)
		c.expect("second y", y, value)
		if f != compute.Identity {
			c.expect("slope", other, func(i, j int) float64 { _, s := apply(f, z[i][j]); return s })
		}
		// The next round fails if the device keeps a stale copy of the weights.
		next := c.array(compute.Float, c.Out, c.In, deviation)
		c.d.Copy(w.Value, next.Buffer)
		w.value.at = next.at
	}
}

// relu has a trial of its own, because rounding could put a sum on either side of the jump in its slope.
// Its weights are the identity matrix and its biases 0, so each sum is exact.
func relu(c *trial) {
	n := c.batch.Tokens()
	x := c.activation(n, c.Out)
	w := c.param(c.Out, c.Out, 1)
	b := c.param(c.Out, 1, 1)
	identity := make([]float32, c.Out*c.Out)
	for i := range c.Out {
		identity[i*c.Out+i] = 1
	}
	c.d.Write(w.Value, identity)
	c.d.Zero(b.Value)
	y := c.activation(n, c.Out)
	slope := c.activation(n, c.Out)
	c.d.Linear(compute.Linear{Y: y.Matrix, X: x.Matrix, W: w.Param, B: b.Param, F: compute.ReLU, Slope: slope.Matrix})
	c.expect("y", y, func(i, j int) float64 { return max(0, x.at[i][j]) })
	c.expectWithin(0, "slope", slope, func(i, j int) float64 { _, s := apply(compute.ReLU, x.at[i][j]); return s })
}

func linearGrad(c *trial) {
	n := c.batch.Tokens()
	for variant := range 3 {
		x := c.activation(n, c.In)
		dy := c.activation(n, c.Out)
		dx := c.activation(n, c.In)
		slope := c.activation(n, c.In)
		w, b := c.param(c.Out, c.In, 0.2), c.param(c.Out, 1, 1)
		op := compute.LinearGrad{DX: dx.Matrix, DY: dy.Matrix, X: x.Matrix, W: w.Param, B: b.Param, Add: variant == 1}
		if variant == 2 {
			op.Slope = slope.Matrix
		}
		c.d.LinearGrad(op)
		c.expect("dx", dx, func(i, j int) float64 {
			s := sum(c.Out, func(k int) float64 { return dy.at[i][k] * w.value.at[k][j] })
			return []float64{s, s + dx.at[i][j], s * slope.at[i][j]}[variant]
		})
		c.expect("dw", w.grad, func(i, j int) float64 {
			return w.grad.at[i][j] + sum(n, func(k int) float64 { return dy.at[k][i] * x.at[k][j] })
		})
		c.expect("db", b.grad, func(i, _ int) float64 {
			return b.grad.at[i][0] + sum(n, func(k int) float64 { return dy.at[k][i] })
		})
	}
}

func norm(c *trial) {
	const eps = 1e-5
	cols := c.Out + 2
	for variant, n := range c.rowCounts() {
		x := c.activation(n, cols)
		y := c.activation(n, cols)
		residual := c.activation(n, cols)
		invStd := c.array(compute.Float, n, 1, 1)
		gain, bias := c.param(cols, 1, 1), c.param(cols, 1, 1)
		op := compute.Norm{Y: y.Matrix, X: x.Matrix, InvStd: invStd.Buffer, Gain: gain.Param, Bias: bias.Param, Eps: eps}
		s := x.at
		if (variant+len(c.Lengths))%2 == 1 {
			op.Residual = residual.Matrix
			op.Dropout = compute.Dropout{Rate: 0.25, Site: 3}
			s = fill(n, cols, func(i, j int) float64 { return x.at[i][j]*c.rowMask(op.Dropout, n, i, j) + residual.at[i][j] })
		}
		mean := func(f func(j int) float64) float64 { return sum(cols, f) / float64(cols) }
		centre := fill(n, 1, func(i, _ int) float64 { return mean(func(j int) float64 { return s[i][j] }) })
		inv := fill(n, 1, func(i, _ int) float64 {
			return 1 / math.Sqrt(eps+mean(func(j int) float64 { return (s[i][j] - centre[i][0]) * (s[i][j] - centre[i][0]) }))
		})
		hat := fill(n, cols, func(i, j int) float64 { return (s[i][j] - centre[i][0]) * inv[i][0] })
		c.d.Norm(op)
		c.expect("y", y, func(i, j int) float64 { return hat[i][j]*gain.value.at[j][0] + bias.value.at[j][0] })
		c.expect("x̂", x, func(i, j int) float64 { return hat[i][j] })

		dy := c.activation(n, cols)
		op.Y, op.Residual = dy.Matrix, dy.Matrix
		c.d.NormGrad(compute.NormGrad{Norm: op, DX: x.Matrix})
		g := fill(n, cols, func(i, j int) float64 { return dy.at[i][j] * gain.value.at[j][0] })
		ds := fill(n, cols, func(i, j int) float64 {
			return inv[i][0] * (g[i][j] - mean(func(k int) float64 { return g[i][k] * (1 + hat[i][j]*hat[i][k]) }))
		})
		c.expect("ds", dy, func(i, j int) float64 { return ds[i][j] })
		c.expect("dx", x, func(i, j int) float64 { return ds[i][j] * c.rowMask(op.Dropout, n, i, j) })
		c.expect("dgain", gain.grad, func(j, _ int) float64 {
			return gain.grad.at[j][0] + sum(n, func(i int) float64 { return dy.at[i][j] * hat[i][j] })
		})
		c.expect("dbias", bias.grad, func(j, _ int) float64 {
			return bias.grad.at[j][0] + sum(n, func(i int) float64 { return dy.at[i][j] })
		})
	}
}

func softmax(x []float64) []float64 {
	top := slices.Max(x)
	total := sum(len(x), func(k int) float64 { return math.Exp(x[k] - top) })
	return fill(1, len(x), func(_, j int) float64 { return math.Exp(x[j]-top) / total })[0]
}

func rows(c *trial) {
	for _, n := range c.rowCounts() {
		x := c.activation(n, c.Out)
		d := compute.Dropout{Rate: 0.1, Site: 9}
		c.d.Dropout(x.Matrix, x.Matrix, d)
		c.expect("dropout", x, func(i, j int) float64 { return x.at[i][j] * c.rowMask(d, n, i, j) })
	}
	x := c.activation(c.batch.Tokens(), c.Out)
	y := c.activation(len(c.Lengths), c.Out)
	dy := c.activation(len(c.Lengths), c.Out)
	c.d.Pick(y.Matrix, x.Matrix)
	c.expectWithin(0, "firsts", y, func(e, j int) float64 { return x.at[c.batch.Starts[e]][j] })
	c.d.PickGrad(x.Matrix, dy.Matrix)
	c.expect("firsts' gradient", x, func(i, j int) float64 {
		if e, position := c.locate(x.Rows, i); position == 0 {
			return x.at[i][j] + dy.at[e][j]
		}
		return x.at[i][j]
	})
}

func crossEntropy(c *trial) {
	n := c.batch.Examples()
	weight := func(e int) float64 { return float64(c.batch.Weights[e]) }
	for _, deviation := range []float64{1, 100} {
		logits := c.array(compute.Float, n, classes, deviation)
		d := c.activation(n, classes)
		loss := c.array(compute.Float, 1, 1, 1)
		c.d.Loss(compute.Loss{Logits: logits.Matrix, DLogits: d.Matrix, Loss: loss.Buffer, Scale: 0.25})
		wanted := func(e, j int) float64 {
			class, next := math.Modf(float64(c.batch.Targets[e]))
			return map[int]float64{int(class): 1 - next, int(class) + 1: next}[j]
		}
		c.expectWithin(2e-6, "loss", loss, func(int, int) float64 {
			return loss.at[0][0] - sum(n, func(e int) float64 {
				return sum(classes,
					func(j int) float64 { return weight(e) * wanted(e, j) * math.Log(softmax(logits.at[e])[j]+1e-300) })
			})/4
		})
		c.expect("dlogits", d, func(e, j int) float64 { return weight(e) * (softmax(logits.at[e])[j] - wanted(e, j)) / 4 })
	}
	z := c.array(compute.Float, n, 1, 1)
	d := c.activation(n, 1)
	loss := c.array(compute.Float, 1, 1, 1)
	off := func(e int) float64 { return z.at[e][0] - float64(c.batch.Targets[e]) }
	c.d.Loss(compute.Loss{Logits: z.Matrix, DLogits: d.Matrix, Loss: loss.Buffer, Scale: 0.25})
	c.expectWithin(2e-6, "squared error", loss, func(int, int) float64 {
		return loss.at[0][0] + sum(n, func(e int) float64 { return weight(e) * off(e) * off(e) })/4
	})
	c.expect("its gradient", d, func(e, _ int) float64 { return weight(e) * off(e) / 2 })
}

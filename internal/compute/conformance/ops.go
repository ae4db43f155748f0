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

// embedTwice adds the gradients of two batches to one table, as an encoder and a decoder that share it do.
func embedTwice(c *trial) {
	words := c.param(vocabulary, c.Out, 1)
	other := &compute.Batch{}
	other.Reset()
	other.Add([]int32{3, 0, 3}, 0, 3, 0, 0)
	batches := []*compute.Batch{&c.batch, other}
	dx := []array{c.activation(c.batch.Tokens(), c.Out), c.activation(other.Tokens(), c.Out)}
	for i, b := range batches {
		c.d.Load(b)
		c.d.EmbedGrad(compute.Embed{X: dx[i].Matrix, Words: words.Param})
		for token, word := range b.Words {
			addTimes(words.grad.at[word], 1, dx[i].at[token])
		}
	}
	c.expect("words", words.grad, words.grad.at.element)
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
	case compute.SiLU:
		sigmoid := 1 / (1 + math.Exp(-x))
		return x * sigmoid, sigmoid + x*sigmoid*(1-sigmoid)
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

// unbiased tests functions after a layer with no bias.
func unbiased(c *trial) {
	n := c.batch.Tokens()
	x := c.activation(n, c.In)
	w := c.param(c.Out, c.In, 1/math.Sqrt(float64(c.In)))
	z := fill(n, c.Out, func(i, j int) float64 { return dot(x.at[i], w.value.at[j]) })
	for _, f := range []compute.Function{compute.GELU, compute.SiLU} {
		y, slope := c.activation(n, c.Out), c.activation(n, c.Out)
		c.d.Linear(compute.Linear{Y: y.Matrix, X: x.Matrix, W: w.Param, F: f, Slope: slope.Matrix})
		c.expect("y", y, func(i, j int) float64 { value, _ := apply(f, z[i][j]); return value })
		c.expect("slope", slope, func(i, j int) float64 { _, s := apply(f, z[i][j]); return s })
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

func softmax(x []float64) []float64 {
	top := slices.Max(x)
	total := sum(len(x), func(k int) float64 { return math.Exp(x[k] - top) })
	return fill(1, len(x), func(_, j int) float64 { return math.Exp(x[j]-top) / total })[0]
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

package conformance

import (
	"math"

	"runexp/internal/compute"
)

// This file tests the operations that take one row at a time, and those that pool an example's rows.

func rows(c *trial) {
	for _, n := range c.rowCounts() {
		x := c.activation(n, c.Out)
		d := compute.Dropout{Rate: 0.1, Site: 9}
		c.d.Dropout(x.Matrix, x.Matrix, d)
		c.expect("dropout", x, func(i, j int) float64 { return x.at[i][j] * c.rowMask(d, n, i, j) })

		x, y, residual := c.activation(n, c.Out), c.activation(n, c.Out), c.activation(n, c.Out)
		c.d.Add(y.Matrix, x.Matrix, residual.Matrix, compute.Dropout{})
		c.expect("sum", y, func(i, j int) float64 { return x.at[i][j] + residual.at[i][j] })
		c.d.Add(x.Matrix, x.Matrix, residual.Matrix, d)
		c.expect("sum in place", x, func(i, j int) float64 { return x.at[i][j]*c.rowMask(d, n, i, j) + residual.at[i][j] })

		x, by := c.activation(n, c.Out), c.activation(n, c.Out)
		c.d.Multiply(x.Matrix, by.Matrix)
		c.expect("product", x, func(i, j int) float64 { return x.at[i][j] * by.at[i][j] })
	}
}

// pickLast loads the batch again with Last as given, and returns each example's picked token.
func (c *trial) pickLast(last bool) (picked []int) {
	c.batch.Last = last
	c.d.Load(&c.batch)
	for e, length := range c.Lengths {
		token := int(c.batch.Starts[e])
		if last {
			token += length - 1
		}
		picked = append(picked, token)
	}
	return picked
}

func pick(c *trial) {
	for _, last := range []bool{false, true} {
		picked := c.pickLast(last)
		x := c.activation(c.batch.Tokens(), c.Out)
		y := c.activation(len(c.Lengths), c.Out)
		dy := c.activation(len(c.Lengths), c.Out)
		c.d.Pick(y.Matrix, x.Matrix)
		c.expectWithin(0, "picked", y, func(e, j int) float64 { return x.at[picked[e]][j] })
		c.d.PickGrad(x.Matrix, dy.Matrix)
		for e, token := range picked {
			addTimes(x.at[token], 1, dy.at[e])
		}
		c.expect("its gradient", x, x.at.element)
	}
}

func mean(c *trial) {
	x := c.activation(c.batch.Tokens(), c.Out)
	y := c.activation(len(c.Lengths), c.Out)
	dy := c.activation(len(c.Lengths), c.Out)
	c.d.Mean(y.Matrix, x.Matrix)
	c.expect("mean", y, func(e, j int) float64 {
		return sum(c.Lengths[e], func(i int) float64 { return x.at[int(c.batch.Starts[e])+i][j] }) / float64(c.Lengths[e])
	})
	c.d.MeanGrad(x.Matrix, dy.Matrix)
	c.expect("its gradient", x, func(i, j int) float64 {
		e, _ := c.locate(x.Rows, i)
		return dy.at[e][j] / float64(c.Lengths[e])
	})
}

func gate(c *trial) {
	for i, f := range []compute.Function{compute.SiLU, compute.GELU, compute.TanhGELU, compute.ReLU} {
		n, wide := c.rowCounts()[i/2], c.In
		x := c.array(compute.Activation, n, 2*wide, 3)
		y, dy := c.activation(n, wide), c.activation(n, wide)
		c.d.Gate(compute.Gate{Y: y.Matrix, X: x.Matrix, F: f})
		c.expect("y", y, func(i, j int) float64 {
			value, _ := apply(f, x.at[i][j])
			return value * x.at[i][wide+j]
		})
		c.d.GateGrad(compute.Gate{Y: dy.Matrix, X: x.Matrix, F: f})
		c.expect("dx", x, func(i, j int) float64 {
			value, slope := apply(f, x.at[i][j%wide])
			if j < wide {
				return dy.at[i][j] * slope * x.at[i][wide+j]
			}
			return dy.at[i][j-wide] * value
		})
	}
}

// rotate turns the heads between a matrix's first and last, which must stay as they are.
func rotate(c *trial) {
	half := (c.Head + 1) / 2
	size := 2 * half
	angle := func(position, j int) float64 { return float64(position) * math.Pow(100, -float64(j)/float64(half)) }
	angles := c.upload(compute.Float, fill(c.batch.Longest()+2, size, func(position, j int) float64 {
		if j < half {
			return math.Cos(angle(position, j))
		}
		return math.Sin(angle(position, j-half))
	}))
	for variant := range 4 {
		n, back := c.rowCounts()[variant%2], variant >= 2
		picked := c.pickLast(variant == 1)
		x := c.activation(n, (c.Heads+2)*size)
		c.d.Rotate(compute.Rotate{X: x.Columns(size, x.Cols-size), Angles: angles.Matrix, Back: back})
		c.expect("x", x, func(i, j int) float64 {
			if j < size || j >= x.Cols-size {
				return x.at[i][j]
			}
			token := i
			if n != c.batch.Tokens() {
				token = picked[i]
			}
			sin, cos := math.Sincos(angle(int(c.batch.Positions[token]), j%half))
			if back {
				sin = -sin
			}
			if j%size < half {
				return x.at[i][j]*cos - x.at[i][j+half]*sin
			}
			return x.at[i][j]*cos + x.at[i][j-half]*sin
		})
	}
}

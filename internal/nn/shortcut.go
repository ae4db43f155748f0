package nn

import "runexp/internal/compute"

// A Shortcut is the residual connection round a block f, and its norm: Norm(x + dropout(f(x))), or with Before
// x + dropout(f(Norm(x))).
type Shortcut struct {
	Norm    Norm // with Before it may be absent
	Before  bool
	Dropout float32
}

// A shortcut also has the block's last linear layer, whose bias a norm after it adds.
type shortcut struct {
	g       *Graph
	before  bool
	out     *linear
	norm    *norm // nil if it is absent
	dropout func() compute.Dropout

	// These serve only a norm that comes before.
	hat, dNormed, dOut, dTokens compute.Buffer
}

// shortcut leaves the block's result in the buffer of a role, which the blocks next to it must not have.
func (g *Graph) shortcut(s Shortcut, out Dense, role string) *shortcut {
	hidden := out.W.Rows
	c := &shortcut{g: g, before: s.Before, dropout: g.dropout(s.Dropout)}
	if !s.Before {
		c.out = g.linear(out, compute.Identity, g.keep("sum", hidden))
		c.norm = g.norm(s.Norm, role, c.dropout)
		c.norm.XBias = c.out.fuseBias()
		return c
	}
	c.out = g.linear(out, compute.Identity, g.share(role, hidden)) // no backward pass reads the residual
	c.dOut = g.gradient("sum", hidden)
	if s.Norm.Gain != nil {
		c.norm = g.norm(s.Norm, "normed", nil)
		c.hat = g.keep("hat", hidden)
		c.dNormed = g.gradient("normed", hidden)
		c.dTokens = g.gradient("tokens", hidden)
	}
	return c
}

func (c *shortcut) normsInput() bool { return c.before && c.norm != nil }

// enter returns the block's input.
func (c *shortcut) enter(x compute.Matrix) compute.Matrix {
	if c.normsInput() {
		return c.norm.forwardBefore(x, c.hat)
	}
	return x
}

// leave takes the input of the last linear layer, and returns the block's result.
func (c *shortcut) leave(x, residual compute.Matrix) compute.Matrix {
	y := c.out.forward(x)
	if !c.before {
		return c.norm.forward(y, residual)
	}
	c.g.device.Add(y, y, residual, c.dropout())
	return y
}

// leaveGrad leaves the residual's gradient in dy. The other arguments and the result are those of linear.backward.
func (c *shortcut) leaveGrad(dy compute.Matrix, dx compute.Buffer, slope compute.Matrix) compute.Matrix {
	dOut := dy
	switch dropout := c.dropout(); {
	case !c.before:
		dOut = c.norm.backward(dy)
	case dropout.Rate > 0:
		dOut = c.dOut.Matrix(dy.Rows, dy.Cols)
		c.g.device.Dropout(dOut, dy, dropout)
	}
	return c.out.backward(dOut, dx, slope)
}

// inputGrad returns where the gradient of the block's input goes, given the residual's.
func (c *shortcut) inputGrad(dResidual compute.Matrix) *gradient {
	if c.normsInput() {
		return &gradient{Matrix: c.dNormed.Matrix(dResidual.Rows, dResidual.Cols)}
	}
	return &gradient{Matrix: dResidual, started: true}
}

// enterGrad returns the gradient of x.
func (c *shortcut) enterGrad(dInput *gradient, dResidual compute.Matrix) compute.Matrix {
	if c.normsInput() {
		c.norm.backwardBefore(dInput.Matrix, dResidual)
	}
	return dResidual
}

// enterPickedGrad is enterGrad where the input has a row for each token, and the residual one for each example.
func (c *shortcut) enterPickedGrad(dInput, dResidual compute.Matrix) compute.Matrix {
	if !c.normsInput() {
		return dInput // the queries' gradient began as the residual's
	}
	dx := c.dTokens.Matrix(dInput.Rows, dInput.Cols)
	c.g.device.Zero(dx.Buffer)
	c.g.device.PickGrad(dx, dResidual)
	c.norm.backwardBefore(dInput, dx)
	return dx
}

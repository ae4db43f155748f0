package nn

import "runexp/internal/compute"

// This file lets another package add blocks of its own to a graph.

// A Block is an op whose arithmetic lies outside this package.
type Block interface {
	// Forward maps an activation to the next.
	Forward(x compute.Matrix) compute.Matrix
	// Backward follows Forward. It adds to the parameters' gradients, and returns the gradient of x.
	Backward(dy compute.Matrix) compute.Matrix
}

// Start returns the node that a graph's first block is applied to. Its matrix is empty.
func (g *Graph) Start() Node { return Node{g.input("tokens", compute.Matrix{})} }

// Param returns a parameter's place on the device, with its gradient if it learns.
func (g *Graph) Param(p *Param) compute.Param { return g.on(p) }

// Apply adds a block, which reads some parameters. No other block may be applied to x.
func (g *Graph) Apply(name string, b Block, x Node, params ...*Param) Node {
	g.learns = g.learning != nil
	return g.apply(name, x, b.Forward, b.Backward, params...)
}

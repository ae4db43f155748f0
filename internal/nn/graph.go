// Package nn builds encoders as gorgonia graphs whose ops are fused blocks on a
// compute.Device. Gorgonia differentiates the graph and runs its tape.
package nn

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"runexp/internal/compute"
)

// A Node is an activation in a graph.
type Node struct{ node *gorgonia.Node }

// A Graph runs a model on batches of up to a fixed number of tokens. It holds
// all its device memory from the start.
type Graph struct {
	// Dropout, unless negative, replaces the model's own rates.
	Dropout float32

	device   compute.Device
	params   *Params
	capacity int
	learning *Learning // nil in prediction
	learns   bool      // the block that is being built has a backward pass

	expr    *gorgonia.ExprGraph
	machine gorgonia.VM
	inputs  gorgonia.Nodes // the parameters
	ops     int
	sites   uint32
	shared  map[string]compute.Buffer
	owned   []compute.Buffer
	err     error // the first while building

	batch  *compute.Batch
	logits *gorgonia.Node
	loss   compute.Buffer
	scale  float32
}

// Build compiles forward, which returns the logits. With learning it is a graph for training.
func Build(d compute.Device, params *Params, capacity int, learning *Learning, forward func(*Graph) Node) (*Graph, error) {
	g := &Graph{
		Dropout: -1, device: d, params: params, capacity: capacity, learning: learning,
		expr: gorgonia.NewGraph(), shared: map[string]compute.Buffer{},
	}
	g.logits = forward(g).node
	if learning != nil && g.err == nil {
		g.differentiate()
	}
	if g.err == nil {
		g.err = g.checkHashes()
	}
	if g.err != nil {
		g.Close()
		return nil, g.err
	}
	g.machine = gorgonia.NewTapeMachine(g.expr)
	return g, nil
}

// differentiate seeds backpropagation with the gradient of the loss.
func (g *Graph) differentiate() {
	dLogits := g.share("dlogits", MaxClasses)
	seed := g.apply("loss", Node{g.logits}, func(logits compute.Matrix) compute.Matrix {
		d := dLogits.Matrix(logits.Rows, logits.Cols)
		g.device.Loss(compute.Loss{Logits: logits, DLogits: d, Loss: g.loss, Scale: g.scale})
		return d
	}, nil)
	if g.err == nil {
		_, g.err = gorgonia.Backpropagate(gorgonia.Nodes{g.logits}, gorgonia.Nodes{seed.node}, g.inputs)
	}
}

// checkHashes guards against gorgonia's compiler, which takes nodes with the
// same 32-bit hash for the same computation.
func (g *Graph) checkHashes() error {
	seen := map[uint32]bool{}
	for _, n := range g.expr.AllNodes() {
		if seen[n.Hashcode()] {
			return errors.New("two nodes of the model's graph have the same hash; please report this")
		}
		seen[n.Hashcode()] = true
	}
	return nil
}

// Close frees the graph's device memory.
func (g *Graph) Close() {
	for _, b := range g.owned {
		g.device.Free(b)
	}
	g.owned = nil
}

// Predict returns the logits, (examples, classes), which last until the next call.
func (g *Graph) Predict(b *compute.Batch) (compute.Matrix, error) {
	if err := g.run(b); err != nil {
		return compute.Matrix{}, err
	}
	return g.logits.Value().(*value).Matrix, nil
}

// Accumulate adds scale times the batch's summed loss to loss[0], and its gradient to the parameters'.
func (g *Graph) Accumulate(b *compute.Batch, scale float32, loss compute.Buffer) error {
	g.scale, g.loss = scale, loss
	return g.run(b)
}

func (g *Graph) run(b *compute.Batch) error {
	g.batch = b
	g.device.Load(b)
	g.machine.Reset()
	return g.machine.RunAll()
}

func (g *Graph) input(name string, m compute.Matrix) *gorgonia.Node {
	return gorgonia.NewMatrix(g.expr, tensor.Float32,
		gorgonia.WithName(name), gorgonia.WithShape(nominalShape()...), gorgonia.WithValue(&value{m}))
}

// begin starts the block that has a parameter. Frozen blocks lie below all the others, and only run forward.
func (g *Graph) begin(p *Param) { g.learns = g.learning != nil && g.learning.reaches(p) }

// on returns a parameter's place on the device, with its gradient if it learns.
func (g *Graph) on(p *Param) compute.Param {
	on := g.params.On(p)
	if g.learning != nil {
		on.Grad = g.learning.grads[p]
	}
	return on
}

// sized gives new buffers so many rows, until the function that it returns is called.
func (g *Graph) sized(rows int) func() {
	tokens := g.capacity
	g.capacity = rows
	return func() { g.capacity = tokens }
}

// apply adds a block to the graph.
func (g *Graph) apply(name string, x Node, forward, backward step, params ...*Param) Node {
	if g.err != nil {
		return Node{}
	}
	if !g.learns {
		backward, params = nil, nil
	}
	inputs := gorgonia.Nodes{x.node}
	for _, p := range params {
		if p != nil {
			inputs = append(inputs, g.input(p.Names[0], g.params.On(p).Value.Matrix(p.Rows, p.Cols)))
		}
	}
	g.inputs = append(g.inputs, inputs[1:]...)
	g.ops++
	x.node, g.err = gorgonia.ApplyOp(&op{name: fmt.Sprint(name, g.ops), arity: len(inputs), forward: forward, backward: backward}, inputs...)
	return x
}

func (g *Graph) alloc(t compute.Type, cols int) (b compute.Buffer) {
	if g.err == nil {
		if b, g.err = g.device.Alloc(t, g.capacity*cols); g.err == nil {
			g.owned = append(g.owned, b)
		}
	}
	return b
}

// share returns the one buffer that all blocks use for a role.
func (g *Graph) share(role string, cols int) compute.Buffer {
	key := fmt.Sprint(role, cols, g.capacity)
	if _, ok := g.shared[key]; !ok {
		g.shared[key] = g.alloc(compute.Activation, cols)
	}
	return g.shared[key]
}

// keep returns a buffer that lasts until the backward pass, if there is one.
func (g *Graph) keep(role string, cols int) compute.Buffer {
	if g.learns {
		return g.alloc(compute.Activation, cols)
	}
	return g.share(role, cols)
}

// gradient is share for a buffer that only the backward pass uses.
func (g *Graph) gradient(role string, cols int) compute.Buffer {
	if !g.learns {
		return compute.Buffer{}
	}
	return g.share("d"+role, cols)
}

// dropout declares a dropout layer, and returns a function that gives its current setting.
func (g *Graph) dropout(rate float32) func() compute.Dropout {
	g.sites++
	site := g.sites
	return func() compute.Dropout {
		switch {
		case g.learning == nil:
			return compute.Dropout{}
		case g.Dropout >= 0:
			return compute.Dropout{Rate: g.Dropout, Site: site}
		default:
			return compute.Dropout{Rate: rate, Site: site}
		}
	}
}

// drop applies dropout, or its gradient, in place.
func (g *Graph) drop(x compute.Matrix, d compute.Dropout) {
	if d.Rate > 0 {
		g.device.Dropout(x, x, d)
	}
}

// Package nn builds transformers as gorgonia graphs whose ops are fused blocks on a
// compute.Device. Gorgonia differentiates the graph and runs its tape.
package nn

import (
	"errors"
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"runexp/internal/compute"
	"runexp/internal/nn/batching"
)

// A Node is an activation in a graph.
type Node struct{ node *gorgonia.Node }

// A Graph runs a model on batches of up to a fixed number of tokens. Its device
// memory grows to what the largest batch so far needs.
type Graph struct {
	// Dropout, unless negative, replaces the model's own rates.
	Dropout float32
	// Int8 rounds the products that have a row for each token. The others cost little, and are nearest to the result.
	Int8 bool

	device   compute.Device
	params   *Params
	forward  func(*Graph) Node
	capacity int       // the most tokens in a batch
	rows     int       // the tokens that the buffers now have room for
	learning *Learning // nil in prediction
	adapters []adapter

	// Blocks tell the later ones these while the graph is built.
	learns        bool // the block that is being built has a backward pass
	everyToken    bool // see KeepEveryToken
	memory        *memory
	nextDistances func() *Relative

	expr      *gorgonia.ExprGraph
	machine   gorgonia.VM
	logits    *gorgonia.Node
	inputs    gorgonia.Nodes            // the parameters
	uses      map[*Param]int            // counts the blocks that have read each parameter
	ops       int                       // counts the blocks, to give each its own name
	sites     uint32                    // counts the dropout layers, to give each its own masks
	shared    map[string]compute.Buffer // see share
	constants map[any]compute.Matrix    // see constant
	owned     []compute.Buffer          // for Close to free
	err       error                     // the first while building

	// The rest belong to the batch that is being run.
	batch *compute.Batch
	loss  compute.Buffer
	scale float32
}

// Build compiles forward, which returns the logits, for batches of up to capacity tokens, or of one example.
// With learning it is a graph for training, and with nil one for prediction.
// forward is called again whenever the graph grows.
func Build(
	d compute.Device,
	params *Params,
	capacity int,
	learning *Learning,
	forward func(*Graph) Node,
) (*Graph, error) {
	g := &Graph{
		Dropout:  -1,
		device:   d,
		params:   params,
		forward:  forward,
		capacity: capacity,
		learning: learning,
	}
	if learning != nil {
		g.adapters = learning.adapters
	} else {
		g.adapters = params.Unmerged.adapters(params, params.Adapters(), compute.Buffer{})
	}
	if err := g.resize(1); err != nil {
		return nil, err
	}
	return g, nil
}

// resize builds the graph afresh, with room for so many tokens. Nothing in it has to outlast a batch.
func (g *Graph) resize(tokens int) error {
	g.Close()
	g.rows = max(tokens, batching.Rows(tokens, g.capacity))
	g.expr = gorgonia.NewGraph()
	g.shared = map[string]compute.Buffer{}
	g.constants = map[any]compute.Matrix{}
	g.inputs = nil
	g.uses = map[*Param]int{}
	g.ops = 0
	g.sites = 0
	g.err = nil
	if err := g.build(); err != nil {
		g.Close()
		return err
	}
	g.machine = gorgonia.NewTapeMachine(g.expr)
	return nil
}

func (g *Graph) build() error {
	g.logits = g.forward(g).node
	if g.err != nil {
		return g.err
	}
	if g.learning != nil {
		if err := g.differentiate(); err != nil {
			return err
		}
	}
	return g.checkHashes()
}

// differentiate seeds backpropagation with the gradient of the loss.
func (g *Graph) differentiate() error {
	dLogits := g.share("dlogits", MaxClasses)
	lossGradient := func(logits compute.Matrix) compute.Matrix {
		d := dLogits.Matrix(logits.Rows, logits.Cols)
		g.device.Loss(compute.Loss{Logits: logits, DLogits: d, Loss: g.loss, Scale: g.scale})
		return d
	}
	seed := g.apply("loss", Node{g.logits}, lossGradient, nil)
	if g.err != nil {
		return g.err
	}
	_, err := gorgonia.Backpropagate(gorgonia.Nodes{g.logits}, gorgonia.Nodes{seed.node}, g.inputs)
	return err
}

// KeepEveryToken makes the blocks that follow give a row for each token, even if they have Picks.
func (g *Graph) KeepEveryToken() { g.everyToken = true }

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
	g.rows = 0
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
	if b.Tokens() > g.rows {
		if err := g.resize(b.Tokens()); err != nil {
			return err
		}
	}
	g.batch = b
	g.device.Load(b)
	g.machine.Reset()
	return g.machine.RunAll()
}

func (g *Graph) input(name string, m compute.Matrix) *gorgonia.Node {
	return gorgonia.NewMatrix(g.expr, tensor.Float32,
		gorgonia.WithName(name), gorgonia.WithShape(nominalShape()...), gorgonia.WithValue(&value{m}))
}

// use returns a new node for a parameter. Blocks that share a parameter each add to its gradient on the
// device. With one node for them all, gorgonia would insert a sum of its own.
func (g *Graph) use(p *Param) *gorgonia.Node {
	name := p.Names[0]
	if g.uses[p] > 0 {
		name = fmt.Sprint(name, "#", g.uses[p])
	}
	g.uses[p]++
	return g.input(name, g.params.On(p).Value.Matrix(p.Rows, p.Cols))
}

// begin starts a block, given any one of its parameters, and notes whether it has a backward pass.
// Frozen blocks lie below all the others, so they need none.
func (g *Graph) begin(p *Param) {
	g.learns = g.learning != nil && g.learning.reaches(p)
}

// on returns a parameter's place on the device, with its gradient if it learns.
func (g *Graph) on(p *Param) compute.Param {
	on := g.params.On(p)
	if g.learning != nil {
		on.Grad = g.learning.gradOf(p)
	}
	return on
}

// withRows makes new buffers have so many rows, and not one for each token, until restore is called.
func (g *Graph) withRows(rows int) (restore func()) {
	tokens := g.rows
	g.rows = rows
	return func() { g.rows = tokens }
}

// apply adds a block to the graph.
func (g *Graph) apply(name string, x Node, forward, backward step, params ...*Param) Node {
	if g.err != nil {
		return Node{}
	}
	block := &op{forward: forward}
	inputs := gorgonia.Nodes{x.node}
	if g.learns {
		block.backward = backward
		for _, p := range params {
			if p != nil {
				inputs = append(inputs, g.use(p))
			}
		}
	}
	g.inputs = append(g.inputs, inputs[1:]...)
	g.ops++
	block.name = fmt.Sprint(name, g.ops)
	block.arity = len(inputs)
	var y Node
	y.node, g.err = gorgonia.ApplyOp(block, inputs...)
	return y
}

// NoDropout is a block's rate where its architecture has no dropout layer. Unlike 0, Graph.Dropout does not replace it.
const NoDropout = -1

// dropout declares a dropout layer, and returns a function that gives its current setting.
func (g *Graph) dropout(rate float32) func() compute.Dropout {
	g.sites++
	site := g.sites
	return func() compute.Dropout {
		switch {
		case g.learning == nil || rate == NoDropout:
			return compute.Dropout{}
		case g.Dropout >= 0:
			return compute.Dropout{Rate: g.Dropout, Site: site}
		default:
			return compute.Dropout{Rate: rate, Site: site}
		}
	}
}

// optionalDropout is dropout for a layer that few architectures have. Without a rate it takes no site.
func (g *Graph) optionalDropout(rate *float32) func() compute.Dropout {
	if rate == nil {
		return func() compute.Dropout { return compute.Dropout{} }
	}
	return g.dropout(*rate)
}

// drop applies dropout, or its gradient, in place.
func (g *Graph) drop(x compute.Matrix, d compute.Dropout) {
	if d.Rate > 0 {
		g.device.Dropout(x, x, d)
	}
}

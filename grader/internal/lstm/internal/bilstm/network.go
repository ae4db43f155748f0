// Package bilstm is a bidirectional LSTM with pooling and a classifier, as a gorgonia graph on the CPU.
package bilstm

import (
	"math"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/compute/cpu/simd"
	"runexp/internal/nn"
	"runexp/internal/rng"
)

// MaxBatch is the most examples in one call.
const MaxBatch = 1024

// A Config is a network's architecture.
type Config struct {
	Width     int // of a word vector
	Hidden    int // of the state in each direction, and of the classifier's hidden layer
	Outputs   int // the classes, or 1 for a regression
	Siamese   bool
	Attention bool // pools by attention, and not by the mean
}

// A Text is a vector for each token. It has at least one.
type Text [][]float32

// An Example is a network's input. Only a siamese network reads the reference, and only training the numbers.
type Example struct {
	Answer, Reference Text
	Target, Weight    float32
}

// A Network is not safe for concurrent use.
type Network struct {
	config Config
	host   *host

	params     nn.Params
	directions [2]directionParams
	query      *nn.Param // nil without attention
	hidden     nn.Dense
	out        nn.Dense

	learning            *nn.Learning
	training, inference *nn.Graph
	loss, norm, m, v    compute.Buffer // m and v are Adam's moments
	batch               compute.Batch
}

// A host is what the blocks share.
type host struct {
	device  compute.Device
	kernels *simd.Set

	// The rest belong to the batch that is being run.
	texts   []Text // in a siamese network, each answer is followed by its reference
	dropout float32
	key     uint32 // of the dropout masks
}

// New returns a network whose first weights follow from a seed.
func New(c Config, seed int64) (*Network, error) {
	kernels := simd.Available()[0]
	// A step's products are too small to share among threads.
	device := cpu.Open(cpu.Options{Precision: compute.FP32, Threads: 1, Kernels: kernels})
	n := &Network{config: c, host: &host{device: device, kernels: kernels}}
	n.declare()
	if err := n.build(); err != nil {
		n.Close()
		return nil, err
	}
	n.Draw(seed)
	return n, nil
}

// Close frees the network's memory.
func (n *Network) Close() { n.host.device.Close() }

// Config returns the network's architecture.
func (n *Network) Config() Config { return n.config }

// Device returns the one that has the network's buffers.
func (n *Network) Device() compute.Device { return n.host.device }

// Weights returns the buffer of all the parameters.
func (n *Network) Weights() compute.Buffer { return n.params.Value }

// State returns the weights and the optimizer's moments, which are all that an update changes.
func (n *Network) State() []compute.Buffer { return []compute.Buffer{n.params.Value, n.m, n.v} }

// ClearOptimizer forgets the moments of earlier updates.
func (n *Network) ClearOptimizer() {
	n.learning.Discard()
	n.host.device.Zero(n.m)
	n.host.device.Zero(n.v)
}

func (n *Network) declare() {
	c := n.config
	for i, name := range []string{"forward", "reverse"} {
		n.directions[i] = directionParams{
			input: n.params.Dense(c.Width, gates*c.Hidden, name+".input"),
			state: n.params.Add(nn.Weight, gates*c.Hidden, c.Hidden, name+".state.weight"),
		}
	}
	features := 2 * c.Hidden
	if c.Attention {
		n.query = n.params.Add(nn.Weight, 1, features, "query.weight")
	}
	if c.Siamese {
		features *= comparisons
	}
	n.hidden = n.params.Dense(features, c.Hidden, "hidden")
	n.out = n.params.Dense(c.Hidden, c.Outputs, "out")
	n.params.Arrange()
}

func (n *Network) build() (err error) {
	device := n.host.device
	n.params.Value, err = device.Alloc(compute.Weight, n.params.Len)
	if err != nil {
		return err
	}
	n.learning, err = nn.Learn(device, &n.params, nn.Tuning{})
	if err != nil {
		return err
	}
	n.loss = zeros(1)
	n.norm = zeros(1)
	n.m = zeros(n.learning.Grad.Len)
	n.v = zeros(n.learning.Grad.Len)
	n.training, err = nn.Build(device, &n.params, MaxBatch, n.learning, n.forward)
	if err != nil {
		return err
	}
	n.inference, err = nn.Build(device, &n.params, MaxBatch, nil, n.forward)
	return err
}

// Draw takes each weight uniformly from ±1/√(inputs). The biases start at zero.
func (n *Network) Draw(seed int64) {
	n.host.device.Write(n.params.Value, make([]float32, n.params.Len))
	for _, p := range n.params.List {
		if p.Kind != nn.Weight {
			continue
		}
		random := rng.New(seed, "lstm", p.Names[0])
		values := make([]float32, p.Len())
		for i := range values {
			values[i] = float32((2*random.Float64() - 1) / math.Sqrt(float64(p.Cols)))
		}
		n.host.device.Write(n.params.On(p).Value, values)
	}
}

// forward maps the batch to logits (examples, outputs).
func (n *Network) forward(g *nn.Graph) nn.Node {
	x := g.Apply("words", &words{host: n.host, width: n.config.Width}, g.Start())
	x = g.Apply("word dropout", &dropout{host: n.host, site: 1}, x)
	x = applyLSTM(g, n.host, x, n.directions)
	x = applyPooling(g, n.host, x, n.query)
	if n.config.Siamese {
		x = g.Apply("comparison", &comparison{}, x)
	}
	x = g.Apply("feature dropout", &dropout{host: n.host, site: 2}, x)
	x = applyDense(g, n.host, x, n.hidden, compute.Tanh)
	return applyDense(g, n.host, x, n.out, compute.Identity)
}

// load makes some examples the batch. The device only computes their loss, so it is given one token for each.
func (n *Network) load(examples []Example, step Step) {
	h := n.host
	h.dropout = step.Dropout
	h.key = uint32(rng.Key(step.Seed, "lstm dropout")) + compute.Mix(uint32(step.AdamW.Step-1))
	h.texts = h.texts[:0]
	n.batch.Reset()
	for i, e := range examples {
		h.texts = append(h.texts, e.Answer)
		if n.config.Siamese {
			h.texts = append(h.texts, e.Reference)
		}
		n.batch.Add([]int32{0}, 0, 1, e.Target, 0)
		n.batch.Weights[i] = e.Weight
	}
}

// Predict returns the outputs for each example, which do not depend on the others. There must be at least one.
func (n *Network) Predict(examples []Example) ([][]float32, error) {
	n.load(examples, Step{})
	logits, err := n.inference.Predict(&n.batch)
	if err != nil {
		return nil, err
	}
	outputs := make([][]float32, len(examples))
	for i := range outputs {
		outputs[i] = make([]float32, logits.Cols)
		if err := n.host.device.Read(outputs[i], logits.Slice(i*logits.Cols, (i+1)*logits.Cols)); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// A Step says how to make one update.
type Step struct {
	// AdamW has the optimizer's numbers, and no buffers.
	AdamW compute.AdamW
	// Dropout is the rate on the word vectors, and on the classifier's input. Its masks follow from Seed and AdamW.Step.
	Dropout     float32
	Seed        int64
	MeasureNorm bool
}

// Train makes one update, and returns the mean weighted loss before it and, if asked, its gradient's norm.
// The loss is the cross-entropy or, with one output, the squared error.
func (n *Network) Train(examples []Example, step Step) (loss, norm float64, err error) {
	loss, err = n.accumulate(examples, step)
	if err != nil {
		return 0, 0, err
	}
	update := step.AdamW
	update.M, update.V = n.m, n.v
	update.Live = []compute.Span{{Lo: 0, Hi: n.m.Len}}
	n.host.device.Zero(n.norm)
	if step.MeasureNorm {
		update.Norm = n.norm
	}
	n.learning.Update(update)
	var measured [1]float32
	err = n.host.device.Read(measured[:], n.norm)
	return loss, float64(measured[0]), err
}

// accumulate returns the mean weighted loss, and adds its gradient to the parameters'.
func (n *Network) accumulate(examples []Example, step Step) (float64, error) {
	n.load(examples, step)
	n.host.device.Zero(n.loss)
	if err := n.training.Accumulate(&n.batch, 1/float32(len(examples)), n.loss); err != nil {
		return 0, err
	}
	var loss [1]float32
	err := n.host.device.Read(loss[:], n.loss)
	return float64(loss[0]), err
}

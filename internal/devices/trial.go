package devices

import (
	"math/rand/v2"

	"runexp/internal/compute"
	"runexp/internal/nn"
	"runexp/internal/rng"
)

// A trial is a short training of a small encoder, with the same random weights and examples on any device.
type trial struct {
	params   nn.Params
	losses   []float32 // of each step
	gradient []float32 // of the first step
}

// The sizes of a trial.
const (
	vocabulary = 50
	longest    = 70 // tokens in an example
	examples   = 3  // in a batch
)

func runTrial(d compute.Device, steps int) (*trial, error) {
	t := &trial{losses: make([]float32, steps)}
	forward := declareEncoder(&t.params)
	value, err := d.Alloc(compute.Weight, t.params.Len)
	if err != nil {
		return nil, err
	}
	defer d.Free(value)
	t.params.Value = value
	learning, err := nn.Learn(d, &t.params, nn.Tuning{})
	if err != nil {
		return nil, err
	}
	defer learning.Close()
	graph, err := nn.Build(d, &t.params, examples*longest, learning, forward)
	if err != nil {
		return nil, err
	}
	defer graph.Close()
	return t, t.train(d, graph, learning)
}

// train fills in the losses and the gradient.
func (t *trial) train(d compute.Device, graph *nn.Graph, learning *nn.Learning) error {
	n := t.params.Len
	state, err := d.Alloc(compute.Float, 2*n+len(t.losses))
	if err != nil {
		return err
	}
	defer d.Free(state)
	losses := state.Slice(2*n, state.Len)
	update := compute.AdamW{
		M:       state.Slice(0, n),
		V:       state.Slice(n, 2*n),
		Live:    []compute.Span{{Hi: n}},
		Rate:    1e-4,
		Beta1:   0.9,
		Beta2:   0.999,
		Eps:     1e-8,
		Decay:   0.01,
		MaxNorm: 1,
	}

	random := rng.New(1, "rehearsal")
	d.Write(t.params.Value, randomWeights(&t.params, random))
	t.gradient = make([]float32, n)
	var batch compute.Batch
	for step := range t.losses {
		fillBatch(&batch, random)
		if err := graph.Accumulate(&batch, 1/float32(examples), losses.Slice(step, step+1)); err != nil {
			return err
		}
		if step == 0 {
			if err := d.Read(t.gradient, learning.Grad); err != nil {
				return err
			}
		}
		update.Step = step + 1
		learning.Update(update)
	}
	return d.Read(t.losses, losses)
}

// randomWeights draws the norms' gains round 1, and the rest round 0.
func randomWeights(params *nn.Params, random *rand.Rand) []float32 {
	weights := make([]float32, params.Len)
	for _, p := range params.List {
		var mean float32
		if p.Kind == nn.Gain {
			mean = 1
		}
		for i := range p.Len() {
			weights[p.Offset+i] = float32(0.07*random.NormFloat64()) + mean
		}
	}
	return weights
}

func fillBatch(batch *compute.Batch, random *rand.Rand) {
	batch.Reset()
	for _, length := range [examples]int{longest, 5, 33} {
		words := make([]int32, length)
		for i := range words {
			words[i] = random.Int32N(vocabulary)
		}
		batch.Add(words, 0, length/2, float32(random.IntN(2)), random.Uint32())
	}
}

// declareEncoder adds the parameters of an encoder to p, and returns its forward pass.
// It has every kind of block, and the head size of real models.
func declareEncoder(p *nn.Params) func(*nn.Graph) nn.Node {
	const (
		hidden  = 128
		wide    = 256
		dropout = 0.1
	)
	norm := func(name string) nn.Norm { return p.LayerNorm(hidden, 1e-5, name) }
	attention := func(name string) nn.Attention {
		return nn.Attention{
			QKV:              p.Dense(hidden, 3*hidden, name),
			Out:              p.Dense(hidden, hidden, name+".out"),
			Shortcut:         nn.Shortcut{Norm: norm(name + ".norm"), Dropout: dropout},
			Heads:            2,
			AttentionDropout: dropout,
		}
	}
	embeddings := nn.Embeddings{
		Words:     p.Add(nn.Words, vocabulary, hidden, "words"),
		Positions: p.Add(nn.Weight, longest, hidden, "positions"),
		Segments:  p.Add(nn.Weight, 2, hidden, "segments"),
		Norm:      norm("embeddings"),
		Dropout:   dropout,
	}
	distances := nn.Distances{
		Table:   p.Add(nn.Weight, longest, hidden, "distances"),
		Row:     func(distance int) int { return min(max(distance+longest/2, 0), longest-1) },
		Norm:    norm("distances.norm"),
		Dropout: dropout,
		Longest: longest,
		Layers:  1,
	}
	first := attention("first")
	last := attention("last")
	first.Disentangled = true
	last.Picks = true
	feedForward := nn.FeedForward{
		In:       p.Dense(hidden, wide, "in"),
		Out:      p.Dense(wide, hidden, "out"),
		Shortcut: nn.Shortcut{Norm: norm("feed"), Dropout: dropout},
	}
	head := nn.Head{
		Pool:         p.Dense(hidden, hidden, "pool"),
		Out:          p.Dense(hidden, 3, "logits"),
		F:            compute.Tanh,
		InputDropout: dropout,
		Dropout:      dropout,
	}
	p.Arrange()
	return func(g *nn.Graph) nn.Node {
		return nn.Chain(g, g.Start(), []nn.Step{&embeddings, &distances, &first, &feedForward, &last, &head})
	}
}

package devices

import (
	"cmp"
	"fmt"
	"math"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/compute/cpu/simd"
	"runexp/internal/nn"
	"runexp/internal/rng"
)

// A Difference is relative to the reference.
type Difference struct {
	Loss     float64 // the largest of any step
	Gradient float64 // the largest of any parameter's first gradient, by length
}

func (d Difference) String() string {
	return fmt.Sprintf("losses within %.1e, gradients within %.1e", d.Loss, d.Gradient)
}

// Compare trains a small random encoder, with dropout on, on d and in float32 on
// the CPU. A CPU is compared with its plain Go kernels.
func Compare(d compute.Device, steps int) (diff Difference, err error) {
	options, sets := cpu.Options{Precision: compute.FP32}, simd.Available()
	if d.Info().Kind == "cpu" {
		options.Kernels = sets[len(sets)-1]
	}
	reference := cpu.Open(options)
	defer reference.Close()
	want, errReference := rehearse(reference, steps)
	got, err := rehearse(d, steps)
	if err = cmp.Or(err, errReference); err != nil {
		return diff, err
	}
	for i, loss := range want.losses {
		diff.Loss = max(diff.Loss, math.Abs(float64(got.losses[i]/loss-1)))
	}
	for _, p := range want.params.List {
		var off, length float64
		for i := p.Offset; i < p.Offset+p.Len(); i++ {
			off, length = math.Hypot(off, float64(got.gradient[i]-want.gradient[i])), math.Hypot(length, float64(want.gradient[i]))
		}
		diff.Gradient = max(diff.Gradient, off/length)
	}
	limit := map[compute.Precision]float64{compute.FP32: 1e-3, compute.BF16: 0.05}[d.Info().Precision]
	if agrees := diff.Loss <= limit && diff.Gradient <= limit; !agrees {
		err = fmt.Errorf("its training differs from the CPU's by more than %g (only %s); please report this", limit, diff)
	}
	return diff, err
}

type rehearsal struct {
	params           nn.Params
	losses, gradient []float32
}

const vocabulary, longest = 50, 70

// declare has every kind of block, with the head size of real models.
func declare(p *nn.Params) func(*nn.Graph) nn.Node {
	const hidden, wide, rate = 128, 256, 0.1
	norm := func(name string) nn.LayerNorm { return p.LayerNorm(hidden, 1e-5, name) }
	attention := func(name string, last bool) *nn.SelfAttention {
		return &nn.SelfAttention{
			QKV: p.Dense(hidden, 3*hidden, name), Out: p.Dense(hidden, hidden, name+".out"), Norm: norm(name + ".norm"),
			Heads: 2, AttentionDropout: rate, Dropout: rate, FirstOnly: last,
		}
	}
	embeddings := nn.Embeddings{
		Words: p.Add(nn.Words, vocabulary, hidden, "words"), Positions: p.Add(nn.Weight, longest, hidden, "positions"),
		Segments: p.Add(nn.Weight, 2, hidden, "segments"), Norm: norm("embeddings"), Dropout: rate,
	}
	distances := nn.Distances{
		Table: p.Add(nn.Weight, longest, hidden, "distances"), Row: func(d int) int { return min(max(d+longest/2, 0), longest-1) },
		Norm: norm("distances.norm"), Dropout: rate, Longest: longest,
	}
	first, last := attention("first", false), attention("last", true)
	feedForward := nn.FeedForward{In: p.Dense(hidden, wide, "in"), Out: p.Dense(wide, hidden, "out"), Norm: norm("feed"), Dropout: rate}
	head := nn.Head{Pool: p.Dense(hidden, hidden, "pool"), Out: p.Dense(hidden, 3, "logits"), F: compute.Tanh, InputDropout: rate, Dropout: rate}
	p.Arrange()
	return func(g *nn.Graph) nn.Node {
		relative := make([]*nn.Relative, 1)
		x := distances.Forward(g, embeddings.Forward(g), relative)
		return head.Forward(g, last.Forward(g, feedForward.Forward(g, first.Forward(g, x, relative[0])), nil))
	}
}

func rehearse(d compute.Device, steps int) (r rehearsal, err error) {
	p, lengths := &r.params, []int{longest, 5, 33}
	forward := declare(p)
	if p.Value, err = d.Alloc(compute.Weight, p.Len); err != nil {
		return r, err
	}
	defer d.Free(p.Value)
	learning, err := nn.Learn(d, p, nn.Tuning{})
	if err != nil {
		return r, err
	}
	defer learning.Close()
	state, err := d.Alloc(compute.Float, 2*p.Len+steps)
	if err != nil {
		return r, err
	}
	defer d.Free(state)
	losses := state.Slice(2*p.Len, state.Len)
	graph, err := nn.Build(d, p, len(lengths)*longest, learning, forward)
	if err != nil {
		return r, err
	}
	defer graph.Close()

	random, weights := rng.New(1, "rehearsal"), make([]float32, p.Len)
	for _, param := range p.List {
		for i := range param.Len() {
			weights[param.Offset+i] = float32(0.07*random.NormFloat64()) + map[nn.Kind]float32{nn.Gain: 1}[param.Kind]
		}
	}
	d.Write(p.Value, weights)
	r.losses, r.gradient = make([]float32, steps), weights
	var batch compute.Batch
	for step := range steps {
		batch.Reset()
		for _, n := range lengths {
			words := make([]int32, n)
			for i := range words {
				words[i] = random.Int32N(vocabulary)
			}
			batch.Add(words, 0, n/2, float32(random.IntN(2)), random.Uint32())
		}
		if err = graph.Accumulate(&batch, 1/float32(len(lengths)), losses.Slice(step, step+1)); err == nil && step == 0 {
			err = d.Read(r.gradient, learning.Grad)
		}
		if err != nil {
			return r, err
		}
		learning.Update(compute.AdamW{
			M: state.Slice(0, p.Len), V: state.Slice(p.Len, 2*p.Len), Live: []compute.Span{{Hi: p.Len}},
			Step: step + 1, Rate: 1e-4, Beta1: 0.9, Beta2: 0.999, Eps: 1e-8, Decay: 0.01, MaxNorm: 1,
		})
	}
	return r, d.Read(r.losses, losses)
}

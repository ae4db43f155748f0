package nn

import (
	"errors"
	"math"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

const capacity = 16

// A network has every kind of block, in two layers.
type network struct {
	Params
	embeddings  Embeddings
	distances   Distances
	attention   [2]Attention
	feedForward [2]FeedForward
	head        Head
	device      compute.Device
}

func newNetwork(t *testing.T) *network {
	const hidden, wide = 8, 12
	n := &network{device: cpu.Open(cpu.Options{Precision: compute.FP32, Threads: 1})}
	t.Cleanup(n.device.Close)
	n.embeddings = Embeddings{Words: n.Add(Words, 10, hidden, "words"), Norm: n.LayerNorm(hidden, 1e-5, "embedded")}
	n.distances = Distances{
		Table:   n.Add(Weight, 5, hidden, "distances"),
		Row:     func(distance int) int { return min(max(distance+2, 0), 4) },
		Norm:    n.LayerNorm(hidden, 1e-5, "distances"),
		Longest: capacity,
		Layers:  2,
	}
	for i, name := range []string{"1.", "2."} {
		n.NextLayer()
		n.attention[i] = Attention{
			QKV:          n.Dense(hidden, hidden, name+"q", name+"k", name+"v"),
			Out:          n.Dense(hidden, hidden, name+"mix"),
			Shortcut:     Shortcut{Norm: n.LayerNorm(hidden, 1e-5, name+"attended")},
			Disentangled: true,
			Heads:        2,
			Picks:        i == 1,
		}
		n.feedForward[i] = FeedForward{
			In:       n.Dense(hidden, wide, name+"in"),
			Out:      n.Dense(wide, hidden, name+"out"),
			Shortcut: Shortcut{Norm: n.LayerNorm(hidden, 1e-5, name+"fed")},
		}
	}
	n.NextLayer()
	n.head = Head{Pool: n.Dense(hidden, hidden, "pool"), Out: n.Dense(hidden, 3, "logits"), F: compute.Tanh}
	n.Arrange()

	random := rng.New(1)
	weights := make([]float32, n.Len)
	for i := range weights {
		weights[i] = float32(0.5 * random.NormFloat64())
	}
	n.Value = Must(n.device.Alloc(compute.Weight, n.Len))(t)
	n.device.Write(n.Value, weights)
	return n
}

func (n *network) forward(g *Graph) Node {
	x := n.distances.Forward(g, n.embeddings.Forward(g, g.Start()))
	for i := range n.attention {
		x = n.attention[i].Forward(g, x)
		x = n.feedForward[i].Forward(g, x)
	}
	return n.head.Forward(g, x)
}

// learner returns a function that gives a batch's loss, and adds to the learning's gradient.
func (n *network) learner(t *testing.T, tuning Tuning) (*Learning, func() float64) {
	learning := Must(Learn(n.device, &n.Params, tuning))(t)
	learning.Start(func(_ string, a []float32, _ int) {
		for i := range a {
			a[i] = float32(math.Sin(float64(i)))
		}
	})
	g := Must(Build(n.device, &n.Params, capacity, learning, n.forward))(t)
	loss := Must(n.device.Alloc(compute.Float, 1))(t)
	return learning, func() float64 {
		n.device.Zero(loss)
		Check(t, g.Accumulate(batchOf([]int32{1, 2, 3, 4, 5}, []int32{6, 7, 8}), 1, loss))
		return float64(loss.Host[0])
	}
}

func batchOf(examples ...[]int32) *compute.Batch {
	b := new(compute.Batch)
	b.Reset()
	for i, words := range examples {
		b.Add(words, 0, len(words), float32(i), 0)
	}
	return b
}

func TestParametersAreArrangedByKindAndAligned(t *testing.T) {
	var ps Params
	norm := ps.LayerNorm(4, 1e-5, "norm")
	dense := ps.Dense(4, 10, "a", "b")
	words := ps.Add(Words, 3, 4, "words")
	ps.Arrange()
	offsets := []int{words.Offset, dense.W.Offset, norm.Bias.Offset, dense.B.Offset, norm.Gain.Offset, ps.Len}
	Equal(t, "offsets", offsets, []int{0, 64, 192, 256, 320, 384})
	Equal(t, "names", dense.W.Names, []string{"a.weight", "b.weight"})
	Equal(t, "shapes", [][]int{dense.W.Shape(), dense.B.Shape()}, [][]int{{10, 4}, {10}})
}

// The loss's slope along a parameter's gradient is that gradient's length.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const step = 1e-2
	n := newNetwork(t)
	learning, loss := n.learner(t, Tuning{})
	for _, p := range n.List {
		learning.Discard()
		loss()
		grad := slices.Clone(learning.gradOf(p).Host)
		var length float64
		for _, g := range grad {
			length = math.Hypot(length, float64(g))
		}
		value := n.On(p).Value
		start := slices.Clone(value.Host)
		lossAt := func(distance float64) float64 {
			moved := slices.Clone(start)
			for i, g := range grad {
				moved[i] += float32(distance / length * float64(g))
			}
			n.device.Write(value, moved)
			return loss()
		}
		slope := (lossAt(step) - lossAt(-step)) / (2 * step)
		n.device.Write(value, start)
		if math.IsNaN(slope) || math.Abs(slope-length) > 0.01*length+1e-4 {
			t.Errorf("%s: the slope is %g, and the gradient's length %g", p.Names, slope, length)
		}
	}
}

func TestAnUpdateChangesOnlyWhatTheTuningSays(t *testing.T) {
	const head = 3 // its layer
	for tuning, learns := range map[Tuning]func(p *Param) bool{
		{}:                             func(*Param) bool { return true },
		{Frozen: 1}:                    func(p *Param) bool { return p.Layer > 1 },
		{Rank: 2, Scale: 1}:            func(p *Param) bool { return p.Layer == head || p.Layer > 0 && p.Kind == Weight },
		{Frozen: 2, Rank: 2, Scale: 1}: func(p *Param) bool { return p.Layer == head },
	} {
		n := newNetwork(t)
		before := slices.Clone(n.Value.Host)
		learning, loss := n.learner(t, tuning)
		first := loss()
		size := learning.Grad.Len
		learning.Update(compute.AdamW{
			M:    Must(n.device.Alloc(compute.Float, size))(t),
			V:    Must(n.device.Alloc(compute.Float, size))(t),
			Live: []compute.Span{{Hi: size}},
			Step: 1,
			Rate: 1e-3,
			Eps:  1e-8,
		})
		for _, p := range n.List {
			changed := !slices.Equal(n.On(p).Value.Host, before[p.Offset:][:p.Len()])
			if changed != learns(p) {
				t.Errorf("%+v: %s changed: %t", tuning, p.Names, changed)
			}
		}
		if second := loss(); second >= first {
			t.Errorf("%+v: the loss went from %g to %g", tuning, first, second)
		}
	}
}

func TestAnExamplesLogitsDoNotDependOnItsBatch(t *testing.T) {
	n := newNetwork(t)
	g := Must(Build(n.device, &n.Params, capacity, nil, n.forward))(t)
	alone := slices.Clone(Must(g.Predict(batchOf([]int32{6, 7, 8})))(t).Host)
	together := Must(g.Predict(batchOf([]int32{1, 2, 3, 4, 5, 9}, []int32{6, 7, 8})))(t)
	Equal(t, "shape", []int{together.Rows, together.Cols}, []int{2, 3})
	for i, want := range alone {
		if got := together.Host[3+i]; math.Abs(float64(got-want)) > 1e-6 {
			t.Errorf("logit %d is %g in a batch, and %g alone", i, got, want)
		}
	}
}

// A smallDevice has room for only so many more buffers.
type smallDevice struct {
	compute.Device
	room int
}

func (d *smallDevice) Alloc(t compute.Type, n int) (compute.Buffer, error) {
	if d.room == 0 {
		return compute.Buffer{}, compute.ErrOutOfMemory
	}
	d.room--
	return d.Device.Alloc(t, n)
}

func (d *smallDevice) Free(b compute.Buffer) {
	d.room++
	d.Device.Free(b)
}

func TestABuildThatRunsOutOfMemoryFreesWhatItTook(t *testing.T) {
	n := newNetwork(t)
	learning := Must(Learn(n.device, &n.Params, Tuning{}))(t)
	for room := 0; ; room++ {
		d := &smallDevice{n.device, room}
		g, err := Build(d, &n.Params, capacity, learning, n.forward)
		if err == nil {
			g.Close()
			Equal(t, "room after Close", d.room, room)
			return
		}
		Equal(t, "out of memory", errors.Is(err, compute.ErrOutOfMemory), true)
		Equal(t, "room after the failure", d.room, room)
	}
}

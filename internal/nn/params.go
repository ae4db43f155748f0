package nn

import (
	"cmp"
	"slices"

	"runexp/internal/compute"
)

// Kind orders parameters in memory. Those before Bias decay, as in Transformers.
type Kind int

// The kinds. Words comes first, so that the rest is one span.
const (
	Words Kind = iota
	Weight
	Bias
	Gain
	Fixed // a vector that never learns
)

// A Param is one or more tensors of a checkpoint, stacked by rows.
type Param struct {
	Names      []string
	Kind       Kind
	Rows, Cols int
	Offset     int // in Params.Value, or in Params.Frozen
	Frozen     bool
	// Layout is nil unless a checkpoint holds each tensor in another way than a linear layer's. Then it gets no adapter.
	Layout *Layout
	Layer  int // 0 for the embeddings, and highest for the head; the lowest of layers that share it
}

// A Layout is how a checkpoint holds a tensor.
type Layout struct {
	Shape      []int
	Transposed bool // its elements go down the columns
}

// Len returns the number of elements.
func (p *Param) Len() int { return p.Rows * p.Cols }

// Shape returns the shape of each named tensor.
func (p *Param) Shape() []int {
	if p.Layout != nil {
		return p.Layout.Shape
	}
	if p.Kind >= Bias {
		return []int{p.Rows / len(p.Names)}
	}
	return []int{p.Rows / len(p.Names), p.Cols}
}

// Params are a model's parameters, side by side in one buffer.
type Params struct {
	List  []*Param
	Len   int
	Value compute.Buffer

	// After ArrangeFrozen, the matrices below the head are here and not in Value, which ends with their adapters.
	Frozen    compute.Buffer
	FrozenLen int
	Unmerged  Tuning

	layer, adaptersAt int
}

// NextLayer ends the embeddings, or a layer.
func (ps *Params) NextLayer() { ps.layer++ }

// aligned rounds a length up to where the next parameter may start.
func aligned(n int) int { return (n + 63) / 64 * 64 }

// Add declares tensors of the given shape.
func (ps *Params) Add(kind Kind, rows, cols int, names ...string) *Param {
	p := &Param{Names: names, Kind: kind, Rows: rows * len(names), Cols: cols, Layer: ps.layer}
	ps.List = append(ps.List, p)
	return p
}

// Arrange fixes the offsets, after the last Add.
func (ps *Params) Arrange() {
	slices.SortStableFunc(ps.List, func(a, b *Param) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, p := range ps.List {
		end := &ps.Len
		if p.Frozen {
			end = &ps.FrozenLen
		}
		p.Offset = *end
		*end += aligned(p.Len())
	}
	ps.adaptersAt = ps.Len
}

// ArrangeFrozen is Arrange for a model whose matrices stay as they are, in 16 bits. It can learn only by the tuning,
// which is LoRA or else the zero value. No adapted layer may have a function.
func (ps *Params) ArrangeFrozen(t Tuning) {
	for _, p := range ps.List {
		p.Frozen = p.Kind < Bias && !ps.InHead(p)
	}
	ps.Arrange()
	ps.Unmerged = t
	ps.Len += t.adaptersLen(ps)
}

// InHead reports whether a parameter was declared after the last NextLayer.
func (ps *Params) InHead(p *Param) bool { return p.Layer == ps.layer }

// On returns p's place on the device, with no gradient. It is empty if p is nil.
func (ps *Params) On(p *Param) compute.Param {
	if p == nil {
		return compute.Param{}
	}
	all := ps.Value
	if p.Frozen {
		all = ps.Frozen
	}
	return compute.Param{Value: all.Slice(p.Offset, p.Offset+p.Len()), Rows: p.Rows, Cols: p.Cols}
}

// Dense is the parameters of x·Wᵀ + B. B may be nil.
type Dense struct{ W, B *Param }

// Dense declares linear layers that read the same input, to be computed as one.
func (ps *Params) Dense(in, out int, names ...string) Dense {
	return ps.Linear(in, out, true, names...)
}

// Linear is Dense for layers that may have no bias.
func (ps *Params) Linear(in, out int, biased bool, names ...string) Dense {
	var weights, biases []string
	for _, name := range names {
		weights = append(weights, name+".weight")
		biases = append(biases, name+".bias")
	}
	d := Dense{W: ps.Add(Weight, out, in, weights...)}
	if biased {
		d.B = ps.Add(Bias, out, 1, biases...)
	}
	return d
}

// Norm is the parameters of a normalisation. Bias may be nil, and a Norm with no Gain is absent.
type Norm struct {
	Gain, Bias *Param
	Eps        float32
	RMS        bool
}

// LayerNorm declares a layer normalisation.
func (ps *Params) LayerNorm(size int, eps float32, name string) Norm {
	n := ps.UnbiasedNorm(size, eps, name)
	n.Bias = ps.Add(Bias, size, 1, name+".bias")
	return n
}

// UnbiasedNorm declares a layer normalisation with no bias.
func (ps *Params) UnbiasedNorm(size int, eps float32, name string) Norm {
	return Norm{Gain: ps.Add(Gain, size, 1, name+".weight"), Eps: eps}
}

// RMSNorm declares a normalisation by the root mean square.
func (ps *Params) RMSNorm(size int, eps float32, name string) Norm {
	n := ps.UnbiasedNorm(size, eps, name)
	n.RMS = true
	return n
}

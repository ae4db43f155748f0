package nn

import (
	"errors"
	"slices"

	"runexp/internal/compute"
)

// A Tuning says which parameters learn. With the zero value all do.
type Tuning struct {
	// Frozen, unless it is 0, keeps the embeddings and so many layers as they are.
	Frozen int
	// Rank, unless it is 0, is LoRA's: a matrix W of the other layers changes only by
	// Scale·B·A, and their biases and norms not at all. The head learns as ever.
	Rank  int
	Scale float32
}

// Learning holds what a training needs beside the weights: the gradient of the parameters
// that learn, and their adapters. Unless they are frozen in 16 bits, the weights always have the adapters merged in, so
// prediction and saving know nothing of them.
type Learning struct {
	Tuning
	// Grad is a window's gradient from its first Accumulate until Update. At other times it is undefined.
	Grad     compute.Buffer
	Adapters compute.Buffer // every A and B

	device      compute.Device
	params      *Params
	values      []compute.Buffer // end to end, they line up with Grad
	decayed     int              // the length of the part of Grad that has weight decay
	offsets     map[*Param]int   // in Grad, of each parameter that learns directly
	adapters    []adapter
	adapterGrad compute.Buffer // the adapters' part of Grad
	old         compute.Buffer // Adapters as they were before the latest update
	merge       compute.Merge  // puts Adapters in the place of old
	overwrites  overwrites
}

// reaches reports whether the backward pass goes down to a parameter's layer.
// The embeddings, which are layer 0, learn only if everything does.
func (t Tuning) reaches(p *Param) bool { return p.Layer > t.Frozen || t.Frozen+t.Rank == 0 }

// groups sorts the parameters that learn: directly with weight decay, directly without it, or through adapters.
func (t Tuning) groups(params *Params) (decayed, undecayed, adapted []*Param) {
	for _, p := range params.List {
		if !t.reaches(p) || p.Kind == Fixed {
			continue
		}
		switch {
		case t.Rank > 0 && !params.InHead(p):
			if p.Kind == Weight && p.Layout == nil {
				adapted = append(adapted, p)
			}
		case p.Kind < Bias:
			decayed = append(decayed, p)
		default:
			undecayed = append(undecayed, p)
		}
	}
	return decayed, undecayed, adapted
}

// Learn allocates a tuning's gradient, and its adapters, which are zero.
func Learn(d compute.Device, params *Params, t Tuning) (l *Learning, err error) {
	if params.FrozenLen > 0 && (t != params.Unmerged || t.Rank == 0) {
		return nil, errors.New("the model's weights were loaded for another kind of training; please report this")
	}
	decayed, undecayed, _ := t.groups(params)
	directLen := 0
	for _, p := range slices.Concat(decayed, undecayed) {
		directLen += aligned(p.Len())
	}
	adaptersLen := t.adaptersLen(params)

	l = &Learning{Tuning: t, device: d, params: params, offsets: map[*Param]int{}}
	l.Grad, err = d.Alloc(compute.Float, directLen+adaptersLen)
	if err != nil {
		return nil, err
	}
	if adaptersLen > 0 {
		if err := l.allocAdapters(adaptersLen); err != nil {
			l.Close()
			return nil, err
		}
	}

	l.overwrites = overwrites{device: d, grad: l.Grad}

	// Grad holds the decayed parameters, then the adapters, which decay too, and then the rest.
	adaptersAt := l.place(decayed, 0)
	l.decayed = adaptersAt + adaptersLen
	l.adapterGrad = l.Grad.Slice(adaptersAt, l.decayed)
	l.adapt()
	l.place(undecayed, l.decayed)
	return l, nil
}

func (l *Learning) allocAdapters(n int) (err error) {
	if l.unmerged() {
		l.Adapters = l.params.Adapters()
		return nil
	}
	l.Adapters, err = l.device.Alloc(compute.Weight, n)
	if err != nil {
		return err
	}
	l.old, err = l.device.Alloc(compute.Float, n)
	return err
}

// place gives parameters their gradients, from an offset on, and returns where those end.
func (l *Learning) place(params []*Param, at int) int {
	first := 0 // of a run of parameters that are neighbours in memory, and so are updated as one
	for i, p := range params {
		l.offsets[p] = at
		at += aligned(p.Len())
		end := p.Offset + aligned(p.Len())
		if i+1 == len(params) || params[i+1].Offset != end {
			l.values = append(l.values, l.params.Value.Slice(params[first].Offset, end))
			first = i + 1
		}
	}
	return at
}

// gradOf returns a parameter's part of Grad, which is empty unless it learns directly.
func (l *Learning) gradOf(p *Param) compute.Buffer {
	at, ok := l.offsets[p]
	if !ok {
		return compute.Buffer{}
	}
	return l.Grad.Slice(at, at+p.Len())
}

func (l *Learning) unmerged() bool { return l.params.FrozenLen > 0 }

// adapt lays out the adapters, and says how to merge them.
func (l *Learning) adapt() {
	l.adapters = l.Tuning.adapters(l.params, l.Adapters, l.adapterGrad)
	if len(l.adapters) == 0 {
		return
	}
	l.values = append(l.values, l.Adapters)
	if !l.unmerged() {
		old := l.Tuning.adapters(l.params, l.old, compute.Buffer{})
		l.merge = compute.Merge{Old: onDevice(old), New: onDevice(l.adapters), Scale: l.Scale}
	}
}

// Start clears the gradient, sets each B to zero, and has draw fill each A, (rank, cols).
func (l *Learning) Start(draw func(name string, a []float32, cols int)) {
	l.Discard()
	for _, a := range l.adapters {
		values := make([]float32, a.A.Value.Len)
		draw(a.name, values, a.A.Cols)
		l.device.Write(a.A.Value, values)
		l.device.Zero(a.B.Value)
	}
}

// Discard forgets what has been accumulated since the last update.
func (l *Learning) Discard() {
	l.device.Zero(l.Grad)
	l.overwrites.reset()
}

// Update fills in what op needs to know of the parameters, and makes the update.
func (l *Learning) Update(op compute.AdamW) {
	op.Values = l.values
	op.Grad = l.Grad
	op.Decayed = l.decayed
	op.Overwritten = l.overwrites.endWindow()
	if len(l.adapters) > 0 {
		l.device.Blend(l.adapterGrad, l.adapterGrad, l.Scale, 0) // the backward pass leaves Scale out
	}
	if len(l.merge.New) == 0 {
		l.device.AdamW(op)
		return
	}
	l.device.Copy(l.old, l.Adapters)
	l.device.AdamW(op)
	l.device.Merge(l.merge)
}

// Close frees the device's memory.
func (l *Learning) Close() {
	l.device.Free(l.Grad)
	if !l.unmerged() {
		l.device.Free(l.Adapters)
		l.device.Free(l.old)
	}
}

package nn

import "runexp/internal/compute"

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
// that learn, and their adapters. The weights always have the adapters merged in, so
// prediction and saving know nothing of them.
type Learning struct {
	Tuning
	Grad     compute.Buffer
	Adapters compute.Buffer // every A and B

	device   compute.Device
	params   *Params
	values   []compute.Buffer // end to end, they line up with Grad
	decayed  int
	grads    map[*Param]compute.Buffer
	adapters []adapter
	adapting compute.Buffer // the adapters' part of Grad
}

// An adapter changes one named tensor, which is the rows of a Param from first on.
type adapter struct {
	compute.Merge
	name  string
	of    *Param
	first int
}

func (t Tuning) reaches(p *Param) bool { return p.Layer > t.Frozen || t.Frozen+t.Rank == 0 }

// Learn allocates a tuning's gradient, and its adapters, which are zero.
func Learn(d compute.Device, params *Params, t Tuning) (l *Learning, err error) {
	l = &Learning{Tuning: t, device: d, params: params, grads: map[*Param]compute.Buffer{}}
	var decaying, steady, adapted []*Param
	var whole, lowRank int
	for _, p := range params.List {
		switch inHead := p.Layer == params.layer; {
		case !t.reaches(p):
		case t.Rank > 0 && !inHead && p.Kind == Weight:
			adapted, lowRank = append(adapted, p), lowRank+len(p.Names)*(aligned(t.Rank*p.Cols)+aligned(t.Rank*p.Shape()[0]))
		case t.Rank > 0 && !inHead:
		case p.Kind < Bias:
			decaying, whole = append(decaying, p), whole+aligned(p.Len())
		default:
			steady, whole = append(steady, p), whole+aligned(p.Len())
		}
	}
	if l.Grad, err = d.Alloc(compute.Float, whole+lowRank); err == nil && lowRank > 0 {
		l.Adapters, err = d.Alloc(compute.Weight, lowRank)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	at := l.place(decaying, 0)
	l.decayed, l.adapting = at+lowRank, l.Grad.Slice(at, at+lowRank)
	l.adapt(adapted)
	l.place(steady, l.decayed)
	return l, nil
}

// place gives parameters their gradients, from an offset on, and returns where those end.
func (l *Learning) place(params []*Param, at int) int {
	start := 0
	for i, p := range params {
		end := p.Offset + aligned(p.Len())
		l.grads[p], at = l.Grad.Slice(at, at+p.Len()), at+aligned(p.Len())
		if i+1 == len(params) || params[i+1].Offset != end { // neighbours are updated as one
			l.values, start = append(l.values, l.params.Value.Slice(params[start].Offset, end)), i+1
		}
	}
	return at
}

func (l *Learning) adapt(params []*Param) {
	at := 0
	next := func(rows, cols int) compute.Param {
		lo := at
		at += aligned(rows * cols)
		return compute.Param{Value: l.Adapters.Slice(lo, lo+rows*cols), Grad: l.adapting.Slice(lo, lo+rows*cols), Rows: rows, Cols: cols}
	}
	for _, p := range params {
		for i, name := range p.Names {
			rows := p.Shape()[0]
			merge := compute.Merge{W: l.params.On(p).Slice(i*rows, (i+1)*rows), A: next(l.Rank, p.Cols), B: next(rows, l.Rank), Scale: l.Scale}
			l.adapters = append(l.adapters, adapter{merge, name, p, i * rows})
		}
	}
	if at > 0 {
		l.values = append(l.values, l.Adapters)
	}
}

// Start clears the gradient, sets each B to zero, and has draw fill each A, (rank, cols).
func (l *Learning) Start(draw func(name string, a []float32, cols int)) {
	l.device.Zero(l.Grad)
	for _, a := range l.adapters {
		values := make([]float32, a.A.Value.Len)
		draw(a.name, values, a.A.Cols)
		l.device.Write(a.A.Value, values)
		l.device.Zero(a.B.Value)
	}
}

// Update fills in what op needs to know of the parameters, and makes the update.
func (l *Learning) Update(op compute.AdamW) {
	op.Values, op.Grad, op.Decayed = l.values, l.Grad, l.decayed
	if len(l.adapters) > 0 {
		l.device.Blend(l.adapting, l.adapting, l.Scale, 0) // the backward pass leaves Scale out
	}
	l.merge(-1)
	l.device.AdamW(op)
	l.merge(1)
}

func (l *Learning) merge(sign float32) {
	for _, a := range l.adapters {
		a.Scale *= sign
		l.device.Merge(a.Merge)
	}
}

// Close frees the device's memory.
func (l *Learning) Close() {
	l.device.Free(l.Grad)
	l.device.Free(l.Adapters)
}

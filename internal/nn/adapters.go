package nn

import "runexp/internal/compute"

// This file lays out LoRA's adapters.

// An adapter changes one named tensor, which is the rows of a Param from first on.
type adapter struct {
	compute.Adapter
	name  string
	of    *Param
	first int
}

// adaptersLen returns the elements of all the adapters of a tuning.
func (t Tuning) adaptersLen(params *Params) (n int) {
	_, _, adapted := t.groups(params)
	for _, p := range adapted {
		n += len(p.Names) * (aligned(t.Rank*p.Cols) + aligned(t.Rank*p.Shape()[0]))
	}
	return n
}

// adapters gives each named tensor that has one its part of some values, and of their gradient, which may be empty.
func (t Tuning) adapters(params *Params, values, grad compute.Buffer) (all []adapter) {
	at := 0
	next := func(rows, cols int) compute.Param {
		p := compute.Param{Value: values.Slice(at, at+rows*cols), Rows: rows, Cols: cols}
		if grad.Len > 0 {
			p.Grad = grad.Slice(at, at+rows*cols)
		}
		at += aligned(rows * cols)
		return p
	}
	_, _, adapted := t.groups(params)
	for _, p := range adapted {
		rows := p.Shape()[0]
		for i, name := range p.Names {
			a := adapter{name: name, of: p, first: i * rows}
			a.W = params.On(p).Slice(i*rows, (i+1)*rows)
			a.A = next(t.Rank, p.Cols)
			a.B = next(rows, t.Rank)
			all = append(all, a)
		}
	}
	return all
}

func onDevice(adapters []adapter) (all []compute.Adapter) {
	for _, a := range adapters {
		all = append(all, a.Adapter)
	}
	return all
}

// Adapters returns the part of Value that holds the adapters of frozen matrices.
func (ps *Params) Adapters() compute.Buffer { return ps.Value.Slice(ps.adaptersAt, ps.Len) }

// AdapterOf returns the adapter of a frozen matrix, by its name, if it has one.
func (ps *Params) AdapterOf(name string) (compute.Adapter, bool) {
	for _, a := range ps.Unmerged.adapters(ps, ps.Adapters(), compute.Buffer{}) {
		if a.name == name {
			return a.Adapter, true
		}
	}
	return compute.Adapter{}, false
}

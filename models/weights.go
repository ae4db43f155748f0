package models

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"runexp/internal/compute"
	"runexp/internal/nn"
	"runexp/internal/rng"
	"runexp/models/internal/tensors"
)

// This file moves tensors between a checkpoint's file and a device.

// A tensor is the part of a parameter that has one name in the file.
type tensor struct {
	*nn.Param
	part  int // its place in Names
	name  string
	isNew bool // it belongs to the head, and the file lacks it
	isOut bool // it belongs to the head's last layer
}

// eachTensor calls do for every tensor of a network, until it fails.
func (c *Checkpoint) eachTensor(n *network, file *tensors.File, do func(tensor) error) error {
	for _, p := range n.List {
		for i, name := range p.Names {
			t := tensor{Param: p, part: i, name: c.nameIn(file, name), isOut: p == n.head.Out.W || p == n.head.Out.B}
			if p == n.words() {
				t.name = c.nameIn(file, name, c.config.wordTables...)
			}
			t.isNew = c.headless && n.InHead(p) && !file.Has(t.name)
			if err := do(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// nameIn returns a tensor's name in a file. A bare encoder is saved without the prefix, and
// the first BERT checkpoints call a layer norm's tensors gamma and beta.
func (c *Checkpoint) nameIn(file *tensors.File, name string, others ...string) string {
	old := strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta").Replace(name)
	spellings := []string{old, strings.TrimPrefix(old, c.config.prefix), name, strings.TrimPrefix(name, c.config.prefix)}
	for _, spelling := range append(spellings, others...) {
		if file.Has(spelling) {
			return spelling
		}
	}
	return name
}

// place returns where one of a parameter's tensors lies on the device.
func (m *Model) place(p *nn.Param, part int) compute.Buffer {
	n := p.Len() / len(p.Names)
	return m.network.On(p).Value.Slice(part*n, (part+1)*n)
}

// load gives a tensor its first values.
func (m *Model) load(t tensor, seed int64) (err error) {
	c := m.checkpoint
	place := m.place(t.Param, t.part)
	var values []float32
	switch {
	case t.isOut && c.Writes():
		values, err = c.wordRows(m.network, t, m.file)
	case t.isOut && c.mix != nil:
		values = c.draw(t, seed)
		err = c.mixHead(values, t, m.file)
	case t.isNew:
		values = c.draw(t, seed)
	case t.Layout != nil && t.Layout.Transposed:
		values, err = readTensor(m.file, t.name, t.Shape())
		values = transposed(values, t.Cols)
	default:
		return m.file.Read(t.name, t.Shape(), func(offset int, chunk []float32) {
			m.device.Write(place.Slice(offset, offset+len(chunk)), chunk)
		})
	}
	if err == nil {
		m.device.Write(place, values)
	}
	return err
}

// draw returns the values of a tensor of a new head.
func (c *Checkpoint) draw(t tensor, seed int64) []float32 {
	if t.Kind == nn.Gain {
		return slices.Repeat([]float32{1}, t.Len())
	}
	values := make([]float32, t.Len())
	if t.Kind == nn.Weight {
		random := rng.New(seed, "head", t.name)
		for i := range values {
			values[i] = float32(random.NormFloat64() * c.config.deviation)
		}
	}
	return values
}

// transposed takes a matrix of so many rows.
func transposed(values []float32, rows int) []float32 {
	cols := len(values) / rows
	turned := make([]float32, len(values))
	for i, v := range values {
		turned[i%cols*rows+i/cols] = v
	}
	return turned
}

// read gets the current values of one of a parameter's tensors, with its adapter merged in.
func (m *Model) read(values []float32, p *nn.Param, part int) error {
	if err := m.device.Read(values, m.place(p, part)); err != nil || !p.Frozen {
		return err
	}
	adapter, adapted := m.network.AdapterOf(p.Names[part])
	if !adapted {
		return nil
	}
	var factors [2]blas32.General
	for i, factor := range []compute.Param{adapter.B, adapter.A} {
		factors[i] = general(make([]float32, factor.Value.Len), factor.Cols)
		if err := m.device.Read(factors[i].Data, factor.Value); err != nil {
			return err
		}
	}
	blas32.Gemm(blas.NoTrans, blas.NoTrans, m.network.Unmerged.Scale, factors[0], factors[1], 1, general(values, p.Cols))
	return nil
}

func general(values []float32, cols int) blas32.General {
	return blas32.General{Rows: len(values) / cols, Cols: cols, Stride: cols, Data: values}
}

package devices

import (
	"math/rand/v2"

	"runexp/internal/compute"
	"runexp/internal/rng"
)

// A probe runs single operations on a device, with the same random operands on any. The trial's encoder uses only
// some of a GPU's kernels, and the probes use all the others.
type probe struct {
	d      compute.Device
	random *rand.Rand
	batch  compute.Batch
	err    error

	// Operands are cut from one allocation of each type.
	memory map[compute.Type]compute.Buffer
	used   map[compute.Type]int
}

// A result is what the operations of one probe set.
type result struct {
	name    string
	outputs [][]float32
}

// runProbes returns the result of each of operations.
func runProbes(d compute.Device) ([]result, error) {
	const room = 1 << 17 // elements of each type
	p := &probe{d: d, memory: map[compute.Type]compute.Buffer{}, used: map[compute.Type]int{}}
	for _, t := range []compute.Type{compute.Float, compute.Weight, compute.Activation, compute.Frozen} {
		b, err := d.Alloc(t, room)
		if err != nil {
			return nil, err
		}
		defer d.Free(b)
		p.memory[t] = b
	}
	var results []result
	for _, o := range operations() {
		p.start(o.name)
		r := result{name: o.name}
		for _, output := range o.run(p) {
			r.outputs = append(r.outputs, p.read(output))
		}
		if p.err != nil {
			return nil, p.err
		}
		results = append(results, r)
	}
	return results, nil
}

// start forgets the operands of the last probe, and loads a batch. Its first example fills more than a tile.
func (p *probe) start(name string) {
	clear(p.used)
	p.random = rng.New(1, name)
	p.batch = compute.Batch{}
	p.batch.Reset()
	for _, length := range []int{35, 4} {
		words := make([]int32, length)
		for i := range words {
			words[i] = p.random.Int32N(vocabulary)
		}
		p.batch.Add(words, 0, length/2, 0, p.random.Uint32())
	}
	p.d.Load(&p.batch)
}

func (p *probe) read(b compute.Buffer) []float32 {
	values := make([]float32, b.Len)
	if err := p.d.Read(values, b); err != nil {
		p.err = err
	}
	return values
}

// matrix returns random values that are exact in bfloat16.
func (p *probe) matrix(t compute.Type, rows, cols int) compute.Matrix {
	const alignment = 64
	values := make([]float32, rows*cols)
	for i := range values {
		values[i] = compute.FromBF16(compute.ToBF16(float32(0.5 * p.random.NormFloat64())))
	}
	b := p.memory[t].Slice(p.used[t], p.used[t]+len(values))
	p.used[t] += (len(values) + alignment - 1) / alignment * alignment
	p.d.Write(b, values)
	return b.Matrix(rows, cols)
}

func (p *probe) activation(rows, cols int) compute.Matrix {
	return p.matrix(compute.Activation, rows, cols)
}

// tokens returns an activation with a row for each token.
func (p *probe) tokens(cols int) compute.Matrix { return p.activation(p.batch.Tokens(), cols) }

// param returns weights whose gradient is zero.
func (p *probe) param(rows, cols int) compute.Param {
	grad := p.matrix(compute.Float, rows, cols).Buffer
	p.d.Zero(grad)
	return compute.Param{Value: p.matrix(compute.Weight, rows, cols).Buffer, Grad: grad, Rows: rows, Cols: cols}
}

func (p *probe) frozen(rows, cols int) compute.Param {
	return compute.Param{Value: p.matrix(compute.Frozen, rows, cols).Buffer, Rows: rows, Cols: cols}
}

package nn

import (
	"fmt"

	"runexp/internal/compute"
)

// This file gives the blocks of a graph their memory on the device.

// alloc returns a buffer with a row for each token. A failure is kept in g.err, for Build to return.
func (g *Graph) alloc(t compute.Type, cols int) compute.Buffer {
	if g.err != nil {
		return compute.Buffer{}
	}
	b, err := g.device.Alloc(t, g.rows*cols)
	if err != nil {
		g.err = err
		return compute.Buffer{}
	}
	g.owned = append(g.owned, b)
	return b
}

// share returns the one buffer that all blocks use for a role.
func (g *Graph) share(role string, cols int) compute.Buffer {
	key := fmt.Sprint(role, cols, g.rows)
	if _, ok := g.shared[key]; !ok {
		g.shared[key] = g.alloc(compute.Activation, cols)
	}
	return g.shared[key]
}

// constant returns the one table that all blocks use under a key. fill sets a row of it.
func (g *Graph) constant(key any, t compute.Type, rows, cols int, fill func(i int, row []float32)) compute.Matrix {
	if table, ok := g.constants[key]; ok {
		return table
	}
	restore := g.withRows(rows)
	defer restore()
	b := g.alloc(t, cols)
	if g.err != nil {
		return compute.Matrix{}
	}
	values := make([]float32, b.Len)
	for i := range rows {
		fill(i, values[i*cols:][:cols])
	}
	g.device.Write(b, values)
	g.constants[key] = b.Matrix(rows, cols)
	return g.constants[key]
}

// keep returns a buffer that lasts until the backward pass, if there is one.
func (g *Graph) keep(role string, cols int) compute.Buffer {
	if g.learns {
		return g.alloc(compute.Activation, cols)
	}
	return g.share(role, cols)
}

// gradient is share for a buffer that only the backward pass uses.
func (g *Graph) gradient(role string, cols int) compute.Buffer {
	if !g.learns {
		return compute.Buffer{}
	}
	return g.share("d"+role, cols)
}

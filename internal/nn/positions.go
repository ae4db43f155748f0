package nn

import (
	"math"

	"runexp/internal/compute"
)

// This file has the ways in which attention itself learns of positions. Those with a block of their own are in
// distances.go.

// Rotary turns each pair of a head's dimensions by an angle: the token's position times the pair's frequency.
type Rotary struct {
	Frequencies []float32
	Longest     int // the most tokens in an example
}

// angles returns the table of compute.Rotate, which all layers share.
func (r *Rotary) angles(g *Graph) compute.Matrix {
	half := len(r.Frequencies)
	return g.constant(r, compute.Float, r.Longest, 2*half, func(position int, row []float32) {
		for i, frequency := range r.Frequencies {
			sin, cos := math.Sincos(float64(float32(position) * frequency))
			row[i], row[half+i] = float32(cos), float32(sin)
		}
	})
}

// Buckets is T5's bias for each head and distance, where far distances share a row of Table, (buckets, heads).
type Buckets struct {
	Table   *Param
	Row     func(distance int) int // for a key that lies so far after its query
	Longest int
}

// XL has what XLNet adds to attention. The queries that meet the distances and the segments have biases of their own.
type XL struct {
	Distances                 Dense
	Segments                  *Param // (2, heads × size)
	PositionBias, SegmentBias *Param
}

// positions does what lies between the projections and attention.
type positions struct {
	g            *Graph
	op           *compute.AttentionGrad
	qNorm, kNorm *norm
	angles       compute.Matrix
	buckets      []int32 // of every distance that an example can have
}

func (a *Attention) position(g *Graph, op *compute.AttentionGrad) *positions {
	p := &positions{g: g, op: op}
	if a.QNorm.Gain != nil {
		p.qNorm = g.headNorm(a.QNorm, "normed q", a.Q.W.Rows)
		p.kNorm = g.headNorm(a.KNorm, "normed k", a.KV.W.Rows/2)
	}
	if a.Rotary != nil {
		p.angles = a.Rotary.angles(g)
	}
	if a.XL != nil {
		op.SegmentK = g.on(a.XL.Segments)
	}
	if a.Buckets != nil {
		op.Bias = g.on(a.Buckets.Table)
		for m := range 2 * a.Buckets.Longest {
			p.buckets = append(p.buckets, int32(a.Buckets.Row(m-a.Buckets.Longest)))
		}
	}
	return p
}

func (p *positions) forward() {
	if p.qNorm != nil {
		p.op.Q = p.qNorm.forwardHeads(p.op.Q)
		p.op.K = p.kNorm.forwardHeads(p.op.K)
	}
	p.rotate(p.op.Q, p.op.K, false)
	if p.buckets != nil {
		centre, longest := len(p.buckets)/2, p.g.batch.Longest()
		p.op.Buckets = p.buckets[centre-longest : centre+longest]
	}
}

// backward changes the gradients of Q and K in place.
func (p *positions) backward() {
	p.rotate(p.op.DQ, p.op.DK, true)
	if p.qNorm != nil {
		p.qNorm.backward(p.qNorm.byHeads(p.op.DQ))
		p.kNorm.backward(p.kNorm.byHeads(p.op.DK))
	}
}

func (p *positions) rotate(q, k compute.Matrix, back bool) {
	if p.angles.Len > 0 {
		p.g.device.Rotate(compute.Rotate{X: q, Angles: p.angles, Back: back})
		p.g.device.Rotate(compute.Rotate{X: k, Angles: p.angles, Back: back})
	}
}

package conformance

import (
	"math"

	"runexp/internal/compute"
)

// terms names a set of attention's relative terms.
type terms int

const (
	noTerms terms = iota
	deberta
	xlnet
	frozenXLNet
	t5
	frozenT5
)

// relative tests T5's and XLNet's terms, and each kind for a query at the last token.
func relative(c *trial) {
	for i := range c.batch.Segments {
		c.batch.Segments[i] = c.random.Int32N(3)
	}
	c.attend(form{terms: t5, unscaled: true, dropout: true})
	c.attend(form{terms: t5, unscaled: true, picked: true, last: true})
	c.attend(form{terms: frozenT5, picked: true})
	c.attend(form{terms: xlnet, dropout: true, last: true})
	c.attend(form{terms: xlnet, picked: true, last: true})
	c.attend(form{terms: frozenXLNet, picked: true})
	c.attend(form{terms: deberta, picked: true, last: true, dropout: true})
}

// A term is the formula of a set of relative terms.
type term struct {
	score    func(m meeting) float64
	backward func(m meeting, ds float64) // adds to the wanted gradients
	check    func()
}

// addTerms gives the operation its form's relative terms.
func (a *attending) addTerms() term {
	distances := 2*a.batch.Longest() + a.In%3
	switch a.terms {
	case deberta:
		return a.addDeBERTa(distances)
	case xlnet, frozenXLNet:
		return a.addXLNet(distances)
	case t5, frozenT5:
		return a.addT5(distances)
	default:
		return term{score: func(meeting) float64 { return 0 }, backward: func(meeting, float64) {}, check: func() {}}
	}
}

func (a *attending) addDeBERTa(distances int) term {
	p := a.operand(distances, 2*a.q.Cols, 1) // PQ and then PK
	a.op.PQ, a.op.PK = left(p.array), right(p.array)
	a.op.DPQ, a.op.DPK = left(p.grad), right(p.grad)
	a.scale /= math.Sqrt(3)
	q := func(g grid, m meeting) []float64 { return a.part(g[m.query], m.head) }
	k := func(g grid, m meeting) []float64 { return a.part(g[m.key], m.head) }
	pq := func(g grid, m meeting) []float64 { return a.part(g[distances/2+m.distance], m.head) }
	pk := func(g grid, m meeting) []float64 { return a.part(g[distances/2+m.distance], a.Heads+m.head) }
	return term{
		score: func(m meeting) float64 { return dot(q(a.q.at, m), pk(p.at, m)) + dot(k(a.kv.at, m), pq(p.at, m)) },
		backward: func(m meeting, ds float64) {
			addTimes(q(a.q.want, m), ds, pk(p.at, m))
			addTimes(pk(p.want, m), ds, q(a.q.at, m))
			addTimes(k(a.kv.want, m), ds, pq(p.at, m))
			addTimes(pq(p.want, m), ds, k(a.kv.at, m))
		},
		check: func() { a.expect("dpq and dpk", p.grad, p.want.element) },
	}
}

func (a *attending) addXLNet(distances int) term {
	p := a.operand(distances, a.q.Cols, 0.5)
	qs := a.operand(a.q.Rows, 2*a.q.Cols, 1) // PositionQ and then SegmentQ
	segments := a.param(2, a.q.Cols, 0.5)
	a.op.PK, a.op.DPK = p.Matrix, p.grad.Matrix
	a.op.PositionQ, a.op.SegmentQ = left(qs.array), right(qs.array)
	a.op.DPositionQ, a.op.DSegmentQ = left(qs.grad), right(qs.grad)
	a.op.SegmentK = segments.Param
	if a.terms == frozenXLNet {
		a.op.SegmentK.Grad = compute.Buffer{}
	}
	positionQ := func(g grid, m meeting) []float64 { return a.part(g[m.query], m.head) }
	segmentQ := func(g grid, m meeting) []float64 { return a.part(g[m.query], a.Heads+m.head) }
	pk := func(g grid, m meeting) []float64 { return a.part(g[distances/2+m.distance], m.head) }
	segmentK := func(g grid, m meeting) []float64 {
		if a.batch.Segments[m.key] == a.batch.Segments[m.key-m.distance] {
			return a.part(g[0], m.head)
		}
		return a.part(g[1], m.head)
	}
	return term{
		score: func(m meeting) float64 {
			return dot(positionQ(qs.at, m), pk(p.at, m)) + dot(segmentQ(qs.at, m), segmentK(segments.value.at, m))
		},
		backward: func(m meeting, ds float64) {
			addTimes(positionQ(qs.want, m), ds, pk(p.at, m))
			addTimes(pk(p.want, m), ds, positionQ(qs.at, m))
			addTimes(segmentQ(qs.want, m), ds, segmentK(segments.value.at, m))
			if a.terms == xlnet {
				addTimes(segmentK(segments.grad.at, m), ds, segmentQ(qs.at, m))
			}
		},
		check: func() {
			a.expect("dpk", p.grad, p.want.element)
			a.expect("the gradients of PositionQ and SegmentQ", qs.grad, qs.want.element)
			a.expect("the gradient of SegmentK", segments.grad, segments.grad.at.element)
		},
	}
}

func (a *attending) addT5(distances int) term {
	bias := a.param(1+a.Out%100, a.op.Heads, 1)
	a.op.Bias = bias.Param
	if a.terms == frozenT5 {
		a.op.Bias.Grad = compute.Buffer{}
	}
	for range distances {
		a.op.Buckets = append(a.op.Buckets, a.random.Int32N(int32(bias.Rows)))
	}
	bucket := func(m meeting) int32 { return a.op.Buckets[distances/2+m.distance] }
	added := zeros(bias.Rows, bias.Cols)
	return term{
		score: func(m meeting) float64 { return bias.value.at[bucket(m)][m.head] },
		backward: func(m meeting, ds float64) {
			if a.terms == t5 {
				added[bucket(m)][m.head] += ds
			}
		},
		// Layers share the bias, so two more backward passes follow one another with no Read between.
		check: func() {
			passes := 1.0
			if a.picked {
				a.d.AttentionGrad(a.op)
				a.d.AttentionGrad(a.op)
				passes = 3
			}
			a.expect("the gradient of Bias", bias.grad, func(i, j int) float64 {
				return bias.grad.at[i][j] + passes*added[i][j]
			})
		},
	}
}

package conformance

import (
	"math"

	"runexp/internal/compute"
)

// A form is a choice of attention's options.
type form struct {
	compute.Reach
	terms    terms
	group    int  // heads of Q for each of K and V; 0 is 1
	picked   bool // there is one query for each example
	oneKey   bool
	last     bool
	unscaled bool
	dropout  bool
}

// attention tests the forms of BERT's relatives.
func attention(c *trial) {
	for variant, picked := range []bool{false, true} {
		dropout := (variant+len(c.Lengths))%2 == 1
		c.attend(form{picked: picked, dropout: dropout})
		c.attend(form{picked: picked, dropout: dropout, terms: deberta})
	}
}

// reach tests grouped heads, and queries that do not see every key.
func reach(c *trial) {
	causal := compute.Reach{Causal: true}
	c.attend(form{Reach: causal, group: 2, dropout: true})
	c.attend(form{Reach: compute.Reach{Window: 1 + c.In%7}, dropout: true})
	c.attend(form{Reach: compute.Reach{Causal: true, Window: 1 + c.Out%40}, last: true})
	c.attend(form{Reach: causal, group: 3, picked: true, last: true, dropout: true})
	c.attend(form{Reach: compute.Reach{Window: 3}, picked: true, last: c.In%2 == 0})
	c.attend(form{picked: true, oneKey: true, unscaled: true, last: c.In%2 == 1, dropout: true})
}

// An attending is one test of attention: its operands, and the results that it wants.
type attending struct {
	*trial
	form
	op    compute.AttentionGrad
	scale float64

	q, y operand
	kv   operand // K and then V, side by side
	term term
}

// An operand is an activation, its gradient, and what the operation must make of the one that it sets.
type operand struct {
	array
	grad array
	want grid
}

func (c *trial) operand(rows, cols int, deviation float64) operand {
	return operand{
		array: c.array(compute.Activation, rows, cols, deviation),
		grad:  c.activation(rows, cols),
		want:  zeros(rows, cols),
	}
}

func zeros(rows, cols int) grid { return fill(rows, cols, func(int, int) float64 { return 0 }) }

func (g grid) element(i, j int) float64 { return g[i][j] }

func left(a array) compute.Matrix  { return a.Columns(0, a.Cols/2) }
func right(a array) compute.Matrix { return a.Columns(a.Cols/2, a.Cols) }

// attend runs both passes of a form of attention, and checks all that they set.
func (c *trial) attend(f form) {
	c.batch.Last = f.last
	c.d.Load(&c.batch)
	a := c.attending(f)
	c.d.Attention(a.op.Attention)
	c.d.AttentionGrad(a.op)
	// The gradients subtract dy·y from terms that can cancel it, so they are held to y as it was rounded.
	stored := c.read(a.y.Buffer)
	for i := range a.q.Rows {
		for h := range a.op.Heads {
			a.query(i, h, stored[i*a.y.Cols+h*c.Head:])
		}
	}
	failed := c.Failed()
	c.expect("y", a.y.array, a.y.want.element)
	c.expect("dq", a.q.grad, a.q.want.element)
	c.expect("dk and dv", a.kv.grad, a.kv.want.element)
	a.term.check()
	if c.Failed() && !failed {
		c.Logf("the form was %+v", f)
	}
}

func (c *trial) attending(f form) *attending {
	f.group = max(f.group, 1)
	a := &attending{trial: c, form: f, scale: 1 / math.Sqrt(float64(c.Head))}
	queries, keys := c.batch.Tokens(), c.batch.Tokens()
	if f.picked {
		queries = c.batch.Examples()
	}
	if f.oneKey {
		keys = c.batch.Examples()
	}
	deviation := 1.0
	if f.unscaled {
		deviation, a.scale = a.scale, 1
	}
	heads := c.Heads * f.group
	a.q = c.operand(queries, heads*c.Head, deviation)
	a.y = c.operand(queries, heads*c.Head, 1)
	a.kv = c.operand(keys, 2*c.Heads*c.Head, 1)
	if f.oneKey { // dq and dk are then 0, which rounding misses in proportion to dy
		a.y.grad = c.array(compute.Activation, queries, heads*c.Head, 0.01)
	}
	a.op = compute.AttentionGrad{DY: a.y.grad.Matrix, DQ: a.q.grad.Matrix, DK: left(a.kv.grad), DV: right(a.kv.grad)}
	a.op.Attention = compute.Attention{
		Y:        a.y.Matrix,
		Q:        a.q.Matrix,
		K:        left(a.kv.array),
		V:        right(a.kv.array),
		Heads:    heads,
		Unscaled: f.unscaled,
		Reach:    f.Reach,
		Stats:    c.array(compute.Float, queries, 2*heads, 1).Buffer,
	}
	if f.dropout {
		a.op.Dropout = compute.Dropout{Rate: 0.25, Site: 5}
	}
	a.term = a.addTerms()
	return a
}

// A meeting is a head of a query with a key that it sees.
type meeting struct {
	query, key int // rows of Q and K
	head       int
	distance   int // of the key after the query
	place      int // of the key in its example
}

// meetings returns the keys that a head of row i of Q sees.
func (a *attending) meetings(i, head int) (all []meeting) {
	e, place := a.locate(a.q.Rows, i)
	if a.oneKey {
		return []meeting{{query: i, key: e, head: head}}
	}
	if a.picked && a.last {
		place = a.Lengths[e] - 1
	}
	for j := range a.Lengths[e] {
		distance := j - place
		if a.Causal && distance > 0 || a.Window > 0 && max(distance, -distance) > a.Window {
			continue
		}
		all = append(all, meeting{query: i, key: int(a.batch.Starts[e]) + j, head: head, distance: distance, place: j})
	}
	return all
}

// part returns one head's columns of a row.
func (c *trial) part(row []float64, head int) []float64 { return row[head*c.Head:][:c.Head] }

func dot(a, b []float64) float64 { return sum(len(a), func(j int) float64 { return a[j] * b[j] }) }

// addTimes adds factor·x to y.
func addTimes(y []float64, factor float64, x []float64) {
	for j := range y {
		y[j] += factor * x[j]
	}
}

// query adds what one head of one query gives to the wanted results. y is that head's, as the device stored it.
func (a *attending) query(i, head int, y []float32) {
	kHead, vHead := head/a.group, a.Heads+head/a.group
	q, dy := a.part(a.q.at[i], head), a.part(a.y.grad.at[i], head)
	meetings := a.meetings(i, head)
	p := softmax(fill(1, len(meetings), func(_, j int) float64 {
		return a.scale * (dot(q, a.part(a.kv.at[meetings[j].key], kHead)) + a.term.score(meetings[j]))
	})[0])
	expected := sum(a.Head, func(j int) float64 { return dy[j] * float64(y[j]) })
	example, position := a.locate(a.q.Rows, i)
	for j, m := range meetings {
		k, v := a.part(a.kv.at[m.key], kHead), a.part(a.kv.at[m.key], vHead)
		mask := a.mask(a.op.Dropout, example, head<<16|position, m.place)
		ds := a.scale * p[j] * (mask*dot(dy, v) - expected)
		addTimes(a.part(a.y.want[i], head), p[j]*mask, v)
		addTimes(a.part(a.q.want[i], head), ds, k)
		addTimes(a.part(a.kv.want[m.key], kHead), ds, q)
		addTimes(a.part(a.kv.want[m.key], vHead), p[j]*mask, dy)
		a.term.backward(m, ds)
	}
}

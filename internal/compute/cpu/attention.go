package cpu

import "runexp/internal/compute"

// A head is one example's share of one attention head, and a thread's scratch for it.
// Its products are float32 in both precisions: they are too small to repay rounding.
type head struct {
	*Device
	w              *worker
	op             *compute.Attention
	example, index int
	size, group    int
	scale          float32

	prefix     compute.Span // the tokens of the first keys, if they are another example's
	keys       int          // with those
	firstQuery int          // the place of the first query among the keys

	// The heads of a group share these: the keys, transposed, and the values.
	transposedKeys, values compute.Matrix

	operand, p, kept, dp, skewed, keyMemory, valueMemory []float32
}

// eachHead calls do for every head of every example. A group of heads goes to one thread, in order. So does, for each
// group, a run of so many consecutive examples. They may therefore add to the same memory.
func (d *Device) eachHead(op *compute.Attention, run int, do func(h *head)) {
	groups := op.Heads / op.Group()
	d.pool.each(d.batch.Examples()/run*groups, 1, func(w *worker, lo, hi int) {
		h := head{Device: d, w: w, op: op, size: op.HeadSize(), group: op.Group(), scale: op.Scale()}
		for i := lo * run; i < hi*run; i++ {
			first := i / run % groups * h.group
			h.start(i/run/groups*run+i%run, first)
			for h.index = first; h.index < first+h.group; h.index++ {
				do(&h)
			}
		}
	})
}

// start turns to a head of an example, and gathers its keys and values.
func (h *head) start(example, index int) {
	h.example, h.index = example, index
	h.prefix = h.batch.Prefix(example)
	shared := h.prefix.Hi - h.prefix.Lo
	h.keys = shared + h.ofKeys(h.op.K).Rows
	h.firstQuery = shared
	if h.batch.Last {
		h.firstQuery = h.keys - h.of(h.op.Q).Rows
	}
	wide := max(h.keys, 2)
	if h.op.PK.Len > 0 || h.op.Bias.Rows > 0 {
		wide = 2 * h.keys
	}
	h.w.take(roundUp(wide, h.k.Lanes)*roundUp(max(h.keys, h.size), h.k.Lanes),
		&h.operand, &h.p, &h.kept, &h.dp, &h.skewed, &h.keyMemory, &h.valueMemory)
	if shared == 0 {
		h.transposedKeys = h.transpose(h.keyMemory, h.ofKeys(h.op.K))
		h.values = h.gather(h.valueMemory, h.ofKeys(h.op.V))
		return
	}
	h.transposedKeys = h.transpose(h.keyMemory, h.gather(h.operand, h.ofPrefix(h.op.K), h.ofKeys(h.op.K)))
	h.values = h.gather(h.valueMemory, h.ofPrefix(h.op.V), h.ofKeys(h.op.V))
}

// of returns the head's rows and columns of a matrix that is shaped as Q.
func (h *head) of(m compute.Matrix) compute.Matrix { return h.rows(m, h.index) }

// ofKeys is of for a matrix that is shaped as K.
func (h *head) ofKeys(m compute.Matrix) compute.Matrix { return h.rows(m, h.index/h.group) }

func (h *head) ofPrefix(m compute.Matrix) compute.Matrix {
	return view(m.Host[h.prefix.Lo*m.Stride+h.index/h.group*h.size:], h.prefix.Hi-h.prefix.Lo, h.size, m.Stride)
}

func (h *head) rows(m compute.Matrix, index int) compute.Matrix {
	first := h.example
	rows := 1
	if m.Rows == h.batch.Tokens() {
		first = int(h.batch.Starts[h.example])
		rows = h.batch.Length(h.example)
	}
	return view(m.Host[first*m.Stride+index*h.size:], rows, h.size, m.Stride)
}

// transpose puts mᵀ in some memory, with its rows padded to whole vectors.
func (h *head) transpose(into []float32, m compute.Matrix) compute.Matrix {
	padded := roundUp(m.Rows, h.k.Lanes)
	clear(into[:h.size*padded]) // stale padding could be subnormal, and slow
	h.k.Transpose(into, padded, m.Host, m.Stride, m.Rows, h.size)
	return view(into, h.size, m.Rows, padded)
}

// gather copies matrices into some memory, one below another. Their rows would otherwise share a cache set.
func (h *head) gather(into []float32, parts ...compute.Matrix) compute.Matrix {
	dense := view(into, 0, h.size, roundUp(h.size, h.k.Lanes))
	for _, m := range parts {
		for i := range m.Rows {
			copy(row(dense, dense.Rows), row(m, i))
			dense.Rows++
		}
	}
	return dense
}

// times sets into to a·b, for a b that transpose has padded.
func (h *head) times(into []float32, a, b compute.Matrix) compute.Matrix {
	h.multiplySmall(h.w, view(into, a.Rows, b.Stride, b.Stride), a, b, 0)
	return view(into, a.Rows, b.Cols, b.Stride)
}

// scores sets into to a·bᵀ.
func (h *head) scores(into []float32, a, b compute.Matrix) compute.Matrix {
	return h.times(into, a, h.transpose(h.operand, b))
}

// mix multiplies p and b into c.
func (h *head) mix(c, p, b compute.Matrix, f form) {
	h.multiplySmall(h.w, c, p, h.gather(h.operand, b), f)
}

// probabilities returns the softmax before and after dropout.
func (h *head) probabilities() (p, kept compute.Matrix) {
	p = h.times(h.p, h.of(h.op.Q), h.transposedKeys)
	h.addRelative(p)
	kept = p
	if h.op.Dropout.Rate > 0 {
		kept.Host = h.kept
	}
	for i := range p.Rows {
		all := row(p, i)
		seen := h.op.Keys(h.firstQuery+i, h.keys)
		clear(all[:seen.Lo])
		clear(all[seen.Hi:])
		r := all[seen.Lo:seen.Hi]
		h.k.Affine(r, r, -h.k.Max(r), h.scale)
		h.k.Affine(r, r, 0, 1/h.k.Exp(r, 0))
		h.drop(row(kept, i), all, i)
	}
	return p, kept
}

func (h *head) drop(dst, x []float32, query int) {
	if o := h.op.Dropout; o.Rate > 0 {
		h.k.Dropout(dst, x, o.RowKey(h.batch.Keys[h.example], h.index<<16|query), o.Threshold(), o.Scale())
	}
}

// Attention implements compute.Device.
func (d *Device) Attention(op compute.Attention) {
	d.eachHead(&op, 1, func(h *head) {
		_, kept := h.probabilities()
		h.multiplySmall(h.w, h.of(op.Y), kept, h.values, 0)
	})
}

// AttentionGrad implements compute.Device. It computes the probabilities again,
// which costs less than storing them.
func (d *Device) AttentionGrad(op compute.AttentionGrad) {
	run := 1
	if op.PK.Len > 0 || op.Bias.Grad.Len > 0 { // all examples add to the same rows
		run = d.batch.Examples()
	}
	for _, m := range []compute.Matrix{op.DPQ, op.DPK} {
		for i := range m.Rows {
			clear(row(m, i))
		}
	}
	d.eachHead(&op.Attention, run, func(h *head) {
		toKeys := transposed
		if h.index%h.group > 0 {
			toKeys |= added
		}
		p, kept := h.probabilities()
		h.mix(h.ofKeys(op.DV), kept, h.of(op.DY), toKeys)
		ds := h.scores(h.dp, h.of(op.DY), h.values)
		for i := range ds.Rows {
			r := row(ds, i)
			h.drop(r, r, i)
			d.k.Affine(r, r, -d.k.Dot(r, row(p, i)), h.scale)
			d.k.Mul(r, r, row(p, i))
		}
		h.mix(h.of(op.DQ), ds, h.ofKeys(op.K), 0)
		h.mix(h.ofKeys(op.DK), ds, h.of(op.Q), toKeys)
		h.relativeGrad(&op, ds)
	})
}

package cpu

import "runexp/internal/compute"

// This file has the relative terms of attention. With n keys, a token's products with the 2n − 1 distances are a row
// of a skewed matrix, where the query at place i and key j meet in column n − 1 + j − i.

// column returns where the query in some row of Q meets the first key.
func (h *head) column(query int) int { return h.keys - 1 - h.firstQuery - query }

// distances returns the head's columns of m, for the distances that its example has.
func (h *head) distances(m compute.Matrix) compute.Matrix {
	return view(m.Host[(m.Rows/2-h.keys+1)*m.Stride+h.index*h.size:], 2*h.keys-1, h.size, m.Stride)
}

// buckets is distances for T5.
func (h *head) buckets() []int32 {
	return h.op.Buckets[len(h.op.Buckets)/2-h.keys+1:][:2*h.keys-1]
}

// segmentRows returns the head's columns of SegmentK's value or gradient.
func (h *head) segmentRows(b compute.Buffer) compute.Matrix {
	return view(b.Host[h.index*h.size:], 2, h.size, h.op.SegmentK.Cols)
}

// eachSegment calls do with every query's and key's row of SegmentK.
func (h *head) eachSegment(queries int, do func(query, key, s int)) {
	segments := h.batch.Segments[h.batch.Starts[h.example]:][:h.keys]
	for i := range queries {
		for j, segment := range segments {
			s := 0
			if segment != segments[h.firstQuery+i] {
				s = 1
			}
			do(i, j, s)
		}
	}
}

func (h *head) addRelative(scores compute.Matrix) {
	op := h.op
	switch {
	case op.PQ.Len > 0:
		h.addByQuery(scores, h.scores(h.skewed, h.of(op.Q), h.distances(op.PK)))
		byKey := h.scores(h.skewed, h.of(op.K), h.distances(op.PQ))
		for i := range scores.Rows {
			r := row(scores, i)
			column := h.column(i)
			for j := range r {
				r[j] += byKey.Host[j*byKey.Stride+column+j]
			}
		}
	case op.PK.Len > 0:
		h.addByQuery(scores, h.scores(h.skewed, h.of(op.PositionQ), h.distances(op.PK)))
		bySegment := h.scores(h.skewed, h.of(op.SegmentQ), h.segmentRows(op.SegmentK.Value))
		h.eachSegment(scores.Rows, func(i, j, s int) {
			scores.Host[i*scores.Stride+j] += bySegment.Host[i*bySegment.Stride+s]
		})
	case op.Bias.Rows > 0:
		for m, bucket := range h.buckets() {
			h.skewed[m] = op.Bias.Value.Host[int(bucket)*op.Heads+h.index]
		}
		h.addByQuery(scores, view(h.skewed, scores.Rows, 2*h.keys-1, 0))
	}
}

func (h *head) addByQuery(scores, skewed compute.Matrix) {
	for i := range scores.Rows {
		h.k.Add(row(scores, i), row(scores, i), row(skewed, i)[h.column(i):])
	}
}

// blank returns zeros in the place of the skewed matrix.
func (h *head) blank(rows, cols int) compute.Matrix {
	clear(h.skewed[:rows*cols])
	return view(h.skewed, rows, cols, cols)
}

// relativeGrad is the backward pass of addRelative, from the scores' gradient ds.
func (h *head) relativeGrad(op *compute.AttentionGrad, ds compute.Matrix) {
	wide := 2*h.keys - 1
	switch {
	case op.PQ.Len > 0:
		h.byQueryGrad(op, ds, op.Q, op.DQ, added)
		byKey := h.blank(h.keys, wide)
		for i := range ds.Rows {
			column := h.column(i)
			for j, d := range row(ds, i) {
				byKey.Host[j*wide+column+j] = d
			}
		}
		h.mix(h.of(op.DK), byKey, h.distances(op.PQ), added)
		h.mix(h.distances(op.DPQ), byKey, h.of(op.K), transposed|added)
	case op.PK.Len > 0:
		h.byQueryGrad(op, ds, op.PositionQ, op.DPositionQ, 0)
		bySegment := h.blank(ds.Rows, 2)
		h.eachSegment(ds.Rows, func(i, j, s int) { bySegment.Host[2*i+s] += ds.Host[i*ds.Stride+j] })
		h.mix(h.of(op.DSegmentQ), bySegment, h.segmentRows(op.SegmentK.Value), 0)
		if op.SegmentK.Grad.Len > 0 {
			h.mix(h.segmentRows(op.SegmentK.Grad), bySegment, h.of(op.SegmentQ), transposed|added)
		}
	case op.Bias.Grad.Len > 0:
		byDistance := h.blank(1, wide).Host
		for i := range ds.Rows {
			sums := byDistance[h.column(i):][:h.keys]
			h.k.Add(sums, sums, row(ds, i))
		}
		for m, bucket := range h.buckets() {
			op.Bias.Grad.Host[int(bucket)*op.Heads+h.index] += byDistance[m]
		}
	}
}

// byQueryGrad is the backward pass of the term q·PK.
func (h *head) byQueryGrad(op *compute.AttentionGrad, ds, q, dq compute.Matrix, f form) {
	byQuery := h.blank(ds.Rows, 2*h.keys-1)
	for i := range ds.Rows {
		copy(row(byQuery, i)[h.column(i):], row(ds, i))
	}
	h.mix(h.of(dq), byQuery, h.distances(op.PK), f)
	h.mix(h.distances(op.DPK), byQuery, h.of(q), transposed|added)
}

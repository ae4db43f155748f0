package cuda

import (
	"slices"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// This file has the relative terms of attention.

// A relative mirrors Relative in head.cu.
type relative struct {
	byQuery, byKey nvidia.Address
	width          int32
}

// terms are what the kernels add to the scores. All layers share their memory.
type terms struct {
	byQuery, byKey compute.Matrix // products with the distances, (rows, heads × distances)
	bySegment      compute.Matrix // XLNet's products with SegmentK, (rows, heads × 2)
	bucketOf       nvidia.Address // T5's bucket of the distance 0, with the others on either side
}

// termsOf computes the terms that op has.
func (d *Device) termsOf(op compute.Attention) (t terms) {
	multiply := func(c, a, b compute.Matrix) {
		d.products(sideBySide(c, op.Heads), sideBySide(a, op.Heads), sideBySide(b, op.Heads), nvidia.OpN, nvidia.OpT, 0)
	}
	cols := op.Heads * op.PK.Rows
	n := op.Q.Rows * cols
	switch {
	case op.PQ.Len > 0:
		all := d.activations(&d.skewed, n+op.K.Rows*cols)
		t.byQuery = all.Matrix(op.Q.Rows, cols)
		t.byKey = all.Slice(n, all.Len).Matrix(op.K.Rows, cols)
		multiply(t.byQuery, op.Q, op.PK)
		multiply(t.byKey, op.K, op.PQ)
	case op.PK.Len > 0:
		all := d.activations(&d.skewed, n+op.Q.Rows*op.Heads*2)
		t.byQuery = all.Matrix(op.Q.Rows, cols)
		t.bySegment = all.Slice(n, all.Len).Matrix(op.Q.Rows, op.Heads*2)
		multiply(t.byQuery, op.PositionQ, op.PK)
		multiply(t.bySegment, op.SegmentQ, d.weightMatrix(op.SegmentK))
	case op.Bias.Rows > 0:
		t.bucketOf = d.loadBuckets(op.Buckets) + 4*nvidia.Address(len(op.Buckets)/2)
	}
	return t
}

// termsGrad is the backward pass of the products in termsOf. attention_dkv has left the scores' gradient in t.
func (d *Device) termsGrad(op compute.AttentionGrad, t terms, a *attention) {
	multiply := func(c, a, b compute.Matrix, opA int32, beta float32) {
		d.products(sideBySide(c, op.Heads), sideBySide(a, op.Heads), sideBySide(b, op.Heads), opA, nvidia.OpN, beta)
	}
	a.tiles = d.on.tiles
	kernel := "general_clear_unmet"
	if d.isPlain(op.Attention) {
		kernel = "clear_unmet"
	}
	d.launch(kernel, grid{1, op.Heads, d.tiles}, threads, a)
	if op.PQ.Len > 0 {
		multiply(op.DQ, t.byQuery, op.PK, nvidia.OpN, 1)
		multiply(op.DPK, t.byQuery, op.Q, nvidia.OpT, 0)
		multiply(op.DK, t.byKey, op.PQ, nvidia.OpN, 1)
		multiply(op.DPQ, t.byKey, op.K, nvidia.OpT, 0)
		return
	}
	multiply(op.DPositionQ, t.byQuery, op.PK, nvidia.OpN, 0)
	multiply(op.DPK, t.byQuery, op.PositionQ, nvidia.OpT, 0)
	d.launch("sum_segments", grid{tileRows, op.Heads, d.tiles}, 32, a)
	multiply(op.DSegmentQ, t.bySegment, d.weightMatrix(op.SegmentK), nvidia.OpN, 0)
	if op.SegmentK.Grad.Len > 0 {
		multiply(op.SegmentK.Grad.Matrix(2, op.SegmentK.Cols), t.bySegment, op.SegmentQ, nvidia.OpT, 1)
	}
}

// A bucketTable is the last Buckets that were sent to the device.
type bucketTable struct {
	sent   []int32
	memory compute.Buffer
}

// loadBuckets returns where the device has some Buckets. A model's layers all have the same, so they are sent once.
func (d *Device) loadBuckets(buckets []int32) nvidia.Address {
	if !slices.Equal(buckets, d.buckets.sent) {
		d.buckets.sent = append(d.buckets.sent[:0], buckets...)
		d.upload(&d.buckets.memory, buckets)
	}
	return d.buckets.memory.Addr
}

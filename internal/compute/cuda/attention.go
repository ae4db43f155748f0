package cuda

import (
	"cmp"
	"fmt"
	"slices"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

const (
	tileRows, tileCols = 32, 64 // TILE and HEAD in tile.cu
	maxHead            = 2 * tileCols
	tileThreads        = 64
)

// These mirror the structs of head.cu and attention.cu.
type (
	strided struct {
		first, bias nvidia.Address
		stride      int32
	}
	attention struct {
		tiles    nvidia.Address
		q, k, v  strided
		stats    nvidia.Address
		mask     mask
		relative relative
		scale    float32
		size     int32

		prefixes, segments, bySegment, bias, bucketOf nvidia.Address
		buckets, group, behind, ahead, last, oneKey   int32
	}
	gradients struct {
		y, dy, dq, dk, dv                strided
		dqSums, dkSums, dvSums, biasSums nvidia.Address
		firstTile                        nvidia.Address
	}
)

// A tiling is the tiles of a batch's queries, or of its keys.
type tiling struct {
	list nvidia.Address // null if each example has one row
	all  int
}

// tilesOf returns the number of each example's first tile, and each tile's example and first row. The longest
// examples' tiles take longest, so they start first.
func tilesOf(b *compute.Batch) (firstTile, tiles []int32) {
	count := 0
	examples := make([]int, b.Examples())
	for e := range examples {
		examples[e] = e
		firstTile = append(firstTile, int32(count))
		count += ceilDiv(b.Length(e), tileRows)
	}
	slices.SortFunc(examples, func(e, f int) int { return b.Length(f) - b.Length(e) })
	for _, e := range examples {
		for from := 0; from < b.Length(e); from += tileRows {
			tiles = append(tiles, int32(e), int32(from))
		}
	}
	return firstTile, tiles
}

// tilingOf returns the tiling of a matrix with a row for each token, or for each example.
func (d *Device) tilingOf(m compute.Matrix) tiling {
	if m.Rows != d.batch.Tokens() {
		return tiling{all: m.Rows}
	}
	return tiling{list: d.on.tiles, all: d.tiles}
}

func stridedOf(m compute.Matrix) strided { return strided{first: m.Addr, stride: int32(m.Stride)} }

func withBias(m compute.Matrix, bias compute.Param) strided {
	s := stridedOf(m)
	s.bias = bias.Value.Addr
	return s
}

// attentionOf returns the argument that all the kernels of attention have.
func (d *Device) attentionOf(op compute.Attention, t terms) *attention {
	if op.HeadSize() > maxHead {
		d.fail(fmt.Errorf("the model's head size is %d, and the CUDA kernels take up to %d; use --device cpu",
			op.HeadSize(), maxHead))
	}
	const far = 1 << 30
	reach := int32(min(cmp.Or(op.Window, far), far))
	a := &attention{
		q:         withBias(op.Q, op.QBias),
		k:         withBias(op.K, op.KBias),
		v:         withBias(op.V, op.VBias),
		stats:     op.Stats.Addr,
		mask:      d.mask(op.Dropout, op.Q.Rows),
		relative:  relative{byQuery: t.byQuery.Addr, byKey: t.byKey.Addr, width: int32(op.PK.Rows)},
		scale:     op.Scale(),
		size:      int32(op.HeadSize()),
		prefixes:  d.on.prefixes,
		segments:  d.on.segments,
		bySegment: t.bySegment.Addr,
		bias:      op.Bias.Value.Addr,
		bucketOf:  t.bucketOf,
		buckets:   int32(op.Bias.Rows),
		group:     int32(op.Group()),
		behind:    reach,
		ahead:     reach,
		last:      flag(d.batch.Last),
		oneKey:    flag(op.K.Rows != d.batch.Tokens()),
	}
	if op.Causal {
		a.ahead = 0
	}
	return a
}

// isPlain reports whether the plain kernels can compute op.
func (d *Device) isPlain(op compute.Attention) bool {
	tokens := d.batch.Tokens()
	switch {
	case op.HeadSize() > tileCols, op.Group() > 1, op.Reach != compute.Reach{}:
		return false
	case op.K.Rows != tokens, op.Q.Rows != tokens && d.batch.Last:
		return false
	}
	return op.Bias.Rows == 0 && op.SegmentK.Rows == 0
}

// overHeads launches the form of a kernel of attention.cu that suits op.
func (d *Device) overHeads(name string, op compute.Attention, tiles tiling, heads int, a *attention, arg any) {
	switch {
	case op.HeadSize() > tileCols:
		name = "wide_" + name
	case !d.isPlain(op):
		name = "general_" + name
	}
	a.tiles = tiles.list
	d.launch(name, grid{1, heads, tiles.all}, tileThreads, a, arg)
}

// Attention implements compute.Device.
func (d *Device) Attention(op compute.Attention) {
	d.overHeads("attention", op, d.tilingOf(op.Q), op.Heads, d.attentionOf(op, d.termsOf(op)), stridedOf(op.Y))
}

// AttentionGrad implements compute.Device. A tile is a band of the sums that give the biases' gradients.
func (d *Device) AttentionGrad(op compute.AttentionGrad) {
	t := d.termsOf(op.Attention)
	a := d.attentionOf(op.Attention, t)
	g := &gradients{
		y:         stridedOf(op.Y),
		dy:        stridedOf(op.DY),
		dq:        stridedOf(op.DQ),
		dk:        stridedOf(op.DK),
		dv:        stridedOf(op.DV),
		firstTile: d.on.firstTile,
	}
	queries := d.tilingOf(op.Q)
	partial := d.startSums(queries.all, op.QBias.Grad, op.Bias.Grad)
	g.dqSums, g.biasSums = partial[0], partial[1]
	d.overHeads("attention_dq", op.Attention, queries, op.Heads, a, g)

	keys := d.tilingOf(op.K)
	partial = d.startSums(keys.all, op.KBias.Grad, op.VBias.Grad)
	g.dkSums, g.dvSums = partial[0], partial[1]
	d.overHeads("attention_dkv", op.Attention, keys, op.Heads/op.Group(), a, g)
	if op.PK.Len > 0 {
		d.termsGrad(op, t, a)
	}
}

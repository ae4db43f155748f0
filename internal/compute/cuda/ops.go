package cuda

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// The limits that come from holding a row in a block, and a head in a tile.
const (
	maxHidden = 8 * threads
	maxHead   = 64
)

type batchOnDevice struct {
	words, positions, segments, exampleOf     nvidia.Address // for each token
	starts, targets, weights, keys, firstTile nvidia.Address // for each example
}

// Load implements compute.Device.
func (d *Device) Load(b *compute.Batch) {
	exampleOf := make([]int32, 0, b.Tokens())
	d.batch = b
	d.longest = b.Longest()
	firstTile := make([]int32, b.Examples())
	d.tiles = 0
	for e := range b.Examples() {
		length := int(b.Starts[e+1] - b.Starts[e])
		firstTile[e] = int32(d.tiles)
		d.tiles += ceilDiv(length, tileRows)
		for range length {
			exampleOf = append(exampleOf, int32(e))
		}
	}
	keys := unsafe.Slice((*int32)(unsafe.Pointer(&b.Keys[0])), len(b.Keys))
	targets := unsafe.Slice((*int32)(unsafe.Pointer(&b.Targets[0])), len(b.Targets))
	weights := unsafe.Slice((*int32)(unsafe.Pointer(&b.Weights[0])), len(b.Weights))
	at := d.upload(&d.loaded, b.Words, b.Positions, b.Segments, b.Starts, targets, weights, keys, exampleOf, firstTile)
	d.on = batchOnDevice{
		words:     at[0],
		positions: at[1],
		segments:  at[2],
		starts:    at[3],
		targets:   at[4],
		weights:   at[5],
		keys:      at[6],
		exampleOf: at[7],
		firstTile: at[8],
	}
}

// mask returns a dropout's mask for a matrix with some number of rows.
func (d *Device) mask(o compute.Dropout, rows int) mask {
	m := mask{keys: d.on.keys, starts: d.on.starts, site: o.Site, threshold: o.Threshold(), scale: o.Scale()}
	if rows == d.batch.Tokens() {
		m.exampleOf = d.on.exampleOf
	}
	return m
}

// Embed implements compute.Device.
func (d *Device) Embed(op compute.Embed) {
	d.byRows("embed", op.X.Rows, op.X.Cols,
		op.X, op.Words.Value, op.Positions.Value, op.Segments.Value, d.on.words, d.on.positions, d.on.segments)
}

// EmbedGrad implements compute.Device. Grouping the tokens here spares the kernel atomics.
func (d *Device) EmbedGrad(op compute.Embed) {
	add := func(table compute.Param, rowOf []int32, onDevice nvidia.Address) {
		if table.Rows == 0 {
			return
		}
		tokens := make([]int32, len(rowOf))
		for i := range tokens {
			tokens[i] = int32(i)
		}
		slices.SortFunc(tokens, func(a, b int32) int { return int(cmp.Or(rowOf[a]-rowOf[b], a-b)) })
		var starts []int32
		for i, token := range tokens {
			if i == 0 || rowOf[token] != rowOf[tokens[i-1]] {
				starts = append(starts, int32(i))
			}
		}
		at := d.upload(&d.lists, tokens, append(starts, int32(len(tokens))))
		d.launch("embed_grad", grid{len(starts), ceilDiv(op.X.Cols, 32), 1}, threads,
			table.Grad, op.X, onDevice, at[0], at[1], op.X.Cols)
	}
	add(op.Words, d.batch.Words, d.on.words)
	add(op.Positions, d.batch.Positions, d.on.positions)
	add(op.Segments, d.batch.Segments, d.on.segments)
}

func (d *Device) weightMatrix(w compute.Param) compute.Matrix {
	return compute.Matrix{Buffer: d.operand(w.Value), Rows: w.Rows, Cols: w.Cols, Stride: w.Cols}
}

// Linear implements compute.Device.
func (d *Device) Linear(op compute.Linear) {
	d.product(op.Y, op.X, d.weightMatrix(op.W), nvidia.OpN, nvidia.OpT, 0)
	if op.B.Rows == 0 || op.FusedBias {
		return
	}
	finish := "finish_float"
	if op.Y.Type == compute.Activation {
		finish = "finish_act"
	}
	d.byRows(finish, op.Y.Rows, op.Y.Cols, op.Y, op.Slope, op.B.Value, int(op.F))
}

// LinearGrad implements compute.Device.
func (d *Device) LinearGrad(op compute.LinearGrad) {
	band := bandFor(op.DY.Rows, 16)
	bands := ceilDiv(op.DY.Rows, band)
	if op.B.Grad.Len > 0 && !op.FusedBias {
		partial := d.startSums(bands, op.B.Grad)[0]
		d.byRows("sum_bands", bands, op.DY.Cols, partial, op.DY, band, op.DY.Rows)
	}
	if op.W.Grad.Len > 0 {
		dw := op.W.Grad.Matrix(op.W.Rows, op.W.Cols)
		d.product(dw, op.DY, op.X, nvidia.OpT, nvidia.OpN, betaFor(!op.Overwrite))
	}
	if op.DX.Len == 0 {
		return
	}
	d.product(op.DX, op.DY, d.weightMatrix(op.W), nvidia.OpN, nvidia.OpN, betaFor(op.Add))
	if op.Slope.Len > 0 {
		partial := d.startSums(bands, op.XBias.Grad)[0]
		d.byRows("multiply", bands, op.DX.Cols, op.DX, op.Slope, partial, band, op.DX.Rows)
	}
}

func (d *Device) limit(what string, n, most int) {
	if n > most {
		d.fail(fmt.Errorf("the model's %s is %d, and the CUDA kernels take up to %d; use --device cpu", what, n, most))
	}
}

// Norm implements compute.Device.
func (d *Device) Norm(op compute.Norm) {
	d.limit("hidden size", op.X.Cols, maxHidden)
	d.byRows("norm", op.X.Rows, op.X.Cols, op.Y, op.X, op.XBias.Value, op.Residual, op.InvStd,
		op.Gain.Value, op.Bias.Value, op.Eps, d.mask(op.Dropout, op.X.Rows))
}

// NormGrad implements compute.Device.
func (d *Device) NormGrad(op compute.NormGrad) {
	band := bandFor(op.X.Rows, 8)
	bands := ceilDiv(op.X.Rows, band)
	partial := d.startSums(bands, op.Gain.Grad, op.Bias.Grad, op.XBias.Grad)
	d.byRows("norm_grad", bands, op.X.Cols, op.DX, op.Residual, op.Y, op.X, op.InvStd, op.Gain.Value,
		partial[0], partial[1], partial[2], d.mask(op.Dropout, op.X.Rows), band, op.X.Rows)
}

// Dropout implements compute.Device.
func (d *Device) Dropout(y, x compute.Matrix, o compute.Dropout) {
	d.byRows("dropout", x.Rows, x.Cols, y, x, d.mask(o, x.Rows))
}

// Pick implements compute.Device.
func (d *Device) Pick(y, x compute.Matrix) { d.byRows("firsts", y.Rows, y.Cols, y, x, d.on.starts) }

// PickGrad implements compute.Device.
func (d *Device) PickGrad(dx, dy compute.Matrix) {
	d.byRows("firsts_grad", dy.Rows, dy.Cols, dx, dy, d.on.starts)
}

// Loss implements compute.Device.
func (d *Device) Loss(op compute.Loss) {
	d.launch("loss", grid{1, 1, 1}, threads,
		op.Loss, op.DLogits, op.Logits, d.on.targets, d.on.weights, op.Scale, op.Logits.Rows, op.Logits.Cols)
}

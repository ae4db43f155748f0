package cuda

import (
	"slices"
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

type batchOnDevice struct {
	words, positions, segments, exampleOf     nvidia.Address // for each token
	starts, targets, weights, keys, firstTile nvidia.Address // for each example
	picked, prefixes                          nvidia.Address // likewise; prefixes is null if the batch has none
	tiles                                     nvidia.Address // see tilesOf
}

// Load implements compute.Device.
func (d *Device) Load(b *compute.Batch) {
	exampleOf := make([]int32, 0, b.Tokens())
	d.batch = b
	firstTile, tiles := tilesOf(b)
	d.tiles = len(tiles) / 2
	picked := make([]int32, b.Examples())
	for e := range b.Examples() {
		picked[e] = int32(b.Picked(e))
		for range b.Length(e) {
			exampleOf = append(exampleOf, int32(e))
		}
	}
	keys := unsafe.Slice((*int32)(unsafe.Pointer(&b.Keys[0])), len(b.Keys))
	targets := unsafe.Slice((*int32)(unsafe.Pointer(&b.Targets[0])), len(b.Targets))
	weights := unsafe.Slice((*int32)(unsafe.Pointer(&b.Weights[0])), len(b.Weights))
	at := d.upload(&d.loaded, tiles, b.Words, b.Positions, b.Segments, b.Starts,
		targets, weights, keys, exampleOf, firstTile, picked, b.Prefixes)
	d.on = batchOnDevice{
		tiles:     at[0],
		words:     at[1],
		positions: at[2],
		segments:  at[3],
		starts:    at[4],
		targets:   at[5],
		weights:   at[6],
		keys:      at[7],
		exampleOf: at[8],
		firstTile: at[9],
		picked:    at[10],
	}
	if len(b.Prefixes) > 0 {
		d.on.prefixes = at[11]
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
	kernel := "embed"
	if op.Words.Value.Type == compute.Frozen {
		kernel = "embed_frozen"
	}
	d.byRows(kernel, op.X.Rows, op.X.Cols,
		op.X, op.Words.Value, op.Positions.Value, op.Segments.Value, d.on.words, d.on.positions, d.on.segments)
}

// EmbedGrad implements compute.Device. Grouping the tokens here spares the kernel atomics.
func (d *Device) EmbedGrad(op compute.Embed) {
	add := func(table compute.Param, rowOf []int32, onDevice nvidia.Address) {
		if table.Grad.Len == 0 {
			return
		}
		tokens, starts := groupByRow(rowOf)
		at := d.upload(&d.lists, tokens, starts)
		d.launch("embed_grad", grid{len(starts) - 1, ceilDiv(op.X.Cols, 32), 1}, threads,
			table.Grad, op.X, onDevice, at[0], at[1], op.X.Cols)
	}
	add(op.Words, d.batch.Words, d.on.words)
	add(op.Positions, d.batch.Positions, d.on.positions)
	add(op.Segments, d.batch.Segments, d.on.segments)
}

// groupByRow orders tokens by their row of a table, and then by their place. Each row's tokens lie between two starts.
func groupByRow(rowOf []int32) (tokens, starts []int32) {
	keys := make([]int64, len(rowOf)) // plain numbers sort several times as fast as with a comparison
	for token, row := range rowOf {
		keys[token] = int64(row)<<32 | int64(token)
	}
	slices.Sort(keys)
	tokens = make([]int32, len(keys))
	for i, key := range keys {
		tokens[i] = int32(key)
		if i == 0 || key>>32 != keys[i-1]>>32 {
			starts = append(starts, int32(i))
		}
	}
	return tokens, append(starts, int32(len(tokens)))
}

// weightMatrix returns weights as the products read them. In FP32 it widens frozen ones into memory that they all
// share, so the result lasts until the next call.
func (d *Device) weightMatrix(w compute.Param) compute.Matrix {
	values := d.operand(w.Value)
	if values.Type == compute.Frozen && d.precision == compute.FP32 {
		if d.widened.Len < values.Len {
			d.resize(&d.widened, values.Len)
		}
		d.byRows("widen_weights", w.Rows, w.Cols, d.widened, values)
		values = compute.Buffer{Len: values.Len, Size: 4, Addr: d.widened.Addr}
	}
	return compute.Matrix{Buffer: values, Rows: w.Rows, Cols: w.Cols, Stride: w.Cols}
}

// Linear implements compute.Device.
func (d *Device) Linear(op compute.Linear) {
	d.product(op.Y, op.X, d.weightMatrix(op.W), nvidia.OpN, nvidia.OpT, 0)
	if op.FusedBias || op.B.Rows == 0 && op.F == compute.Identity {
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

// Gate implements compute.Device.
func (d *Device) Gate(op compute.Gate) { d.byRows("gate", op.Y.Rows, op.Y.Cols, op.Y, op.X, int(op.F)) }

// GateGrad implements compute.Device.
func (d *Device) GateGrad(op compute.Gate) {
	d.byRows("gate_grad", op.Y.Rows, op.Y.Cols, op.Y, op.X, int(op.F))
}

// Rotate implements compute.Device.
func (d *Device) Rotate(op compute.Rotate) {
	heads := op.X.Cols / op.Angles.Cols
	half := op.Angles.Cols / 2
	padded := ceilDiv(half, 8) * 8
	var picked nvidia.Address
	if op.X.Rows != d.batch.Tokens() {
		picked = d.on.picked
	}
	sign := float32(1)
	if op.Back {
		sign = -1
	}
	d.byRows("rotate", op.X.Rows, heads*padded, op.X, op.X.Stride, op.Angles, d.on.positions, picked, sign, half, padded)
}

// Dropout implements compute.Device.
func (d *Device) Dropout(y, x compute.Matrix, o compute.Dropout) {
	d.byRows("dropout", x.Rows, x.Cols, y, x, d.mask(o, x.Rows))
}

// Add implements compute.Device.
func (d *Device) Add(y, x, residual compute.Matrix, o compute.Dropout) {
	d.byRows("add_residual", x.Rows, x.Cols, y, x, residual, d.mask(o, x.Rows))
}

// Pick implements compute.Device.
func (d *Device) Pick(y, x compute.Matrix) { d.byRows("pick", y.Rows, y.Cols, y, x, d.on.picked) }

// PickGrad implements compute.Device.
func (d *Device) PickGrad(dx, dy compute.Matrix) {
	d.byRows("pick_grad", dy.Rows, dy.Cols, dx, dy, d.on.picked)
}

// Mean implements compute.Device.
func (d *Device) Mean(y, x compute.Matrix) { d.byRows("mean", y.Rows, y.Cols, y, x, d.on.starts) }

// MeanGrad implements compute.Device.
func (d *Device) MeanGrad(dx, dy compute.Matrix) {
	d.byRows("mean_grad", dx.Rows, dx.Cols, dx, dy, d.on.starts, d.on.exampleOf)
}

// Loss implements compute.Device.
func (d *Device) Loss(op compute.Loss) {
	d.launch("loss", grid{1, 1, 1}, threads,
		op.Loss, op.DLogits, op.Logits, d.on.targets, d.on.weights, op.Scale, op.Logits.Rows, op.Logits.Cols)
}

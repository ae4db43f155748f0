package cpu

import "runexp/internal/compute"

// This file has the operations that only pick, add or mask rows.

const rowGrain = 16

// dropRow sets row i of y to dropout(x).
func (d *Device) dropRow(y compute.Matrix, x []float32, i int, o compute.Dropout) {
	dst := row(y, i)
	if o.Rate == 0 {
		copy(dst, x)
		return
	}
	example := i
	position := 0
	if y.Rows == d.batch.Tokens() {
		example = int(d.exampleOf[i])
		position = i - int(d.batch.Starts[example])
	}
	d.k.Dropout(dst, x, o.RowKey(d.batch.Keys[example], position), o.Threshold(), o.Scale())
}

// Dropout implements compute.Device.
func (d *Device) Dropout(y, x compute.Matrix, o compute.Dropout) {
	d.pool.each(x.Rows, rowGrain, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			d.dropRow(y, row(x, i), i, o)
		}
	})
}

// addRow sets row i of y to dropout(x) + residual, which may be absent.
func (d *Device) addRow(y, x, residual compute.Matrix, i int, o compute.Dropout) {
	d.dropRow(y, row(x, i), i, o)
	if residual.Len > 0 {
		d.k.Add(row(y, i), row(y, i), row(residual, i))
	}
}

// Add implements compute.Device.
func (d *Device) Add(y, x, residual compute.Matrix, o compute.Dropout) {
	d.pool.each(x.Rows, rowGrain, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			d.addRow(y, x, residual, i, o)
		}
	})
}

// Multiply implements compute.Device.
func (d *Device) Multiply(x, by compute.Matrix) {
	for i := range x.Rows {
		d.k.Mul(row(x, i), row(x, i), row(by, i))
	}
}

// Embed implements compute.Device.
func (d *Device) Embed(op compute.Embed) {
	b := d.batch
	cols := op.X.Cols
	d.pool.each(op.X.Rows, rowGrain, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			x := row(op.X, i)
			d.read(x, op.Words.Slice(int(b.Words[i]), int(b.Words[i])+1).Value)
			if op.Segments.Rows > 0 {
				d.k.Add(x, x, op.Segments.Value.Host[int(b.Segments[i])*cols:][:cols])
			}
			if op.Positions.Rows > 0 {
				d.k.Add(x, x, op.Positions.Value.Host[int(b.Positions[i])*cols:][:cols])
			}
		}
	})
}

// EmbedGrad implements compute.Device. Threads share out the columns, since tokens share rows.
func (d *Device) EmbedGrad(op compute.Embed) {
	b := d.batch
	cols := op.X.Cols
	d.pool.each(cols, 8*lineFloats, func(_ *worker, lo, hi int) {
		add := func(table compute.Param, rows []int32) {
			for i := 0; i < len(rows) && table.Rows > 0; i++ {
				g := table.Grad.Host[int(rows[i])*cols:][lo:hi]
				d.k.Add(g, g, row(op.X, i)[lo:])
			}
		}
		add(op.Words, b.Words)
		add(op.Positions, b.Positions)
		add(op.Segments, b.Segments)
	})
}

// Pick implements compute.Device.
func (d *Device) Pick(y, x compute.Matrix) {
	for e := range y.Rows {
		copy(row(y, e), row(x, d.batch.Picked(e)))
	}
}

// PickGrad implements compute.Device.
func (d *Device) PickGrad(dx, dy compute.Matrix) {
	for e := range dy.Rows {
		r := row(dx, d.batch.Picked(e))
		d.k.Add(r, r, row(dy, e))
	}
}

// Mean implements compute.Device.
func (d *Device) Mean(y, x compute.Matrix) {
	for e := range y.Rows {
		r := row(y, e)
		clear(r)
		for i := range d.batch.Length(e) {
			d.k.Add(r, r, row(x, int(d.batch.Starts[e])+i))
		}
		d.k.Affine(r, r, 0, 1/float32(d.batch.Length(e)))
	}
}

// MeanGrad implements compute.Device.
func (d *Device) MeanGrad(dx, dy compute.Matrix) {
	for i, e := range d.exampleOf {
		d.k.Affine(row(dx, i), row(dy, int(e)), 0, 1/float32(d.batch.Length(int(e))))
	}
}

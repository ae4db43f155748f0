package cpu

import "runexp/internal/compute"

// Gate implements compute.Device.
func (d *Device) Gate(op compute.Gate) {
	f := d.function(op.F)
	wide := op.Y.Cols
	d.pool.each(op.X.Rows, rowGrain, func(w *worker, lo, hi int) {
		var slope []float32
		w.take(wide, &slope)
		for i := lo; i < hi; i++ {
			x, y := row(op.X, i), row(op.Y, i)
			copy(y, x)
			f(y, slope)
			d.k.Mul(y, y, x[wide:])
		}
	})
}

// GateGrad implements compute.Device. It computes the function again, which spares a buffer for its slope.
func (d *Device) GateGrad(op compute.Gate) {
	f := d.function(op.F)
	wide := op.Y.Cols
	d.pool.each(op.X.Rows, rowGrain, func(w *worker, lo, hi int) {
		var slope []float32
		w.take(wide, &slope)
		for i := lo; i < hi; i++ {
			x, dy := row(op.X, i), row(op.Y, i)
			a, b := x[:wide], x[wide:]
			f(a, slope)
			d.k.Mul(slope, slope, b)
			d.k.Mul(b, a, dy)
			d.k.Mul(a, slope, dy)
		}
	})
}

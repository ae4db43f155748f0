package cpu

import "runexp/internal/compute"

// This file has LoRA's products. An adapter is two linear layers, A and then B.

// Adapt implements compute.Device.
func (d *Device) Adapt(op compute.Adapt) {
	for i, a := range op.Adapters {
		low := op.Low.Matrix(op.X.Rows, a.A.Rows)
		y := op.Y.Columns(i*a.B.Rows, (i+1)*a.B.Rows)
		d.Linear(compute.Linear{Y: low, X: op.X, W: a.A})
		d.k.Affine(low.Host, low.Host, 0, op.Scale)
		d.multiply(product{c: y, start: y, a: d.asLeft(low), b: d.weightAsRight(a.B, true)})
	}
}

// AdapterGrad implements compute.Device.
func (d *Device) AdapterGrad(op compute.AdapterGrad) {
	for i, a := range op.Adapters {
		low := op.Low.Matrix(op.X.Rows, a.A.Rows)
		dLow := op.DLow.Matrix(op.X.Rows, a.A.Rows)
		dy := op.DY.Columns(i*a.B.Rows, (i+1)*a.B.Rows)
		d.Linear(compute.Linear{Y: low, X: op.X, W: a.A})
		d.LinearGrad(compute.LinearGrad{DX: dLow, DY: dy, X: low, W: a.B})
		d.LinearGrad(compute.LinearGrad{DY: dLow, X: op.X, W: a.A})
		if op.DX.Len > 0 {
			d.k.Affine(dLow.Host, dLow.Host, 0, op.Scale)
			d.multiply(product{c: op.DX, start: op.DX, a: d.asLeft(dLow), b: d.weightAsRight(a.A, false)})
		}
	}
}

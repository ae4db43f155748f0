package cpu

import (
	"math"

	"runexp/internal/compute"
)

// Linear implements compute.Device. A bias is where the product's sums start, and its gradient is summed while
// DY is packed. Neither costs a pass, so the CPU leaves no fused bias to another operation.
func (d *Device) Linear(op compute.Linear) {
	p := product{c: op.Y, start: compute.Matrix{Buffer: op.B.Value}}
	if op.Int8 {
		p.a, p.b = d.bytesAsLeft(op.X), d.bytesAsRight(op.W)
	} else {
		p.a, p.b = d.asLeft(op.X), d.weightAsRight(op.W, true)
	}
	if op.F != compute.Identity {
		f := d.function(op.F)
		p.finish = func(w *worker, y []float32, i, col int) {
			if op.Slope.Len > 0 {
				f(y, row(op.Slope, i)[col:])
			} else {
				f(y, w.edge[:])
			}
		}
	}
	d.multiply(p)
}

// function returns the kernel that replaces x with f(x), and sets slope to f′(x).
func (d *Device) function(f compute.Function) func(x, slope []float32) {
	switch f {
	case compute.Tanh:
		return tanh
	case compute.ReLU:
		return relu
	case compute.TanhGELU:
		return d.k.TanhGELU
	case compute.SiLU:
		return d.k.SiLU
	default:
		return d.k.GELU
	}
}

// relu keeps a NaN, so that a diverged run is seen.
func relu(x, slope []float32) {
	for i, v := range x {
		slope[i] = 1
		if v <= 0 {
			x[i], slope[i] = 0, 0
		}
	}
}

func tanh(x, slope []float32) {
	for i, v := range x {
		y := math.Tanh(float64(v))
		x[i], slope[i] = float32(y), float32(1-y*y)
	}
}

// LinearGrad implements compute.Device.
func (d *Device) LinearGrad(op compute.LinearGrad) {
	if op.W.Grad.Len > 0 {
		dw := op.W.Grad.Matrix(op.W.Rows, op.W.Cols)
		p := product{c: dw, a: d.transposedAsLeft(op.DY, op.B.Grad.Host), b: d.asRight(&d.right, op.X)}
		if !op.Overwrite {
			p.start = dw
		}
		d.multiply(p)
	}
	if op.DX.Len == 0 {
		return
	}
	p := product{c: op.DX, a: d.asLeft(op.DY), b: d.weightAsRight(op.W, false)}
	if op.Add {
		p.start = op.DX
	}
	if op.Slope.Len > 0 {
		p.finish = func(_ *worker, dx []float32, i, col int) { d.k.Mul(dx, dx, row(op.Slope, i)[col:]) }
	}
	d.multiply(p)
}

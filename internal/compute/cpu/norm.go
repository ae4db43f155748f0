package cpu

import (
	"math"

	"runexp/internal/compute"
)

// Norm implements compute.Device.
func (d *Device) Norm(op compute.Norm) {
	n := float32(op.X.Cols)
	d.pool.each(op.X.Rows, rowGrain, func(_ *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			x := row(op.X, i)
			if op.Before {
				copy(x, row(op.Residual, i))
			} else {
				d.addRow(op.X, op.X, op.Residual, i, op.Dropout)
			}
			if !op.RMS {
				d.k.Affine(x, x, -d.k.Sum(x)/n, 1)
			}
			invStd := float32(1 / math.Sqrt(float64(d.k.Dot(x, x)/n+op.Eps)))
			d.k.Affine(x, x, 0, invStd)
			if op.Bias.Rows > 0 {
				d.k.MulAdd(row(op.Y, i), x, op.Gain.Value.Host, op.Bias.Value.Host)
			} else {
				d.k.Mul(row(op.Y, i), x, op.Gain.Value.Host)
			}
			op.InvStd.Host[i] = invStd
		}
	})
}

// NormGrad implements compute.Device. With g = Gain·dy, ds = InvStd·(g − mean g − x̂·mean(g·x̂)).
func (d *Device) NormGrad(op compute.NormGrad) {
	const band = 32 // rows that share a partial sum
	cols := op.X.Cols
	bands := ceilDiv(op.X.Rows, band)
	partial := d.grow(&d.sums, bands*2*cols)
	if d.err != nil {
		return
	}
	d.pool.each(bands, 1, func(_ *worker, lo, hi int) {
		clear(partial[lo*2*cols : hi*2*cols])
		for i := lo * band; i < min(hi*band, op.X.Rows); i++ {
			gain := partial[i/band*2*cols:][:cols]
			bias := partial[i/band*2*cols+cols:][:cols]
			x := row(op.X, i)
			dy := row(op.Y, i)
			ds := row(op.Residual, i)
			if op.Before {
				ds = dy
			}
			d.k.MulAdd(gain, dy, x, gain)
			d.k.Add(bias, bias, dy)
			d.k.Mul(ds, dy, op.Gain.Value.Host)
			var mean float32
			if !op.RMS {
				mean = d.k.Sum(ds) / float32(cols)
			}
			d.k.Axpy(ds, x, -d.k.Dot(ds, x)/float32(cols))
			d.k.Affine(ds, ds, -mean, op.InvStd.Host[i])
			if op.Before {
				d.k.Add(row(op.Residual, i), row(op.Residual, i), ds)
			} else {
				d.dropRow(op.DX, ds, i, op.Dropout)
			}
		}
	})
	for b := 0; b < bands && op.Gain.Grad.Len > 0; b++ {
		d.k.Add(op.Gain.Grad.Host, op.Gain.Grad.Host, partial[b*2*cols:])
		d.k.Add(op.Bias.Grad.Host, op.Bias.Grad.Host, partial[b*2*cols+cols:])
	}
}

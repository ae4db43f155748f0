package cpu

import "runexp/internal/compute"

// Rotate implements compute.Device. For a whole row it computes x·cos + (x with each head's halves swapped)·(∓sin).
func (d *Device) Rotate(op compute.Rotate) {
	size := op.Angles.Cols
	half := size / 2
	sign := float32(1)
	if op.Back {
		sign = -1
	}
	d.pool.each(op.X.Rows, rowGrain, func(w *worker, lo, hi int) {
		var cos, sin, swapped []float32
		w.take(op.X.Cols, &cos, &sin, &swapped)
		for i := lo; i < hi; i++ {
			token := i
			if op.X.Rows != d.batch.Tokens() {
				token = d.batch.Picked(i)
			}
			angles := row(op.Angles, int(d.batch.Positions[token]))
			copy(cos, angles[:half])
			repeat(cos, half)
			d.k.Affine(sin[:half], angles[half:], 0, -sign)
			d.k.Affine(sin[half:size], angles[half:], 0, sign)
			repeat(sin, size)
			x := row(op.X, i)
			for at := 0; at < len(x); at += size {
				copy(swapped[at:], x[at+half:at+size])
				copy(swapped[at+half:], x[at:at+half])
			}
			d.k.Mul(swapped, swapped, sin)
			d.k.MulAdd(x, x, cos, swapped)
		}
	})
}

// repeat fills x with copies of its first n elements.
func repeat(x []float32, n int) {
	for n < len(x) {
		n += copy(x[n:], x[:n])
	}
}

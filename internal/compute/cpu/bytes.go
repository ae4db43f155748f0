package cpu

import (
	"runexp/internal/compute"
	"runexp/internal/compute/cpu/simd"
)

// This file lays out the operands of a product in int8. An element holds four values, or a block's step or sums.

// blockDepth returns the elements that a row of so many values takes.
func blockDepth(values int) int { return ceilDiv(values, simd.ByteBlock) * simd.BlockElements }

// quantize fills a row's last block with zeros.
func (w *worker) quantize(kernel simd.QuantizeFunc, dst, x []float32) {
	whole := len(x) / simd.ByteBlock * simd.ByteBlock
	kernel(x[:whole], dst)
	if whole < len(x) {
		last := w.edge[:simd.ByteBlock]
		clear(last[copy(last, x[whole:]):])
		kernel(last, dst[blockDepth(whole):])
	}
}

// bytesAsLeft returns m, (rows, depth), as A.
func (d *Device) bytesAsLeft(m compute.Matrix) compute.Matrix {
	return d.convertLeft(m, blockDepth(m.Cols), func(w *worker, dst, x []float32) {
		w.quantize(d.k.QuantizeLeft, dst, x)
	})
}

// bytesAsRight returns Wᵀ as B, rounded once for each version of the weights.
func (d *Device) bytesAsRight(w compute.Param) panels {
	return d.keepPacked(w, inBytes, func(memory *compute.Buffer) panels {
		b := d.convertRight(memory, weights(w), blockDepth(w.Cols), func(w *worker, dst, x []float32) {
			w.quantize(d.k.QuantizeRight, dst, x)
		})
		b.bytes = true
		return b
	})
}

package cuda

import (
	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// This file has the calls of cuBLAS. It is column-major, so for c = a·b it is asked for cᵀ = bᵀ·aᵀ.

// product sets c = a·b + beta·c, with a or b transposed as told. If beta is 0, c is not read.
func (d *Device) product(c, a, b compute.Matrix, opA, opB int32, beta float32) {
	d.scaledProduct(c, a, b, opA, opB, 1, beta)
}

// scaledProduct is product for c = alpha·a·b + beta·c.
func (d *Device) scaledProduct(c, a, b compute.Matrix, opA, opB int32, alpha, beta float32) {
	d.callBLAS(func() int32 {
		return d.blas.Gemm(d.handle, opB, opA, int32(c.Cols), int32(c.Rows), depth(a, opA), &alpha,
			uintptr(b.Addr), elementType(b), int32(b.Stride),
			uintptr(a.Addr), elementType(a), int32(a.Stride), &beta,
			uintptr(c.Addr), elementType(c), int32(c.Stride), arithmetic(a), nvidia.GemmDefault)
	})
}

// A series is matrices of one shape. Each starts step elements after the one before.
type series struct {
	first       compute.Matrix
	count, step int
}

// sideBySide cuts a matrix's columns into count equal parts.
func sideBySide(m compute.Matrix, count int) series {
	cols := m.Cols / count
	return series{first: m.Columns(0, cols), count: count, step: cols}
}

// products is product for each matrix of a series, in one call. No two matrices of c may share an element.
func (d *Device) products(c, a, b series, opA, opB int32, beta float32) {
	d.scaledProducts(c, a, b, opA, opB, 1, beta)
}

// scaledProducts is products for c = alpha·a·b + beta·c.
func (d *Device) scaledProducts(c, a, b series, opA, opB int32, alpha, beta float32) {
	if c.count == 1 {
		d.scaledProduct(c.first, a.first, b.first, opA, opB, alpha, beta)
		return
	}
	d.callBLAS(func() int32 {
		return d.blas.BatchedGemm(d.handle, opB, opA, int32(c.first.Cols), int32(c.first.Rows), depth(a.first, opA), &alpha,
			uintptr(b.first.Addr), elementType(b.first), int32(b.first.Stride), int64(b.step),
			uintptr(a.first.Addr), elementType(a.first), int32(a.first.Stride), int64(a.step), &beta,
			uintptr(c.first.Addr), elementType(c.first), int32(c.first.Stride), int64(c.step),
			int32(c.count), arithmetic(a.first), nvidia.GemmDefault)
	})
}

// betaFor returns the beta of a product that adds to its result, or else sets it.
func betaFor(add bool) float32 {
	if add {
		return 1
	}
	return 0
}

// depth returns the length of a product's sums, given its left operand.
func depth(a compute.Matrix, op int32) int32 {
	if op == nvidia.OpT {
		return int32(a.Rows)
	}
	return int32(a.Cols)
}

func elementType(m compute.Matrix) int32 {
	if m.Size == 2 {
		return nvidia.BFloat16
	}
	return nvidia.Float32
}

func arithmetic(operand compute.Matrix) int32 {
	if operand.Size == 4 {
		return nvidia.Compute32Pedantic // which no setting turns into TF32
	}
	return nvidia.Compute32
}

package bilstm

import "runexp/internal/compute"

// zeros returns a buffer on Go's heap.
func zeros(n int) compute.Buffer { return compute.Buffer{Len: n, Host: make([]float32, n), Size: 4} }

// resize gives m a shape, and reuses its memory if that is large enough. The elements are then undefined.
func resize(m *compute.Matrix, rows, cols int) {
	n := rows * cols
	if cap(m.Host) < n {
		m.Buffer = zeros(n + n/4)
	}
	m.Host = m.Host[:n]
	m.Len = n
	m.Rows = rows
	m.Cols = cols
	m.Stride = cols
}

func row(m compute.Matrix, i int) []float32 { return m.Host[i*m.Stride:][:m.Cols] }

// rows returns a view of n rows, from first on.
func rows(m compute.Matrix, first, n int) compute.Matrix {
	return m.Slice(first*m.Cols, m.Len).Matrix(n, m.Cols)
}

package compute

// Type says what a buffer is for, and so how a device may store it.
type Type uint8

const (
	// Float holds float32.
	Float Type = iota
	// Weight holds float32 master weights. A device may keep packed or rounded
	// copies, which it renews after an operation that changes them.
	Weight
	// Activation holds float32, or bfloat16 on a GPU working in BF16.
	Activation
	// Frozen holds weights in bfloat16, in either precision. Write rounds them. Only Read, Embed's Words and the W of
	// Linear and LinearGrad read them, and they have no gradient.
	Frozen
)

// A Buffer is a range of a device's memory. The zero Buffer means "none".
type Buffer struct {
	Type Type
	Len  int
	Host []float32 // on the CPU
	Bits []uint16  // on the CPU, if it is Frozen
	Addr uint64    // on a GPU
	Size int       // bytes an element
}

// Slice returns elements lo to hi.
func (b Buffer) Slice(lo, hi int) Buffer {
	if lo < 0 || hi < lo || hi > b.Len {
		panic("compute: slice out of range")
	}
	switch {
	case b.Host != nil:
		b.Host = b.Host[lo:hi:hi]
	case b.Bits != nil:
		b.Bits = b.Bits[lo:hi:hi]
	default:
		b.Addr += uint64(lo * b.Size)
	}
	b.Len = hi - lo
	return b
}

// A Matrix is a row-major view of a buffer. An activation has a row for each
// token of the loaded batch, or one for each example; operations
// tell which from Rows.
type Matrix struct {
	Buffer
	Rows, Cols, Stride int
}

// Matrix views the start of b as a dense matrix.
func (b Buffer) Matrix(rows, cols int) Matrix {
	return Matrix{Buffer: b.Slice(0, rows*cols), Rows: rows, Cols: cols, Stride: cols}
}

// Columns returns columns lo to hi. Only Attention, AttentionGrad and Rotate accept such a
// view, and LinearGrad as the DY of a layer with no bias.
func (m Matrix) Columns(lo, hi int) Matrix {
	return Matrix{Buffer: m.Slice(lo, (m.Rows-1)*m.Stride+hi), Rows: m.Rows, Cols: hi - lo, Stride: m.Stride}
}

// A Param is a matrix or vector of weights. Gradient operations add to Grad, unless
// there is none: then the parameter is frozen.
type Param struct {
	Value, Grad Buffer
	Rows, Cols  int
}

// Slice returns rows lo to hi, or nothing of a parameter that is absent.
func (p Param) Slice(lo, hi int) Param {
	if p.Rows == 0 {
		return p
	}
	p.Value = p.Value.Slice(lo*p.Cols, hi*p.Cols)
	if p.Grad.Len > 0 {
		p.Grad = p.Grad.Slice(lo*p.Cols, hi*p.Cols)
	}
	p.Rows = hi - lo
	return p
}

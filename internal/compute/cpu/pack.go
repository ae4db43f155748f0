package cpu

import (
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu/simd"
)

// This file lays out the operands of C = A·B. "Depth" is the dimension summed
// over. In BF16 an element holds two values consecutive in depth or, on a CPU
// with no instruction for those, one rounded value.

// paired reports whether an element holds two values.
func (d *Device) paired() bool { return d.precision == compute.BF16 && d.k.PairTiles != nil }

func (d *Device) tiles() []simd.TileFunc {
	if d.paired() {
		return d.k.PairTiles
	}
	return d.k.Tiles
}

func (d *Device) perElement() int {
	if d.paired() {
		return 2
	}
	return 1
}

// along converts a row that runs along the depth.
func (d *Device) along(_ *worker, dst, src []float32) {
	if d.paired() {
		d.k.Pair(src, dst)
	} else {
		d.k.Round(dst, src)
	}
}

// across converts len(dst) columns, from col, at depth p of a matrix whose rows are the depth.
func (d *Device) across(dst []float32, m compute.Matrix, p, col int) {
	switch {
	case d.precision == compute.FP32:
		copy(dst, row(m, p)[col:])
	case !d.paired():
		d.k.Round(dst, row(m, p)[col:])
	case 2*p+1 < m.Rows:
		d.k.Zip(dst, row(m, 2*p)[col:], row(m, 2*p+1)[col:])
	default:
		clear(dst)
		d.k.Zip(dst, row(m, 2*p)[col:], dst)
	}
}

// leftStride keeps rows out of each other's cache sets.
func leftStride(depth int) int { return roundUp(depth, 2*lineFloats) + lineFloats }

// asLeft returns m, (rows, depth), as A.
func (d *Device) asLeft(m compute.Matrix) compute.Matrix {
	if d.precision == compute.FP32 {
		return m
	}
	return d.convertLeft(m, ceilDiv(m.Cols, d.perElement()), d.along)
}

// A conversion turns a row that runs along the depth into elements.
type conversion func(w *worker, dst, src []float32)

// convertLeft returns m as A, with so many elements in a row.
func (d *Device) convertLeft(m compute.Matrix, depth int, convert conversion) compute.Matrix {
	a := view(d.grow(&d.left, m.Rows*leftStride(depth)), m.Rows, depth, leftStride(depth))
	if d.err != nil {
		return a
	}
	d.pool.each(m.Rows, 16, func(w *worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			convert(w, row(a, i), row(m, i))
		}
	})
	return a
}

// transposedAsLeft returns mᵀ as A, and adds m's column sums to sums, if any, on the way.
func (d *Device) transposedAsLeft(m compute.Matrix, sums []float32) compute.Matrix {
	const cols, band = 128, 2 * lineFloats
	depth := ceilDiv(m.Rows, d.perElement())
	a := view(d.grow(&d.left, m.Cols*leftStride(depth)), m.Cols, depth, leftStride(depth))
	if d.err != nil {
		return a
	}
	d.pool.each(ceilDiv(m.Cols, cols), 1, func(w *worker, lo, hi int) {
		var block []float32
		w.take(band*cols, &block)
		for col := lo * cols; col < min(hi*cols, m.Cols); col += cols {
			n := min(cols, m.Cols-col)
			for p := 0; p < depth; p += band {
				rows := min(band, depth-p)
				for i := range rows {
					d.across(block[i*cols:][:n], m, p+i, col)
				}
				if sums != nil {
					for i := p * d.perElement(); i < min((p+rows)*d.perElement(), m.Rows); i++ {
						d.k.Add(sums[col:][:n], sums[col:], row(m, i)[col:])
					}
				}
				d.k.Transpose(a.Host[col*a.Stride+p:], a.Stride, block, cols, rows, n)
			}
		}
	})
	return a
}

// panels is B as (⌈cols/width⌉, depth, width), so that a tile reads it in order.
// Columns past the last hold anything.
type panels struct {
	data        []float32
	cols, depth int
	bytes       bool // it is in int8
}

func (d *Device) newPanels(memory *compute.Buffer, cols, depth int) panels {
	return panels{data: d.grow(memory, roundUp(cols, d.k.Width())*depth), cols: cols, depth: depth}
}

// rowsOf returns rows lo to hi of m in float32. Frozen ones are widened, and last until the worker's next call.
func (d *Device) rowsOf(w *worker, m compute.Matrix, lo, hi int) compute.Matrix {
	if m.Type != compute.Frozen {
		return view(m.Host[lo*m.Stride:], hi-lo, m.Cols, m.Stride)
	}
	stride := leftStride(m.Cols)
	if len(w.widened) < (hi-lo)*stride {
		w.widened = aligned((hi - lo) * stride)
	}
	rows := view(w.widened, hi-lo, m.Cols, stride)
	for i := range rows.Rows {
		d.k.Widen(row(rows, i), m.Bits[(lo+i)*m.Stride:])
	}
	return rows
}

// asRight returns m, (depth, cols), as B.
func (d *Device) asRight(memory *compute.Buffer, m compute.Matrix) panels {
	const band = 16
	b := d.newPanels(memory, m.Cols, ceilDiv(m.Rows, d.perElement()))
	width := d.k.Width()
	if d.err != nil {
		return b
	}
	d.pool.each(ceilDiv(b.depth, band), 1, func(w *worker, lo, hi int) {
		for first := lo * band; first < hi*band; first += band {
			rows := d.rowsOf(w, m, first*d.perElement(), min((first+band)*d.perElement(), m.Rows))
			for col := 0; col < m.Cols; col += width {
				for p := first; p < min(first+band, b.depth); p++ {
					d.across(b.data[col*b.depth+p*width:][:min(width, m.Cols-col)], rows, p-first, col)
				}
			}
		}
	})
	return b
}

// transposedAsRight returns mᵀ as B.
func (d *Device) transposedAsRight(memory *compute.Buffer, m compute.Matrix) panels {
	if d.precision == compute.FP32 {
		return d.convertRight(memory, m, m.Cols, nil)
	}
	return d.convertRight(memory, m, ceilDiv(m.Cols, d.perElement()), d.along)
}

// convertRight returns mᵀ as B, with so many elements in a column. convert may be nil.
func (d *Device) convertRight(memory *compute.Buffer, m compute.Matrix, depth int, convert conversion) panels {
	b := d.newPanels(memory, m.Rows, depth)
	width := d.k.Width()
	if d.err != nil {
		return b
	}
	d.pool.each(ceilDiv(m.Rows, width), 1, func(w *worker, lo, hi int) {
		for col := lo * width; col < hi*width; col += width {
			n := min(width, m.Rows-col)
			rows := d.rowsOf(w, m, col, col+n)
			src := rows.Host
			stride := rows.Stride
			if convert != nil {
				stride = leftStride(b.depth)
				w.take(width*stride, &src)
				for j := range n {
					convert(w, src[j*stride:][:b.depth], row(rows, j))
				}
			}
			d.k.Transpose(b.data[col*b.depth:], width, src, stride, n, b.depth)
		}
	})
	return b
}

// A layout is one of the ways in which a weight matrix is kept as B.
type layout uint8

const (
	asItIs  layout = iota
	turned         // Wᵀ
	inBytes        // Wᵀ in int8
)

type packKey struct {
	first       unsafe.Pointer
	rows, bytes int
	layout      layout
}

type packedWeight struct {
	panels
	memory compute.Buffer
	fresh  bool
}

// weightAsRight returns W or Wᵀ as B, packed once for each version of the weights.
// In FP32 only Wᵀ is kept: the other layout is a plain copy, and would cost
// roberta-large 1.2 GB more. Frozen weights are there to save memory, so a copy of them is kept only as
// Wᵀ in 16 bits.
func (d *Device) weightAsRight(w compute.Param, transposed bool) panels {
	frozen := w.Value.Type == compute.Frozen
	switch {
	case !transposed && (frozen || !d.paired()):
		return d.asRight(&d.right, weights(w))
	case frozen && !d.paired():
		return d.transposedAsRight(&d.right, weights(w))
	case transposed:
		return d.keepPacked(w, turned, func(memory *compute.Buffer) panels { return d.transposedAsRight(memory, weights(w)) })
	}
	return d.keepPacked(w, asItIs, func(memory *compute.Buffer) panels { return d.asRight(memory, weights(w)) })
}

// keepPacked calls pack only if the weights have changed since the last call.
func (d *Device) keepPacked(w compute.Param, as layout, pack func(memory *compute.Buffer) panels) panels {
	key := packKey{first: address(w.Value), rows: w.Rows, bytes: w.Value.Size * w.Value.Len, layout: as}
	p := d.packed[key]
	if p == nil {
		p = new(packedWeight)
		d.packed[key] = p
	}
	if !p.fresh {
		p.panels = pack(&p.memory)
		p.fresh = true
	}
	return p.panels
}

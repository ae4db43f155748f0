package cpu

import (
	"runexp/internal/compute"
	"runexp/internal/compute/cpu/simd"
)

const edgeSize = simd.TileRows * 64

// A product is c = start + a·b.
type product struct {
	c, a compute.Matrix
	b    panels
	// start is nothing, c itself, or a bias with Stride 0.
	start compute.Matrix
	// finish, if given, gets each part of a row of c while it is still in the cache.
	finish func(w *worker, c []float32, i, col int)

	// multiply sets these.
	tiles                 []simd.TileFunc
	blockCols, blockDepth int
}

// multiply keeps a block of b in the level 2 cache and streams the rows of a past
// it. An element's sum has the same order whichever thread computes it.
func (d *Device) multiply(p product) {
	if d.err != nil {
		return
	}
	p.tiles, p.blockCols = d.tiles(), d.k.BlockCols
	p.blockDepth = ceilDiv(p.b.depth, ceilDiv(p.b.depth, d.k.BlockDepth))
	if p.b.bytes {
		p.tiles, p.blockDepth = d.k.ByteTiles, roundUp(p.blockDepth, simd.BlockElements)
		p.blockCols = min(p.blockCols*max(1, d.k.BlockDepth/p.blockDepth), simd.MostBlockCols)
	}
	down := ceilDiv(p.c.Rows, simd.TileRows)
	d.pool.each(down*ceilDiv(p.c.Cols, p.blockCols), 8, func(w *worker, lo, hi int) {
		for lo < hi {
			first := lo % down
			n := min(hi-lo, down-first)
			d.block(w, &p, first*simd.TileRows, min((first+n)*simd.TileRows, p.c.Rows), lo/down*p.blockCols)
			lo += n
		}
	})
}

// block computes rows top to bottom of the block of columns that starts at left.
func (d *Device) block(w *worker, p *product, top, bottom, left int) {
	width := d.k.Width()
	right := min(left+p.blockCols, p.c.Cols)
	step := p.blockDepth
	t := tile{kernels: p.tiles, lanes: d.k.Lanes, ldc: p.c.Stride, lda: p.a.Stride, step: 1, ldb: width}
	start := p.start
	for from := 0; from < p.b.depth; from += step {
		t.depth = min(step, p.b.depth-from)
		t.lds = start.Stride
		for i := top; i < bottom; i += simd.TileRows {
			t.rows = min(simd.TileRows, bottom-i)
			t.a = p.a.Host[i*p.a.Stride+from:]
			for j := left; j < right; j += width {
				t.cols = min(width, right-j)
				t.c = p.c.Host[i*p.c.Stride+j:]
				t.b = p.b.data[j*p.b.depth+from*width:]
				if start.Len > 0 {
					t.start = start.Host[i*start.Stride+j:]
				}
				t.ahead = (simd.TileRows + (j-left)/width%simd.TileRows) * t.lda // each tile fetches a row of the next
				t.compute(w)
			}
			if p.finish != nil && from+step >= p.b.depth {
				for r := i; r < i+t.rows; r++ {
					p.finish(w, row(p.c, r)[left:right], r, left)
				}
			}
		}
		start = p.c
	}
}

// A tile is the arguments of a simd.TileFunc, for any number of columns up to the widest.
type tile struct {
	kernels                  []simd.TileFunc
	lanes                    int
	c, a, b, start           []float32
	ldc, lda, step, ldb, lds int
	rows, cols, depth, ahead int
}

// compute reads b up to a whole vector past its last column.
func (t *tile) compute(w *worker) {
	vectors := ceilDiv(t.cols, t.lanes)
	kernel := t.kernels[vectors-1]
	width := vectors * t.lanes
	if t.cols == width {
		var start *float32
		if t.start != nil {
			start = &t.start[0]
		}
		kernel(&t.c[0], t.ldc, &t.a[0], t.lda, t.step, &t.b[0], t.ldb, start, t.lds, t.rows, t.depth, t.ahead)
		return
	}
	kernel(&w.edge[0], width, &t.a[0], t.lda, t.step, &t.b[0], t.ldb, nil, 0, t.rows, t.depth, t.ahead)
	for i := range t.rows {
		for j, v := range w.edge[i*width:][:t.cols] {
			if t.start != nil {
				v += t.start[i*t.lds+j]
			}
			t.c[i*t.ldc+j] = v
		}
	}
}

// A form says how multiplySmall combines its operands. With neither, c = a·b.
type form uint8

const (
	transposed form = 1 << iota // aᵀ·b
	added                       // to c
)

// multiplySmall computes a product in float32 on one thread. The rows of b must be padded to whole vectors.
func (d *Device) multiplySmall(w *worker, c, a, b compute.Matrix, f form) {
	t := tile{
		kernels: d.k.Tiles,
		lanes:   d.k.Lanes,
		ldc:     c.Stride,
		lds:     c.Stride,
		lda:     a.Stride,
		step:    1,
		ldb:     b.Stride,
		depth:   b.Rows,
	}
	if f&transposed != 0 {
		t.lda = 1
		t.step = a.Stride
	}
	for j := 0; j < c.Cols; j += d.k.Width() {
		t.cols = min(d.k.Width(), c.Cols-j)
		t.b = b.Host[j:]
		for i := 0; i < c.Rows; i += simd.TileRows {
			t.rows = min(simd.TileRows, c.Rows-i)
			t.c = c.Host[i*c.Stride+j:]
			t.a = a.Host[i*t.lda:]
			if f&added != 0 {
				t.start = t.c
			}
			t.compute(w)
		}
	}
}

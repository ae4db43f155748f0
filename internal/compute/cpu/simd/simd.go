// Package simd holds the CPU's innermost loops. Each exists in plain Go, which
// is the reference and the fallback, and in assembly for the instruction sets
// that have it. The assembly does not check bounds: it works on the length of
// its first argument, and the other slices must be as long.
package simd

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

// TileRows is the most rows that a TileFunc computes.
const TileRows = 6

// MostBlockCols bounds a product's block. Wider ones leave a layer too few to share among threads.
const MostBlockCols = 256

// A TileFunc computes up to TileRows rows and a fixed number of columns of a product:
//
//	c[i·ldc + j] = start[i·lds + j] + Σ a[i·lda + p·step]·b[p·ldb + j],  p < depth
//
// start may be nil for zeros, a bias with lds 0, or c itself. Strides count elements.
// The row at a + ahead, which need not exist, is fetched into the cache meanwhile.
type TileFunc func(c *float32, ldc int, a *float32, lda, step int, b *float32, ldb int,
	start *float32, lds, rows, depth, ahead int)

// A Set is the kernels for one instruction set.
type Set struct {
	Name string
	// Tiles[i] computes (i+1)·Lanes columns.
	Lanes int
	Tiles []TileFunc
	// PairTiles are Tiles for operands whose elements each hold two bfloat16,
	// consecutive in depth. It is nil without an instruction for them.
	PairTiles []TileFunc
	// ByteTiles are Tiles for operands in blocks of int8, which QuantizeLeft and QuantizeRight make. Their step is 1,
	// their ldb is Width, and their depth is whole blocks. FastBytes says that they outrun the others.
	ByteTiles                   []TileFunc
	QuantizeLeft, QuantizeRight QuantizeFunc
	FastBytes                   bool
	// A product keeps BlockCols × BlockDepth elements of b in the level 2 cache.
	BlockCols, BlockDepth int

	// Transpose sets dst[j·ldd + i] = src[i·lds + j] for i < rows and j < cols.
	Transpose func(dst []float32, ldd int, src []float32, lds, rows, cols int)
	// Round rounds to the nearest bfloat16, ties to even.
	Round func(dst, x []float32)
	// Pair packs x[2i] and x[2i+1], or 0 past the end, into dst[i] as bfloat16.
	Pair func(x, dst []float32)
	// Zip packs lo[i] and hi[i] into dst[i] as bfloat16.
	Zip func(dst, lo, hi []float32)
	// Widen converts from bfloat16.
	Widen func(dst []float32, x []uint16)

	Add    func(dst, x, y []float32)
	Mul    func(dst, x, y []float32)
	MulAdd func(dst, x, y, z []float32)                 // x·y + z
	Affine func(dst, x []float32, shift, scale float32) // (x + shift)·scale
	Axpy   func(dst, x []float32, a float32)            // dst + a·x
	Sum    func(x []float32) float32
	Dot    func(x, y []float32) float32
	Max    func(x []float32) float32
	// Exp replaces x with exp(x + shift), or 0 below exp(expFloor), and returns the sum.
	// x + shift must not be positive.
	Exp func(x []float32, shift float32) float32
	// GELU replaces x with x·Φ(x), and sets slope to the derivative.
	GELU func(x, slope []float32)
	// TanhGELU is GELU for compute.TanhGELU.
	TanhGELU func(x, slope []float32)
	// SiLU is GELU for compute.SiLU.
	SiLU func(x, slope []float32)
	// Dropout sets dst = x·scale where compute.Keep holds, and 0 elsewhere.
	Dropout func(dst, x []float32, rowKey, threshold uint32, scale float32)
	// Adam applies compute.AdamCoefficients, given in the order of its fields, and zeroes g.
	Adam func(w, g, m, v []float32, c *[9]float32)
}

// expFloor keeps softmax and GELU clear of subnormal numbers, which are very slow on some CPUs.
const expFloor = -50

// Width returns the columns of the widest tile.
func (s *Set) Width() int { return s.Lanes * len(s.Tiles) }

// Available returns the sets that this CPU can run, fastest first.
func Available() []*Set { return append(native(), plain()) }

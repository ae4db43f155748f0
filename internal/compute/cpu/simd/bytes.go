package simd

import (
	"math"
	"unsafe"
)

// This file has products in int8, and the plain form of their kernels.
//
// A row is rounded in blocks of ByteBlock values. A block takes BlockElements elements of 32 bits:
//
//	16 quads of four bytes each; the step, which is the value of 1; the sums of its two halves, as int16
//
// One half is the first two bytes of every quad, and the other is the last two. AVX2 multiplies an unsigned byte by a
// signed one, adds a pair of such products with saturation, and is fastest if it goes on summing a half in 16 bits. So
// on x86 the left operand has 128 added to its bytes, which the right one's sums take out again. And the step is so
// large that no sum can overflow, whatever the other operand:
//
//   - a pair's magnitudes add up to at most 128, and 255·128 < 2¹⁵;
//   - a half's Euclidean length is at most 181, and by Cauchy and Schwarz its product is at most 181² < 2¹⁵.
//
// All instruction sets round in this way, so they get the same integers.
const (
	ByteBlock     = 64
	BlockElements = quads + 2

	quads = ByteBlock / 4
	// These are before rounding, which may add 1 to a pair and √32/2 to a half.
	largestPair, longestHalf = 126.9, 178
	leastStep                = 1e-12
)

// A QuantizeFunc rounds x, which is whole blocks long, into dst. A NaN makes its block's step NaN.
type QuantizeFunc func(x, dst []float32)

func bytesOf(elements []float32) []int8 {
	return unsafe.Slice((*int8)(unsafe.Pointer(&elements[0])), 4*len(elements))
}

// stepOf returns a block's step.
func stepOf(x []float32) float32 {
	var pair float32
	var squares [2]float32
	for i := 0; i < ByteBlock; i += 2 {
		pair = max(pair, max(x[i], -x[i])+max(x[i+1], -x[i+1]))
		squares[i/2%2] += x[i]*x[i] + x[i+1]*x[i+1]
	}
	length := float32(math.Sqrt(float64(max(squares[0], squares[1]))))
	return max(pair/largestPair, length/longestHalf, leastStep)
}

func quantize(x, dst []float32) {
	for ; len(x) > 0; x, dst = x[ByteBlock:], dst[BlockElements:] {
		step := stepOf(x)
		inverse := 1 / step
		bytes := bytesOf(dst[:quads])
		var sums [2]int16
		for i, v := range x[:ByteBlock] {
			bytes[i] = int8(math.RoundToEven(float64(v * inverse)))
			sums[i/2%2] += int16(bytes[i])
		}
		dst[quads] = step
		*(*[2]int16)(unsafe.Pointer(&dst[quads+1])) = sums
	}
}

// byteTile is the plain TileFunc for so many columns of blocks. It needs no unsigned operand.
func byteTile(cols int) TileFunc {
	return func(c *float32, ldc int, a *float32, lda, _ int, b *float32, ldb int,
		start *float32, lds, rows, depth, _ int,
	) {
		as := unsafe.Slice(a, (rows-1)*lda+depth)
		bs := unsafe.Slice(b, (depth-1)*ldb+cols)
		cs := unsafe.Slice(c, (rows-1)*ldc+cols)
		for i := range rows {
			for j := range cols {
				sum := blockDot(as[i*lda:][:depth], bs[j:], ldb)
				if start != nil {
					sum += unsafe.Slice(start, i*lds+cols)[i*lds+j]
				}
				cs[i*ldc+j] = sum
			}
		}
	}
}

// blockDot multiplies a row of blocks by a column of them, whose elements are ldb apart.
func blockDot(a, b []float32, ldb int) (sum float32) {
	left, right := bytesOf(a), bytesOf(b)
	for first := 0; first < len(a); first += BlockElements {
		var dot int32
		for p := first; p < first+quads; p++ {
			x, y := left[4*p:][:4], right[4*p*ldb:][:4]
			dot += int32(x[0])*int32(y[0]) + int32(x[1])*int32(y[1]) + int32(x[2])*int32(y[2]) + int32(x[3])*int32(y[3])
		}
		sum += float32(dot) * b[(first+quads)*ldb] * a[first+quads]
	}
	return sum
}

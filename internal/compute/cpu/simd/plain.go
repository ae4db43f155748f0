package simd

import (
	"math"
	"unsafe"

	"runexp/internal/compute"
)

const plainLanes = 4

func plain() *Set {
	return &Set{
		Name: "plain Go", Lanes: plainLanes, Tiles: []TileFunc{tile}, BlockCols: 64, BlockDepth: 512,
		ByteTiles: []TileFunc{byteTile(plainLanes)}, QuantizeLeft: quantize, QuantizeRight: quantize,
		Transpose: transpose, Round: round, Pair: pair, Zip: zip, Widen: widen,
		Add: add, Mul: mul, MulAdd: mulAdd, Affine: affine, Axpy: axpy, Sum: sum, Dot: dot, Max: maximum,
		Exp: exp, GELU: gelu, TanhGELU: tanhGELU, SiLU: silu, Dropout: dropout, Adam: adam,
	}
}

func tile(
	c *float32,
	ldc int,
	a *float32,
	lda, step int,
	b *float32,
	ldb int,
	start *float32,
	lds, rows, depth, _ int,
) {
	as := unsafe.Slice(a, (rows-1)*lda+(depth-1)*step+1)
	bs := unsafe.Slice(b, (depth-1)*ldb+plainLanes)
	cs := unsafe.Slice(c, (rows-1)*ldc+plainLanes)
	for i := range rows {
		var s0, s1, s2, s3 float32
		for p := range depth {
			x := as[i*lda+p*step]
			y := bs[p*ldb:][:plainLanes]
			s0 = s0 + x*y[0]
			s1 = s1 + x*y[1]
			s2 = s2 + x*y[2]
			s3 = s3 + x*y[3]
		}
		if start != nil {
			y := unsafe.Slice(start, i*lds+plainLanes)[i*lds:]
			s0, s1, s2, s3 = s0+y[0], s1+y[1], s2+y[2], s3+y[3]
		}
		*(*[plainLanes]float32)(cs[i*ldc:]) = [plainLanes]float32{s0, s1, s2, s3}
	}
}

func transpose(dst []float32, ldd int, src []float32, lds, rows, cols int) {
	for j := range cols {
		for i := range rows {
			dst[j*ldd+i] = src[i*lds+j]
		}
	}
}

func round(dst, x []float32) {
	for i := range dst {
		dst[i] = compute.FromBF16(compute.ToBF16(x[i]))
	}
}

func both(lo, hi float32) float32 {
	return math.Float32frombits(uint32(compute.ToBF16(hi))<<16 | uint32(compute.ToBF16(lo)))
}

func pair(x, dst []float32) {
	for i := range len(x) / 2 {
		dst[i] = both(x[2*i], x[2*i+1])
	}
	if len(x)%2 == 1 {
		dst[len(x)/2] = both(x[len(x)-1], 0)
	}
}

func zip(dst, lo, hi []float32) {
	for i := range dst {
		dst[i] = both(lo[i], hi[i])
	}
}

func widen(dst []float32, x []uint16) {
	for i := range dst {
		dst[i] = compute.FromBF16(x[i])
	}
}

func add(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func mul(dst, x, y []float32) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func mulAdd(dst, x, y, z []float32) {
	for i := range dst {
		dst[i] = x[i]*y[i] + z[i]
	}
}

func affine(dst, x []float32, shift, scale float32) {
	for i := range dst {
		dst[i] = (x[i] + shift) * scale
	}
}

func axpy(dst, x []float32, a float32) {
	for i := range dst {
		dst[i] += a * x[i]
	}
}

func sum(x []float32) float32 {
	var s float64
	for _, v := range x {
		s += float64(v)
	}
	return float32(s)
}

func dot(x, y []float32) float32 {
	var s float64
	for i, v := range x {
		s += float64(v) * float64(y[i])
	}
	return float32(s)
}

func maximum(x []float32) float32 {
	m := float32(math.Inf(-1))
	for _, v := range x {
		m = max(m, v)
	}
	return m
}

func flooredExp(x float64) float64 {
	if x < expFloor {
		return 0
	}
	return math.Exp(x)
}

func exp(x []float32, shift float32) float32 {
	for i, v := range x {
		x[i] = float32(flooredExp(float64(v + shift)))
	}
	return sum(x)
}

func gelu(x, slope []float32) {
	for i := range x {
		v := float64(x[i])
		density := flooredExp(-v*v/2) / math.Sqrt(2*math.Pi)
		phi := (1 + math.Erf(v/math.Sqrt2)) / 2
		x[i], slope[i] = float32(v*phi), float32(phi+v*density)
	}
}

// logistic returns σ(z) and σ(−|z|).
func logistic(z float64) (phi, tail float64) {
	e := flooredExp(-math.Abs(z))
	tail = e / (1 + e)
	if z < 0 {
		return tail, tail
	}
	return 1 - tail, tail
}

func silu(x, slope []float32) {
	for i := range x {
		v := float64(x[i])
		phi, tail := logistic(v)
		x[i], slope[i] = float32(v*phi), float32(phi+v*tail*(1-tail))
	}
}

// tanhGELU writes (1 + tanh u)/2 as the logistic function of z = 2u.
func tanhGELU(x, slope []float32) {
	const linear, cubic = 2 * math.Sqrt2 / math.SqrtPi, 0.044715
	for i := range x {
		v := float64(x[i])
		z := linear * v * (1 + cubic*v*v)
		dz := linear * (1 + 3*cubic*v*v)
		phi, tail := logistic(z)
		x[i], slope[i] = float32(v*phi), float32(phi+v*dz*tail*(1-tail))
	}
}

func dropout(dst, x []float32, rowKey, threshold uint32, scale float32) {
	for i := range dst {
		if compute.Keep(rowKey, i, threshold) {
			dst[i] = x[i] * scale
		} else {
			dst[i] = 0
		}
	}
}

func adam(w, g, m, v []float32, c *[9]float32) {
	clip := c[0]
	beta1 := c[1]
	rest1 := c[2]
	beta2 := c[3]
	rest2 := c[4]
	shrink := c[5]
	step := c[6]
	unbias := c[7]
	eps := c[8]
	for i := range w {
		x := g[i] * clip
		m[i] = beta1*m[i] + rest1*x
		v[i] = beta2*v[i] + rest2*x*x
		w[i] = shrink*w[i] - step*m[i]/(float32(math.Sqrt(float64(v[i])))*unbias+eps)
		g[i] = 0
	}
}

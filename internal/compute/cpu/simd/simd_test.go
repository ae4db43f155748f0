package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"runexp/internal/compute"
)

// Tiles are tested through the device's conformance suite.
func TestKernelsMatchTheirPlainTwins(t *testing.T) {
	kernels := map[string]func(s *Set, a, b, c, d []float32) float32{
		"round":   func(s *Set, a, b, _, _ []float32) float32 { s.Round(a, b); return 0 },
		"add":     func(s *Set, a, b, c, _ []float32) float32 { s.Add(a, b, c); return 0 },
		"mul":     func(s *Set, a, b, c, _ []float32) float32 { s.Mul(a, b, c); return 0 },
		"muladd":  func(s *Set, a, b, c, d []float32) float32 { s.MulAdd(a, b, c, d); return 0 },
		"affine":  func(s *Set, a, b, _, _ []float32) float32 { s.Affine(a, b, 0.3, 1.7); return 0 },
		"axpy":    func(s *Set, a, b, _, _ []float32) float32 { s.Axpy(a, b, -0.6); return 0 },
		"sum":     func(s *Set, a, _, _, _ []float32) float32 { return s.Sum(a) / 16 },
		"dot":     func(s *Set, a, b, _, _ []float32) float32 { return s.Dot(a, b) / 64 },
		"max":     func(s *Set, a, _, _, _ []float32) float32 { s.Affine(a, a, -50, 1); return s.Max(a) },
		"exp":     func(s *Set, a, _, _, _ []float32) float32 { s.Affine(a, a, 0, 8); return s.Exp(a, -s.Max(a)) },
		"gelu":    func(s *Set, a, b, _, _ []float32) float32 { s.GELU(a, b); return 0 },
		"dropout": func(s *Set, a, b, _, _ []float32) float32 { s.Dropout(a, b, 77, 1<<22, 1.5); return 0 },
		"pair":    func(s *Set, a, b, _, _ []float32) float32 { s.Pair(a, b); return checksum(b) },
		"zip":     func(s *Set, a, b, c, _ []float32) float32 { s.Zip(a, b, c); return checksum(a) },
		"silu":    func(s *Set, a, b, _, _ []float32) float32 { s.SiLU(a, b); return 0 },
		"widen": func(s *Set, a, b, _, _ []float32) float32 {
			var bits []uint16
			for _, x := range b {
				bits = append(bits, compute.ToBF16(x))
			}
			s.Widen(a, bits)
			return checksum(a)
		},
		"tanh gelu": func(s *Set, a, b, _, _ []float32) float32 {
			s.TanhGELU(a, b)
			return 0
		},
		"transpose": func(s *Set, a, b, _, _ []float32) float32 {
			rows := min(11, len(a))
			s.Transpose(a, rows, b, len(a)/rows, rows, len(a)/rows)
			return 0
		},
		"adam": func(s *Set, a, b, c, d []float32) float32 {
			s.Mul(d, d, d)
			s.Adam(a, b, c, d, &[9]float32{0.5, 0.9, 0.1, 0.99, 0.01, 0.98, 0.01, 2, 1e-8})
			return 0
		},
	}
	run := func(s *Set, name string, n int) []float32 {
		const guard = 17
		r := rand.New(rand.NewPCG(uint64(n), 1))
		all := make([]float32, 4*(n+guard))
		for i := range all {
			all[i] = float32(3 * r.NormFloat64())
		}
		part := func(i int) []float32 { return all[i*(n+guard)+3:][:n] }
		result := kernels[name](s, part(0), part(1), part(2), part(3))
		return append(all, result)
	}
	for _, s := range native() {
		for name := range kernels {
			for n := 1; n < 200; n++ {
				got, want := run(s, name, n), run(plain(), name, n)
				for i := range want {
					if off := math.Abs(float64(got[i] - want[i])); off > 2e-6*max(1, math.Abs(float64(want[i]))) || math.IsNaN(off) {
						t.Fatalf("%s %s, length %d: element %d is %g, want %g", s.Name, name, n, i, got[i], want[i])
					}
				}
			}
		}
	}
}

// checksum folds every bit of x into a small integer.
func checksum(x []float32) float32 {
	var h uint32
	for _, v := range x {
		h = compute.Mix(h ^ math.Float32bits(v))
	}
	return float32(h >> 16)
}

// A NaN that a kernel swallowed would hide a diverged run.
func TestNaNSurvives(t *testing.T) {
	for _, s := range Available() {
		for name, kernel := range map[string]func(x []float32){
			"gelu":      func(x []float32) { s.GELU(x, slices.Clone(x)) },
			"tanh gelu": func(x []float32) { s.TanhGELU(x, slices.Clone(x)) },
			"silu":      func(x []float32) { s.SiLU(x, slices.Clone(x)) },
			"exp":       func(x []float32) { s.Exp(x, 0) },
			"round":     func(x []float32) { s.Round(x, x) },
		} {
			x := []float32{-1, float32(math.NaN()), -2}
			kernel(x)
			if !math.IsNaN(float64(x[1])) {
				t.Errorf("%s %s turned NaN into %g", s.Name, name, x[1])
			}
		}
	}
}

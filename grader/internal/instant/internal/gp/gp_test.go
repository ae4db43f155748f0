package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

type point struct {
	block    int
	place    float64
	features []float64
}

func local(a, b point) float64 {
	if a.block != b.block {
		return 0
	}
	distance := a.place - b.place
	return math.Exp(-distance * distance)
}

func kernel(a, b point) float64 { return floats.Dot(a.features, b.features) + local(a, b) }

// The reference is the textbook's: the mean is kᵀK⁻¹y, and the covariance k(a, b) − kᵀK⁻¹k′.
func TestBlocksGiveTheDenseSolution(t *testing.T) {
	const features, noise, blocks = 3, 0.3, 3
	for seed := range int64(20) {
		random := rng.New(seed)
		draw := func(block int) point {
			return point{block, random.NormFloat64(), []float64{1, random.NormFloat64(), random.NormFloat64()}}
		}
		var all []point
		var targets []float64
		var observed []Block
		members := map[int][]point{}
		for block := range blocks {
			b := Block{Kernel: func(i, j int) float64 { return local(members[block][i], members[block][j]) }}
			for range 1 + random.IntN(6) {
				p, y := draw(block), random.NormFloat64()
				members[block] = append(members[block], p)
				all, targets = append(all, p), append(targets, y)
				b.Features, b.Targets = append(b.Features, p.features), append(b.Targets, []float64{y, -2 * y})
			}
			observed = append(observed, b)
		}
		process := Must(Fit(observed, features, 2, noise))(t)
		against := func(p point, others []point, k func(a, b point) float64) (row []float64) {
			for _, other := range others {
				row = append(row, k(p, other))
			}
			return row
		}
		dense := mat.NewDense(len(all), len(all), nil)
		for i, p := range all {
			dense.SetRow(i, against(p, all, kernel))
			dense.Set(i, i, dense.At(i, i)+noise)
		}
		for block := NoBlock; block < blocks; block++ {
			a, b := draw(block), draw(block)
			var solved mat.VecDense
			Check(t, solved.SolveVec(dense, mat.NewVecDense(len(all), against(a, all, kernel))))
			mean := floats.Dot(solved.RawVector().Data, targets)
			covariance := kernel(a, b) - floats.Dot(solved.RawVector().Data, against(b, all, kernel))

			atA := process.At(block, a.features, against(a, members[block], local))
			atB := process.At(block, b.features, against(b, members[block], local))
			got := append(atA.Mean, Covariance(atA, atB, local(a, b)))
			if want := []float64{mean, -2 * mean, covariance}; !floats.EqualApprox(got, want, 1e-9) {
				t.Errorf("seed %d, block %d: got %v, want %v", seed, block, got, want)
			}
		}
	}
}

// Package gp is Gaussian process regression with several outputs, for points that come in blocks.
//
// The covariance of two points is the dot product of their global features, plus a local kernel if they are in the
// same block. With Φ a block's features and L·Lᵀ its local covariance with the noise, Woodbury's identity gives
//
//	U = L⁻¹Φ,  z = L⁻¹y,  A = I + ΣUᵀU,  w = A⁻¹ΣUᵀz
//
// so the cost is cubic only in the size of a block, and linear in the number of blocks.
package gp

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"runexp/internal/parallel"
)

// A Block is some observed points.
type Block struct {
	Features, Targets [][]float64 // a row for each point
	// Kernel gives the local covariance of two of the points, with no noise. It is called with i ≥ j.
	Kernel func(i, j int) float64
}

// A Process has been conditioned on its blocks.
type Process struct {
	blocks  []solved
	factor  blas64.Triangular // of A
	weights blas64.General    // (features, outputs)
}

type solved struct {
	factor    blas64.Triangular // L
	features  blas64.General    // U
	residuals blas64.General    // z, and later z − U·w
	gram      blas64.Symmetric  // UᵀU
	ok        bool
}

func zeros(rows, cols int) blas64.General {
	return blas64.General{Rows: rows, Cols: cols, Stride: cols, Data: make([]float64, rows*cols)}
}

func matrixOf(rows [][]float64) blas64.General {
	return blas64.General{Rows: len(rows), Cols: len(rows[0]), Stride: len(rows[0]), Data: slices.Concat(rows...)}
}

func symmetric(n int) blas64.Symmetric {
	return blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: make([]float64, n*n)}
}

func vector(values []float64) blas64.Vector {
	return blas64.Vector{N: len(values), Inc: 1, Data: values}
}

var errSingular = errors.New("the covariance of the graded answers is not positive definite")

// Fit takes blocks of at least one point each, and the variance of the noise. There may be no block.
func Fit(blocks []Block, features, outputs int, noise float64) (*Process, error) {
	p := &Process{
		blocks:  parallel.Map(blocks, func(b Block) solved { return solve(b, noise) }),
		weights: zeros(features, outputs),
	}
	a := symmetric(features)
	for i := range features {
		a.Data[i*features+i] = 1
	}
	for i, b := range p.blocks {
		if !b.ok {
			return nil, errSingular
		}
		floats.Add(a.Data, b.gram.Data)
		p.blocks[i].gram = blas64.Symmetric{}
		blas64.Gemm(blas.Trans, blas.NoTrans, 1, b.features, b.residuals, 1, p.weights)
	}
	factor, ok := lapack64.Potrf(a)
	if !ok {
		return nil, errSingular
	}
	p.factor = factor
	lapack64.Potrs(factor, p.weights)
	for _, b := range p.blocks {
		blas64.Gemm(blas.NoTrans, blas.NoTrans, -1, b.features, p.weights, 1, b.residuals)
	}
	return p, nil
}

func solve(b Block, noise float64) solved {
	n := len(b.Features)
	covariance := symmetric(n)
	for i := range n {
		for j := range i + 1 {
			covariance.Data[i*n+j] = b.Kernel(i, j)
		}
		covariance.Data[i*n+i] += noise
	}
	s := solved{features: matrixOf(b.Features), residuals: matrixOf(b.Targets)}
	s.factor, s.ok = lapack64.Potrf(covariance)
	if !s.ok {
		return s
	}
	blas64.Trsm(blas.Left, blas.NoTrans, 1, s.factor, s.features)
	blas64.Trsm(blas.Left, blas.NoTrans, 1, s.factor, s.residuals)
	s.gram = symmetric(s.features.Cols)
	blas64.Syrk(blas.Trans, 1, s.features, 0, s.gram)
	return s
}

// NoBlock is the block of a point that has no observed one beside it.
const NoBlock = -1

// A Posterior is what is known of the function at one point.
type Posterior struct {
	Mean []float64 // of each output

	local  []float64 // v = L⁻¹k
	global []float64 // (factor of A)⁻¹(φ − Uᵀv)
}

// At takes a point's global features, and its local kernel with each observed point of its block.
func (p *Process) At(block int, features, kernel []float64) Posterior {
	post := Posterior{Mean: make([]float64, p.weights.Cols), local: slices.Clone(kernel), global: slices.Clone(features)}
	blas64.Gemv(blas.Trans, 1, p.weights, vector(features), 0, vector(post.Mean))
	if block != NoBlock {
		b := p.blocks[block]
		blas64.Trsv(blas.NoTrans, b.factor, vector(post.local))
		blas64.Gemv(blas.Trans, 1, b.residuals, vector(post.local), 1, vector(post.Mean))
		blas64.Gemv(blas.Trans, -1, b.features, vector(post.local), 1, vector(post.global))
	}
	blas64.Trsv(blas.NoTrans, p.factor, vector(post.global))
	return post
}

// Covariance returns that of two points of one block, given their local kernel. It is the same for every output.
func Covariance(a, b Posterior, kernel float64) float64 {
	return kernel - floats.Dot(a.local, b.local) + floats.Dot(a.global, b.global)
}

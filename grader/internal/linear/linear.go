// Package linear fits logistic and ridge regression to sparse rows. Both have an L2 penalty on the coefficients and
// by default an intercept with none, as in scikit-learn. The same data give the same bits.
package linear

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"
)

// A Row is one example's features. Values[i] is in the column Columns[i], and other columns are 0.
type Row struct {
	Columns []int
	Values  []float64
}

// Dense returns a row with the values in the columns from 0.
func Dense[T float32 | float64](values []T) Row {
	row := Row{Columns: make([]int, len(values)), Values: make([]float64, len(values))}
	for i, value := range values {
		row.Columns[i] = i
		row.Values[i] = float64(value)
	}
	return row
}

// Add appends a feature.
func (r *Row) Add(column int, value float64) {
	r.Columns = append(r.Columns, column)
	r.Values = append(r.Values, value)
}

// Options say what is minimised: Σᵢ Weights[i]·lossᵢ + L2·‖coefficients‖²/2.
type Options struct {
	// L2 must be above 0. It is 1/C in scikit-learn's LogisticRegression, and alpha in its Ridge.
	L2 float64
	// PenalizeIntercepts counts the intercepts among the coefficients. A class with no example then has a finite
	// intercept, so it keeps a small probability.
	PenalizeIntercepts bool
	// Weights has a positive weight for each row, or is nil for weights of 1.
	Weights []float64
	// Tolerance ends the search once no partial derivative of the mean objective is larger. 0 stands for 1e-5.
	Tolerance float64
}

const (
	defaultTolerance = 1e-5
	maxIterations    = 1000
)

// An affine map has the intercepts, and then each column's coefficients: (1 + columns) × outputs, by rows.
type affine struct {
	outputs    int
	parameters []float64
}

// apply writes a row's outputs. It ignores the columns past those of the fit.
func (a affine) apply(row Row, out []float64) {
	copy(out, a.parameters)
	for i, column := range row.Columns {
		start := (1 + column) * a.outputs
		if start >= len(a.parameters) {
			continue
		}
		value := row.Values[i]
		for k, coefficient := range a.parameters[start : start+a.outputs] {
			out[k] += coefficient * value
		}
	}
}

// accumulate adds the outer product of a row and the derivatives by its outputs.
func (a affine) accumulate(row Row, derivatives []float64) {
	for k, derivative := range derivatives {
		a.parameters[k] += derivative
	}
	for i, column := range row.Columns {
		value := row.Values[i]
		sums := a.parameters[(1+column)*a.outputs:][:len(derivatives)]
		for k, derivative := range derivatives {
			sums[k] += derivative * value
		}
	}
}

// A loss returns that of row i, and replaces the outputs with its derivatives by them.
type loss func(i int, outputs []float64) float64

// An objective is the penalised loss, divided by the total weight.
type objective struct {
	rows    []Row
	outputs int
	loss    loss
	options Options
}

func (o objective) evaluate(parameters, gradient []float64) float64 {
	model := affine{outputs: o.outputs, parameters: parameters}
	sums := affine{outputs: o.outputs, parameters: gradient}
	clear(gradient)
	var value, total float64
	out := make([]float64, o.outputs)
	for i, row := range o.rows {
		weight := 1.0
		if o.options.Weights != nil {
			weight = o.options.Weights[i]
		}
		model.apply(row, out)
		value += weight * o.loss(i, out)
		total += weight
		for k := range out {
			out[k] *= weight
		}
		sums.accumulate(row, out)
	}
	for j, parameter := range parameters {
		if j >= o.outputs || o.options.PenalizeIntercepts {
			value += o.options.L2 * parameter * parameter / 2
			gradient[j] += o.options.L2 * parameter
		}
		gradient[j] /= total
	}
	return value / total
}

// minimize runs L-BFGS from 0.
func (o objective) minimize(ctx context.Context) (affine, error) {
	if len(o.rows) == 0 {
		return affine{}, errors.New("a regression needs at least one example")
	}
	columns := 0
	for _, row := range o.rows {
		for _, column := range row.Columns {
			columns = max(columns, column+1)
		}
	}
	start := make([]float64, (1+columns)*o.outputs)
	// gonum asks for the value and then the gradient at a point, and one pass gives both.
	point := make([]float64, len(start))
	gradient := make([]float64, len(start))
	value := o.evaluate(point, gradient)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return affine{}, errors.New("a regression's features and targets must be finite numbers")
	}
	moveTo := func(x []float64) {
		if !slices.Equal(x, point) {
			copy(point, x)
			value = o.evaluate(point, gradient)
		}
	}
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			moveTo(x)
			return value
		},
		Grad: func(out, x []float64) {
			moveTo(x)
			copy(out, gradient)
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{
		GradientThreshold: cmp.Or(o.options.Tolerance, defaultTolerance),
		MajorIterations:   maxIterations,
	}
	method := &optimize.LBFGS{Store: 8, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4}}
	result, err := optimize.Minimize(problem, start, settings, method)
	// On a convex objective, a line search fails only where rounding hides any further gain.
	stalled := errors.Is(err, optimize.ErrLinesearcherFailure) || errors.Is(err, optimize.ErrNoProgress)
	if err != nil && !stalled {
		return affine{}, err
	}
	return affine{outputs: o.outputs, parameters: result.X}, nil
}

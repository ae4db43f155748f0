package features

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/grader/internal/forest"
	"runexp/grader/internal/linear"
)

// A scorer averages a regression and a forest, or has only one of them.
type scorer struct {
	neighbourhoods map[questionKey]*neighbourhood // nil if it uses nothing of a question's graded answers
	parts          []part
}

// A part returns an example's expected target.
type part func(e *example, measures []float64) []float64

func (m *model) fitScorer(ctx context.Context, near map[questionKey]*neighbourhood, seed int64) (*scorer, error) {
	s := &scorer{neighbourhoods: near}
	measures := make([][]float64, len(m.examples))
	for i, e := range m.examples {
		measures[i] = s.measures(e)
	}
	if m.options.Model != "trees" {
		regression, err := m.fitRegression(ctx, measures, near != nil)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, regression)
	}
	if m.options.Model == "linear" {
		return s, nil
	}
	trees, err := forest.Fit(ctx, measures, m.targets, forest.Options{
		Trees:      m.options.Trees,
		Candidates: 12,
		MinLeaf:    3,
		Seed:       seed,
	})
	s.parts = append(s.parts, func(_ *example, measures []float64) []float64 { return trees.Predict(measures) })
	return s, err
}

func (m *model) fitRegression(ctx context.Context, measures [][]float64, perQuestion bool) (part, error) {
	d := newDesign(m.examples, measures, perQuestion)
	rows := make([]linear.Row, len(m.examples))
	for i, e := range m.examples {
		rows[i] = d.row(e, measures[i])
	}
	options := linear.Options{L2: m.options.L2, Tolerance: 1e-4}
	if m.scores() {
		options.L2 *= 8 // squared error curves several times as sharply as cross-entropy, so needs more
		options.Tolerance = 1e-5
		ridge, err := linear.FitRidge(ctx, rows, slices.Concat(m.targets...), options)
		return func(e *example, measures []float64) []float64 {
			return []float64{ridge.Predict(d.row(e, measures))}
		}, err
	}
	labels := make([]int, len(rows))
	for i, target := range m.targets {
		labels[i] = slices.Index(target, 1)
	}
	logistic, err := linear.FitLogistic(ctx, rows, labels, len(m.spec.Labels), options)
	return func(e *example, measures []float64) []float64 { return logistic.Probabilities(d.row(e, measures)) }, err
}

func (s *scorer) measures(e *example) []float64 {
	if s.neighbourhoods == nil {
		return e.measures
	}
	return slices.Concat(e.measures, s.neighbourhoods[e.question].measures(e))
}

func (s *scorer) predict(e *example) []float64 {
	measures := s.measures(e)
	mean := s.parts[0](e, measures)
	for _, p := range s.parts[1:] {
		floats.Add(mean, p(e, measures))
	}
	floats.Scale(1/float64(len(s.parts)), mean)
	return mean
}

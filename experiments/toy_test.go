package experiments

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"runexp/grader"
)

// This file is a whole kind of grader. It gives an answer the grade of the graded one that is nearest in length.

type toyOptions struct {
	Confidence float64 `toml:"confidence"`
}

// toyKind calls fitted with each sample that it learns from.
func toyKind(fitted func(grader.Sample)) grader.Kind {
	return grader.Kind{
		Name:    "toy",
		Options: func() any { return &toyOptions{Confidence: 0.8} },
		New: func(s grader.Spec) (grader.Learner, error) {
			return toy{labels: s.Labels, options: *s.Options.(*toyOptions), fitted: fitted}, nil
		},
	}
}

type toy struct {
	labels  []string
	options toyOptions
	fitted  func(grader.Sample)
	sample  []grader.Graded
}

func (toy) Name() string { return "nearest length" }

func (toy) Identity() []any { return []any{1} }

func (t toy) Describe([]*grader.Run) string {
	return fmt.Sprintf("Answers were graded by their length, with a confidence of %g.", t.options.Confidence)
}

func (t toy) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	t.fitted(sample)
	t.sample = sample.Answers
	return t, ctx.Err()
}

func (t toy) Predict(_ context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		g := grader.Grade{Label: t.labels[0], Confidence: t.options.Confidence, Probabilities: map[string]float64{}}
		if len(t.sample) > 0 {
			distance := func(other grader.Graded) float64 { return math.Abs(float64(len(other.Text) - len(a.Text))) }
			g.Label = slices.MinFunc(t.sample, func(x, y grader.Graded) int { return int(distance(x) - distance(y)) }).Label
		}
		for _, label := range t.labels {
			g.Probabilities[label] = (1 - g.Confidence) / float64(len(t.labels)-1)
		}
		g.Probabilities[g.Label] = g.Confidence
		g.Score, _ = strconv.ParseFloat(g.Label, 64) // a class has none
		predictions[i].Grade = g
	}
	return predictions, nil
}

func (toy) Close() error { return nil }

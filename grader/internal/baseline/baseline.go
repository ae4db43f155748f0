// Package baseline grades answers with no pretrained model.
package baseline

import (
	"context"
	"errors"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/internal/scheme"
)

// An example is a graded answer, with its label's place among the classes.
type example struct {
	grader.Answer
	class int
}

// A classifier gives the probability of each class. The steps of a scale count as classes.
type classifier func(grader.Answer) []float64

// A method is one baseline.
type method struct {
	name, description string
	readsReferences   bool
	fit               func(ctx context.Context, examples []example, classes int) (classifier, error)
}

// version is part of a run's name. Raise it with any change to a baseline's numbers.
const version = 1

func (m method) kind() grader.Kind {
	return grader.Kind{
		Name:        m.name,
		Quick:       true,
		NeedsSample: true,
		New:         func(s grader.Spec) (grader.Learner, error) { return learner{m, s.Labels}, nil },
	}
}

type learner struct {
	method
	labels []string
}

func (learner) Name() string { return "baseline" }

func (l learner) ReadsReferences() bool { return l.readsReferences }

func (l learner) Identity() []any { return []any{version} }

func (l learner) Describe([]*grader.Run) string { return l.description }

func (l learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	if len(sample.Answers) == 0 {
		return nil, errors.New("a baseline needs a graded answer")
	}
	examples := make([]example, len(sample.Answers))
	for i, a := range sample.Answers {
		examples[i] = example{a.Answer, slices.Index(l.labels, a.Label)}
	}
	classify, err := l.fit(ctx, examples, len(l.labels))
	if err != nil {
		return nil, err
	}
	return fitted{classify, l.labels}, nil
}

type fitted struct {
	classify classifier
	labels   []string
}

func (f fitted) Predict(_ context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		predictions[i].Grade = f.grade(a)
	}
	return predictions, nil
}

func (f fitted) grade(a grader.Answer) grader.Grade {
	g := grades.OfClasses(f.labels, f.classify(a))
	if scale := a.Question.Scale; scale != nil { // the likeliest step may be one of another question's scale
		score, _ := scheme.Number(g.Label)
		g.Score = scale.At(scale.Nearest(score))
		g.Label = scale.Label(score)
	}
	return g
}

func (fitted) Close() error { return nil }

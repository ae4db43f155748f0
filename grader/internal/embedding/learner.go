// Package embedding grades with a frozen sentence encoder. It describes an answer by how its vector differs from the
// reference's, and learns from that by a linear model or by the nearest graded answers.
package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"runexp/grader"
	"runexp/grader/internal/frozen"
	"runexp/grader/internal/pinned"
)

const name = "embedding"

// version is part of a run's name. Raise it with any change to the numbers.
const version = 1

// Options are the keys of a config's [embedding] table.
type Options struct {
	// Encoder is in a run's name by its digest.
	Encoder grader.Place `toml:"encoder" json:"-"`
	// Neighbours is how many graded answers vote. With 0, a linear model grades.
	Neighbours int `toml:"neighbours" json:"neighbours"`
	// Penalty keeps a grade near the average. It is the linear model's L2 penalty or, among neighbours, the weight
	// of one more vote for the sample's mean score, or for all classes alike.
	Penalty float64 `toml:"penalty" json:"penalty"`
}

// Kind returns the kind "embedding".
func Kind() grader.Kind {
	encoders := map[string]*frozen.Encoder{}
	return grader.Kind{
		Name:        name,
		OnDevice:    true,
		NeedsSample: true,
		Options: func() any {
			const encoder = "sentence-transformers/all-MiniLM-L6-v2"
			return &Options{Encoder: grader.Place{Written: encoder, Resolved: encoder}, Penalty: 1}
		},
		New: func(s grader.Spec) (grader.Learner, error) {
			l := &learner{spec: s, options: *s.Options.(*Options), encoders: encoders}
			return l, l.options.check()
		},
	}
}

func (o Options) check() error {
	if o.Neighbours < 0 {
		return &grader.KeyError{Key: name + ".neighbours", Err: errors.New("must be 0, for a linear model, or more")}
	}
	if o.Penalty <= 0 || math.IsNaN(o.Penalty) || math.IsInf(o.Penalty, 0) {
		return &grader.KeyError{Key: name + ".penalty", Err: errors.New("must be a number above 0")}
	}
	return nil
}

type learner struct {
	spec     grader.Spec
	options  Options
	encoders map[string]*frozen.Encoder // that the kind's learners share, by their keys among the pins

	// Open sets these.
	pin     grader.Pin
	encoder *frozen.Encoder
}

func (l *learner) Open(ctx context.Context, r grader.Resources) error {
	model := grader.Model{Place: l.options.Encoder}
	key := pinned.Key(model) + ", frozen"
	if r.Need > grader.NeedPin && l.encoders[key] == nil {
		encoder, err := pinned.OpenEncoder(ctx, key, model, r)
		if errors.Is(err, context.Canceled) {
			return err
		}
		if err != nil {
			return &grader.KeyError{Key: name + ".encoder", Err: err}
		}
		l.encoders[key] = frozen.NewEncoder(encoder, frozen.HostOf(r, model.Written))
	}
	l.pin = r.Pinned(key)
	l.encoder = l.encoders[key]
	return nil
}

func (l *learner) Name() string {
	method := "linear"
	if l.options.Neighbours > 0 {
		method = "neighbours"
	}
	return filepath.Base(l.options.Encoder.Written) + ", " + method
}

func (l *learner) Identity() []any { return []any{version, l.pin.Digest, l.spec.Scales} }

func (l *learner) Describe([]*grader.Run) string {
	method := "with the modules that its folder lists"
	if pinned.IsPlain(l.pin) {
		method = "with mean pooling"
	}
	text := fmt.Sprintf("Answers and references were embedded by %s (%.12s), frozen, %s. An answer's "+
		"features were the product, the absolute difference and the cosine of its vector and the nearest reference's. ",
		l.options.Encoder.Written, cmp.Or(l.pin.Revision, l.pin.Digest), method)
	switch {
	case l.options.Neighbours > 0:
		return text + fmt.Sprintf("The %d graded answers with the nearest features voted, each weighted by its distance, "+
			"and those to the same question counted as nearer.", l.options.Neighbours)
	case l.spec.Scales != nil:
		return text + fmt.Sprintf("A ridge regression with a penalty of %g gave the score.", l.options.Penalty)
	}
	return text + fmt.Sprintf("A logistic regression with balanced classes and an L2 penalty of %g gave the grade.",
		l.options.Penalty)
}

func (l *learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	if len(sample.Answers) == 0 {
		return nil, errors.New("the embedding grader needs a graded answer")
	}
	examples, err := l.examples(ctx, sample.Answers)
	if err != nil {
		return nil, err
	}
	fit := l.fitLogistic
	switch {
	case l.options.Neighbours > 0:
		fit = l.fitNeighbours
	case l.spec.Scales != nil:
		fit = l.fitRidge
	}
	grade, err := fit(ctx, examples)
	return &fitted{encoder: l.encoder, grade: grade}, err
}

// A gradeFunc grades an answer to a question by its features.
type gradeFunc func(q *grader.Question, features []float64) grader.Grade

type fitted struct {
	encoder *frozen.Encoder
	grade   gradeFunc
}

func (f *fitted) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	features, err := featuresOf(ctx, f.encoder, answers)
	if err != nil {
		return nil, err
	}
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		predictions[i].Grade = f.grade(a.Question, features[i])
	}
	return predictions, nil
}

func (*fitted) Close() error { return nil }

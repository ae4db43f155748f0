package instant

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"runexp/grader"
	"runexp/grader/internal/features"
)

// This file mixes the probabilities of other graders, which learn from the same sample, with the process's.

// A stack has the other learners, or their graders. Either may be nil.
type stack[T any] struct{ tuned, features T }

// newStack fine-tunes the strong model if there is one.
func newStack(s grader.Spec, o Options, tunable grader.Kind) (others stack[grader.Learner], err error) {
	if s.ZeroShot {
		return others, nil
	}
	if o.Features > 0 {
		others.features = newFeatures(s)
	}
	if o.Stack == 0 {
		return others, nil
	}
	if o.hasStrong() {
		s.Model = grader.Model{Place: o.Strong}
	}
	others.tuned, err = tunable.New(s)
	return others, err
}

// newFeatures returns the learner "features" with its defaults, which needs no opening. It balances no classes, since
// the mixture's are.
func newFeatures(s grader.Spec) grader.Learner {
	kind := features.Kind()
	options := kind.Options().(*features.Options)
	options.Balance = 0
	s.Options = options
	learner, _ := kind.New(s) // those options are valid
	return learner
}

// fitStack fits each of the other learners.
func (m *model) fitStack(ctx context.Context, others stack[grader.Learner], sample grader.Sample) (err error) {
	if len(sample.Answers) == 0 {
		return nil
	}
	if others.features != nil {
		m.others.features, err = others.features.Fit(ctx, numbered(sample.Answers))
	}
	if others.tuned != nil && err == nil {
		m.others.tuned, err = others.tuned.Fit(ctx, sample)
	}
	return err
}

// numbered returns some answers as an export has them, so that it is fitted to the same sample again.
func numbered(answers []grader.Graded) grader.Sample {
	answers = slices.Clone(answers)
	for i := range answers {
		answers[i].ID = strconv.Itoa(i + 1)
	}
	return grader.Sample{Answers: answers}
}

// A vote is another grader's predictions, and their weight.
type vote struct {
	weight      float64
	predictions []grader.Prediction
}

func (m *model) votes(ctx context.Context, answers []grader.Answer) (votes []vote, err error) {
	weights := []float64{m.learner.options.Stack, m.learner.options.Features}
	for i, other := range []grader.Grader{m.others.tuned, m.others.features} {
		if other == nil {
			continue
		}
		predictions, err := other.Predict(ctx, answers)
		if err != nil {
			return nil, err
		}
		votes = append(votes, vote{weights[i], predictions})
	}
	return votes, nil
}

// mix gives the process's probabilities of one of the answers the weight that the votes leave.
func mix(probabilities map[string]float64, votes []vote, answer int) {
	for label, p := range probabilities {
		own, others := 1.0, 0.0
		for _, v := range votes {
			own -= v.weight
			others += v.weight * v.predictions[answer].Probabilities[label]
		}
		probabilities[label] = own*p + others
	}
}

func (m *model) Close() (err error) {
	for _, other := range []grader.Grader{m.others.tuned, m.others.features} {
		if other != nil {
			err = errors.Join(err, other.Close())
		}
	}
	return err
}

package instant

import (
	"context"
	"slices"

	"runexp/grader"
	"runexp/internal/lists"
)

// This file has a teacher's grader. The small model grades every answer, and a strong one grades again those whose
// grade it may change.

// settled is the small model's confidence from which on the strong one is not asked.
const settled = 0.97

// ForTeacher returns a learner that aims for the most right grades. If embeddings is "", it has the usual encoder.
// Its prior has not seen the corpora in scoredOn. strong may be nil.
func ForTeacher(s grader.Spec, embeddings string, scoredOn []string, strong *StrongReader) (grader.Learner, error) {
	kind := Kind()
	options := kind.Options().(*Options)
	options.Prior, options.Decide = pooled, "likeliest"
	if embeddings != "" {
		options.Embeddings = grader.Place{Written: embeddings, Resolved: embeddings}
	}
	options = options.For("", scoredOn).(*Options)
	s.Options = options
	small, err := kind.New(s)
	if err != nil || strong == nil || options.Prior != pooled {
		return small, err
	}
	return &cascadeLearner{learner: small.(*learner), strong: strong}, nil
}

// A cascadeLearner is the small model's learner, with a strong reader.
type cascadeLearner struct {
	*learner
	strong *StrongReader
}

func (l *cascadeLearner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	small, err := l.fitProcess(ctx, sample.Answers)
	if err != nil {
		return nil, err
	}
	second := *l.learner
	second.options.Strong.Written = l.strong.options.Model
	second.constants = constantsOf(second.options, "")
	second.strong = &l.strong.readings
	return &cascade{small: small, learner: &second, reader: l.strong}, nil
}

// A cascade gives the same grades whenever its reader has read all that it wants, in whatever order that happened.
type cascade struct {
	small   *model
	reader  *StrongReader
	learner *learner // of strong
	strong  *model   // nil until it is needed; it is fitted to the graded answers that had been read by then
}

// doubtful returns the small model's predictions, and the places of those that the strong one may change.
func (c *cascade) doubtful(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, []int, error) {
	predictions, err := c.small.Predict(ctx, answers)
	if err != nil {
		return nil, nil, err
	}
	places := lists.Filter(lists.UpTo(len(answers)), func(i int) bool {
		return predictions[i].Confidence < settled && len(referencesOf(answers[i].Question)) > 0
	})
	if len(places) == 0 {
		return predictions, nil, nil
	}
	all := lists.Map(c.small.graded, func(a grader.Graded) wanted { return wanted{a.Answer, taught} })
	for _, i := range places {
		all = append(all, wanted{answers[i], 1 - predictions[i].Confidence})
	}
	if err := c.reader.want(ctx, all); err != nil || c.reader.hasFailed() {
		return predictions, nil, err
	}
	return predictions, places, c.fitStrong(ctx)
}

// fitStrong fits it again if more of the graded answers have been read.
func (c *cascade) fitStrong(ctx context.Context) error {
	read := lists.Filter(c.small.graded, func(a grader.Graded) bool { return !c.reader.readings.lacks(a.Answer) })
	if c.strong != nil && len(c.strong.graded) == len(read) {
		return nil
	}
	fitted, err := c.learner.fitProcess(ctx, read)
	if err == nil {
		c.strong = fitted
	}
	return err
}

// isReady reports whether the strong model has read an answer, and learned from all the grades of its question.
func (c *cascade) isReady() func(grader.Answer) bool {
	lacking := map[questionKey]int{}
	for _, a := range c.small.graded {
		lacking[keyOf(a.Question)]++
	}
	for _, a := range c.strong.graded {
		lacking[keyOf(a.Question)]--
	}
	return func(a grader.Answer) bool { return lacking[keyOf(a.Question)] == 0 && !c.reader.readings.lacks(a) }
}

func (c *cascade) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	predictions, places, err := c.doubtful(ctx, answers)
	if err != nil || len(places) == 0 {
		return predictions, err
	}
	isReady := c.isReady()
	places = lists.Filter(places, func(i int) bool { return isReady(answers[i]) })
	better, err := c.strong.Predict(ctx, lists.At(answers, places))
	if err != nil {
		return nil, err
	}
	for k, i := range places {
		predictions[i] = better[k]
	}
	return predictions, nil
}

// Ask leaves the choice to the strong model once it has read all the doubtful answers. Questions with no reference are
// among those that it chooses for, and settled answers come last.
func (c *cascade) Ask(ctx context.Context, answers []grader.Answer, n int) ([]int, error) {
	predictions, places, err := c.doubtful(ctx, answers)
	if err != nil {
		return nil, err
	}
	if len(places) == 0 || len(lists.Filter(lists.At(answers, places), c.isReady())) < len(places) {
		return c.small.Ask(ctx, answers, n)
	}
	isSettled := func(i int) bool { return predictions[i].Confidence >= settled }
	open := slices.DeleteFunc(lists.UpTo(len(answers)), isSettled)
	asked, err := c.strong.Ask(ctx, lists.At(answers, open), min(n, len(open)))
	if err != nil {
		return nil, err
	}
	return append(lists.At(open, asked), lists.Filter(lists.UpTo(len(answers)), isSettled)...)[:n], nil
}

func (c *cascade) Close() error { return nil }

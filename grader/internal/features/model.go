package features

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/internal/rng"
)

// A model has one scorer for the questions of its sample, and another for all others. One scorer for both would learn
// to lean on graded answers, which a new question lacks.
type model struct {
	spec    grader.Spec
	options Options
	reader  reader

	examples       []*example
	targets        [][]float64 // a 1 for the class, or the score as a share of its scale
	neighbourhoods map[questionKey]*neighbourhood
	seen, unseen   *scorer
	counts         []float64 // of each class
	spread         float64   // of a score's errors, as a share of its scale
}

func (l *learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	if len(sample.Answers) == 0 {
		return nil, errors.New("the features grader needs a graded answer; raise the budget")
	}
	m, err := l.fit(ctx, sample)
	if err != nil || !m.scores() {
		return m, err
	}
	m.spread, err = l.measureSpread(ctx, sample)
	return m, err
}

// measureSpread fits again without a quarter of the sample, and takes the errors on that. The errors on the answers
// of a fit would be far too small.
func (l *learner) measureSpread(ctx context.Context, sample grader.Sample) (float64, error) {
	shuffled := rng.Order(sample.Answers, func(a grader.Graded) string { return a.ID }, sample.Seed, "spread")
	held := shuffled[:len(shuffled)/4]
	sample.Answers = shuffled[len(held):]
	m, err := l.fit(ctx, sample)
	if err != nil {
		return 0, err
	}
	examples, err := m.reader.read(ctx, answersOf(held))
	if err != nil {
		return 0, err
	}
	residuals := make([]float64, len(held))
	for i, a := range held {
		residuals[i] = m.expect(examples[i])[0] - a.Question.Scale.Share(a.Score)
	}
	return grades.Spread(residuals), nil
}

func answersOf(graded []grader.Graded) []grader.Answer {
	answers := make([]grader.Answer, len(graded))
	for i, a := range graded {
		answers[i] = a.Answer
	}
	return answers
}

func (l *learner) fit(ctx context.Context, sample grader.Sample) (*model, error) {
	m := &model{spec: l.spec, options: l.options}
	m.reader = reader{vocabulary: newVocabulary(sample.Answers), encoder: l.encoder}
	var memberships [][]float64
	for _, a := range sample.Answers {
		target, membership := m.encode(a)
		m.targets = append(m.targets, target)
		memberships = append(memberships, membership)
	}
	m.counts = make([]float64, len(m.targets[0]))
	for _, target := range m.targets {
		floats.Add(m.counts, target)
	}
	var err error
	m.examples, err = m.reader.read(ctx, answersOf(sample.Answers))
	if err != nil {
		return nil, err
	}
	m.unseen, err = m.fitScorer(ctx, nil, sample.Seed)
	if err != nil || !m.options.PerQuestion {
		return m, err
	}
	m.neighbourhoods = newNeighbourhoods(m.examples, memberships)
	m.seen, err = m.fitScorer(ctx, m.neighbourhoods, sample.Seed)
	return m, err
}

func (m *model) scores() bool { return m.spec.Scales != nil }

// encode returns an answer's target, and its membership of the groups that new answers are compared with. Those are
// the classes or, for scores, the bottom, the middle and the top of the scale.
func (m *model) encode(a grader.Graded) (target, membership []float64) {
	if m.scores() {
		share := a.Question.Scale.Share(a.Score)
		low, high := max(0, 1-2*share), max(0, 2*share-1)
		return []float64{share}, []float64{low, 1 - low - high, high}
	}
	target = make([]float64, len(m.spec.Labels))
	target[slices.Index(m.spec.Labels, a.Label)] = 1
	return target, target
}

func (m *model) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	examples, err := m.reader.read(ctx, answers)
	if err != nil {
		return nil, err
	}
	predictions := make([]grader.Prediction, len(answers))
	for i, e := range examples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out := m.expect(e)
		predictions[i].Truncated = e.truncated
		if m.scores() {
			predictions[i].Grade = grades.OfShare(*answers[i].Question.Scale, out[0], m.spread)
		} else {
			predictions[i].Grade = grades.OfClasses(m.spec.Labels, m.balance(out))
		}
	}
	return predictions, nil
}

// expect returns an example's expected target.
func (m *model) expect(e *example) []float64 {
	if m.neighbourhoods[e.question] == nil {
		return m.unseen.predict(e)
	}
	return m.seen.predict(e)
}

// balance favours the rare classes, which count as much as the others in macro-F1. It first adds the weight of one
// answer that is in all classes alike, so that none is impossible merely because the sample lacks it.
func (m *model) balance(p []float64) []float64 {
	var total float64
	for class := range p {
		p[class] += 1 / float64(len(p)*(len(m.targets)+1))
		p[class] /= math.Pow(m.counts[class]+1, m.options.Balance)
		total += p[class]
	}
	floats.Scale(1/total, p)
	return p
}

func (*model) Close() error { return nil }

package instant

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/internal/scheme"
)

// outputs are what the process regresses: one indicator for each class, or for each level of a scale.
type outputs interface {
	count() int
	// prior and target sum to 1.
	prior(b belief, q *grader.Question) []float64
	target(a grader.Graded) []float64
	// probabilities turns those of the outputs into those of the labels.
	probabilities(p []float64, q *grader.Question) map[string]float64
	// decide chooses a grade.
	decide(p map[string]float64, q *grader.Question, balanced bool) grader.Grade
}

type classes struct {
	labels   []string
	threeWay []string  // the class of SemEval that each label is, or ""
	shares   []float64 // in the sample, smoothed
}

func newClasses(s grader.Spec, sample []grader.Graded) *classes {
	const smoothing = 30 // answers' worth of the usual shares
	c := &classes{labels: s.Labels, threeWay: make([]string, len(s.Labels))}
	given := map[string]string{}
	for name, class := range s.NLI {
		given[scheme.Find(s.Labels, name)] = class
	}
	for i, label := range s.Labels {
		c.threeWay[i] = scheme.ThreeWayOf(cmp.Or(given[label], label))
	}
	c.shares = c.prior(usualBelief(), nil)
	floats.Scale(smoothing, c.shares)
	for _, a := range sample {
		floats.Add(c.shares, c.target(a))
	}
	return c
}

func (c *classes) count() int { return len(c.labels) }

// prior parts each of the three classes evenly among its labels. A label that is none of them gets an even share of
// all, and a class with no label goes to those, or else to incorrect.
func (c *classes) prior(b belief, _ *grader.Question) []float64 {
	counts := map[string]float64{}
	for _, class := range c.threeWay {
		counts[class]++
	}
	mass := map[string]float64{"correct": b.correct, "incorrect": b.incorrect, "contradictory": b.contradictory}
	if counts["contradictory"] == 0 {
		mass["incorrect"] += b.contradictory
	}
	if counts["incorrect"] == 0 {
		mass["contradictory"] += b.incorrect
	}
	mass[""] = counts[""] / float64(len(c.labels))
	switch {
	case counts["correct"] == 0:
		mass[""] = b.correct
	case counts["incorrect"]+counts["contradictory"] == 0:
		mass[""] = 1 - b.correct
	}
	p := make([]float64, len(c.labels))
	for i, class := range c.threeWay {
		p[i] = mass[class] / counts[class]
	}
	floats.Scale(1/floats.Sum(p), p)
	return p
}

func (c *classes) target(a grader.Graded) []float64 {
	target := make([]float64, len(c.labels))
	target[slices.Index(c.labels, a.Label)] = 1
	return target
}

func (c *classes) probabilities(p []float64, _ *grader.Question) map[string]float64 {
	byLabel := make(map[string]float64, len(p))
	for i, label := range c.labels {
		byLabel[label] = p[i]
	}
	return byLabel
}

func (c *classes) decide(p map[string]float64, _ *grader.Question, balanced bool) grader.Grade {
	merits := make([]float64, len(c.labels))
	for i, label := range c.labels {
		merits[i] = p[label]
		if balanced {
			merits[i] /= math.Sqrt(c.shares[i])
		}
	}
	label := c.labels[floats.MaxIdx(merits)]
	return grader.Grade{Label: label, Confidence: p[label], Probabilities: p}
}

// levels are evenly spaced shares of a question's scale, so that questions with different scales learn together.
type levels int

func newLevels(scales []grader.Scale) levels {
	const most = 21
	n := 2
	for _, s := range scales {
		n = max(n, min(s.Steps(), most))
	}
	return levels(n)
}

func (l levels) count() int { return int(l) }

// prior gives a correct answer full marks.
func (l levels) prior(b belief, q *grader.Question) []float64 {
	p := make([]float64, l)
	top := q.Scale.Steps() - 1
	higher := 0.0 // the probability of the steps above this one
	for step := top; step > 0; step-- {
		share := float64(step) / float64(top)
		atLeast := b.atLeast(share)
		grades.AddAt(p, share, atLeast-higher)
		higher = atLeast
	}
	p[0] += 1 - higher
	return p
}

func (l levels) target(a grader.Graded) []float64 {
	target := make([]float64, l)
	grades.AddAt(target, a.Question.Scale.Share(a.Score), 1)
	return target
}

func (l levels) probabilities(p []float64, q *grader.Question) map[string]float64 {
	scale := q.Scale
	steps := make([]float64, scale.Steps())
	for level, probability := range p {
		share := float64(level) / float64(l-1)
		steps[int(math.Round(share*float64(len(steps)-1)))] += probability
	}
	byLabel := make(map[string]float64, len(steps))
	for step, probability := range steps {
		byLabel[scheme.Text(scale.At(step))] = probability
	}
	return byLabel
}

// decide gives the expected score if it is balanced. Else it gives the step that is likeliest to agree.
func (l levels) decide(p map[string]float64, q *grader.Question, balanced bool) grader.Grade {
	// Without this, the step below full marks would always win, since it agrees with more.
	const exactness = 0.1
	scale := q.Scale
	steps := make([]float64, scale.Steps())
	expected := 0.0
	for step := range steps {
		steps[step] = p[scheme.Text(scale.At(step))]
		expected += steps[step] * scale.At(step)
	}
	reach := (len(steps) - 1) / 10 // as in Scale.Agree
	agreeing := func(step int) float64 { return floats.Sum(steps[max(0, step-reach):min(len(steps), step+reach+1)]) }
	score := min(max(expected, scale.Min), scale.Max)
	if !balanced {
		merits := make([]float64, len(steps))
		for step := range steps {
			merits[step] = agreeing(step) + exactness*steps[step]
		}
		score = scale.At(floats.MaxIdx(merits))
	}
	return grader.Grade{
		Label:         scale.Label(score),
		Score:         score,
		Confidence:    min(1, agreeing(scale.Nearest(score))),
		Probabilities: p,
	}
}

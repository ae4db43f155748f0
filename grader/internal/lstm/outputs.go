package lstm

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/internal/metrics"
)

// outputs say what the network's outputs stand for.
type outputs interface {
	size() int
	// targets returns what some answers are trained towards, and the weights of their losses.
	targets(answers []grader.Graded, balanced bool) (targets, weights []float64, err error)
	grade(q *grader.Question, logits []float64) grader.Grade
	score(logits [][]float64, targets []float64) grader.Score
}

func newOutputs(spec grader.Spec, sample []grader.Graded) outputs {
	if spec.Scales != nil {
		return newScores(sample)
	}
	return &classes{labels: spec.Labels}
}

func equalWeights(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// classes have a logit each.
type classes struct{ labels []string }

func (c *classes) size() int { return len(c.labels) }

func (c *classes) targets(answers []grader.Graded, balanced bool) (targets, weights []float64, err error) {
	var classes []int
	for _, a := range answers {
		class := slices.Index(c.labels, a.Label)
		if class < 0 {
			return nil, nil, fmt.Errorf("answer %s has the label %q, which is none of %q", a.ID, a.Label, c.labels)
		}
		classes = append(classes, class)
		targets = append(targets, float64(class))
	}
	if balanced {
		return targets, grades.Balanced(classes), nil
	}
	return targets, equalWeights(len(answers)), nil
}

// score has the cross-entropy for its loss.
func (c *classes) score(logits [][]float64, targets []float64) grader.Score {
	var loss float64
	confusion := metrics.NewConfusion(c.size())
	for i, z := range logits {
		class := int(targets[i])
		loss += floats.LogSumExp(z) - z[class]
		confusion[class][floats.MaxIdx(z)]++
	}
	return grader.Score{Loss: loss / float64(len(logits)), MacroF1: confusion.MacroF1()}
}

func (c *classes) grade(_ *grader.Question, logits []float64) grader.Grade {
	total := floats.LogSumExp(logits)
	p := make([]float64, len(logits))
	for class, z := range logits {
		p[class] = math.Exp(z - total)
	}
	return grades.OfClasses(c.labels, p)
}

// scores have one output: the standardized share of the question's scale.
type scores struct{ mean, spread float64 }

func newScores(sample []grader.Graded) *scores {
	shares := make([]float64, len(sample))
	for i, a := range sample {
		shares[i] = a.Question.Scale.Share(a.Score)
	}
	mean := stat.Mean(shares, nil)
	floats.AddConst(-mean, shares)
	return &scores{mean: mean, spread: grades.Spread(shares)}
}

func (*scores) size() int { return 1 }

func (s *scores) targets(answers []grader.Graded, _ bool) (targets, weights []float64, err error) {
	for _, a := range answers {
		targets = append(targets, (a.Question.Scale.Share(a.Score)-s.mean)/s.spread)
	}
	return targets, equalWeights(len(answers)), nil
}

// score has the squared error for its loss, in shares of the scale.
func (s *scores) score(logits [][]float64, targets []float64) grader.Score {
	var loss float64
	for i, z := range logits {
		residual := (z[0] - targets[i]) * s.spread
		loss += residual * residual
	}
	return grader.Score{Loss: loss / float64(len(logits))}
}

// grade takes the spread of the sample's scores for that of the errors. The network fits its own sample far better
// than new answers, so its errors there would make it too sure.
func (s *scores) grade(q *grader.Question, logits []float64) grader.Grade {
	return grades.OfShare(*q.Scale, s.mean+logits[0]*s.spread, s.spread)
}

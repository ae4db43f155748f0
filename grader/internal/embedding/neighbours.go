package embedding

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"runexp/grader"
	"runexp/grader/internal/grades"
)

const (
	// otherQuestion is added to the distance of an answer to another question, which favours a question's own.
	otherQuestion = 0.5
	// bandwidth is the further distance over which a vote's weight falls by a factor of e.
	bandwidth = 0.3
)

// A vote is a graded answer's say in another's grade.
type vote struct {
	example          int
	distance, weight float64
}

// nearest returns the votes of the k examples that are nearest to an answer. The nearest weighs 1.
func (x examples) nearest(question string, features []float64, k int) []vote {
	votes := make([]vote, len(x.features))
	for i, other := range x.features {
		votes[i] = vote{example: i, distance: floats.Distance(features, other, 2)}
		if x.questions[i] != question {
			votes[i].distance += otherQuestion
		}
	}
	slices.SortStableFunc(votes, func(a, b vote) int { return cmp.Compare(a.distance, b.distance) })
	votes = votes[:min(k, len(votes))]
	for i, v := range votes {
		votes[i].weight = math.Exp((votes[0].distance - v.distance) / bandwidth)
	}
	return votes
}

func (l *learner) fitNeighbours(_ context.Context, x examples) (gradeFunc, error) {
	return func(q *grader.Question, features []float64) grader.Grade {
		votes := x.nearest(q.ID, features, l.options.Neighbours)
		if q.Scale != nil {
			return l.meanScore(x, votes, *q.Scale)
		}
		return l.likeliestClass(x, votes)
	}, nil
}

func (l *learner) likeliestClass(x examples, votes []vote) grader.Grade {
	p := make([]float64, len(l.spec.Labels))
	floats.AddConst(l.options.Penalty/float64(len(p)), p)
	for _, v := range votes {
		p[x.classes[v.example]] += v.weight * math.Sqrt(x.weights[v.example])
	}
	floats.Scale(1/floats.Sum(p), p)
	return grades.OfClasses(l.spec.Labels, p)
}

func (l *learner) meanScore(x examples, votes []vote, scale grader.Scale) grader.Grade {
	shares := []float64{stat.Mean(x.shares, nil)}
	weights := []float64{l.options.Penalty}
	for _, v := range votes {
		shares = append(shares, x.shares[v.example])
		weights = append(weights, v.weight)
	}
	mean := stat.Mean(shares, weights)
	floats.AddConst(-mean, shares)
	return grades.OfShare(scale, mean, grades.Spread(shares[1:]))
}

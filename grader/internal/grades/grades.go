// Package grades turns a model's outputs into grades, in the same way for every kind of grader.
package grades

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"runexp/grader"
	"runexp/internal/scheme"
)

// OfClasses returns the likeliest label, given the probability of each. Those of a label that repeats add up.
func OfClasses(labels []string, p []float64) grader.Grade {
	g := grader.Grade{Probabilities: map[string]float64{}}
	for class, label := range labels {
		g.Probabilities[label] += p[class]
	}
	g.Label = slices.MaxFunc(labels, func(a, b string) int { return cmp.Compare(g.Probabilities[a], g.Probabilities[b]) })
	g.Confidence = g.Probabilities[g.Label]
	return g
}

// OfSteps returns the expected score, given the probability of each of a scale's steps.
func OfSteps(scale grader.Scale, p []float64) grader.Grade {
	expected := 0.0
	for step, probability := range p {
		expected += probability * scale.At(step)
	}
	return scored(scale, expected, p)
}

// OfShare returns the grade for a regression's output, which is a share of the scale, as scheme.Scale.Share gives.
// The steps' probabilities are those of a normal distribution round it. Spread is that one's standard deviation, as a
// share too, and must be above 0.
func OfShare(scale grader.Scale, share, spread float64) grader.Grade {
	normal := distuv.Normal{Mu: share, Sigma: spread}
	p := make([]float64, scale.Steps())
	last := len(p) - 1
	below := 0.0
	for step := range last {
		upTo := normal.CDF((float64(step) + 0.5) / float64(last))
		p[step] = max(0, upTo-below)
		below = upTo
	}
	p[last] = 1 - below
	return scored(scale, scale.Min+share*(scale.Max-scale.Min), p)
}

func scored(scale grader.Scale, score float64, p []float64) grader.Grade {
	score = min(max(score, scale.Min), scale.Max)
	g := grader.Grade{Label: scale.Label(score), Score: score, Probabilities: map[string]float64{}}
	for step, probability := range p {
		g.Probabilities[scheme.Text(scale.At(step))] = probability
		if scale.Agree(scale.At(step), score) {
			g.Confidence += probability
		}
	}
	g.Confidence = min(g.Confidence, 1)
	return g
}

// AddAt parts a weight between the two places that are nearest to a share. The places are evenly spaced from 0 to 1.
func AddAt(places []float64, share, weight float64) {
	below, beyond := math.Modf(min(max(share, 0), 1) * float64(len(places)-1))
	places[int(below)] += weight * (1 - beyond)
	places[min(int(below)+1, len(places)-1)] += weight * beyond
}

// Spread returns the root mean square of a regression's errors, for OfShare. A few made-up errors of a quarter of the
// scale keep a small sample, which any model fits exactly, from claiming to be sure.
func Spread(errors []float64) float64 {
	const count, size = 5, 0.25
	return math.Sqrt((floats.Dot(errors, errors) + count*size*size) / float64(len(errors)+count))
}

// Balanced returns a weight for each example, such that all the classes that occur weigh the same and the mean is 1.
func Balanced(classes []int) []float64 {
	counts := map[int]float64{}
	for _, class := range classes {
		counts[class]++
	}
	weights := make([]float64, len(classes))
	for i, class := range classes {
		weights[i] = float64(len(classes)) / (float64(len(counts)) * counts[class])
	}
	return weights
}

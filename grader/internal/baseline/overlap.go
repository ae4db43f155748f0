package baseline

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"runexp/grader"
	"runexp/grader/internal/linear"
	"runexp/internal/lists"
)

// Overlap is logistic regression on an answer's length, and on the words that it shares with the reference and
// the question.
func Overlap() grader.Kind {
	return method{
		name: "overlap",
		description: "Answers were graded by class-balanced logistic regression on their length " +
			"and their word overlap with the reference and the question.",
		readsReferences: true,
		fit:             fitOverlap,
	}.kind()
}

// words returns a text's distinct words, sorted.
func words(text string) []string {
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }
	all := strings.FieldsFunc(strings.ToLower(text), isSeparator)
	slices.Sort(all)
	return slices.Compact(all)
}

// shared returns the share of some words that are among some sorted others.
func shared(of, in []string) float64 {
	n := 0
	for _, word := range of {
		if _, found := slices.BinarySearch(in, word); found {
			n++
		}
	}
	return float64(n) / float64(max(len(of), 1))
}

func featuresOf(a grader.Answer) linear.Row {
	answer := words(a.Text)
	reference := words(a.Question.References[0])
	question := words(a.Question.Text)
	onlyInReference := lists.Filter(reference, func(word string) bool { return !slices.Contains(question, word) })
	return linear.Dense([]float64{
		math.Log1p(float64(len(answer))),
		shared(reference, answer),
		shared(answer, reference),
		shared(question, answer),
		shared(answer, question),
		shared(onlyInReference, answer),
	})
}

// fitOverlap weighs the classes equally, as macro-F1 does.
func fitOverlap(ctx context.Context, examples []example, classes int) (classifier, error) {
	counts := make([]float64, classes)
	for _, e := range examples {
		counts[e.class]++
	}
	var rows []linear.Row
	var labels []int
	options := linear.Options{L2: 1, PenalizeIntercepts: true}
	for _, e := range examples {
		rows = append(rows, featuresOf(e.Answer))
		labels = append(labels, e.class)
		options.Weights = append(options.Weights, float64(len(examples))/float64(classes)/counts[e.class])
	}
	model, err := linear.FitLogistic(ctx, rows, labels, classes, options)
	if err != nil {
		return nil, err
	}
	return func(a grader.Answer) []float64 { return model.Probabilities(featuresOf(a)) }, nil
}

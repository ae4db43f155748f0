package linear

import (
	"context"
	"math"
	"slices"

	"runexp/internal/lists"
)

// A Logistic is a multinomial logistic regression. It has a coefficient for each class even if there are two.
type Logistic struct {
	classes int
	seen    []int // the classes of the fit, one for each output
	affine  affine
}

// FitLogistic minimises the cross-entropy. Each row has a label from 0 to classes − 1.
func FitLogistic(ctx context.Context, rows []Row, labels []int, classes int, o Options) (*Logistic, error) {
	seen := slices.Compact(slices.Sorted(slices.Values(labels)))
	if o.PenalizeIntercepts {
		seen = lists.UpTo(classes)
	}
	crossEntropy := func(i int, logits []float64) float64 {
		k := slices.Index(seen, labels[i])
		logit := logits[k]
		logSum := softmax(logits)
		logits[k]--
		return logSum - logit
	}
	fitted, err := objective{rows: rows, outputs: len(seen), loss: crossEntropy, options: o}.minimize(ctx)
	if err != nil {
		return nil, err
	}
	return &Logistic{classes: classes, seen: seen, affine: fitted}, nil
}

// Probabilities returns one for each class. That of a class that the fit left out is 0.
func (m *Logistic) Probabilities(row Row) []float64 {
	out := make([]float64, len(m.seen))
	m.affine.apply(row, out)
	softmax(out)
	probabilities := make([]float64, m.classes)
	for k, class := range m.seen {
		probabilities[class] = out[k]
	}
	return probabilities
}

// softmax replaces logits with probabilities, and returns log Σ exp(logit).
func softmax(logits []float64) float64 {
	largest := slices.Max(logits)
	var sum float64
	for k, logit := range logits {
		logits[k] = math.Exp(logit - largest)
		sum += logits[k]
	}
	for k := range logits {
		logits[k] /= sum
	}
	return largest + math.Log(sum)
}

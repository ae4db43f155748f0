package train

import (
	"context"
	"math"
	"slices"

	"runexp/internal/compute"
	"runexp/models"
)

// Logits are a model's outputs for one example.
type Logits []float32

// logProbability returns log softmax(l)[class].
func (l Logits) logProbability(class int) float64 {
	top := float64(slices.Max(l))
	var sum float64
	for _, z := range l {
		sum += math.Exp(float64(z) - top)
	}
	return float64(l[class]) - top - math.Log(sum)
}

// Best returns the first class with the largest logit.
func (l Logits) Best() int { return max(0, slices.Index(l, slices.Max(l))) }

// Predict returns the logits of each example, with dropout off. For an example with Others they are
// the mean over it and them.
func (t *Trainer) Predict(ctx context.Context, examples []models.Example) ([]Logits, error) {
	return t.predictMeans(ctx, examples, false)
}

func (t *Trainer) predictMeans(ctx context.Context, examples []models.Example, inInt8 bool) ([]Logits, error) {
	forms, err := t.predict(ctx, allForms(examples), inInt8)
	if err != nil {
		return nil, err
	}
	all := make([]Logits, len(examples))
	for i, e := range examples {
		n := 1 + len(e.Others)
		all[i] = meanLogits(forms[:n])
		forms = forms[n:]
	}
	return all, nil
}

// meanLogits returns the mean in the memory of the first logits.
func meanLogits(all []Logits) Logits {
	mean := all[0]
	for class := range mean {
		for _, other := range all[1:] {
			mean[class] += other[class]
		}
		mean[class] /= float32(len(all))
	}
	return mean
}

// predict ignores the examples' Others.
func (t *Trainer) predict(ctx context.Context, examples []models.Example, inInt8 bool) (all []Logits, err error) {
	if t.predictor == nil {
		t.predictor, err = t.buildPredictor(t.model.Forward)
		if err != nil {
			return nil, err
		}
	}
	t.predictor.Int8 = inInt8
	all = make([]Logits, len(examples))
	return all, t.read(ctx, t.predictor, examples, func(rows [][]float32, places []int) { spread(all, rows, places) })
}

// Loss returns the mean of what training minimizes: the cross-entropy, or with one output the squared error.
func Loss(logits []Logits, examples []models.Example) float64 {
	var sum float64
	for i, e := range examples {
		if len(logits[i]) == 1 {
			sum += math.Pow(float64(logits[i][0]-e.Target), 2)
			continue
		}
		for class := range logits[i] {
			if wanted := compute.Wanted(class, e.Target); wanted > 0 {
				sum -= wanted * logits[i].logProbability(class)
			}
		}
	}
	return sum / float64(len(examples))
}

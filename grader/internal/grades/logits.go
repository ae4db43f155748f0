package grades

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/models"
)

// OfLogits returns the grade for a checkpoint's outputs. Scores need the question's scale. Regression also needs
// spread, its typical error as a share of the scale; 0 stands for a quarter.
func OfLogits(c *models.Checkpoint, logits []float32, scale *grader.Scale, spread float64) (grader.Grade, error) {
	p := make([]float64, len(logits))
	for i, z := range logits {
		p[i] = float64(z)
	}
	if sum := floats.Sum(p); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return grader.Grade{}, errors.New("the model's outputs are not numbers; its weights are damaged")
	}
	spread = max(cmp.Or(spread, 0.25), 0.01)
	if c.Scores && len(p) == 1 {
		return OfShare(*scale, p[0], spread), nil
	}
	total := floats.LogSumExp(p)
	for i := range p {
		p[i] = math.Exp(p[i] - total)
	}
	if c.Scores && c.Writes() && len(p) == 2 && scale.Steps() > 2 { // yes and no say nothing of the steps between
		return OfShare(*scale, p[1], spread), nil
	}
	if c.Scores {
		return ofLevels(*scale, p), nil
	}
	return OfClasses(c.Labels, p), nil
}

// ofLevels returns the expected score, given the probabilities of levels that are evenly spaced over a scale.
func ofLevels(scale grader.Scale, levels []float64) grader.Grade {
	steps := make([]float64, scale.Steps())
	mean := 0.0
	for level, p := range levels {
		share := float64(level) / float64(len(levels)-1)
		mean += p * share
		AddAt(steps, share, p)
	}
	return scored(scale, scale.Min+mean*(scale.Max-scale.Min), steps)
}

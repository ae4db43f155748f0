package instant

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// constants are all that the grader has learned from corpora, before it sees a grade. An export has a copy.
type constants struct {
	// Means and Deviations are those of the measures. With a strong reader, its measures come after the others.
	Means      []float64 `json:"means"`
	Deviations []float64 `json:"deviations"`

	// The prior is two logistic regressions: a weight for each standardized measure, and then a bias. Contradictory
	// gives the logit against incorrect. So does Correct, unless AgainstRest says that it is against both the others.
	Correct       []float64 `json:"correct"`
	Contradictory []float64 `json:"contradictory"`
	AgainstRest   bool      `json:"against_rest"`
	// Cuts, added to the logit of correct, give those of at least 1/n, 2/n and so on of the full marks, where n is one
	// more than their number. If there are none, all scores under full marks are equally likely.
	Cuts []float64 `json:"cuts"`

	Global globalWeights `json:"global"`
	Local  localWeights  `json:"local"`
	// Noise is the variance of a grade that no feature explains.
	Noise float64 `json:"noise"`
	// Sharpening is a power of the probabilities. Regression pulls towards the prior more than the grades' frequencies do.
	Sharpening float64 `json:"sharpening"`
	// Spillover weighs what a grade teaches about other answers against the mistake that it removes for certain.
	Spillover spillover `json:"spillover"`
}

type spillover struct {
	Classes float64 `json:"classes"`
	Scores  float64 `json:"scores"`
}

// hasStrong reports whether they are for points that a strong reader has read.
func (c *constants) hasStrong() bool { return len(c.Means) > measureCount }

func (c *constants) valid() bool {
	n := len(c.Means)
	return (n == measureCount || n == measureCount+strongMeasureCount) &&
		len(c.Deviations) == n && len(c.Correct) == n+1 && len(c.Contradictory) == n+1 && len(c.Cuts) != 1 &&
		floats.Min(c.Deviations) > 0 && c.Noise > 0 && c.Sharpening > 0
}

// measuresOf returns a point's, and then its strong reader's if it has one.
func measuresOf(p *point) []float64 {
	if p.strong == nil {
		return p.measures[:]
	}
	return slices.Concat(p.measures[:], p.strong.measures[:])
}

// standardized returns a point's measures as deviations from what is usual. One that is missing counts as usual.
func (c *constants) standardized(p *point) []float64 {
	z := make([]float64, len(c.Means))
	for i, x := range measuresOf(p) {
		if !math.IsNaN(x) {
			z[i] = (x - c.Means[i]) / c.Deviations[i]
		}
	}
	return z
}

// A belief is the probabilities of the three classes of SemEval, and the Cuts that spread them over a scale.
type belief struct {
	correct, incorrect, contradictory float64
	cuts                              []float64
}

// usualBelief is about the classes' shares in the corpora.
func usualBelief() belief { return belief{correct: 0.41, incorrect: 0.41, contradictory: 0.18} }

func logit(weights, z []float64) float64 { return floats.Dot(weights[:len(z)], z) + weights[len(z)] }

func (c *constants) belief(z []float64) belief {
	correct := math.Exp(logit(c.Correct, z))
	contradictory := math.Exp(logit(c.Contradictory, z))
	if c.AgainstRest {
		correct *= 1 + contradictory
	}
	total := 1 + correct + contradictory
	return belief{correct: correct / total, incorrect: 1 / total, contradictory: contradictory / total, cuts: c.Cuts}
}

// atLeast returns the probability of at least some share of the full marks. The share must be above 0.
func (b belief) atLeast(share float64) float64 {
	if b.cuts == nil {
		return b.correct + (1-b.correct)*(1-share)
	}
	cuts := append(slices.Clone(b.cuts), 0)
	place := share*float64(len(cuts)) - 1
	below := min(max(int(place), 0), len(cuts)-2)
	odds := math.Exp(cuts[below] + (place-float64(below))*(cuts[below+1]-cuts[below]))
	return b.correct * odds / (b.correct*odds + 1 - b.correct)
}

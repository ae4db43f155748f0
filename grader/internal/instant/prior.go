package instant

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// This file has what the grader believes before it has seen a grade.
// `go test ./grader/internal/instant -run Prior -fit` prints its constants again,
// from the SemEval-2013 training sets and the small NLI model.

// standardized returns a point's measures as deviations from what is usual. One that is missing counts as usual.
func standardized(p *point) []float64 {
	means := [measureCount]float64{
		-2.26, -1.20, -2.62, -1.44, 0.39, 0.43, -1.12, 0.55, 0.33, 0.37, -0.25, 0.40, 0.32,
	}
	deviations := [measureCount]float64{
		2.30, 2.01, 2.72, 2.39, 0.27, 0.27, 2.93, 0.23, 0.31, 0.32, 0.59, 0.23, 0.24,
	}
	z := make([]float64, measureCount)
	for i, x := range p.measures {
		if !math.IsNaN(x) {
			z[i] = (x - means[i]) / deviations[i]
		}
	}
	return z
}

// priorMeasures is how many of the measures, from the first, the prior reads. More fit each corpus better, and carry
// over to the other worse.
const priorMeasures = 6

// A prior is a logistic regression: the weights of the standardized measures, and then a bias, for the logits of
// correct and of contradictory against incorrect.
type prior struct{ correct, contradictory weights }

type weights [priorMeasures + 1]float64

// The values of Options.Prior. The last four say what the weights were fitted to.
const (
	automatic   = "auto"
	heldOut     = "held-out"
	both        = "semeval"
	scientsbank = "scientsbank"
	beetle      = "beetle"
	unfitted    = "nli"
)

// For settles on a prior that has seen none of the SemEval corpora in use, unless the options name their weights.
func (o Options) For(dataset string, corpora []string) any {
	if o.Prior != automatic && o.Prior != heldOut {
		return &o
	}
	wanted := unfitted
	switch {
	case len(corpora) == 0 && o.Prior == heldOut:
		return &o
	case len(corpora) == 0:
		wanted = both
	case slices.Equal(corpora, []string{beetle}):
		wanted = scientsbank
	case slices.Equal(corpora, []string{scientsbank}):
		wanted = beetle
	}
	o.Prior = wanted
	if wanted != both && fittedTo(heldOut, dataset) == wanted {
		o.Prior = heldOut // so that the default shares its runs with a config that sets this
	}
	return &o
}

// fittedTo returns what the weights of a settled option were fitted to.
func fittedTo(option, dataset string) string {
	switch {
	case option != heldOut:
		return option
	case strings.HasPrefix(dataset, beetle):
		return scientsbank
	case strings.HasPrefix(dataset, scientsbank):
		return beetle
	}
	return both
}

func priorFittedTo(corpus string) prior {
	switch corpus {
	case unfitted: // these undo the standardizing, which leaves the NLI model's own forward logits
		return prior{
			correct:       weights{forwardEntailment: 2.30, priorMeasures: -2.26},
			contradictory: weights{forwardContradiction: 2.01, priorMeasures: -1.20},
		}
	case scientsbank:
		return prior{
			correct:       weights{0.59, 0.08, 0.11, -0.09, 0.67, 0.36, 0.21},
			contradictory: weights{0.12, 0.40, -0.44, 0.49, 0.33, 0.23, -1.33},
		}
	case beetle:
		return prior{
			correct:       weights{0.35, -0.21, 0.11, -0.34, 1.02, 0.73, -0.62},
			contradictory: weights{-0.17, 0.16, -0.38, 0.20, 0.53, -0.07, -0.43},
		}
	}
	return prior{
		correct:       weights{0.58, -0.12, 0.12, -0.17, 0.78, 0.39, -0.06},
		contradictory: weights{-0.05, 0.32, -0.39, 0.40, 0.61, 0.07, -0.90},
	}
}

// A belief is the probabilities of the three classes of SemEval.
type belief struct{ correct, incorrect, contradictory float64 }

// usualBelief is about the classes' shares in the corpora.
func usualBelief() belief { return belief{correct: 0.41, incorrect: 0.41, contradictory: 0.18} }

func (p prior) belief(z []float64) belief {
	odds := func(w weights) float64 {
		return math.Exp(floats.Dot(w[:priorMeasures], z[:priorMeasures]) + w[priorMeasures])
	}
	correct := odds(p.correct)
	contradictory := odds(p.contradictory)
	total := 1 + correct + contradictory
	return belief{correct: correct / total, incorrect: 1 / total, contradictory: contradictory / total}
}

package instant

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"runexp/internal/lists"
)

// This file chooses the constants that the grader starts from, so that they have not seen the data in use.

// The values of Options.Prior. Those from "semeval" on say what the weights were fitted to.
const (
	automatic   = "auto"
	pooled      = "pooled"
	heldOut     = "held-out"
	both        = "semeval"
	scientsbank = "scientsbank"
	beetle      = "beetle"
	unfitted    = "nli"
)

// A pooledPrior was fitted to four corpora, or to all of them but one.
type pooledPrior struct {
	LeftOut   string     `json:"left_out"`
	Constants *constants `json:"constants"`
}

// pooledJSON is written by `go test ./grader/internal/instant -run Pooled -fit`.
//
//go:embed pooled.json
var pooledJSON []byte

var pooledPriors = sync.OnceValue(func() (all []pooledPrior) {
	_ = json.Unmarshal(pooledJSON, &all) // a test reads each
	return all
})

// For settles on a prior that has seen none of the corpora in use, unless the options name their weights.
func (o Options) For(dataset string, corpora []string) any {
	if o.Prior == pooled || o.Prior == automatic && o.hasStrong() {
		if len(corpora) <= 1 {
			o.Prior = pooled
			o.LeftOut += strings.Join(corpora, "")
			return &o
		}
		o.Prior = automatic
	}
	if o.Prior != automatic && o.Prior != heldOut {
		return &o
	}
	corpora = lists.Filter(corpora, func(name string) bool { return name == scientsbank || name == beetle })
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

// constantsOf takes settled options.
func constantsOf(o Options, dataset string) *constants {
	for _, p := range pooledPriors() {
		if o.Prior == pooled && p.LeftOut == o.LeftOut && p.Constants.hasStrong() == o.hasStrong() {
			return p.Constants
		}
	}
	return semevalConstants(fittedTo(o.Prior, dataset))
}

// semevalMeasures is how many of the measures, from the first, SemEval's priors read. More fit each corpus better, and
// carry over to the other worse.
const semevalMeasures = 6

// semevalConstants are for the small NLI model. `go test ./grader/internal/instant -run SemEval -fit` prints the
// measures' and the prior's again. The others started from the highest marginal likelihood on the two training sets,
// and were then adjusted by replays of those and of Mohler's.
func semevalConstants(corpus string) *constants {
	weights := map[string][2][semevalMeasures + 1]float64{
		scientsbank: {{0.59, 0.08, 0.11, -0.09, 0.67, 0.36, 0.21}, {0.12, 0.40, -0.44, 0.49, 0.33, 0.23, -1.33}},
		beetle:      {{0.35, -0.21, 0.11, -0.34, 1.02, 0.73, -0.62}, {-0.17, 0.16, -0.38, 0.20, 0.53, -0.07, -0.43}},
		both:        {{0.58, -0.12, 0.12, -0.17, 0.78, 0.39, -0.06}, {-0.05, 0.32, -0.39, 0.40, 0.61, 0.07, -0.90}},
		// These undo the standardizing, which leaves the NLI model's own forward logits.
		unfitted: {{forwardEntailment: 2.30, semevalMeasures: -2.26}, {forwardContradiction: 2.01, semevalMeasures: -1.20}},
	}[corpus]
	return &constants{
		Means:         []float64{-2.26, -1.20, -2.62, -1.44, 0.39, 0.43, -1.12, 0.55, 0.33, 0.37, -0.25, 0.40, 0.32},
		Deviations:    []float64{2.30, 2.01, 2.72, 2.39, 0.27, 0.27, 2.93, 0.23, 0.31, 0.32, 0.59, 0.23, 0.24},
		Correct:       widened(weights[0][:]),
		Contradictory: widened(weights[1][:]),
		Global:        globalWeights{0.008, 0.012, 0.015, 0.02},
		Local:         localWeights{0.003, 0.013, 0.015, 0.03, 0.08},
		Noise:         0.08,
		Sharpening:    1.6,
		Spillover:     spillover{Classes: 1.2, Scores: 0.8},
	}
}

// widened gives the weight 0 to the measures that SemEval's priors do not read.
func widened(weights []float64) []float64 {
	unread := make([]float64, measureCount-semevalMeasures)
	return slices.Concat(weights[:semevalMeasures], unread, weights[semevalMeasures:])
}

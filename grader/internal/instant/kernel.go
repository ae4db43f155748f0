package instant

import (
	"math"

	"runexp/grader/internal/frozen"
)

// This file has the covariance of two answers' deviations from the prior. Its weights start from those with the
// highest marginal likelihood on the SemEval-2013 training sets, each with the other's prior. docs/instant.md says
// how they were then adjusted.

// noise is the variance of a grade that no feature explains.
const noise = 0.08

// foldedWidth is the size of the spelling that all questions share.
const foldedWidth = 128

const globalWidth = 1 + measureCount + frozen.StateWidth + foldedWidth

// globalFeatures returns those whose dot product is the covariance of any two answers, of whatever questions.
func globalFeatures(p *point, z []float64) []float64 {
	const (
		constant = 0.008
		measures = 0.012
		state    = 0.015
		spelling = 0.02
	)
	all := make([]float64, 0, globalWidth)
	all = append(all, math.Sqrt(constant))
	for _, x := range z {
		all = append(all, math.Sqrt(measures/measureCount)*x)
	}
	for _, x := range p.state {
		all = append(all, math.Sqrt(state)*float64(x))
	}
	folded := all[len(all):globalWidth]
	for i, x := range p.spelling {
		folded[i%foldedWidth] += math.Sqrt(spelling) * float64(x)
	}
	return all[:globalWidth]
}

// A likeness is how alike two answers to one question are.
type likeness struct{ spelling, meaning, state float64 }

func likenessOf(a, b *point) likeness {
	l := likeness{spelling: dot(a.spelling, b.spelling), state: dot(a.state, b.state)}
	l.meaning = l.spelling
	if a.meaning != nil {
		l.meaning = dot(a.meaning, b.meaning)
	}
	return l
}

// kernel returns the covariance that two answers to one question have besides the global one.
func (l likeness) kernel() float64 {
	return 0.003 + 0.013*l.state + 0.015*l.spelling + 0.03*l.spelling*l.spelling + 0.08*math.Exp(4*(l.meaning-1))
}

func (l likeness) similarity() float64 { return (l.spelling + l.meaning) / 2 }

// isParaphrase can mistake "open" for "closed". So it only puts an answer off, and never grades it.
func (l likeness) isParaphrase() bool { return l.meaning > 0.85 && l.spelling > 0.7 && l.state > 0.9 }

// calibrated turns the posterior means of indicators, which may lie outside 0 to 1, into probabilities.
// The less sure the process is, the more of its probability goes to outputs with a mean near or below 0.
func calibrated(mean []float64, variance float64) []float64 {
	const sharpening = 1.6 // regression pulls towards the prior more than the grades' frequencies do
	softness := math.Sqrt(variance+noise) / float64(len(mean))
	p := make([]float64, len(mean))
	total := 0.0
	for i, m := range mean {
		softplus := max(m, 0) + softness*math.Log1p(math.Exp(-math.Abs(m)/softness))
		p[i] = math.Pow(softplus, sharpening)
		total += p[i]
	}
	for i := range p {
		p[i] /= total
	}
	return p
}

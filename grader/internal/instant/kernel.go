package instant

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"runexp/grader/internal/frozen"
)

// This file has the covariance of two answers' deviations from the prior.

// foldedWidth is the size of the spelling that all questions share.
const foldedWidth = 128

// globalWeights are the variances of the groups of globalFeatures.
type globalWeights [groupCount]float64

const (
	constantGroup = iota
	measuresGroup
	stateGroup
	spellingGroup
	strongStateGroup
	groupCount
)

// globalWidth returns the number of globalFeatures.
func (c *constants) globalWidth() int {
	width := 1 + len(c.Means) + frozen.StateWidth + foldedWidth
	if c.hasStrong() {
		width += frozen.StateWidth
	}
	return width
}

// globalFeatures returns those whose dot product is the covariance of any two answers, of whatever questions.
func (c *constants) globalFeatures(p *point, z []float64) []float64 {
	all := make([]float64, 0, c.globalWidth())
	all = append(all, math.Sqrt(c.Global[constantGroup]))
	for _, x := range z {
		all = append(all, math.Sqrt(c.Global[measuresGroup]/float64(len(z)))*x)
	}
	add := func(group int, vector []float32, width int) {
		scale := math.Sqrt(c.Global[group])
		start := len(all)
		all = all[:start+width]
		for i, x := range vector {
			all[start+i%width] += scale * float64(x)
		}
	}
	add(stateGroup, p.state, frozen.StateWidth)
	add(spellingGroup, p.spelling, foldedWidth)
	if p.strong != nil {
		add(strongStateGroup, p.strong.forward, frozen.StateWidth)
	}
	return all
}

// A likeness is how alike two answers to one question are, as cosines.
type likeness struct {
	spelling, meaning, state float64
	// These are of a strong reader's states, if it has read them.
	isStrong          bool
	forward, backward float64
}

func likenessOf(a, b *point) likeness {
	l := likeness{spelling: dot(a.spelling, b.spelling), state: dot(a.state, b.state)}
	l.meaning = l.spelling
	if a.meaning != nil {
		l.meaning = dot(a.meaning, b.meaning)
	}
	if a.strong != nil {
		l.isStrong = true
		l.forward = dot(a.strong.forward, b.strong.forward)
		l.backward = dot(a.strong.backward, b.strong.backward)
	}
	return l
}

// localWeights are those of a likeness's terms.
type localWeights [9]float64

// terms returns the kernels that a likeness gives. A strong state has a broad one and a narrow one.
func (l likeness) terms() localWeights {
	terms := localWeights{1, l.state, l.spelling, l.spelling * l.spelling, math.Exp(4 * (l.meaning - 1))}
	if l.isStrong {
		forward, backward := math.Exp(3*(l.forward-1)), math.Exp(3*(l.backward-1))
		copy(terms[5:], []float64{forward, forward * forward * forward, backward, backward * backward * backward})
	}
	return terms
}

// kernel returns the covariance that two answers to one question have besides the global one.
func (c *constants) kernel(l likeness) float64 {
	terms := l.terms()
	return floats.Dot(c.Local[:], terms[:])
}

func (l likeness) similarity() float64 { return (l.spelling + l.meaning) / 2 }

// isParaphrase can mistake "open" for "closed". So it only puts an answer off, and never grades it.
func (l likeness) isParaphrase() bool { return l.meaning > 0.85 && l.spelling > 0.7 && l.state > 0.9 }

// calibrated turns the posterior means of indicators, which may lie outside 0 to 1, into probabilities.
// The less sure the process is, the more of its probability goes to outputs with a mean near or below 0.
func (c *constants) calibrated(mean []float64, variance float64) []float64 {
	softness := math.Sqrt(variance+c.Noise) / float64(len(mean))
	p := make([]float64, len(mean))
	total := 0.0
	for i, m := range mean {
		softplus := max(m, 0) + softness*math.Log1p(math.Exp(-math.Abs(m)/softness))
		p[i] = math.Pow(softplus, c.Sharpening)
		total += p[i]
	}
	for i := range p {
		p[i] /= total
	}
	return p
}

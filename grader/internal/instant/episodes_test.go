package instant

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/parallel"
	"runexp/internal/rng"
)

// This file has the episodes that a pooled prior's kernel and sharpening are fitted to.

// An episode is some answers that are graded one after another.
type episode struct {
	terms            [][]float64 // the covariance that each of the kernelWeights gives, as a square matrix
	priors, outcomes [][]float64
	graded           []grader.Graded
	outputs          outputs
}

const episodeSize = 120

// quizzesOf returns n quizzes of five questions. In an episode, classes are taken two ways.
func quizzesOf(c *constants, from corpus, n int) []episode {
	const questions = 5
	ids := lists.Distinct(from.graded, func(a grader.Graded) string { return a.Question.ID })
	return parallel.Map(lists.UpTo(n), func(i int) episode {
		quiz := rng.Order(ids, func(id string) string { return id }, int64(i), "quiz")[:questions]
		places := lists.Filter(lists.UpTo(len(from.graded)), func(k int) bool {
			return slices.Contains(quiz, from.graded[k].Question.ID)
		})
		places = places[:min(episodeSize, len(places))]
		return newEpisode(c, corpus{lists.At(from.graded, places), lists.At(from.points, places)})
	})
}

// samplesOf returns n samples of all the questions.
func samplesOf(c *constants, from corpus, n int) []episode {
	return parallel.Map(lists.UpTo(n), func(i int) episode {
		return newEpisode(c, corpus{from.graded[i*episodeSize:][:episodeSize], from.points[i*episodeSize:][:episodeSize]})
	})
}

func newEpisode(c *constants, of corpus) (e episode) {
	var o outputs = newClasses(grader.Spec{Labels: []string{"correct", "incorrect"}}, nil)
	if of.hasScores() {
		o = newLevels(lists.Map(of.graded, func(a grader.Graded) grader.Scale { return *a.Question.Scale }))
	}
	for i, a := range of.graded {
		if a.Label == "contradictory" {
			a.Label = "incorrect"
		}
		e.priors = append(e.priors, o.prior(c.belief(c.standardized(of.points[i])), a.Question))
		e.outcomes = append(e.outcomes, o.target(a))
		e.graded = append(e.graded, a)
	}
	e.outputs = o
	n := len(of.points)
	for term := range c.kernelWeights() {
		unit := *c
		unit.Global, unit.Local = globalWeights{}, localWeights{}
		*unit.kernelWeights()[term] = 1
		features := lists.Map(of.points, func(p *point) []float64 { return unit.globalFeatures(p, c.standardized(p)) })
		covariance := make([]float64, n*n)
		for i := range n {
			for j := i; j < n; j++ {
				covariance[i*n+j] = floats.Dot(features[i], features[j])
				if of.graded[i].Question == of.graded[j].Question {
					covariance[i*n+j] += unit.kernel(likenessOf(of.points[i], of.points[j]))
				}
			}
		}
		e.terms = append(e.terms, covariance)
	}
	return e
}

// covariance returns that of the grades, with their noise.
func (e episode) covariance(c *constants) *mat.SymDense {
	n := len(e.priors)
	covariance := make([]float64, n*n)
	for term, weight := range c.kernelWeights() {
		floats.AddScaled(covariance, *weight, e.terms[term])
	}
	for i := range n {
		covariance[i*n+i] += c.Noise
	}
	return mat.NewSymDense(n, covariance)
}

// loss returns the mean cross-entropy of each grade, given those before it. With L·Lᵀ the covariance, the error of that
// prediction is Lᵢᵢ·(L⁻¹r)ᵢ, and its variance is Lᵢᵢ².
func (e episode) loss(c *constants) (total float64) {
	var factors mat.Cholesky
	if !factors.Factorize(e.covariance(c)) {
		return math.Inf(1)
	}
	factor := factors.RawU()
	var whitened [][]float64
	for i, outcome := range e.outcomes {
		mean := slices.Clone(e.priors[i])
		for j, earlier := range whitened {
			floats.AddScaled(mean, factor.At(j, i), earlier)
		}
		deviation := factor.At(i, i)
		total -= math.Log(floats.Dot(outcome, c.calibrated(mean, deviation*deviation-c.Noise)))
		floats.SubTo(mean, outcome, mean)
		floats.Scale(1/deviation, mean)
		whitened = append(whitened, mean)
	}
	return total / float64(len(e.priors))
}

func lossOf(c *constants, episodes []episode) float64 {
	return stat.Mean(parallel.Map(episodes, func(e episode) float64 { return e.loss(c) }), nil)
}

// An outlook is what the process says of an ungraded answer.
type outlook struct {
	grader.Graded
	outputs  outputs
	mean     []float64
	variance float64
}

func (o outlook) grade(c *constants) grader.Grade {
	return o.outputs.decide(o.outputs.probabilities(c.calibrated(o.mean, o.variance), o.Question), o.Question, false)
}

// leftToTheMachine grades a third of an episode, always the least sure answer, and returns the others.
func (e episode) leftToTheMachine(c *constants) []outlook {
	covariance := e.covariance(c)
	open := lists.UpTo(len(e.graded))
	all := lists.Map(open, func(i int) outlook {
		return outlook{e.graded[i], e.outputs, slices.Clone(e.priors[i]), covariance.At(i, i) - c.Noise}
	})
	for range len(all) / 3 {
		k := floats.MinIdx(lists.Map(open, func(i int) float64 { return all[i].grade(c).Confidence }))
		asked := open[k]
		open = slices.Delete(open, k, k+1)
		column := mat.Col(nil, asked, covariance)
		surprise := floats.SubTo(make([]float64, e.outputs.count()), e.outcomes[asked], all[asked].mean)
		covariance.SymRankOne(covariance, -1/column[asked], mat.NewVecDense(len(column), column))
		for _, i := range open {
			floats.AddScaled(all[i].mean, column[i]/column[asked], surprise)
			all[i].variance = covariance.At(i, i) - c.Noise
		}
	}
	return lists.At(all, open)
}

// sharpen sets the sharpening at which the answers that quizzes leave to the machine are as often right as it expects.
// A class's threshold rests on that, and the cross-entropy alone would leave it too timid.
func sharpen(c *constants, corpora []corpus) {
	const each = 40
	quizzes := slices.Concat(lists.Map(corpora, func(from corpus) []episode { return quizzesOf(c, from, each) })...)
	left := slices.Concat(parallel.Map(quizzes, func(e episode) []outlook { return e.leftToTheMachine(c) })...)
	low, high := 1.0, 3.0
	for range 12 {
		c.Sharpening = (low + high) / 2
		excess := 0.0
		for _, o := range left {
			g, scale := o.grade(c), o.Question.Scale
			excess += g.Confidence - indicator(g.Label == o.Label || scale != nil && scale.Agree(g.Score, o.Score))
		}
		if excess > 0 {
			high = c.Sharpening
		} else {
			low = c.Sharpening
		}
	}
}

package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// This file splits the uncertainty of a mean over seeds and test questions, which are crossed. A bootstrap of both at
// once counts three times the noise that belongs to one seed on one question (Owen, 2007). Here it counts once.

// Resampled is what one test set adds to a value, in each resample of its questions: (seeds, Resamples).
type Resampled struct {
	BySeed    [][]float64
	Questions int
}

// An Estimate is a mean over some seeds. Its variance is OfSample / Seeds + OfQuestions.
type Estimate struct {
	Mean  float64
	Seeds int
	// OfSample is the variance between the seeds' values. OfQuestions is what would be left with endless seeds.
	OfSample, OfQuestions float64

	// questionsError is the sum of variance² / degrees of freedom over the test sets, as Satterthwaite needs it.
	questionsError float64
}

// NewEstimate needs two seeds. The test sets must be independent.
func NewEstimate(bySeed []float64, sets []Resampled) Estimate {
	seeds := float64(len(bySeed))
	e := Estimate{Seeds: len(bySeed)}
	e.Mean, e.OfSample = stat.MeanVariance(bySeed, nil)
	for _, set := range sets {
		mean := make([]float64, len(set.BySeed[0]))
		var ofOneSeed float64
		for _, resamples := range set.BySeed {
			ofOneSeed += stat.Variance(resamples, nil) / seeds
			for b, value := range resamples {
				mean[b] += value / seeds
			}
		}
		// The variance of one seed's value is Q + N, and that of the seeds' mean is Q + N / seeds.
		ofMean := stat.Variance(mean, nil)
		freedom := float64(max(set.Questions-1, 1))
		unbiased := (freedom + 1) / freedom
		e.OfQuestions += unbiased * (ofMean - (ofOneSeed-ofMean)/(seeds-1))
		e.questionsError += unbiased * unbiased * ofMean * ofMean / freedom
	}
	e.OfQuestions = max(e.OfQuestions, 0)
	return e
}

// Variance is that of the mean.
func (e Estimate) Variance() float64 { return e.OfSample/float64(e.Seeds) + e.OfQuestions }

// spread is the distribution of the mean's error.
func (e Estimate) spread() distuv.StudentsT {
	const most = 1e4 // more degrees of freedom make no difference
	variance := max(e.Variance(), 1e-24)
	ofSeeds := math.Pow(e.OfSample/float64(e.Seeds), 2) / float64(e.Seeds-1)
	freedom := min(max(variance*variance/(ofSeeds+e.questionsError), 1), most)
	return distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: freedom}
}

// Interval holds the true value with some probability.
func (e Estimate) Interval(level float64) (lo, hi float64) {
	half := e.spread().Quantile((1 + level) / 2)
	return e.Mean - half, e.Mean + half
}

// P is the two-sided p-value of a true value of 0.
func (e Estimate) P() float64 { return 2 * e.spread().Survival(math.Abs(e.Mean)) }

// EquivalenceP is the p-value of a true value that is at least some margin from 0: the larger of two one-sided tests'.
func (e Estimate) EquivalenceP(margin float64) float64 {
	return e.spread().Survival(margin - math.Abs(e.Mean))
}

// Power is the chance that a study should have of settling its question.
const Power = 0.8

// SeedsToDetect returns how many seeds give a test at level alpha that Power, if the true value is the mean. It returns
// 0 if no number does.
func (e Estimate) SeedsToDetect(alpha float64) int {
	return e.fewestSeeds(func(t distuv.StudentsT) float64 { return t.CDF(math.Abs(e.Mean) - t.Quantile(1-alpha/2)) })
}

// SeedsToEquate is SeedsToDetect for the test of equivalence.
func (e Estimate) SeedsToEquate(alpha, margin float64) int {
	return e.fewestSeeds(func(t distuv.StudentsT) float64 {
		reach := margin - t.Quantile(1-alpha)
		return t.CDF(reach-e.Mean) - t.CDF(-reach-e.Mean)
	})
}

func (e Estimate) fewestSeeds(power func(distuv.StudentsT) float64) int {
	const fewest, most = 3, 10_000
	// With other seeds, the questions' part of the error keeps its degrees of freedom.
	ofMean := e.OfQuestions + e.OfSample/float64(e.Seeds)
	for seeds := fewest; seeds <= most; seeds += 1 + seeds/50 {
		other := e
		other.Seeds = seeds
		other.questionsError *= math.Pow(other.Variance()/max(ofMean, 1e-24), 2)
		if power(other.spread()) >= Power {
			return seeds
		}
	}
	return 0
}

package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

// A population has a true effect, and the deviations of a seed, of a question, and of one seed on one question.
type population struct {
	effect, seed, question, noise float64
	questions                     int
}

// study draws new seeds and new questions. It has fewer resamples than a report, to be quick.
func (p population) study(random *rand.Rand, seeds int) Estimate {
	const resamples = 100
	draws := make([][]int, resamples)
	for b := range draws {
		for range p.questions {
			draws[b] = append(draws[b], random.IntN(p.questions))
		}
	}
	ofQuestion := make([]float64, p.questions)
	for q := range ofQuestion {
		ofQuestion[q] = p.question * random.NormFloat64()
	}
	values := make([]float64, seeds)
	set := Resampled{Questions: p.questions}
	for s := range values {
		own := p.effect + p.seed*random.NormFloat64()
		shares := make([]float64, p.questions)
		for q := range shares {
			shares[q] = (own + ofQuestion[q] + p.noise*random.NormFloat64()) / float64(p.questions)
			values[s] += shares[q]
		}
		resampled := make([]float64, resamples)
		for b, drawn := range draws {
			for _, q := range drawn {
				resampled[b] += shares[q]
			}
		}
		set.BySeed = append(set.BySeed, resampled)
	}
	return NewEstimate(values, []Resampled{set})
}

// rate returns the share of many studies for which something holds.
func (p population) rate(seeds int, holds func(Estimate) bool) float64 {
	const studies = 1000
	random := rng.New(1, fmt.Sprint(p, seeds))
	n := 0
	for range studies {
		if holds(p.study(random, seeds)) {
			n++
		}
	}
	return float64(n) / studies
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s: %.3f", what, got)
	if math.Abs(got-want) > tolerance {
		t.Errorf("%s is %.3f, and should be within %g of %g", what, got, tolerance, want)
	}
}

func TestIntervalsCoverAKnownEffectAtTheirRate(t *testing.T) {
	Slow(t)
	for _, p := range []population{
		{effect: 2, seed: 3, question: 1, noise: 2, questions: 40},  // mostly the samples
		{effect: 2, seed: 0.3, question: 8, noise: 2, questions: 9}, // mostly a few questions
		{effect: 2, seed: 0.3, question: 2, noise: 15, questions: 40},
	} {
		for _, seeds := range []int{5, 30} {
			covers := func(e Estimate) bool {
				lo, hi := e.Interval(0.95)
				return lo <= p.effect && p.effect <= hi
			}
			want, tolerance := 0.95, 0.02
			if seeds == 5 { // with so few, an interval may be too wide
				want, tolerance = 0.96, 0.035
			}
			near(t, fmt.Sprintf("the coverage of %+v with %d seeds", p, seeds), p.rate(seeds, covers), want, tolerance)
		}
	}
}

// pilot has so many seeds, and is repeated so often, that it finds the population's own variances.
func (p population) pilot() (mean Estimate) {
	const studies, seeds = 200, 30
	random := rng.New(2, fmt.Sprint(p))
	for range studies {
		e := p.study(random, seeds)
		mean.OfSample += e.OfSample / studies
		mean.OfQuestions += e.OfQuestions / studies
		mean.questionsError += e.questionsError / studies
	}
	mean.Mean, mean.Seeds = p.effect, seeds
	return mean
}

func TestThePredictedSeedsGiveTheStatedPower(t *testing.T) {
	Slow(t)
	p := population{effect: 2, seed: 2, question: 2, noise: 8, questions: 40}
	pilot := p.pilot()
	near(t, "the variance from questions", pilot.OfQuestions, 4.0/40, 0.015)
	near(t, "the variance of a sample", pilot.OfSample, 4+64.0/40, 0.3)
	differs := func(e Estimate) bool { return e.P() < 0.05 }
	near(t, "the power to show a difference", p.rate(pilot.SeedsToDetect(0.05), differs), Power, 0.05)

	p = population{effect: 0.2, seed: 1, question: 1, noise: 5, questions: 40}
	equal := func(e Estimate) bool { return e.EquivalenceP(1) < 0.05 }
	seeds := p.pilot().SeedsToEquate(0.05, 1)
	near(t, "the power to show equivalence", p.rate(seeds, equal), Power, 0.05)
	p.effect = 1
	near(t, "equivalence at the margin", p.rate(seeds, equal), 0.05, 0.025)
}

func TestNoSeedsMakeUpForTooFewQuestions(t *testing.T) {
	pilot := population{effect: 2, seed: 1, question: 8, noise: 2, questions: 9}.pilot()
	Equal(t, "seeds", []int{pilot.SeedsToDetect(0.05), pilot.SeedsToEquate(0.05, 1)}, []int{0, 0})
}

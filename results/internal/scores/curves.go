package scores

import (
	"math"
	"slices"

	"runexp/internal/lists"
	"runexp/results/internal/stats"
)

// This file sums up learning curves, over labels or over what the labels cost.

// A Curve is a strategy's systems, from the smallest budget. No labels and all labels are no part of it, since every
// strategy has the same there.
type Curve []*System

// CurveOf returns a group's for a strategy.
func CurveOf(g *Group, strategy string) Curve {
	own := lists.Filter(g.Systems, func(s *System) bool { return s.Strategy == strategy && strategy != "none" })
	return slices.SortedStableFunc(slices.Values(own), BySize)
}

// places returns the logarithm of each system's cost in answers, if a new question costs as much as some answers.
func (c Curve) places(set TestSet, question float64) []float64 {
	places := make([]float64, len(c))
	for i, s := range c {
		size := s.sizeOn(set)
		places[i] = math.Log(size.labels + question*size.questions)
	}
	return places
}

// heights returns the weight of each point in the mean height, from lo to hi, of the straight lines between them.
func heights(places []float64, lo, hi float64) []float64 {
	weights := make([]float64, len(places))
	for i := range len(places) - 1 {
		from, to := max(places[i], lo), min(places[i+1], hi)
		if from >= to {
			continue
		}
		along := ((from+to)/2 - places[i]) / (places[i+1] - places[i])
		weights[i] += (1 - along) * (to - from) / (hi - lo)
		weights[i+1] += along * (to - from) / (hi - lo)
	}
	return weights
}

// areaTerms adds up the mean heights of some curves, each with its sign, over the costs that they all cover on a test
// set. It returns nil if on some test set there are none.
func areaTerms(curves []Curve, signs []float64, sets []TestSet, question float64) (terms []term) {
	for _, own := range termsOf(curves[0][0], sets, 1) {
		lo, hi := math.Inf(-1), math.Inf(1)
		places := make([][]float64, len(curves))
		for i, c := range curves {
			places[i] = c.places(own.set, question)
			lo, hi = max(lo, places[i][0]), min(hi, places[i][len(c)-1])
			if !slices.IsSorted(places[i]) {
				return nil
			}
		}
		if lo >= hi {
			return nil
		}
		for i, c := range curves {
			for j, height := range heights(places[i], lo, hi) {
				terms = append(terms, term{c[j], own.set, own.weight * signs[i] * height})
			}
		}
	}
	return terms
}

// Area is the mean height of a curve over the logarithm of its labels, so every doubling counts the same. It is nil
// with one budget or too few seeds.
func (c Curve) Area(sets []TestSet) *stats.Estimate {
	return estimate(areaTerms([]Curve{c}, []float64{1}, sets, 0))
}

// Lead is how much better a curve is than another at equal cost, if a new question costs as much as some answers. It is
// the mean over the costs that both cover, and nil if there are none. Nothing is extrapolated.
func (c Curve) Lead(other Curve, sets []TestSet, question float64) *stats.Estimate {
	sign := Sign(c[0].experiment.Config.Metric)
	return estimate(areaTerms([]Curve{c, other}, []float64{sign, -sign}, sets, question))
}

// SharedLabels returns the fewest and the most labels at which Lead compares two curves at no cost, on any test set.
func (c Curve) SharedLabels(other Curve, sets []TestSet) (fewest, most float64) {
	fewest = math.Inf(1)
	for _, set := range sets {
		fewest = min(fewest, max(c[0].sizeOn(set).labels, other[0].sizeOn(set).labels))
		most = max(most, min(c[len(c)-1].sizeOn(set).labels, other[len(other)-1].sizeOn(set).labels))
	}
	return fewest, most
}

// A BreakEven is the cost of a new question, in answers, at which one curve's lead over another ends.
type BreakEven struct {
	// At is where the lead is first 0 or less. Up to Lo it is clear, and from Hi the other's is. Each is +Inf if that
	// is beyond Limit, the dearest question at which the curves could be compared.
	At, Lo, Hi, Limit float64
}

// BreakEven returns nil if the curves cannot be compared even at no cost. It raises the cost in steps, and takes the
// lead and its interval to be straight between two of them.
func (c Curve) BreakEven(other Curve, sets []TestSet) *BreakEven {
	const dearest = 100
	b := &BreakEven{At: math.Inf(1), Lo: math.Inf(1), Hi: math.Inf(1), Limit: -1}
	ends := [3]*float64{&b.Lo, &b.At, &b.Hi}
	var before [3]float64
	for question := 0.0; question <= dearest && math.IsInf(b.Hi, 1); question += max(0.1, question/10) {
		lead := c.Lead(other, sets, question)
		if lead == nil {
			break
		}
		lo, hi := lead.Interval(1 - Alpha)
		now := [3]float64{lo, lead.Mean, hi}
		for i, end := range ends {
			switch {
			case now[i] > 0 || !math.IsInf(*end, 1):
			case question == 0:
				*end = 0
			default:
				*end = b.Limit + (question-b.Limit)*before[i]/(before[i]-now[i])
			}
		}
		b.Limit, before = question, now
	}
	if b.Limit < 0 {
		return nil
	}
	return b
}

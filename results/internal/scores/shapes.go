package scores

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"runexp/internal/lists"
	"runexp/results/internal/stats"
	"runexp/sampling"
)

// This file takes the answers per question as an axis.

// depthOf orders the strategies that differ only in how many answers they take from a question. It is 0 for any other.
func depthOf(strategy string) int {
	switch strategy {
	case "q2s":
		return 1
	case "q2a":
		return math.MaxInt
	}
	return 2 * sampling.PerQuestion(strategy)
}

// An Axis is a group's systems at one budget, from the widest spread over questions to the narrowest.
type Axis struct {
	Budget  string
	Systems []*System
}

// Axes returns one for each budget, from the smallest. Only a group with a strategy such as 4-each has any. A system is
// left out unless it has as many labels as the first on each data set, since its score would show that too.
func Axes(g *Group) (axes []Axis) {
	if !slices.ContainsFunc(g.Systems, func(s *System) bool { return sampling.PerQuestion(s.Strategy) > 0 }) {
		return nil
	}
	for _, budget := range Budgets(slices.SortedStableFunc(slices.Values(g.Systems), BySize)) {
		systems := lists.Filter(g.Systems, func(s *System) bool { return s.Budget == budget && depthOf(s.Strategy) > 0 })
		slices.SortFunc(systems, func(a, b *System) int { return cmp.Compare(depthOf(a.Strategy), depthOf(b.Strategy)) })
		systems = lists.Filter(systems, func(s *System) bool {
			return slices.EqualFunc(s.Cells, systems[0].Cells, func(a, b *Cell) bool { return len(a.Train) == len(b.Train) })
		})
		if len(systems) > 1 {
			axes = append(axes, Axis{Budget: budget, Systems: systems})
		}
	}
	return axes
}

// AnswersPerQuestion is that of a system's samples as they were drawn, which a question with few answers lowers.
func AnswersPerQuestion(s *System, set TestSet) float64 {
	var total float64
	for _, o := range s.On(set) {
		c := s.cellOf(o)
		total += float64(len(c.Train)) / float64(len(c.TrainedQuestions(c.Corpus)))
	}
	return total / float64(len(s.On(set)))
}

// Best returns the system with the best mean, or nil if one has no score.
func (a Axis) Best(sets []TestSet) *System {
	if slices.ContainsFunc(a.Systems, func(s *System) bool { return len(s.Summarize(sets...).Values) == 0 }) {
		return nil
	}
	merit := func(s *System) float64 { return Sign(s.experiment.Config.Metric) * s.Summarize(sets...).Mean() }
	return slices.MaxFunc(a.Systems, func(x, y *System) int { return cmp.Compare(merit(x), merit(y)) })
}

// Trend is the change in score for each doubling of the answers per question, by least squares on each test set and
// budget, and then averaged. It is nil with too few seeds, or if no axis has samples of different shapes.
func Trend(axes []Axis, sets []TestSet) *stats.Estimate {
	const leastVariance = 0.01 // of the doublings; with less, the strategies drew nearly one shape
	var terms []term
	var used float64
	for _, axis := range axes {
		for _, own := range termsOf(axis.Systems[0], sets, 1) {
			doublings := make([]float64, len(axis.Systems))
			for i, s := range axis.Systems {
				doublings[i] = math.Log2(AnswersPerQuestion(s, own.set))
			}
			mean, variance := stat.PopMeanVariance(doublings, nil)
			if variance < leastVariance {
				continue
			}
			used += own.weight
			for i, s := range axis.Systems {
				slope := (doublings[i] - mean) / variance / float64(len(doublings))
				terms = append(terms, term{s, own.set, own.weight * slope})
			}
		}
	}
	return estimate(averaged(terms, used))
}

// averaged rescales terms that come from test sets with some total weight, so that they make a mean.
func averaged(terms []term, used float64) []term {
	for i, t := range terms {
		terms[i].weight *= factor(t.system.experiment.Config.Metric) / used
	}
	return terms
}

package scores

import (
	"runexp/results/internal/stats"
	"runexp/sampling"
)

// This file prices samples at the config's costs, which it must have.

// Minutes returns the time of annotation behind a system's score on a test set, as the mean over seeds.
func Minutes(s *System, set TestSet) float64 {
	costs, size := s.experiment.Config.Costs, s.sizeOn(set)
	return size.questions*costs.Question.Minutes() + size.labels*costs.Answer.Minutes()
}

// LeadInTime is how much better a curve is than another for the same time of annotation. Curves of one point can be
// compared only at a budget of time. It is nil if they cannot be, or with too few seeds.
func (c Curve) LeadInTime(other Curve, sets []TestSet) *stats.Estimate {
	config := c[0].experiment.Config
	if len(c) > 1 && len(other) > 1 {
		return c.Lead(other, sets, config.Costs.Question.Seconds()/config.Costs.Answer.Seconds())
	}
	budget, err := sampling.ParseBudget(c[0].Budget)
	if err != nil || !budget.IsTime() || c[0].Budget != other[0].Budget {
		return nil
	}
	sign := Sign(config.Metric)
	return estimate(append(termsOf(c[0], sets, sign), termsOf(other[0], sets, -sign)...))
}

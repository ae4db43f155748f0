package scores

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"runexp/internal/metrics"
	"runexp/results/internal/stats"
)

// A Summary has a system's score for each seed that has one, and counts the other seeds.
type Summary struct {
	Values                     []float64
	Seeds                      []int // their places in the config
	Missing, Failed, Undefined int
}

// Mean is over the seeds.
func (s Summary) Mean() float64 { return metrics.Mean(s.Values) }

// Deviation is the standard deviation over the seeds. It needs two.
func (s Summary) Deviation() float64 { return stat.StdDev(s.Values, nil) }

// Summarize takes, for each seed, the weighted mean of some test sets.
func (s *System) Summarize(sets ...TestSet) (sum Summary) {
	if len(sets) == 0 || slices.ContainsFunc(sets, func(set TestSet) bool { return s.On(set) == nil }) {
		return sum
	}
	weights := s.weights(sets)
	for seed := range s.On(sets[0]) {
		var total float64
		var missing, failed, undefined bool
		for i, set := range sets {
			o := s.On(set)[seed]
			missing = missing || o.Confusion == nil
			failed = failed || o.Failed
			undefined = undefined || o.undefined
			total += weights[i] * o.value
		}
		switch {
		case failed:
			sum.Failed++
		case missing:
			sum.Missing++
		case undefined:
			sum.Undefined++
		default:
			sum.Values = append(sum.Values, total)
			sum.Seeds = append(sum.Seeds, seed)
		}
	}
	return sum
}

// weights gives each test set its share of the metric's factor: equal shares, or else by its number of answers.
func (s *System) weights(sets []TestSet) []float64 {
	weights := make([]float64, len(sets))
	for i, set := range sets {
		weights[i] = 1
		if !s.experiment.Config.EqualWeights {
			weights[i] = float64(len(s.On(set)[0].Answers()))
		}
	}
	floats.Scale(factor(s.experiment.Config.Metric)/floats.Sum(weights), weights)
	return weights
}

// Interval returns the 95% bootstrap interval of Summarize's mean, which needs a seed with a score.
func (s *System) Interval(sets ...TestSet) (lo, hi float64) {
	return stats.Interval(s.resample(s.Summarize(sets...).Seeds, sets...))
}

// resample returns the bootstrap of Summarize's mean over some seeds.
func (s *System) resample(seeds []int, sets ...TestSet) []float64 {
	bySeed := make([][]float64, len(seeds))
	for i, seed := range seeds {
		bySeed[i] = make([]float64, stats.Resamples)
		for j, weight := range s.weights(sets) {
			floats.AddScaled(bySeed[i], weight, s.On(sets[j])[seed].resampled)
		}
	}
	draws := s.experiment.seedDraws
	if draws[len(seeds)] == nil {
		draws[len(seeds)] = stats.NewDraws(len(seeds), "seeds")
	}
	return draws[len(seeds)].Mean(bySeed)
}

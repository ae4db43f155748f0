package scores

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/scheme"
	"runexp/results/internal/stats"
)

// This file measures predictions of numeric scores.

// A marking is one question's true and predicted scores.
type marking struct {
	scale            scheme.Scale
	truth, predicted []float64
}

// markings are in the order of o.questions.
func (o *Outcome) markings() []marking {
	all := make([]marking, len(o.Questions))
	byID := map[string]*marking{}
	for i, id := range o.Questions {
		all[i].scale = *o.Corpus.Questions[id].Scale
		byID[id] = &all[i]
	}
	for i, a := range o.Answers() {
		m := byID[a.Question]
		m.truth = append(m.truth, a.Score)
		m.predicted = append(m.predicted, o.Evaluation.Scores[i])
	}
	return all
}

func (m marking) qwk() float64 { return m.confusion().QWK() }

func (m marking) confusion() metrics.Confusion {
	c := metrics.NewConfusion(m.scale.Steps())
	for i := range m.truth {
		c[m.scale.Nearest(m.truth[i])][m.scale.Nearest(m.predicted[i])]++
	}
	return c
}

func (m marking) shares(scores []float64) (shares []float64) {
	for _, score := range scores {
		shares = append(shares, m.scale.Share(score))
	}
	return shares
}

// fromSums measures a statistic that follows from sums over questions. A resample then only has to
// add up its questions' sums, and need not go through their answers.
func (o *Outcome) fromSums(
	draws stats.Draws, sumsOf func(marking) []float64, metric func([]float64) float64,
) (value float64, resampled []float64) {
	var questions [][]float64
	for _, m := range o.markings() {
		questions = append(questions, sumsOf(m))
	}
	total := make([]float64, len(questions[0]))
	for _, sums := range questions {
		floats.Add(total, sums)
	}
	for _, sums := range draws.Sums(questions) {
		resampled = append(resampled, metric(sums))
	}
	return metric(total), resampled
}

// squaredErrors returns n and Σ(x − y)².
func (m marking) squaredErrors() []float64 {
	distance := floats.Distance(m.truth, m.predicted, 2)
	return []float64{float64(len(m.truth)), distance * distance}
}

// qwkSums returns a count of 1 and the question's QWK, or zeros if that is undefined.
func (m marking) qwkSums() []float64 {
	if k := m.qwk(); !math.IsNaN(k) {
		return []float64{1, k}
	}
	return []float64{0, 0}
}

func meanQWKOfSums(sums []float64) float64 {
	count, total := sums[0], sums[1]
	return total / max(count, 1)
}

// moments returns n, Σx, Σy, Σx², Σy² and Σxy.
func (m marking) moments() []float64 {
	x, y := m.shares(m.truth), m.shares(m.predicted)
	return []float64{float64(len(x)), floats.Sum(x), floats.Sum(y), floats.Dot(x, x), floats.Dot(y, y), floats.Dot(x, y)}
}

// correlationOfMoments is Pearson's r, or 0 if either side is constant. gonum's needs the answers themselves.
func correlationOfMoments(moments []float64) float64 {
	n, sumX, sumY := moments[0], moments[1], moments[2]
	xx := moments[3] - sumX*sumX/n
	yy := moments[4] - sumY*sumY/n
	xy := moments[5] - sumX*sumY/n
	if min(xx, yy) < 1e-12*n {
		return 0
	}
	return xy / math.Sqrt(xx*yy)
}

// agreement leaves out what is undefined. The correlations are of shares of each question's scale.
func (o *Outcome) agreement() []Score {
	var all marking
	var trueShares, predictedShares, kappas []float64
	markings := o.markings()
	for _, m := range markings {
		all.truth = append(all.truth, m.truth...)
		all.predicted = append(all.predicted, m.predicted...)
		trueShares = append(trueShares, m.shares(m.truth)...)
		predictedShares = append(predictedShares, m.shares(m.predicted)...)
		kappas = append(kappas, m.qwk())
	}
	scores := []Score{
		{"pearson", metrics.Pearson(trueShares, predictedShares)},
		{"spearman", metrics.Spearman(trueShares, predictedShares)},
		{"rmse", metrics.RMSE(all.truth, all.predicted)},
		{"mean_qwk", metrics.Mean(slices.DeleteFunc(kappas, math.IsNaN))},
		{"accuracy", o.Confusion.Accuracy()},
	}
	if scales := lists.Distinct(markings, func(m marking) scheme.Scale { return m.scale }); len(scales) == 1 {
		all.scale = scales[0]
		scores = append(scores, Score{"qwk", all.qwk()})
	}
	return lists.Filter(scores, func(s Score) bool { return !math.IsNaN(s.Value) })
}

// MeanAgreement has each metric of numeric scores, as the mean over the seeds for which it is defined.
func MeanAgreement(s *System, set TestSet) map[string]float64 {
	bySeed := map[string][]float64{}
	for _, o := range s.Scored(set) {
		if !o.Corpus.Scores {
			return nil
		}
		for _, score := range o.agreement() {
			bySeed[score.Metric] = append(bySeed[score.Metric], score.Value)
		}
	}
	means := map[string]float64{}
	for metric, values := range bySeed {
		means[metric] = metrics.Mean(values)
	}
	return means
}

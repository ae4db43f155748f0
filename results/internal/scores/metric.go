package scores

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/parallel"
	"runexp/results/internal/input"
	"runexp/results/internal/stats"
)

// This file lets any metric of results.csv be the one that is summarized and tested.

// factor is what summaries and differences multiply a metric by. All but RMSE are in points.
func factor(metric string) float64 {
	if metric == "rmse" {
		return 1
	}
	return 100
}

// Sign is that of a difference in a metric which is a gain.
func Sign(metric string) float64 {
	if metric == "rmse" {
		return -1
	}
	return 1
}

// UsualMetric returns the one that is shown for a corpus unless the config names another.
func UsualMetric(config *input.Config, c *input.Corpus) string {
	switch {
	case !c.Scores:
		return "macro_f1"
	case config.QWK:
		return "mean_qwk"
	}
	return "pearson"
}

// metricsOf lists those that results.csv can have for a corpus.
func metricsOf(c *input.Corpus) []string {
	if c.Scores {
		return []string{"pearson", "spearman", "rmse", "mean_qwk", "qwk", "accuracy"}
	}
	all := []string{"macro_f1", "accuracy", "weighted_f1", "macro_f1_seen", "macro_f1_unseen"}
	if slices.Contains(c.Labels, "non_domain") {
		all = append(all, "macro_f1_without_non_domain")
	}
	for _, label := range c.Labels {
		all = append(all, "f1_"+label)
	}
	return all
}

// CheckMetric refuses a metric that none of the data has.
func CheckMetric(e *Experiment) error {
	var all []string
	for _, c := range e.Corpora {
		all = append(all, metricsOf(c)...)
	}
	if e.Config.Metric == "" || slices.Contains(all, e.Config.Metric) {
		return nil
	}
	return fmt.Errorf("report.metric: this data has no metric %q; choose one of %s",
		e.Config.Metric, strings.Join(lists.Distinct(all, func(name string) string { return name }), ", "))
}

// measureChosen replaces each outcome's value and its bootstrap by those of the config's metric.
// It follows the thesis's rule for UD, so that results.csv is the same whatever is shown.
func measureChosen(e *Experiment) {
	metric := e.Config.Metric
	if metric == "" {
		return
	}
	parallel.Map(e.Cells, func(c *Cell) bool {
		for _, o := range c.Outcomes {
			if o.Confusion == nil {
				continue
			}
			scores := c.ScoresOf(o)
			i := slices.IndexFunc(scores, func(s Score) bool { return s.Metric == metric })
			o.undefined = i < 0
			if o.undefined {
				continue
			}
			o.value = scores[i].Value
			o.resampled = resampleMetric(c, o, metric)
		}
		return true
	})
}

// resampleMetric returns the bootstrap of a metric that the outcome has. In a resample, an undefined value is 0.
func resampleMetric(c *Cell, o *Outcome, metric string) []float64 {
	draws := stats.NewDraws(len(o.Questions), o.Corpus.Name, o.Split)
	var values []float64
	switch metric {
	case "pearson":
		_, values = o.fromSums(draws, marking.moments, correlationOfMoments)
	case "mean_qwk":
		_, values = o.fromSums(draws, marking.qwkSums, meanQWKOfSums)
	case "rmse":
		_, values = o.fromSums(draws, marking.squaredErrors, func(s []float64) float64 { return math.Sqrt(s[1] / s[0]) })
	case "spearman":
		var truth, predicted [][]float64
		for _, m := range o.markings() {
			truth = append(truth, m.shares(m.truth))
			predicted = append(predicted, m.shares(m.predicted))
		}
		values = draws.Spearman(truth, predicted)
	case "qwk":
		var questions []metrics.Confusion
		for _, m := range o.markings() {
			questions = append(questions, m.confusion())
		}
		values = draws.Confusions(questions, metrics.Confusion.QWK)
	case "macro_f1_seen", "macro_f1_unseen":
		values = resampleBySeen(c, o, draws, metric == "macro_f1_seen")
	default:
		values = draws.Confusions(o.ByQuestion, func(m metrics.Confusion) float64 { return classMetric(metric, m, o.Corpus) })
	}
	for i, value := range values {
		if math.IsNaN(value) {
			values[i] = 0
		}
	}
	return values
}

func classMetric(metric string, m metrics.Confusion, corpus *input.Corpus) float64 {
	switch metric {
	case "macro_f1":
		return m.MacroF1()
	case "accuracy":
		return m.Accuracy()
	case "weighted_f1":
		return m.WeightedF1()
	case "macro_f1_without_non_domain":
		return macroF1WithoutNonDomain(m)
	}
	return m.F1(slices.Index(corpus.Labels, strings.TrimPrefix(metric, "f1_")))
}

// macroF1WithoutNonDomain is what the official scorer gives for SciEntsBank UA and UQ.
func macroF1WithoutNonDomain(m metrics.Confusion) float64 {
	return (m.F1(0) + m.F1(1) + m.F1(2) + m.F1(3)) / 4
}

// resampleBySeen counts only the questions that the cell has trained on, or only the others.
// A resample that has none of them keeps the outcome's own value.
func resampleBySeen(c *Cell, o *Outcome, draws stats.Draws, seen bool) []float64 {
	trained := c.TrainedQuestions(c.Corpus)
	questions := slices.Clone(o.ByQuestion)
	for i, id := range o.Questions {
		if trained[id] != seen {
			questions[i] = metrics.NewConfusion(len(o.Corpus.Labels))
		}
	}
	return draws.Confusions(questions, func(m metrics.Confusion) float64 {
		if m.Total() == 0 {
			return o.value
		}
		return m.MacroF1()
	})
}

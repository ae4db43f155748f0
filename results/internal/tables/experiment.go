package tables

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// An experiment is a scored one, with what every table and figure needs to word it.
type experiment struct {
	*scores.Experiment
	names     names
	unit      unit
	tests     []*scores.PairedTest
	marked    []*scores.PairedTest // those against the baseline
	contests  []contest
	published map[citation]float64 // empty unless the config asks for them
}

func newExperiment(scored *scores.Experiment) *experiment {
	c := scored.Config
	e := &experiment{Experiment: scored, names: names(c.Names), unit: unitOf(c.Metric), tests: scores.Compare(scored)}
	e.marked = lists.Filter(e.tests, func(c *scores.PairedTest) bool { return c.Topic == scores.BaselineTopic })
	e.contests = contests(scored)
	if c.Published && !c.OnValidation && (c.Metric == "" || c.Metric == "macro_f1") {
		e.published, _ = readPublished()
	}
	return e
}

// metric names what the tables show.
func (e *experiment) metric() string {
	names := lists.Distinct(e.Corpora, func(c *input.Corpus) string {
		return metricTitle(cmp.Or(e.Config.Metric, scores.UsualMetric(e.Config, c)))
	})
	return strings.ReplaceAll(strings.Join(names, " or "), " × 100 or ", " or ")
}

// titled puts the metric at the start of a sentence.
func (e *experiment) titled(format string) string {
	metric := e.metric()
	return fmt.Sprintf(format, strings.ToUpper(metric[:1])+metric[1:])
}

// metricTitle returns "" for a name that is no metric.
func metricTitle(metric string) string {
	if label, ok := strings.CutPrefix(metric, "f1_"); ok {
		return "F1 of " + label + " × 100"
	}
	return map[string]string{
		"macro_f1":                    "macro-F1 × 100",
		"macro_f1_seen":               "macro-F1 on seen questions × 100",
		"macro_f1_unseen":             "macro-F1 on unseen questions × 100",
		"macro_f1_without_non_domain": "macro-F1 without non_domain × 100",
		"weighted_f1":                 "weighted F1 × 100",
		"accuracy":                    "accuracy × 100",
		"pearson":                     "Pearson's r × 100",
		"spearman":                    "Spearman's rho × 100",
		"qwk":                         "QWK × 100",
		"mean_qwk":                    "QWK by question × 100",
		"rmse":                        "RMSE",
	}[metric]
}

// label names a system among all of an experiment's.
func (e *experiment) label(s *scores.System) string {
	if len(e.Groups) == 1 {
		return e.names.sample(s)
	}
	return e.names.group(s.Group) + " at " + e.names.sample(s)
}

// labelled is label for a row of a table.
func (e *experiment) labelled(t *table.Table, s *scores.System, sets ...scores.TestSet) string {
	return e.label(s) + e.labelsUsed(t, s, sets...)
}

// labelsUsed words the labels behind a system's score on some test sets, if the config asks for them.
func (e *experiment) labelsUsed(t *table.Table, s *scores.System, sets ...scores.TestSet) string {
	if !e.Config.ShowLabels || s == nil || s.Variant.UnknownLabels {
		return ""
	}
	t.Note("In braces: the labels used, as the mean over seeds. " +
		"They are the sample, any validation sets that it has, and those of any earlier stage.")
	return fmt.Sprintf(" {%.0f}", math.Round(scores.MeanLabels(s, sets...)))
}

// scoreCells returns a cell for each system, with the best in bold.
func (e *experiment) scoreCells(t *table.Table, systems []*scores.System, sets ...scores.TestSet) []table.Cell {
	cells := make([]table.Cell, len(systems))
	shown := map[int]float64{} // of the systems that have one
	best := math.Inf(-1)
	for i, s := range systems {
		sum := s.Summarize(sets...)
		cells[i] = e.summaryCell(t, s, sets)
		if len(sum.Values) > 0 {
			shown[i] = scores.Sign(e.Config.Metric) * e.unit.shown(sum.Mean())
			best = max(best, shown[i])
		}
	}
	for i, points := range shown {
		cells[i].Bold = len(shown) > 1 && points == best
	}
	e.noteSummaries(t, sets)
	return cells
}

// summaryCell has a system's score, with the published figure and the labels used beside it.
func (e *experiment) summaryCell(t *table.Table, s *scores.System, sets []scores.TestSet) table.Cell {
	cell := table.Cell{Text: e.unit.summary(s.Summarize(sets...))}
	if cell.Text == "" {
		return cell
	}
	cell.Aside = mark(e, t, s, sets)
	cite(e, t, &cell, s, sets...)
	cell.Aside += e.labelsUsed(t, s, sets...)
	if s.Cells[0].Members != nil {
		t.Note(ensembleNote)
	}
	return cell
}

// noteSummaries explains how to read the scores on some test sets.
func (e *experiment) noteSummaries(t *table.Table, sets []scores.TestSet) {
	if e.Config.OnValidation {
		t.Note(onValidation)
	}
	if len(e.Config.Seeds) > 1 {
		t.Note("Mean ± standard deviation over %d seeds.", len(e.Config.Seeds))
	}
	if slices.ContainsFunc(sets, func(set scores.TestSet) bool { return set.Thesis }) {
		t.Note("† The thesis's rule, which selects on the test set: the higher UD score of the UA and UQ winners. " +
			"Plain UD is the UQ winner's.")
	}
}

const onValidation = "The scores are on the whole validation sets, and no test set was read. " +
	"Selection used other answers, cut from the rest."

const ensembleNote = "An ensemble averages the stored probabilities of all seeds, and uses all their labels. " +
	"It is one system, so its deviation is 0 and its intervals leave out the seeds."

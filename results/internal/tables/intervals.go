package tables

import (
	"slices"

	"runexp/internal/table"
	"runexp/results/internal/scores"
	"runexp/results/internal/stats"
)

func intervalTable(e *experiment) *table.Table {
	t := table.New(e.titled("%s with intervals"), "System", "Data", "Test").
		Numbers("", "Mean", "Deviation", "Seeds", "Questions").Numbers("95% interval", "from", "to")
	for _, s := range e.Systems() {
		for _, set := range s.TestSets {
			if s.On(set) != nil && (!set.Thesis || s.HasThesisRule(set)) {
				addIntervalRow(e, t, s, set)
			}
		}
	}
	noteBootstrap(t)
	return t
}

func addIntervalRow(e *experiment, t *table.Table, s *scores.System, set scores.TestSet) {
	label := e.labelled(t, s, set)
	sum := s.Summarize(set)
	if len(sum.Values) == 0 {
		t.Add(label, e.names.data(set.Data), splitName(set), e.unit.summary(sum), "", 0)
		return
	}
	deviation := ""
	if len(sum.Values) > 1 {
		deviation = e.unit.format(sum.Deviation())
	}
	questions := len(s.On(set)[sum.Seeds[0]].Questions)
	lo, hi := s.Interval(set)
	t.Add(label, e.names.data(set.Data), splitName(set), e.unit.format(sum.Mean()), deviation, len(sum.Values), questions,
		e.unit.format(lo), e.unit.format(hi))
}

func foldsTable(e *experiment) *table.Table {
	t := table.New(e.titled("%s over the folds, with 95%% intervals"), "System", "Data").
		Numbers("Folds' mean", "Score", "from", "to").Numbers("Pooled predictions", "Score", "from", "to")
	if e.Config.OnValidation { // the folds' validation sets share questions
		return t
	}
	for _, v := range scores.CrossValidations(e.Experiment) {
		labels := []any{e.label(v.System), e.names.data(v.Pooled.Data)}
		t.Add(slices.Concat(labels, withInterval(e, v.System, v.Folds...), withInterval(e, v.System, v.Pooled))...)
	}
	t.Note("The folds' mean scores each fold by itself, as Table 8 and the paired tests do. " +
		"The pooled score takes a seed's predictions of all folds as one test set.")
	e.noteSummaries(t, nil)
	noteBootstrap(t)
	return t
}

// withInterval returns a system's score on some test sets, and the two ends of its interval.
func withInterval(e *experiment, s *scores.System, sets ...scores.TestSet) []any {
	sum := s.Summarize(sets...)
	if len(sum.Values) == 0 {
		return []any{e.unit.summary(sum), "", ""}
	}
	lo, hi := s.Interval(sets...)
	return []any{e.unit.summary(sum), e.unit.format(lo), e.unit.format(hi)}
}

func noteBootstrap(t *table.Table) {
	t.Note("Intervals are percentiles of %d bootstrap resamples of each test set's questions and of the seeds. "+
		"With fewer than %d seeds or %d questions they are too narrow.",
		stats.Resamples, scores.EnoughSeeds, scores.EnoughQuestions)
}

package tables

import (
	"fmt"

	"runexp/internal/scheme"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

const agreeing = "A score counts as right at the true step, or within a tenth of the scale of it."

// coverageTable covers each group's largest budget, for the first seed that has scores. It leaves out the systems
// that have no run of their own.
func coverageTable(e *experiment) *table.Table {
	const title = "Accuracy × 100 by the share of answers left to the machine, the most confident first"
	t := table.New(title, "System", "Data", "Test")
	for _, share := range scheme.Shares() {
		t.Numbers("", fmt.Sprintf("%.0f%%", 100*share))
	}
	for _, g := range e.Groups {
		for _, s := range g.Largest() {
			for _, set := range scores.Plain(g.TestSets) {
				addCoverage(e, t, s, set)
			}
		}
	}
	return t
}

func addCoverage(e *experiment, t *table.Table, s *scores.System, set scores.TestSet) {
	scored := s.Scored(set)
	if len(scored) == 0 || scored[0].Run == nil {
		return
	}
	cuts := scheme.Cuts(scored[0].Verdicts())
	if len(cuts) == 0 {
		return
	}
	values := []any{e.labelled(t, s, set), e.names.data(set.Data), splitName(set)}
	for _, share := range scheme.Shares() {
		values = append(values, percent(scheme.CutAt(cuts, share).Accuracy))
	}
	t.Add(values...)
	if scored[0].Corpus.Scores {
		t.Note(agreeing)
	}
}

// validationCoverage returns the accuracy on some graded answers against the share left to the machine.
func validationCoverage(verdicts []scheme.Verdict, numeric bool) *table.Table {
	title := fmt.Sprintf("Accuracy against the share left to the machine, on %d validation answers", len(verdicts))
	t := table.New(title).Numbers("", "Share", "Accuracy", "Least confidence")
	cuts := scheme.Cuts(verdicts)
	for _, share := range scheme.Shares() {
		c := scheme.CutAt(cuts, share)
		t.Add(percent(c.Share)+"%", percent(c.Accuracy)+"%", fmt.Sprintf("%.3f", c.Confidence))
	}
	if numeric {
		t.Note(agreeing)
	}
	return t.Distinct()
}

package tables

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file says how many answers a grader left without a grade.

func countsAnyAsWrong(e *scores.Experiment) bool {
	counts := func(o *scores.Outcome) bool { return o.Evaluation != nil && len(o.Evaluation.CountedWrong) > 0 }
	return slices.ContainsFunc(e.Cells, func(c *scores.Cell) bool { return slices.ContainsFunc(c.Outcomes, counts) })
}

// withUngraded adds a table of the answers without a grade, if there are any, and a note to each table of scores.
func withUngraded(e *experiment, tables []namedTable) []namedTable {
	counts := scores.UngradedOf(e.Experiment)
	if len(counts) == 0 {
		return tables
	}
	t := table.New("Test answers that got no grade, over all seeds", "Variant", "Sample", "Data", "Test", "They were").
		Numbers("", "No grade", "Answers")
	for _, c := range counts {
		t.Add(e.names.group(c.System.Group), e.names.sample(c.System), e.names.data(c.TestSet.Data), splitName(c.TestSet),
			treatment(c), c.Count, c.Answers)
	}
	note := ungradedNote(e, counts)
	for _, other := range tables {
		if !slices.Contains([]string{"table1", "table4", "table5", "table6"}, other.file) { // which have no scores
			other.Note("%s", note)
		}
	}
	return append(tables, namedTable{Table: t, file: "ungraded", headline: true})
}

func treatment(u scores.Ungraded) string {
	if u.CountedWrong {
		return "counted as wrong"
	}
	return "given a failing grade"
}

func ungradedNote(e *experiment, counts []scores.Ungraded) string {
	nameOf := func(u scores.Ungraded) string { return e.names.group(u.System.Group) }
	var parts []string
	for _, name := range lists.Distinct(counts, nameOf) {
		own := lists.Filter(counts, func(u scores.Ungraded) bool { return nameOf(u) == name })
		total := 0
		for _, u := range own {
			total += u.Count
		}
		parts = append(parts, fmt.Sprintf("%d of %s, %s", total, name, treatment(own[0])))
	}
	return "Missing or refused predictions, over all test sets, samples and seeds: " + strings.Join(parts, "; ") + "."
}

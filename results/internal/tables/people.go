package tables

import (
	"fmt"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file has the rows that set two people's agreement beside the systems' scores.

// A humanAgreement is that of two people on the test set in some column.
type humanAgreement struct {
	scores.HumanAgreement
	column int
}

func (h humanAgreement) pair() string { return h.Person + " against " + h.Against }

func humanAgreements(e *experiment, sets []scores.TestSet) (all []humanAgreement) {
	for column, set := range sets {
		for _, h := range scores.HumanAgreements(e.Experiment, set) {
			all = append(all, humanAgreement{h, column})
		}
	}
	return all
}

// addPeople adds a row for each pair of people to the table of systems, which has so many test sets.
func addPeople(e *experiment, t *table.Table, agreements []humanAgreement, sets int) {
	for _, pair := range lists.Distinct(agreements, humanAgreement.pair) {
		values := []any{pair, "two people", ""}
		texts := make([]string, sets)
		for _, h := range lists.Filter(agreements, func(h humanAgreement) bool { return h.pair() == pair }) {
			texts[h.column] = e.unit.format(h.Value)
		}
		for _, text := range texts {
			values = append(values, text)
		}
		t.Add(values...)
	}
	if len(agreements) == 0 {
		return
	}
	t.Note(`A row of "two people" scores one person against the other, while the systems are scored against %s.`,
		describeUsualGrade(agreements))
	for _, h := range agreements {
		if h.Partial {
			t.Note("Two people are compared only on the answers that both have graded.")
		}
	}
}

// describeUsualGrade says how far the usual grade is the two people's mean. In Mohler's exams it often is not.
func describeUsualGrade(agreements []humanAgreement) string {
	var answers, means int
	for _, h := range agreements {
		answers += h.Answers
		means += h.Means
	}
	switch means {
	case 0:
		return "the data's usual grade"
	case answers:
		return "their mean, which is easier to agree with"
	}
	return fmt.Sprintf("the data's usual grade, which is their mean for %d%% of the answers", 100*means/answers)
}

package quiz

import (
	"cmp"
	"fmt"
	"slices"

	"runexp/internal/answersheet"
	"runexp/internal/scheme"
)

// ToGrade has all that training needs but the grades, under the usual names.
func ToGrade(answers []*answersheet.Answer, spec scheme.Spec) (header []string, rows [][]string) {
	references := 1
	var hasMax, hasMin bool
	for _, a := range answers {
		references = max(references, len(a.Question.References))
		if scale := cmp.Or(a.Question.Scale, spec.Scale); scale != nil {
			hasMax = true
			hasMin = hasMin || scale.Min != 0
		}
	}
	header = []string{"answer_id", "question_id", "question", "reference"}
	for i := 2; i <= references; i++ {
		header = append(header, fmt.Sprint("reference_", i))
	}
	header = append(header, "answer", "grade")
	if hasMax {
		header = append(header, "max_score")
	}
	if hasMin {
		header = append(header, "min_score")
	}
	for _, a := range answers {
		q := a.Question
		padded := make([]string, references)
		copy(padded, q.References)
		var highest, lowest string
		if scale := cmp.Or(q.Scale, spec.Scale); scale != nil {
			highest, lowest = scheme.Text(scale.Max), scheme.Text(scale.Min)
		}
		row := slices.Concat([]string{a.ID, q.ID, q.Text}, padded, []string{a.Text, "", highest, lowest})
		rows = append(rows, row[:len(header)])
	}
	return header, rows
}

package layout

import (
	"slices"
	"strings"
)

// d2l is D2L Brightspace's attempt details.
func d2l() platform {
	return platform{
		name:     "D2L",
		required: []string{"Q #", "Q Text", "Answer"},
		columns: map[string]string{
			"question_id": "Q #", "question": "Q Text", "answer": "Answer", "grade": "Score", "max_score": "Out Of",
		},
		answerColumn:   d2lAnswerColumn,
		unmarkedIsZero: true,
		hasHTML:        true,
	}
}

// d2lAnswerColumn leaves out the questions that have a row for each option or blank. What a student typed for a
// short answer (SA) is under "Answer Match".
func d2lAnswerColumn(cell func(name string) string) string {
	kind := cell("Q Type")
	isOption := slices.Contains([]string{"checked", "unchecked"}, strings.ToLower(cell("Answer Match")))
	switch {
	case kind == "SA":
		return "Answer Match"
	case isOption || slices.Contains([]string{"MC", "TF", "T/F", "M-S", "MAT", "ORD", "LIK", "MSA", "FIB"}, kind):
		return ""
	}
	return "Answer"
}

package plan

import (
	"fmt"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestScoringOnValidationKeepsTheSizeOfAShapeThatNoLongerFits(t *testing.T) {
	d := course("a", between(0, 30)...)
	const sets = "data.sets = ['a']\n"
	usual := Must(drawConfig(t, CurrentRules, sets+"sampling.budgets = [0]", d))(t).Corpora[0]
	questions := questionsOf(usual.Set(usual.Pool))
	shaped := func(questions int) string {
		return sets + fmt.Sprintf(`sampling.budgets = ["10%%"]
			sampling.strategies = ["q2s", "diverse", "margin"]
			sampling.shapes.a.q2s = {"10%%" = "%dx2"}
			`, questions)
	}
	const onValidation = "data.score_on = 'validation'"

	for _, c := range Must(drawConfig(t, CurrentRules, shaped(questions)+onValidation, d))(t).Cells {
		Equal(t, "answers of "+c.Strategy, len(c.Train.Answers), 2*questions)
		Equal(t, "questions of "+c.Strategy, questionsOf(c.Train), questions-1)
	}
	const note = "too few questions for the shape"
	Equal(t, "notes", strings.Count(notesOf(t, CurrentRules, shaped(questions)+onValidation, d), note), 1)
	Equal(t, "notes on a shape that fits", strings.Count(notesOf(t, CurrentRules, shaped(3)+onValidation, d), note), 0)
	Fails(t, Err(drawConfig(t, CurrentRules, shaped(questions+1), d)), "set another shape")
}

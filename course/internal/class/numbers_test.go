package class

import (
	"testing"

	"runexp/internal/lists"
	test "runexp/internal/testenv"
)

// verdicts returns each answer's grade, or "flagged". The model by itself takes every answer for correct.
func (c *testClass) verdicts() []string {
	return lists.Map(c.questions[0].Answers, func(a *Answer) string {
		if r := c.Result(a); r.Flag == "" {
			return r.Label
		}
		return "flagged"
	})
}

func TestAGradeOfANumberReachesItsOtherSpellings(t *testing.T) {
	c := openOne(t, twoWay(), "0.5", "1/2 => correct", "0.25 => incorrect", "0,5", ".50", "1/4", "0,25", "0.75")
	test.Equal(t, "grades", c.verdicts()[2:], []string{"correct", "correct", "incorrect", "incorrect", "flagged"})
	r := c.Result(c.Answer("q0.4"))
	test.Equal(t, "the source and the evidence", []any{r.By, r.Nearest[0].Text}, []any{Machine, "0.25"})
}

func TestSpellingsThatWereToldApartAreLeftToTheTeacher(t *testing.T) {
	c := openOne(t, twoWay(), "3/4", "1/2 => correct", "2/4 => incorrect", "0.25 => incorrect", "0,5", "1/4")
	test.Equal(t, "by two grades", c.verdicts()[3:], []string{"flagged", "flagged"})
	c = openOne(t, twoWay(), "1/2", "0.5 => incorrect", "0.25 => correct", "2/4", "1/4")
	test.Equal(t, "from the reference", c.verdicts()[2:], []string{"flagged", "flagged"})

	quiz := quizOf(twoWay(), sheetQuestion{"1/2", []string{"1/2 => correct", "3 => incorrect", "0.5"}})
	quiz.Setup.Questions["q0"] = QuestionSetup{Text: "Write 50% as a fraction.", References: []string{"1/2"}}
	test.Equal(t, "by the question", open(t, quiz, new(fakeModel)).verdicts()[2], "flagged")
}

func TestEachValueIsAskedForOnce(t *testing.T) {
	c := openOne(t, twoWay(), "0.5", "0.5", "1/2", "0,5", "2", "2.0", "7")
	values := lists.Distinct(c.Queue(3), func(a *Answer) string { return a.variant.wording.Value })
	test.Equal(t, "values among the first three", len(values), 3)
}

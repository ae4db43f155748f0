package class

import (
	"testing"

	"runexp/grader"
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
	c := openOne(t, twoWay(), "0.5", "1/2 => correct", "0.25 => incorrect", "0,5", ".5", "1/4", "0,25", "0.75")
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
	c := openOne(t, twoWay(), "0.5", "0.5", "1/2", "0,5", "2.5", "5/2", "7")
	values := lists.Distinct(c.Queue(3), func(a *Answer) string { return a.variant.wording.Number.Value })
	test.Equal(t, "values among the first three", len(values), 3)
}

func TestAWayToWriteANumberThatMayTellMoreIsFlagged(t *testing.T) {
	for _, row := range [][3]string{ // the reference, a correct answer, and one with its value that may be wrong
		{"2.50 cm", "2.50 cm", "2.5 cm"},
		{"0.1 mol", "0.1 mol", "0.1000 mol"},
		{"4", "4", "4.0"},
		{"3/8", "3/8", "6/16"},
		{"24", "24", "144/6"},
		{"120/80", "120/80", "1.5"},
		{"7/2", "7/2", "3 1/2"},
		{"x = 2 or x = 5", "x = 2,5", "x = 2.5"},
		{"The rod is about 2.50 cm long", "It is about 2.50 cm in length", "It is about 2.5 cm in length"},
		{"0.5", "0.5", "three sixths"},
		{"0 or 1", "0,1", "0.1"},
		{"1,4", "1,4", "7/5"},
		{"3e8", "3e8", "30e7"},
	} {
		c := openOne(t, twoWay(), row[0], row[1]+" => correct", "no idea => incorrect", row[2])
		test.Equal(t, row[2]+" after "+row[1], c.verdicts()[2], "flagged")
	}
}

func TestOnlyTheBestGradeShowsThatAFormDoesNotCount(t *testing.T) {
	answers := []string{"2.50 => correct", "3 => incorrect", "3.0 => incorrect", "2,50", "2.5000", "10/4"}
	c := openOne(t, twoWay(), "2.5", answers...)
	test.Equal(t, "before", c.verdicts()[3:], []string{"correct", "flagged", "flagged"})
	c = openOne(t, twoWay(), "2.5", append(answers, "2.5 => correct")...)
	test.Equal(t, "after", c.verdicts()[3:6], []string{"correct", "correct", "flagged"})

	c = openOne(t, twoWay(), "2.5", "2.5 => correct", "0.25 => incorrect", "2/8")
	r := c.Result(c.Answer("q0.2"))
	test.Equal(t, "the suggestion", []any{r.Label, r.Flag}, []any{"incorrect", Respelled})
}

func TestAGradeThatMayBeForTheFormReachesNoOtherSpelling(t *testing.T) {
	for _, reference := range []string{"x = 3/4", "The chance is 3/4", ""} {
		c := openOne(t, nil, reference, "0.75 => 1", "2 => 0", "3/4")
		test.Equal(t, reference, c.verdicts()[2], "flagged")
	}
	quiz := quizOf(twoWay(), sheetQuestion{"0.75", []string{"0.75 => correct", "3 => incorrect", "0,75", ".75"}})
	quiz.Setup.Questions["q0"] = QuestionSetup{Text: "What does this Python code show?", References: []string{"0.75"}}
	test.Equal(t, "in code", open(t, quiz, new(fakeModel)).verdicts()[2:], []string{"flagged", "flagged"})
}

func TestGradesOfNumbersLowerNoThreshold(t *testing.T) {
	unsure := &fakeModel{change: func(_ grader.Answer, _ *TrainingSet, p *grader.Prediction) { p.Confidence = 0.7 }}
	answers := []string{"1/2 => correct", "3 => incorrect", "it depends on the coin", "0.5", "0,5", ".5", "½", "5e-1"}
	c := open(t, quizOf(twoWay(), sheetQuestion{"0.5", answers}), unsure)
	test.Equal(t, "flags", []Reason{c.Flag(c.Answer("q0.2")), c.Flag(c.Answer("q0.3"))}, []Reason{Unsure, ""})
}

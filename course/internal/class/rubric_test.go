package class

import (
	"errors"
	"testing"

	"runexp/internal/scheme"
	test "runexp/internal/testenv"
)

// openOutOf has four answers that are unlike each other.
func openOutOf(t *testing.T, most float64) *testClass {
	c := openOne(t, nil, "", unlike(0), unlike(1), unlike(2), unlike(3))
	test.Check(t, c.confirm(c.outOf(most)))
	return c
}

func (c *testClass) outOf(most float64) Setup {
	return Setup{Questions: map[string]QuestionSetup{"q0": {Scale: scheme.Scale{Max: most, Step: 1}}}}
}

// putItem gives the item with some id new points, or adds one for an id of 0.
func (c *testClass) putItem(id int, text string, points float64) int {
	return test.Must(c.PutItem(Item{ID: id, Question: "q0", Text: text, Points: points}, c.ItemVersion(id)))(c.t)
}

func TestChangingAnItemChangesEveryAnswerThatHasIt(t *testing.T) {
	c := openSmall(t)
	item := Item{Question: "q0", Text: "Say where", Points: -1}
	item.ID = test.Must(c.PutItem(item, 0))(t)
	c.give(c.at(0), "", item.ID)
	c.give(c.at(1), "1", item.ID)
	c.give(c.at(2), "2")
	test.Equal(t, "grades", c.handGrades(), []string{"2 Say where", "1 Say where", "2"})

	item.Points, item.Text = -2.5, "Where?"
	test.Must(c.PutItem(item, c.ItemVersion(item.ID)))(t)
	test.Equal(t, "changed", c.handGrades(), []string{"0.5 Where?", "0 Where?", "2"})
	test.Equal(t, "the machine must learn", c.IsBehind(c.Questions()...), true)
	test.Equal(t, "a stale change", errors.Is(test.Err(c.PutItem(item, 1)), ErrConflict), true)

	item.Removed = true
	test.Must(c.PutItem(item, c.ItemVersion(item.ID)))(t)
	test.Equal(t, "removed", c.handGrades(), []string{"3", "2", "2"})
	test.Equal(t, "the rubric", c.Rubric(c.Question("q0")), nil)
}

func TestCorrectingAnItemsSignCorrectsEveryScore(t *testing.T) {
	c := openOutOf(t, 5)
	vague := c.putItem(0, "Vague", 2)
	c.give(c.at(0), "", vague)
	c.give(c.at(1), "", vague)
	c.give(c.at(2), "5", vague) // which is what the rubric gives
	c.putItem(vague, "Vague", -2)
	c.give(c.at(3), "", vague)
	test.Equal(t, "grades", c.handGrades(), []string{"3 Vague", "3 Vague", "3 Vague", "3 Vague"})
}

func TestTheQuestionSaysWhichWayPointsCount(t *testing.T) {
	c := openOutOf(t, 10)
	gap, unit := c.putItem(0, "Gap", 4), c.putItem(0, "Unit", -1)
	c.give(c.at(0), "", gap)
	c.give(c.at(1), "", unit)
	c.give(c.at(2), "", gap, unit)
	c.give(c.at(3), "6", gap)
	test.Equal(t, "down", c.handGrades(), []string{"10 Gap", "9 Unit", "10 Gap; Unit", "6 Gap"})
	test.Check(t, c.SetCountsUp("q0", true))
	test.Equal(t, "up", c.handGrades(), []string{"4 Gap", "0 Unit", "3 Gap; Unit", "6 Gap"})
	test.Equal(t, "the machine must learn", c.IsBehind(c.Questions()...), true)

	test.Fails(t, c.SetCountsUp("q7", true), "no such question")
	test.Fails(t, test.Err(c.PutItem(Item{Question: "q0", Text: " "}, 0)), "needs a comment")
	test.Fails(t, test.Err(c.PutItem(Item{Question: "q7", Text: "Why?"}, 0)), "no such rubric item")
}

func TestAnotherScaleSaysBeforehandWhatItDoesToTheGrades(t *testing.T) {
	c := openOutOf(t, 10)
	unit := c.putItem(0, "Unit", -1)
	c.give(c.at(0), "", unit)
	c.give(c.at(1), "8", unit)
	c.give(c.at(2), "8")
	c.give(c.at(3), "2", unit)
	test.Equal(t, "of the same scale", test.Must(c.Effects(c.outOf(10)))(t), map[string]Effect{})
	test.Equal(t, "of a shorter one", test.Must(c.Effects(c.outOf(5)))(t)["q0"], Effect{Same: 1, Changed: 1, Unfit: 2})
	test.Equal(t, "of classes", test.Must(c.Effects(Setup{Classes: twoWay()}))(t)["q0"], Effect{Unfit: 4})
	test.Check(t, c.confirm(c.outOf(5)))
	test.Equal(t, "no score is cut to fit", c.handGrades(), []string{"4 Unit", "none", "none", "2 Unit"})
}

func TestOneCommentForSeveralAnswersKeepsWhatEachHas(t *testing.T) {
	c := openOutOf(t, 5)
	unit := c.putItem(0, "Unit", -3)
	c.give(c.at(0), "", unit)
	own := c.grading(c.at(1), "2")
	own.Comment = "See me"
	test.Must(c.Grade(own))(t)
	for range 2 {
		g := Grading{Grade: "2", Comment: "Page 7", Adds: true}
		for place := range 3 {
			g.Answers = append(g.Answers, c.grading(c.at(place), "").Answers...)
		}
		test.Must(c.Grade(g))(t)
	}
	c.putItem(unit, "Unit", -1)
	test.Equal(t, "grades", c.handGrades(), []string{"4 Unit; Page 7", "2 See me; Page 7", "2 Page 7", "none"})
}

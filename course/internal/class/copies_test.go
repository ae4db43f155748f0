package class

import (
	"testing"

	test "runexp/internal/testenv"
)

// groupOf returns the keys in an answer's group, a list for each text.
func (c *testClass) groupOf(a *Answer) (keys [][]string) {
	for _, copies := range c.Group(a) {
		keys = append(keys, keysOf(copies))
	}
	return keys
}

func keysOf(answers []*Answer) (keys []string) {
	for _, a := range answers {
		keys = append(keys, a.Key)
	}
	return keys
}

func TestAGroupHasEachTextOnceWithItsCopies(t *testing.T) {
	c := openOne(t, nil, "CO", "CO", "Co", "CO.", "CO", "co", " CO ", "CO2", "CO.")
	test.Equal(t, "the group", c.groupOf(c.at(3)), [][]string{{"q0.3", "q0.0", "q0.5"}, {"q0.2", "q0.7"}})
	c.give(c.at(2), "2")
	test.Equal(t, "a graded answer", c.groupOf(c.at(2)), [][]string{{"q0.2"}})
	test.Equal(t, "without the text that has a grade", c.groupOf(c.at(0)), [][]string{{"q0.0", "q0.3", "q0.5"}})
}

func TestAPersonsGradeReachesCopiesWhateverTheMachineSays(t *testing.T) {
	c := openOne(t, twoWay(), "Aa", "Aa => correct", "aa => incorrect", "aa", "aa.", "Aa")
	test.Equal(t, "an exact copy", c.outcomeOf(c.at(2)), outcome{Copy, "incorrect", ""})
	test.Equal(t, "one with a full stop", c.outcomeOf(c.at(3)), outcome{Copy, "incorrect", ""})
	test.Equal(t, "counts", c.total(), Counts{Hand: 2, Copies: 3})
	test.Equal(t, "the next", c.Next(c.Question("q0"), nil, true), nil)
}

func TestCopiesThatWereGradedDifferentlyAreFlagged(t *testing.T) {
	c := openOne(t, twoWay(), "Aa", "aa => correct", "aa => incorrect", "aa", "aa.")
	test.Equal(t, "flags", []Reason{c.Flag(c.at(0)), c.Flag(c.at(2)), c.Flag(c.at(3))}, []Reason{"", Disputed, Disputed})
	c.give(c.at(0), "incorrect")
	test.Equal(t, "once they agree", c.outcomeOf(c.at(2)), outcome{Copy, "incorrect", ""})
}

func TestAnExactCopysGradeComesBeforeThatOfTheWording(t *testing.T) {
	c := openOne(t, twoWay(), "", "It is polar. => correct", "it is polar => incorrect", "it is polar", "It is polar")
	test.Equal(t, "an exact copy", c.outcomeOf(c.at(2)), outcome{Copy, "incorrect", ""})
	test.Equal(t, "neither's", c.Flag(c.at(3)), Disputed)
}

func TestATextThatIsTakenOutOfItsGroupNeedsAPersonWithAllItsCopies(t *testing.T) {
	c := openOne(t, twoWay(), "", "It is polar", "IT IS POLAR", "IT IS POLAR", "it is polar.", "no idea => incorrect")
	g := c.grading(c.at(0), "correct")
	g.Apart = []string{"q7.0"}
	test.Fails(t, test.Err(c.Grade(g)), "no such answer")
	g.Apart = []string{c.at(1).Key}
	test.Must(c.Grade(g))(t)
	c.update()
	test.Equal(t, "flags", []Reason{c.Flag(c.at(1)), c.Flag(c.at(2)), c.Flag(c.at(3))}, []Reason{SetApart, SetApart, ""})
	test.Equal(t, "the next group", c.groupOf(c.Next(c.Question("q0"), nil, false)), [][]string{{"q0.1", "q0.2"}})
	c.give(c.at(1), "incorrect")
	test.Equal(t, "its copy", c.outcomeOf(c.at(2)), outcome{Copy, "incorrect", ""})
	test.Equal(t, "the group's", c.outcomeOf(c.at(3)), outcome{Copy, "correct", ""})
}

func TestAGradeReachesNoCopyToAnotherQuestion(t *testing.T) {
	first, second := sheetQuestion{"yes", []string{"yes => correct"}}, sheetQuestion{"no", []string{"yes"}}
	c := open(t, quizOf(twoWay(), first, second), new(fakeModel))
	test.Equal(t, "counts", c.total(), Counts{Hand: 1, Remaining: 1})
}

func TestAnotherClassesGradeReachesCopies(t *testing.T) {
	quiz := quizOf(twoWay(), sheetQuestion{"x > 3", []string{"x < 3", "x <= 3"}})
	quiz.Questions[0].Examples = []*Answer{{Text: "x < 3", Grade: "incorrect"}}
	c := open(t, quiz, new(fakeModel))
	test.Equal(t, "the copy", c.outcomeOf(c.at(0)), outcome{Copy, "incorrect", ""})
	test.Equal(t, "counts", c.total(), Counts{Copies: 1, Remaining: 1})
}

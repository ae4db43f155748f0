package class

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runexp/internal/scheme"
	test "runexp/internal/testenv"
)

func openSmall(t *testing.T, entries ...Entry) *testClass {
	q := sheetQuestion{"There is a gap.", []string{"There is a gap.", "there is a  gap", "it is red"}}
	return open(t, quizOf(nil, q), new(fakeModel), entries...)
}

func (c *testClass) handGrades() (grades []string) {
	for _, a := range c.AllQuestions()[0].Answers {
		line := "none"
		if hand := a.Hand(); hand != nil {
			line = strings.TrimSpace(hand.Label + " " + hand.Feedback())
		}
		grades = append(grades, line)
	}
	return grades
}

func (c *testClass) confirm(s Setup) error {
	_, version := c.Setup()
	defer c.update()
	return c.Confirm(s, version)
}

func TestGradesOutlastAnotherScheme(t *testing.T) {
	c := openSmall(t)
	c.give(c.at(0), "3")
	test.Fails(t, c.confirm(Setup{Classes: []string{"good", "Good"}}), "different classes")
	test.Check(t, c.confirm(Setup{Classes: []string{"good", " poor"}}))
	test.Equal(t, "as classes", c.handGrades(), []string{"none", "none", "none"})
	test.Fails(t, test.Err(c.Grade(c.grading(c.at(2), "fair"))), "none of good, poor")
	test.Check(t, c.confirm(Setup{}))
	test.Equal(t, "as points again", c.handGrades(), []string{"3", "none", "none"})
	test.Fails(t, test.Err(c.Grade(c.grading(c.at(2), "4"))), "no score from 0 to 3")
	test.Equal(t, "a stale setup", errors.Is(c.Confirm(Setup{}, 0), ErrConflict), true)
	skipped := QuestionSetup{Scale: scheme.Scale{Max: 3, Step: 1}, Skipped: true}
	test.Fails(t, c.confirm(Setup{Questions: map[string]QuestionSetup{"q0": skipped}}), "at least one question")
}

func TestAGradeCountsOnlyWhileItsAnswerHasThatWording(t *testing.T) {
	const flat, indented = "for x in xs:\n  t += x\nprint(t)", "for x in xs:\n  t += x\n  print(t)"
	c := openOne(t, nil, "", flat, "it is red")
	c.give(c.at(0), "3")
	c.give(c.at(1), "0")
	newer := open(t, quizOf(nil, sheetQuestion{"", []string{indented, "It is red."}}), c.model, c.entries...)
	test.Equal(t, "grades", newer.handGrades(), []string{"none", "0"})
	test.Equal(t, "absent", newer.AbsentGrades(), 1)
}

func TestAGradeThatIsNotSavedTakesNoEffect(t *testing.T) {
	c := openSmall(t)
	c.Save = func(Entry) error { return errors.New("the disk is full") }
	test.Fails(t, test.Err(c.Grade(c.grading(c.at(0), "3"))), "the disk is full")
	test.Equal(t, "grades", c.handGrades(), []string{"none", "none", "none"})
	test.Equal(t, "the version", c.Version(c.at(0)), 0)
}

func TestTwoTabsUndoAndRestartsLoseNoGrade(t *testing.T) {
	type change struct {
		entry  int
		grades []string // after it
	}
	type tab struct {
		seen [3]int // versions
		last int    // entry
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := openSmall(t)
		history := []change{{entry: -1, grades: c.handGrades()}}
		var tabs [2]tab
		for range 60 {
			own, place, latest := &tabs[random.IntN(2)], random.IntN(3), history[len(history)-1]
			switch random.IntN(6) {
			case 0:
				c = openSmall(t, c.entries...)
			case 1:
				test.Equal(t, "undone", test.Err(c.Undo(own.last)) == nil, own.last == latest.entry)
				if own.last == latest.entry {
					history = history[:len(history)-1]
				}
			default:
				a, grades := c.at(place), slices.Clone(latest.grades)
				grades[place] = fmt.Sprint(random.IntN(3))
				isFresh := own.seen[place] == c.Version(a)
				entry, err := c.Grade(Grading{Answers: []Seen{{a.Key, own.seen[place]}}, Grade: grades[place]})
				test.Equal(t, "refused", errors.Is(err, ErrConflict), !isFresh)
				own.seen[place] = c.Version(a)
				if isFresh {
					history = append(history, change{entry, grades})
				}
			}
			own.last = max(history[len(history)-1].entry, 0)
			test.Equal(t, "grades", c.handGrades(), history[len(history)-1].grades)
		}
	}
}

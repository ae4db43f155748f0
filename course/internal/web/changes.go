package web

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"runexp/course/internal/class"
	"runexp/internal/wording"
)

// This file takes the teacher's changes, and says what each has done.

// A changeReply confirms that a change is on disk.
type changeReply struct {
	Status status `json:"status"`
	// Words say what was done. They are "" if that was nothing new.
	Words string `json:"words"`
	// Rescored counts the hand grades that changed with it, if it was no grading.
	Rescored int `json:"rescored"`
	// Entry is the change. After an undo it is the one that was taken back, so that the page can keep what was typed.
	Entry    class.Entry `json:"entry"`
	Replaced class.Entry `json:"replaced"`
}

// A lastStep is what an undo would take back.
type lastStep struct {
	Entry int    `json:"entry"`
	Words string `json:"words"`
}

func replyTo(step *class.Step, words string, now status) changeReply {
	reply := changeReply{Status: now, Words: words, Entry: step.Done, Replaced: step.Replaced}
	reply.Entry.Audit = nil // it has the machine's grades, which the teacher must not see
	return reply
}

// changing makes a change of the class a call.
func changing[In any](change func(*class.Class, In) error) func(*openQuiz, In) (changeReply, error) {
	return func(z *openQuiz, in In) (changeReply, error) {
		c := z.Class
		before, grades := c.LastStep(), handGrades(c)
		if err := change(c, in); err != nil {
			return changeReply{}, err
		}
		step := c.LastStep()
		if step == nil || before != nil && step.Number == before.Number {
			return changeReply{Status: z.status()}, nil
		}
		reply := replyTo(step, describe(c, step), z.status())
		reply.Rescored = countRescored(grades, handGrades(c))
		return reply, nil
	}
}

type gradeCall struct {
	class.Grading
	// Next asks for a card in the same reply, since a second call would wait while the machine learns.
	Next *cardCall `json:"next"`
}

type gradeReply struct {
	changeReply
	Next *card `json:"next"`
}

func (z *openQuiz) grade(call gradeCall) (reply gradeReply, err error) {
	if _, err := z.Class.Grade(call.Grading); err != nil {
		return reply, err
	}
	step := z.Class.LastStep()
	reply.changeReply = replyTo(step, describe(z.Class, step), z.status())
	if call.Next != nil {
		next, _ := z.card(*call.Next) // the grade is saved, whatever comes next
		reply.Next = &next
	}
	return reply, nil
}

func (z *openQuiz) undo(last lastStep) (changeReply, error) {
	c := z.Class
	words, grades := "", handGrades(c)
	if step := c.LastStep(); step != nil {
		words = describe(c, step)
	}
	step, err := c.Undo(last.Entry)
	if err != nil {
		return changeReply{}, err
	}
	reply := replyTo(step, words, z.status())
	if step.Done.Grades == nil {
		reply.Rescored = countRescored(grades, handGrades(c))
	}
	return reply, nil
}

func countRescored(before, after []*class.HandGrade) (n int) {
	for i, hand := range after {
		if labelOf(hand) != labelOf(before[i]) {
			n++
		}
	}
	return n
}

// handGrades has nil for an answer with none.
func handGrades(c *class.Class) (all []*class.HandGrade) {
	for _, q := range c.AllQuestions() {
		for _, a := range q.Answers {
			all = append(all, a.Hand())
		}
	}
	return all
}

func labelOf(hand *class.HandGrade) string {
	if hand == nil {
		return ""
	}
	return hand.Label
}

// describe words the last step so that it can follow "Saved" or "Undo".
func describe(c *class.Class, step *class.Step) string {
	switch e := step.Done; {
	case e.Grades != nil:
		return describeGrades(c, e.Grades)
	case e.Item != nil && e.Item.Removed:
		return "the removal of the item " + quote(e.Item.Text)
	case e.Item != nil && step.Replaced.Item.Removed:
		return "the new item " + quote(e.Item.Text)
	case e.Item != nil:
		return "the change to the item " + quote(e.Item.Text)
	case slices.Contains(slices.Collect(maps.Values(e.CountsUp)), true):
		return "the change to counting points up"
	case e.CountsUp != nil:
		return "the change to counting points down"
	case e.Setup != nil:
		return "the changes to the questions"
	case e.Target > 0:
		return "the agreement of " + class.Percent(e.Target)
	case e.Gradebook != nil:
		return "the choices for the gradebook"
	case e.StopAudit:
		return "the stop of the audit"
	case e.Learn:
		return "the machine’s learning from the audit"
	}
	return "the start of the audit"
}

func describeGrades(c *class.Class, records []class.GradeRecord) string {
	first := c.Answer(records[0].Answer)
	label := labelOf(first.Hand())
	differs := func(r class.GradeRecord) bool { return labelOf(c.Answer(r.Answer).Hand()) != label }
	grade := "the grade " + label
	if slices.ContainsFunc(records, differs) {
		grade = "the grades"
	}
	if len(records) == 1 {
		return fmt.Sprintf("%s for %s", grade, quote(first.Text))
	}
	return fmt.Sprintf("%s for %d answers like %s", grade, len(records), quote(first.Text))
}

// quote isolates a text's direction from that of the sentence round it.
func quote(text string) string { return "“\u2068" + wording.Shorten(text, 40) + "\u2069”" }

func withNoArguments(change func(*class.Class) error) func(*class.Class, struct{}) error {
	return func(c *class.Class, _ struct{}) error { return change(c) }
}

func confirm(c *class.Class, form setupForm) error { return c.Confirm(form.setup(), form.Version) }

func putItem(c *class.Class, call itemCall) error {
	_, err := c.PutItem(call.Item, call.Version)
	return err
}

type countsUpCall struct {
	Question string `json:"question"`
	Up       bool   `json:"up"`
}

func setCountsUp(c *class.Class, call countsUpCall) error {
	return c.SetCountsUp(call.Question, call.Up)
}

func setTarget(c *class.Class, target float64) error {
	if target < 0.5 || target > 1 {
		return errors.New("the agreement must be from 50% to 100%")
	}
	return c.SetTarget(target)
}

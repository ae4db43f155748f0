// Package class is the grading of one quiz: a person's grades and the machine's, the answer to grade next, the flags
// and the audit. It knows no file and no HTTP, so the command line, the page and replay all grade alike.
//
// Every change is an Entry. The machine works on a Task, which is a copy of what it needs, so a caller may go on
// grading meanwhile. Nothing else here is safe for concurrent use.
package class

import (
	"cmp"
	"errors"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// ErrConflict is wrapped when a change rests on something that has changed since the caller saw it.
var ErrConflict = errors.New("changed in another tab")

// A Quiz is what a class starts from.
type Quiz struct {
	Questions []*Question
	// Setup holds until an entry gives another.
	Setup Setup
	Rules Rules
}

// Rules say how far the machine's confidence can be trusted.
type Rules struct {
	// Learns says that the machine is fitted to the class's grades, and gives calibrated probabilities and evidence.
	// One that does not is checked on those grades.
	Learns bool
	// Trained says that it has learned from other grades. If it does not learn, Validation then checks it.
	Trained    bool
	Validation []scheme.Verdict
	// Threshold, unless it is nil, is the least confidence of an unflagged grade, whatever the target.
	Threshold *float64
}

// A Question is a quiz's, with its answers that are not blank. The class fills in the unexported fields.
type Question struct {
	Key, ID string
	Answers []*Answer
	// Examples are answers of another class that a person has graded. Their grades reach copies in this one.
	Examples []*Answer

	setup    QuestionSetup
	asked    *grader.Question // as the machine gets it
	numeric  wording.Numeric  // of its setup
	variants []*variant
	read     int // variants that the machine has read
	fitted   int // the version of the training set that their opinions rest on
	// improved counts the times that the machine has come to know it better, and consulted is that count at its last task.
	improved, consulted int
}

// An Answer is a student's.
type Answer struct {
	// Key stays the same in a newer export. ID is the one that sheets show.
	Key, ID       string
	Text, Student string
	// Grade and Feedback are a person's, from the sheet. An entry's replace them.
	Grade, Feedback string
	// Flagged says that an earlier grading left it for a person, who has not seen to it.
	Flagged bool
	// MissedTarget, if it is above 0, is that of an audit which an earlier grading of it missed.
	MissedTarget float64

	question *Question
	variant  *variant
	hand     *HandGrade // nil if no person has graded it, or the grade does not fit the setup
	heldOut  bool       // its grade is an audit's, and the machine does not learn from it
	draw     *Draw      // nil unless the last audit could have drawn it
}

// Question returns the one that it answers.
func (a *Answer) Question() *Question { return a.question }

// Hand returns a person's grade of this very answer, or nil.
func (a *Answer) Hand() *HandGrade { return a.hand }

// Wording is equal for a question's answers that are the same.
func (a *Answer) Wording() string { return a.variant.wording.Key }

// Setup returns how the question is graded now.
func (q *Question) Setup() QuestionSetup { return q.setup }

// Scale is nil unless the grades are scores.
func (q *Question) Scale() *scheme.Scale { return q.asked.Scale }

// A Class is a quiz that is being graded.
type Class struct {
	// Save, unless it is nil, gets each entry first. An entry that it refuses takes no effect.
	Save func(Entry) error

	quiz      Quiz
	ledger    *ledger
	steps     []Step      // that can be undone, the last at the end
	questions []*Question // those that are not skipped
	answers   map[string]*Answer
	// sample, unless it is nil, has the only answers to grade, in their order.
	sample []*Answer

	version   int          // rises with each change that the machine should learn from
	training  *TrainingSet // of that version; nil until a task needs it
	threshold threshold
	improving bool // see SetImproving

	audit *audit // the last; nil if there has been none
	// missed is the last target that an audit has missed, or 0. After a miss, only an audit that passes vouches for the
	// machine's grades.
	missed float64
}

// New returns a class after some entries. It takes over the quiz's questions.
func New(quiz Quiz, entries []Entry) *Class {
	c := &Class{quiz: quiz, ledger: newLedger(), answers: map[string]*Answer{}}
	for _, q := range quiz.Questions {
		q.findCopies()
		for _, a := range q.Answers {
			c.answers[a.Key] = a
		}
	}
	c.recallSheetsMiss()
	for _, e := range entries {
		c.record(e)
	}
	c.applySetup()
	c.refreshAudit()
	return c
}

// commit saves an entry, and only then lets it take effect.
func (c *Class) commit(e Entry) error {
	if c.Save != nil {
		if err := c.Save(e); err != nil {
			return err
		}
	}
	teaches := c.record(e)
	switch {
	case e.Setup != nil && teaches:
		c.applySetup()
	case e.Item != nil:
		c.resolve(c.Question(e.Item.Question))
	case e.Grades != nil:
		teaches = c.resolveGraded(e) || teaches
	case teaches:
		c.resolve(c.quiz.Questions...)
	}
	if teaches {
		c.retrain()
	} else {
		c.setThreshold()
	}
	c.refreshAudit()
	return nil
}

// record adds an entry to the ledger, the audit and the steps. It reports whether the machine has anything to learn
// from it.
func (c *Class) record(e Entry) (teaches bool) {
	step := Step{Number: c.ledger.entries + 1, Done: e, audit: c.snapshotAudit(e)}
	c.recordAudit(e)
	teaches = e.Setup != nil && c.changesSetup(e.Setup) || e.Item != nil && c.ledger.changesPoints(*e.Item) ||
		e.Learn || e.CountsUp != nil
	step.Replaced = c.ledger.add(e)
	for _, r := range e.Grades {
		teaches = c.recordBlind(r, e.Undoes != 0) || teaches
	}
	for _, key := range e.Apart {
		if a := c.answers[key]; a != nil {
			a.variant.apart = true
		}
	}
	if teaches && c.audit != nil {
		c.audit.earlier = true
	}
	if e.Undoes != 0 {
		return c.popStep(e.Undoes) || teaches
	}
	if e.Setup == nil || teaches { // confirming the same setup again is nothing to undo
		c.pushStep(step)
	}
	return teaches
}

func (c *Class) retrain() {
	c.version++
	c.training = nil
}

// applySetup gives each question its setup, and starts the machine's work afresh.
func (c *Class) applySetup() {
	c.questions = nil
	for _, q := range c.quiz.Questions {
		q.setup = c.setupOf(q.Key)
		q.numeric = wording.NumericOf(q.setup.Text, q.setup.References)
		q.asked = &grader.Question{ID: q.ID, Text: q.setup.Text, References: q.setup.References, Scale: c.scaleOf(q.Key)}
		if !q.setup.Skipped {
			c.questions = append(c.questions, q)
		}
	}
	c.resolve(c.quiz.Questions...)
	c.ForgetMachine()
}

// ForgetMachine drops all that the machine has said, so that every answer needs a person until it has spoken again.
func (c *Class) ForgetMachine() {
	for _, q := range c.quiz.Questions {
		q.read = 0
		for _, v := range q.variants {
			v.opinion = nil
		}
	}
	c.improving = false
	c.retrain()
	c.setThreshold()
}

// Questions returns those that are graded, and AllQuestions the skipped ones too.
func (c *Class) Questions() []*Question { return c.questions }

// AllQuestions returns the quiz's.
func (c *Class) AllQuestions() []*Question { return c.quiz.Questions }

// Question returns nil for an unknown key.
func (c *Class) Question(key string) *Question {
	for _, q := range c.quiz.Questions {
		if q.Key == key {
			return q
		}
	}
	return nil
}

// Answer returns nil for an unknown key.
func (c *Class) Answer(key string) *Answer { return c.answers[key] }

// Rules returns the quiz's.
func (c *Class) Rules() Rules { return c.quiz.Rules }

// Classes is nil if the grades are scores.
func (c *Class) Classes() []string { return cmp.Or(c.ledger.setup, &c.quiz.Setup).Classes }

// Labels returns the grades that some questions can get: the classes, or the steps of their scales.
func (c *Class) Labels(questions ...*Question) []string {
	if classes := c.Classes(); classes != nil {
		return classes
	}
	return scheme.StepsOf(scalesOf(questions))
}

func scalesOf(questions []*Question) []scheme.Scale {
	return lists.Distinct(questions, func(q *Question) scheme.Scale { return q.setup.Scale })
}

func (q *Question) references() (all []*wording.Wording) {
	for _, text := range q.setup.References {
		all = append(all, wording.Of(text))
	}
	return all
}

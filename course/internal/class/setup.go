package class

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file has what a teacher says of a whole quiz: its classes or scales, its references, the target and
// the gradebook.

// maxText is the most bytes in a text that a teacher types.
const maxText = 64 << 10

// setupOf falls back on the quiz's own for a question that the teacher has not seen yet.
func (c *Class) setupOf(question string) QuestionSetup {
	if chosen := c.ledger.setup; chosen != nil {
		if s, known := chosen.Questions[question]; known {
			return s
		}
	}
	return c.quiz.Setup.Questions[question]
}

// scaleOf is nil if the grades are classes.
func (c *Class) scaleOf(question string) *scheme.Scale {
	if c.Classes() != nil {
		return nil
	}
	return new(c.setupOf(question).Scale)
}

// Setup returns the one that the teacher confirmed last, or nil, and its version.
func (c *Class) Setup() (*Setup, int) { return c.ledger.setup, c.ledger.setupVersion }

// Confirm replaces the setup of some version. Questions that it leaves out keep theirs.
func (c *Class) Confirm(given Setup, version int) error {
	if version != c.ledger.setupVersion {
		return fmt.Errorf("the questions were %w; reload the page to see them", ErrConflict)
	}
	s, err := c.complete(given)
	if err != nil {
		return err
	}
	return c.commit(Entry{Setup: s})
}

// complete checks a setup, and fills in the questions that it leaves out.
func (c *Class) complete(given Setup) (*Setup, error) {
	classes, err := checkClasses(given.Classes)
	if err != nil {
		return nil, err
	}
	s := Setup{Classes: classes, Questions: map[string]QuestionSetup{}}
	if c.ledger.setup != nil { // it may have questions that this export lacks
		maps.Copy(s.Questions, c.ledger.setup.Questions)
	}
	for i, q := range c.quiz.Questions {
		own, isGiven := given.Questions[q.Key]
		if !isGiven {
			own = q.setup
		}
		own.References = lists.Filter(own.References, func(text string) bool { return strings.TrimSpace(text) != "" })
		if err := own.check(); err != nil {
			return nil, fmt.Errorf("question %d: %w", i+1, err)
		}
		s.Questions[q.Key] = own
	}
	if !slices.ContainsFunc(c.quiz.Questions, func(q *Question) bool { return !s.Questions[q.Key].Skipped }) {
		return nil, errors.New("choose at least one question to grade")
	}
	return &s, nil
}

// An Effect counts what another scale or other classes would do to a question's hand grades.
type Effect struct {
	Same    int `json:"same"`
	Changed int `json:"changed"`
	// Unfit grades would be kept, but would not count.
	Unfit int `json:"unfit"`
}

// Effects returns those of a setup, by the keys of the questions whose grades it touches. It changes nothing.
func (c *Class) Effects(given Setup) (map[string]Effect, error) {
	s, err := c.complete(given)
	if err != nil {
		return nil, err
	}
	effects := map[string]Effect{}
	for _, q := range c.quiz.Questions {
		next := gradeScheme{classes: s.Classes, countsUp: c.CountsUp(q)}
		if s.Classes == nil {
			next.scale = new(s.Questions[q.Key].Scale)
		}
		if reflect.DeepEqual(next, c.schemeOf(q.Key)) {
			continue
		}
		for _, a := range lists.Filter(q.Answers, func(a *Answer) bool { return a.hand != nil }) {
			effect := effects[q.Key]
			switch hand := c.handGrade(a, next); {
			case hand == nil:
				effect.Unfit++
			case hand.Label != a.hand.Label:
				effect.Changed++
			default:
				effect.Same++
			}
			effects[q.Key] = effect
		}
	}
	return effects, nil
}

// checkClasses returns them without the spaces round them, or nil for scores.
func checkClasses(given []string) (classes []string, err error) {
	if given == nil {
		return nil, nil
	}
	for _, class := range given {
		class = strings.TrimSpace(class)
		if class != "" {
			classes = append(classes, class)
		}
	}
	if len(classes) < 2 || len(classes) > scheme.MaxClasses || len(lists.Distinct(classes, scheme.Fold)) < len(classes) {
		return nil, fmt.Errorf("give from 2 to %d different classes, with commas between them", scheme.MaxClasses)
	}
	return classes, nil
}

func (q QuestionSetup) check() error {
	tooLong := func(text string) bool { return len(text) > maxText }
	switch {
	case tooLong(q.Text) || slices.ContainsFunc(q.References, tooLong):
		return fmt.Errorf("a text may have at most %d bytes", maxText)
	case q.Scale.Step <= 0:
		return errors.New("the step between two scores must be above 0")
	}
	return q.Scale.Check()
}

// changesSetup reports whether a setup says anything new.
func (c *Class) changesSetup(s *Setup) bool {
	for key, q := range s.Questions {
		before := c.setupOf(key)
		if q.Text != before.Text || q.Skipped != before.Skipped || !slices.Equal(q.References, before.References) {
			return true
		}
	}
	return c.changesGrades(s)
}

// changesGrades reports whether a setup has other classes than the present one, or another scale for a question.
func (c *Class) changesGrades(s *Setup) bool {
	if !slices.Equal(s.Classes, c.Classes()) {
		return true
	}
	for key, q := range s.Questions {
		if before := c.scaleOf(key); before != nil && before.Step > 0 && *before != q.Scale {
			return true
		}
	}
	return false
}

// Gradebook returns what the teacher chose last.
func (c *Class) Gradebook() Gradebook { return c.ledger.gradebook }

// SetGradebook keeps choices, so that a second download has the same totals.
func (c *Class) SetGradebook(g Gradebook) error {
	if reflect.DeepEqual(g, c.ledger.gradebook) {
		return nil
	}
	return c.commit(Entry{Gradebook: &g})
}

// Target returns the share of the machine's unflagged grades that should be right.
func (c *Class) Target() float64 { return c.ledger.target }

// SetTarget takes a share above 0.
func (c *Class) SetTarget(target float64) error {
	if target > 0 && target <= 1 {
		return c.commit(Entry{Target: target})
	}
	return errors.New("the agreement must be above 0%, and at most 100%")
}

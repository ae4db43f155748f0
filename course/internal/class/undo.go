package class

import (
	"fmt"
	"slices"
)

// This file takes back the last entry, whatever it was. An undo is itself an entry, so it outlasts a restart.

// A Step is an entry that can be undone.
type Step struct {
	Number int
	// Replaced has the values that Done replaced. A new rubric item replaces a removed one.
	Done, Replaced Entry

	audit auditSnapshot
}

// An auditSnapshot is the audit as it was before an entry. Its grades are not in it, since their own steps undo them.
type auditSnapshot struct {
	last    *audit
	state   audit
	missed  float64
	heldOut []*Answer // only before an entry that may release them
}

func (c *Class) snapshotAudit(before Entry) auditSnapshot {
	s := auditSnapshot{last: c.audit, missed: c.missed}
	if c.audit == nil {
		return s
	}
	s.state = *c.audit
	if before.Learn || before.Setup != nil {
		for _, a := range c.answers {
			if a.heldOut {
				s.heldOut = append(s.heldOut, a)
			}
		}
	}
	return s
}

func (c *Class) restoreAudit(s auditSnapshot) {
	if c.audit != s.last {
		c.setAudit(s.last)
	}
	if s.last != nil {
		*s.last = s.state
	}
	c.missed = s.missed
	for _, a := range s.heldOut {
		a.heldOut = true
	}
}

func (c *Class) pushStep(step Step) {
	isFirstSetup := step.Done.Setup != nil && step.Replaced.Setup == nil
	if step.Done.OpensSheet || isFirstSetup {
		c.steps = nil
		return
	}
	c.steps = append(c.steps, step)
}

// popStep reports whether the machine must forget what the step let it learn. In journals before version 3, an undo
// may skip later steps. Those cannot be undone afterwards.
func (c *Class) popStep(number int) (teaches bool) {
	last := c.LastStep()
	if last == nil || last.Number != number {
		c.steps = nil
		return false
	}
	c.steps = c.steps[:len(c.steps)-1]
	c.restoreAudit(last.audit)
	return last.Done.Learn
}

// LastStep returns the one that Undo would take back, or nil.
func (c *Class) LastStep() *Step {
	if len(c.steps) == 0 {
		return nil
	}
	step := c.steps[len(c.steps)-1]
	// The teacher may have deleted a damaged line, such as one that opened another sheet.
	if slices.ContainsFunc(step.Done.Grades, func(r GradeRecord) bool { return c.answers[r.Answer] == nil }) {
		return nil
	}
	return &step
}

// Undo takes back the last step, if it has some number.
func (c *Class) Undo(number int) (*Step, error) {
	last := c.LastStep()
	if last == nil || last.Number != number {
		return nil, fmt.Errorf("the quiz was %w, so that is no longer the last thing done", ErrConflict)
	}
	e := last.Replaced
	e.Undoes = number
	return last, c.commit(e)
}

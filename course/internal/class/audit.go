package class

import (
	"cmp"
	"errors"
	"slices"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/rng"
)

// This file has the audit: a person grades the machine's answers in random order, without seeing its grades, until it
// is clear whether they reach the target. Hand grades that the machine asked for cannot serve, since it asks for the
// hard ones.

// An audit is one that a class has begun.
type audit struct {
	*Tally
	number  int
	blind   map[string]bool // the answers that were graded for it
	groups  map[int]bool    // of the draws that were graded for it
	stopped bool
	blocked bool // its next draw cannot be graded for it, so later ones would be no random sample
	earlier bool // the machine has learned since
	closed  bool // its finding can no longer change
	// missedBefore is the last target that an earlier audit missed, or 0.
	missedBefore float64

	finding Finding
}

// PlanAudit returns an audit of the answers that the machine is sure enough of, without starting it.
func (c *Class) PlanAudit(seed int64) *Audit {
	var population []*Answer
	for _, q := range c.questions {
		population = append(population, lists.Filter(q.Answers, c.isAuditable)...)
	}
	plan := &Audit{Target: c.Target()}
	groups := map[*variant]int{}
	for _, a := range rng.Order(population, idOf, seed, "audit") {
		v := a.variant
		d := Draw{Answer: a.Key, Question: a.question.Key, Label: v.opinion.Label, Score: v.opinion.Score}
		if v.count > 1 || len(v.mates()) > 1 {
			groups[v.first()] = cmp.Or(groups[v.first()], len(groups)+1)
			d.Group = groups[v.first()]
		}
		plan.Draws = append(plan.Draws, d)
	}
	return plan
}

// isAuditable reports whether an answer has a grade that the machine is sure enough of.
func (c *Class) isAuditable(a *Answer) bool {
	return c.sourceOf(a) == Machine && c.flagBeforeAudit(a) == ""
}

// AuditObstacle returns why StartAudit would refuse, or nil.
func (c *Class) AuditObstacle() error {
	switch last := c.audit; {
	case c.isAuditing():
		return errors.New("an audit is under way")
	case c.canResume():
		return nil
	case last != nil && c.isAsAudited():
		return errors.New("nothing has changed since the last audit, so another would say no more")
	case c.IsBehind(c.questions...):
		return errors.New("the machine is still at work; try again in a moment")
	case c.IsImproving():
		return errors.New("the stronger model is still reading, and may change the grades that an audit would check")
	}
	for _, q := range c.questions {
		if slices.ContainsFunc(q.Answers, c.isAuditable) {
			return nil
		}
	}
	return errors.New("no answer is left to the machine, so there is nothing to check")
}

func (c *Class) canResume() bool {
	last := c.audit
	return last != nil && last.stopped && last.finding.Verdict == Undecided && c.isAsAudited()
}

// isAsAudited reports whether a new audit would have the last one's target and answers.
func (c *Class) isAsAudited() bool {
	last := c.audit
	return !last.earlier && !last.blocked && last.Target == c.Target() && last.Population == 0
}

// StartAudit goes on with one that was stopped, if nothing has changed since. Else it begins a new one.
func (c *Class) StartAudit() error {
	if err := c.AuditObstacle(); err != nil {
		return err
	}
	if c.canResume() {
		return c.commit(Entry{ResumeAudit: true})
	}
	seed := 1
	if c.audit != nil {
		seed += c.audit.number
	}
	return c.commit(Entry{Audit: c.PlanAudit(int64(seed))})
}

// StopAudit leaves the audit undecided.
func (c *Class) StopAudit() error {
	if !c.isAuditing() {
		return errors.New("no audit is under way")
	}
	return c.commit(Entry{StopAudit: true})
}

// HeldOut counts the audits' grades that the machine has not learned from.
func (c *Class) HeldOut() (n int) {
	for _, q := range c.questions {
		n += len(lists.Filter(q.Answers, func(a *Answer) bool { return a.heldOut }))
	}
	return n
}

// Learn ends the audit, and lets the machine learn from all that were graded for one.
func (c *Class) Learn() error {
	if c.HeldOut() == 0 {
		return errors.New("the machine has learned from all of your grades already")
	}
	return c.commit(Entry{Learn: true})
}

// recordAudit takes an entry before the ledger does.
func (c *Class) recordAudit(e Entry) {
	voids := e.Setup != nil && c.changesGrades(e.Setup)
	last := c.audit
	if last != nil && (e.Audit != nil || e.Learn || voids) {
		c.closeAudit()
	}
	switch {
	case e.Audit != nil:
		c.beginAudit(e.Audit)
	case last == nil:
	case e.StopAudit, e.ResumeAudit:
		last.stopped = e.StopAudit
	case voids, e.Learn:
		for _, a := range c.answers {
			a.heldOut = false
		}
		if voids {
			last.finding.Verdict = Void
		}
	}
}

func (c *Class) beginAudit(plan *Audit) {
	next := &audit{Tally: plan.Begin(), number: 1, blind: map[string]bool{}}
	if c.audit != nil {
		next.number += c.audit.number
		next.missedBefore = c.missed
	}
	c.setAudit(next)
}

// setAudit takes nil for none.
func (c *Class) setAudit(last *audit) {
	c.audit = last
	for _, a := range c.answers {
		a.draw = nil
	}
	if last == nil {
		return
	}
	for i, d := range last.Draws {
		if a := c.answers[d.Answer]; a != nil {
			a.draw = &last.Draws[i]
		}
	}
}

func (c *Class) closeAudit() {
	c.refreshAudit()
	c.audit.closed = true
}

// recordBlind holds out an audit's grade. It reports whether the record is one for the machine to learn from.
func (c *Class) recordBlind(r GradeRecord, isUndo bool) (teaches bool) {
	a := cmp.Or(c.answers[r.Answer], new(Answer))
	wasHeldOut := a.heldOut
	switch {
	case c.audit == nil:
	case r.Blind && !isUndo:
		c.audit.blind[r.Answer] = true
		a.heldOut = true
	case !r.IsGrade():
		delete(c.audit.blind, r.Answer)
		a.heldOut = false
	}
	return !wasHeldOut && !a.heldOut
}

// refreshAudit works out the finding from the entries alone, so that it is the same with any export of the quiz.
func (c *Class) refreshAudit() {
	last := c.audit
	if last == nil || last.closed {
		return
	}
	last.finding = Finding{Verdict: Undecided, Target: last.Target}
	if len(last.Draws) > 0 {
		last.finding = last.Find(last.blind, c.outcome)
	}
	c.missed = last.missedBefore
	if last.finding.Verdict == Missed {
		c.missed = last.Target
	}

	last.groups = map[int]bool{}
	for _, d := range last.Draws {
		if d.Group != 0 && last.blind[d.Answer] {
			last.groups[d.Group] = true
		}
	}
	last.blocked = false
	if next := last.finding.Drawn; next < len(last.Draws) && last.finding.Verdict == Undecided {
		last.blocked = !c.canDraw(c.answers[last.Draws[next].Answer])
	}
}

func (c *Class) outcome(d Draw, answer string) (right, known bool) {
	s := c.schemeOf(d.Question)
	hand := c.interpret(c.ledger.grades[answer], s)
	return hand != nil && Agrees(grader.Grade{Label: d.Label}, *hand, s.scale), hand != nil
}

// isAuditing reports whether an audit is under way.
func (c *Class) isAuditing() bool { return len(c.AuditQueue(1)) > 0 }

// canDraw takes nil for an answer that this export of the quiz lacks.
func (c *Class) canDraw(a *Answer) bool {
	return a != nil && a.hand == nil && !a.question.setup.Skipped
}

// awaitsAudit reports whether an audit may yet draw an answer. Only a copy that was graded for the audit spares it.
func (c *Class) awaitsAudit(a *Answer) bool {
	return c.canDraw(a) && a.draw != nil && c.audit.isOpen() && !c.audit.groups[a.draw.Group]
}

func (a *audit) isOpen() bool {
	return !a.closed && !a.stopped && !a.blocked && a.finding.Verdict == Undecided
}

// IsBlind reports whether the teacher must not see the machine's grade of an answer.
func (c *Class) IsBlind(a *Answer) bool { return c.sample != nil || c.awaitsAudit(a) }

// AuditQueue returns up to n answers that the audit draws next, no two of them the same. It is empty if none is open.
func (c *Class) AuditQueue(n int) []*Answer {
	if c.audit == nil || !c.audit.isOpen() {
		return nil
	}
	var queue []*Answer
	queued := map[int]bool{} // groups
	for _, d := range c.audit.Draws {
		if len(queue) == n {
			break
		}
		if a := c.answers[d.Answer]; c.awaitsAudit(a) && !queued[d.Group] {
			queued[d.Group] = d.Group != 0
			queue = append(queue, a)
		}
	}
	return queue
}

// NextInAudit returns nil once the audit has ended.
func (c *Class) NextInAudit() *Answer {
	if queue := c.AuditQueue(1); len(queue) > 0 {
		return queue[0]
	}
	return nil
}

// AuditOf returns what the last audit says of the machine's grade of an answer.
func (c *Class) AuditOf(a *Answer) Verdict {
	o := a.variant.opinion
	switch {
	case c.audit == nil:
		return NotAudited
	case c.audit.finding.Verdict == Missed, c.audit.finding.Verdict == Void:
		return c.audit.finding.Verdict
	case a.draw == nil || o == nil || o.Label != a.draw.Label || c.audit.Population > 0:
		return NotAudited
	}
	return c.audit.finding.Verdict
}

// Finding is nil if there has been no audit.
func (c *Class) Finding() *Finding {
	if c.audit == nil {
		return nil
	}
	f := c.audit.finding
	f.MissedTarget = c.missed
	f.Number, f.Graded, f.Earlier, f.Running = c.audit.number, len(c.audit.blind), c.audit.earlier, c.isAuditing()
	for _, q := range c.questions {
		for _, a := range q.Answers {
			switch flag := c.Flag(a); {
			case flag == AuditMissed:
				f.Withheld++
			case flag == "" && c.sourceOf(a) == Machine && c.AuditOf(a) == NotAudited:
				f.Uncovered++
			}
		}
	}
	return &f
}

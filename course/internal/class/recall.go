package class

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/rng"
)

// This file has audits that were graded elsewhere, in sheets. No journal remembers those, so each draw has a ticket,
// by which a miss is known again after the machine or the target has changed.

// A Series is what the draws of one audit have in common.
type Series struct {
	Seed       int64
	Target     float64
	Population int
}

// A Ticket is what a sheet keeps of a draw. Its seal stands for the machine's grade, and does not show it.
type Ticket struct {
	Series
	Seal string
}

func sealOf(seed int64, a *Answer, label string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %q %q", seed, a.ID, label)))
}

// TicketOf takes an answer of AuditQueue, and the audit's seed.
func (c *Class) TicketOf(a *Answer, seed int64) Ticket {
	return Ticket{Series{seed, c.audit.Target, len(c.audit.Draws)}, sealOf(seed, a, a.draw.Label)}
}

// RecallAudits looks for a miss among the audits that some answers have tickets of. They have hand grades, or else
// grades that TakeAudit will get with some seed. It comes before that, and leaves the audit which that starts to it.
func (c *Class) RecallAudits(tickets map[*Answer]Ticket, seed int64, grades map[string]Grading) {
	drawn := slices.SortedFunc(maps.Keys(tickets), func(a, b *Answer) int { return strings.Compare(a.ID, b.ID) })
	next := c.PlanAudit(seed)
	for _, series := range lists.Distinct(drawn, func(a *Answer) Series { return tickets[a].Series }) {
		own := lists.Filter(drawn, func(a *Answer) bool { return tickets[a].Series == series })
		if series == (Series{seed, next.Target, len(next.Draws)}) && own[0].hand == nil {
			continue
		}
		if f := c.findAgain(series, own, tickets, grades); f.Verdict == Missed {
			c.recallMiss(f)
		}
	}
}

// findAgain puts some drawn answers and their copies in the order of the draw, and judges them by their tickets.
func (c *Class) findAgain(s Series, drawn []*Answer, tickets map[*Answer]Ticket, grades map[string]Grading) Finding {
	right := map[*variant]bool{}
	var sample []*Answer
	for _, a := range drawn {
		labels, scale := c.Labels(a.question), a.question.Scale()
		i := slices.IndexFunc(labels, func(label string) bool { return sealOf(s.Seed, a, label) == tickets[a].Seal })
		hand := a.hand
		if r, err := c.recordOf(a, grades[a.Key]); hand == nil && err == nil {
			hand = c.interpret(r, c.schemeOf(a.question.Key))
		}
		if i < 0 || hand == nil { // the classes or the scale have changed, or it has not been graded
			continue
		}
		for _, v := range a.variant.mates() {
			right[v] = Agrees(grader.Grade{Label: labels[i]}, *hand, scale)
			sample = append(sample, v.answers[:v.count]...)
		}
	}
	sample = rng.Order(lists.Distinct(sample, func(a *Answer) *Answer { return a }), idOf, s.Seed, "audit")
	for len(sample) > 0 && !slices.Contains(drawn, sample[len(sample)-1]) { // the draw did not get so far
		sample = sample[:len(sample)-1]
	}
	plan := &Audit{Target: s.Target, Population: s.Population}
	graded := map[string]bool{}
	for _, a := range sample {
		plan.Draws = append(plan.Draws, Draw{Answer: a.Key})
		graded[a.Key] = true
	}
	return plan.Begin().Find(graded, func(_ Draw, key string) (bool, bool) { return right[c.answers[key].variant], true })
}

func idOf(a *Answer) string { return a.ID }

// recallMiss stands for an earlier audit that missed.
func (c *Class) recallMiss(f Finding) {
	c.beginAudit(&Audit{Target: f.Target, Population: f.Population})
	c.audit.finding, c.audit.closed, c.audit.earlier = f, true, true
	c.missed = f.Target
}

// recallSheetsMiss takes over a miss that an earlier grading of the sheet has written down.
func (c *Class) recallSheetsMiss() {
	for _, q := range c.quiz.Questions {
		if i := slices.IndexFunc(q.Answers, func(a *Answer) bool { return a.MissedTarget > 0 }); i >= 0 {
			c.recallMiss(Finding{Verdict: Missed, Target: q.Answers[i].MissedTarget})
			return
		}
	}
}

// TakeAudit starts an audit of which a person has graded some answers elsewhere. It takes their grades by their keys.
// If the machine has changed since they were drawn, they may not be its first draws. They then pass nothing, but they
// can still show a miss.
func (c *Class) TakeAudit(seed int64, grades map[string]Grading) error {
	var records []GradeRecord
	for _, key := range slices.Sorted(maps.Keys(grades)) {
		r, err := c.recordOf(c.answers[key], grades[key])
		if err != nil {
			return err
		}
		r.Blind = true
		records = append(records, r)
	}
	start := func(plan *Audit) error {
		return errors.Join(c.commit(Entry{Audit: plan}), c.commit(Entry{Grades: records}))
	}
	plan := c.PlanAudit(seed)
	if err := start(plan); err != nil {
		return err
	}
	if f := c.audit.finding; f.Verdict != Undecided || f.Uncounted == 0 {
		return nil
	}
	graded := &Audit{Target: plan.Target, Population: len(plan.Draws)}
	graded.Draws = lists.Filter(plan.Draws, func(d Draw) bool { return c.audit.blind[d.Answer] })
	if graded.Begin().Find(c.audit.blind, c.outcome).Verdict != Missed {
		return nil
	}
	c.audit = nil
	return start(graded)
}

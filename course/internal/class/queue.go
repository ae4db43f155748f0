package class

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"runexp/internal/lists"
)

// This file chooses the answers to grade next.

// A candidate is an answer that stands for its copies.
type candidate struct {
	*Answer
	flagged bool
	rank    int
	atStake float64 // the mistakes that are expected among the copies
}

// candidatesOf returns one for each text that no person's grade reaches.
func (c *Class) candidatesOf(q *Question, skip func(*Answer) bool) (all []candidate) {
	const unreadRisk = 0.25
	for _, v := range q.variants {
		if v.given.settles() {
			continue
		}
		answers := slices.DeleteFunc(v.ungraded(), skip)
		if len(answers) == 0 {
			continue
		}
		flagged := slices.IndexFunc(answers, func(a *Answer) bool { return c.Flag(a) != "" })
		one := candidate{Answer: answers[max(flagged, 0)], flagged: flagged >= 0, rank: math.MaxInt}
		risk := unreadRisk
		if o := v.opinion; o != nil {
			risk = 1 - o.Confidence
			one.rank = cmp.Or(o.rank, one.rank)
		}
		for _, mate := range v.mates() {
			one.atStake += risk * float64(mate.count)
		}
		all = append(all, one)
	}
	return all
}

// byUrgency puts first the answers that need a person, then those that the machine ranks first, and then those with
// the most mistakes at stake.
func byUrgency(a, b candidate) int {
	switch {
	case a.flagged && !b.flagged:
		return -1
	case b.flagged && !a.flagged:
		return 1
	}
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.atStake, a.atStake))
}

// Next returns the answer to a question that is most worth a person's time, or nil if none needs one. With beyond it
// goes on to those that the machine is sure enough of. It leaves out some keys, and what an audit may yet draw.
func (c *Class) Next(q *Question, skipped []string, beyond bool) *Answer {
	for _, a := range q.Answers {
		if a.hand != nil && a.hand.Rival != "" && !slices.Contains(skipped, a.Key) {
			return a
		}
	}
	all := c.candidatesOf(q, func(a *Answer) bool { return c.awaitsAudit(a) || slices.Contains(skipped, a.Key) })
	if len(all) == 0 {
		return nil
	}
	if best := slices.MinFunc(all, byUrgency); best.flagged || beyond {
		return best.Answer
	}
	return nil
}

// NextFrom is Next for a question that may be nil or skipped. It then takes the first that has an answer to grade.
func (c *Class) NextFrom(q *Question, skipped []string, beyond bool) (*Question, *Answer) {
	if slices.Contains(c.questions, q) {
		return q, c.Next(q, skipped, beyond)
	}
	for _, q := range c.questions {
		if a := c.Next(q, skipped, beyond); a != nil {
			return q, a
		}
	}
	if len(c.questions) == 0 { // this export has only questions that the teacher skipped
		return nil, nil
	}
	return c.questions[0], nil
}

// Queue returns the n ungraded answers that are most worth a person's time. Copies come last.
func (c *Class) Queue(n int) []*Answer {
	var all []candidate
	for _, q := range c.questions {
		all = append(all, c.candidatesOf(q, c.awaitsAudit)...)
	}
	slices.SortStableFunc(all, byUrgency)
	var queue []*Answer
	// A reach is the answers that one grade reaches: those with one value, or else with one wording.
	type reach struct {
		question *Question
		value    string
		wording  *variant
	}
	known := map[*Question]numbers{}
	for _, q := range c.questions {
		known[q] = c.numbersOf(q)
	}
	reached := map[reach]bool{}
	for _, one := range all {
		g := reach{question: one.question, value: known[one.question].keyOf(one.variant.wording.Number)}
		if g.value == "" {
			g.wording = one.variant.first()
		}
		if !reached[g] {
			reached[g] = true
			queue = append(queue, one.Answer)
		}
	}
	for _, q := range c.questions {
		queue = append(queue, lists.Filter(q.Answers, func(a *Answer) bool { return a.hand == nil })...)
	}
	queue = lists.Distinct(queue, func(a *Answer) *Answer { return a })
	return queue[:min(n, len(queue))]
}

// SetSample makes the answers with some ids the only ones to grade, with no machine and no groups. It hides any
// grades that the sheet has for them, so that they are graded afresh.
func (c *Class) SetSample(ids []string) error {
	listed := map[string]bool{}
	for _, id := range ids {
		listed[id] = true
	}
	for _, q := range c.quiz.Questions { // a question's together, since a person must read it first
		for _, a := range q.Answers {
			if listed[a.ID] {
				delete(listed, a.ID)
				a.Grade = ""
				c.sample = append(c.sample, a)
			}
		}
	}
	c.resolve(c.quiz.Questions...)
	for _, id := range ids {
		if listed[id] {
			return fmt.Errorf("no written answer has the id %q", id)
		}
	}
	return nil
}

// Sample returns the only answers to grade, or nil if the whole class is to be.
func (c *Class) Sample() []*Answer { return c.sample }

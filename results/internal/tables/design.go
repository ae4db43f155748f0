package tables

import (
	"fmt"

	"runexp/internal/table"
	"runexp/results/internal/scores"
	"runexp/results/internal/stats"
)

// This file says what a difference's uncertainty comes from, and what it would take to settle it.

func designTable(e *experiment) *table.Table {
	t := table.New("What would settle each difference in "+e.metric(), "System", "Against").
		Numbers("", "Difference", "95% interval", "Seeds").Numbers("Variance from, %", "samples", "questions").
		Numbers("Equivalence", "p").Numbers("Seeds to show", "a difference", "equivalence")
	for _, c := range e.tests {
		if !c.Main || c.Topic == scores.BudgetTopic || c.Topic == scores.BaselineTopic {
			continue
		}
		d := scores.Difference(c.A, c.B, c.TestSets)
		if d == nil || d.Variance() == 0 {
			continue
		}
		ofQuestions := d.OfQuestions / d.Variance()
		toDetect, toEquate := d.SeedsToDetect(scores.Alpha), d.SeedsToEquate(scores.Alpha, e.margin())
		if c.Questions < scores.EnoughQuestions {
			toDetect, toEquate = 0, 0
		}
		t.Add(e.label(c.A), e.label(c.B), e.unit.signed(d.Mean), e.interval(d), d.Seeds,
			fmt.Sprintf("%.0f", 100*(1-ofQuestions)), fmt.Sprintf("%.0f", 100*ofQuestions),
			fmt.Sprintf("%.3f", d.EquivalenceP(e.margin())), seedsWord(toDetect), seedsWord(toEquate))
	}
	noteComponents(t)
	t.Note("Equivalence is a difference of less than %s, by two one-sided tests. The seeds needed are the total for a "+
		"power of %.0f%% at p < %g, if the true difference is the measured one. \"None\" says that no number is enough "+
		"with these test questions, as is always so with fewer than %d.",
		e.marginWords(), 100*stats.Power, scores.Alpha, scores.EnoughQuestions)
	return t.Distinct()
}

func noteComponents(t *table.Table) {
	t.Note("The intervals are t intervals from the variance between seeds and between test questions. They differ from "+
		"the paired bootstrap's, and are not corrected for many comparisons. With fewer than %d test questions they are "+
		"no verdict, and with one they leave out how questions differ.", scores.EnoughQuestions)
}

func seedsWord(seeds int) string {
	if seeds == 0 {
		return "none"
	}
	return fmt.Sprint(seeds)
}

// margin is the largest difference that counts as none.
func (e *experiment) margin() float64 {
	if e.Config.Margin > 0 {
		return e.Config.Margin
	}
	return e.unit.margin
}

func (e *experiment) marginWords() string {
	if e.margin() == 1 && e.unit.word == " points" {
		return "1 point"
	}
	return fmt.Sprint(e.margin(), e.unit.word)
}

// interval words a difference's.
func (e *experiment) interval(d *stats.Estimate) string {
	lo, hi := d.Interval(1 - scores.Alpha)
	return e.unit.signed(lo) + " to " + e.unit.signed(hi)
}

// difference words one with its interval.
func (e *experiment) difference(d *stats.Estimate) string {
	return fmt.Sprintf("%s%s (95%% interval %s)", e.unit.signed(d.Mean), e.unit.word, e.interval(d))
}

func (e *experiment) scope(s scores.Scope) string {
	words := "seen questions"
	if s.Unseen {
		words = "unseen questions"
	}
	if s.Data == "" {
		return words
	}
	return e.names.data(s.Data) + ", " + words
}

func noteScopes(t *table.Table) {
	t.Note("Seen questions are UA's, which the training set has, though a small sample may not. " +
		"Unseen ones are UQ's and UD's.")
}

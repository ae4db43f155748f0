package tables

import (
	"fmt"
	"math"
	"strings"

	"runexp/results/internal/scores"
	"runexp/results/internal/stats"
)

// This file says in plain words how to spend a budget.

func spendingFindings(e *experiment) (all []finding) {
	for _, c := range e.contests {
		if c.scope.Data != "" {
			continue
		}
		question := "How should a budget be spent, for " + e.scope(c.scope)
		if len(e.Groups) > 1 {
			question += " with " + e.names.group(c.group)
		}
		lead := c.wide.Lead(c.narrow, c.scope.Sets, 0)
		sentences := append(adviceOn(e, c, lead), trendSentences(e, c)...)
		all = append(all, finding{question + "?", strings.Join(sentences, " ")})
	}
	return all
}

func adviceOn(e *experiment, c contest, lead *stats.Estimate) []string {
	evidence := fmt.Sprintf("With equal labels, Q2S's lead over Q2A is %s, as the mean over the budgets.",
		e.difference(lead))
	questions := 0
	for _, set := range c.scope.Sets {
		questions += len(c.wide[0].Scored(set)[0].Questions)
	}
	switch {
	case questions < scores.EnoughQuestions:
		thin := fmt.Sprintf("A verdict takes %d test questions, and there are %d.", scores.EnoughQuestions, questions)
		return []string{"The evidence is too thin to say.", evidence, thin}
	case lead.EquivalenceP(e.margin()) < scores.Alpha:
		return []string{
			fmt.Sprintf("It makes no difference greater than %s how the labels are spread.", e.marginWords()), evidence,
			"So grade whole questions if a new one takes time to take in.",
		}
	case lead.P() >= scores.Alpha:
		return []string{"It is not settled.", evidence, settling(e, lead)}
	case lead.Mean < 0:
		return []string{"Grade many answers to few questions.", evidence, "Any time that a new question takes adds to that."}
	}
	const advice = "Grade few answers to many questions, if a new question is cheap."
	return []string{advice, evidence, breakEvenSentence(c.breakEven)}
}

func settling(e *experiment, lead *stats.Estimate) string {
	if seeds := lead.SeedsToDetect(scores.Alpha); seeds > 0 {
		return fmt.Sprintf("If that is the true lead, about %d seeds in all would show it.", seeds)
	}
	if seeds := lead.SeedsToEquate(scores.Alpha, e.margin()); seeds > 0 {
		return fmt.Sprintf("If that is the true lead, about %d seeds in all would show that it is under %s.",
			seeds, e.marginWords())
	}
	return "No number of seeds would settle it: that takes more test questions."
}

func breakEvenSentence(b *scores.BreakEven) string {
	const cost = "taking in a new question takes"
	if math.IsInf(b.At, 1) {
		return fmt.Sprintf("It is still ahead when %s %s times as long as grading an answer. "+
			"Larger budgets would show where that ends.",
			cost, answersWord(b.Limit, b))
	}
	return fmt.Sprintf("That lead ends when %s %s times as long as grading an answer (95%% interval %s to %s).",
		cost, answersWord(b.At, b), answersWord(b.Lo, b), answersWord(b.Hi, b))
}

func trendSentences(e *experiment, c contest) []string {
	axes := scores.Axes(c.group)
	for _, s := range systemsOn(axes) {
		if len(s.Summarize(c.scope.Sets...).Values) == 0 {
			return nil
		}
	}
	trend := scores.Trend(axes, c.scope.Sets)
	if trend == nil {
		return nil
	}
	return []string{fmt.Sprintf("Each doubling of the answers per question changes the score by %s.", e.difference(trend))}
}

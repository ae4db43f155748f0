package tables

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"runexp/results/internal/scores"
	"runexp/results/internal/stats"
	"runexp/sampling"
)

// This file says in plain words how to spend a budget.

const spendingQuestion = "How should a budget be spent"

func spendingFindings(e *experiment) (all []finding) {
	for _, c := range slices.Concat(e.contests, timedContests(e)) {
		if c.scope.Data != "" {
			continue
		}
		question := spendingQuestion + ", for " + e.scope(c.scope)
		if len(e.Groups) > 1 {
			question += " with " + e.names.group(c.group)
		}
		all = append(all, finding{question + "?", strings.Join(spendingSentences(e, c), " ")})
	}
	if all == nil && slices.ContainsFunc(e.Groups, func(g *scores.Group) bool { return scores.Axes(g) != nil }) {
		const lacking = "An answer takes the scores of Q2S and Q2A at two budgets, with %d seeds."
		return []finding{{spendingQuestion + "?", fmt.Sprintf(lacking, scores.EnoughSeeds)}}
	}
	return all
}

func spendingSentences(e *experiment, c contest) []string {
	if c.isAlike() {
		return []string{
			"This study cannot tell: Q2S and Q2A have the same score with every budget and seed.",
			"That happens if nearly all answers have one grade, if the samples are too small to learn from, " +
				"or if both strategies draw the same ones.",
		}
	}
	if c.breakEven == nil {
		return timeSentences(e, c)
	}
	lead := c.wide.Lead(c.narrow, c.scope.Sets, 0)
	if c.testQuestions() < scores.EnoughQuestions {
		thin := []string{"The evidence is too thin to say.", leadSentence(e, c, lead)}
		return slices.Concat(thin, moreQuestionsSentences(c), timeSentences(e, c))
	}
	return slices.Concat(adviceOn(e, c, lead), middleSentences(e, c), timeSentences(e, c), trendSentences(e, c))
}

// isAlike reports whether the strategies never differ. That would pass any test of equivalence, and shows nothing.
func (c contest) isAlike() bool {
	return slices.EqualFunc(c.wide, c.narrow, func(a, b *scores.System) bool {
		return slices.Equal(a.Summarize(c.scope.Sets...).Values, b.Summarize(c.scope.Sets...).Values)
	})
}

func leadSentence(e *experiment, c contest, lead *stats.Estimate) string {
	fewest, most := c.wide.SharedLabels(c.narrow, c.scope.Sets)
	text := fmt.Sprintf("With equal labels, Q2S's lead over Q2A is %s, on average from %.0f to %.0f labels",
		e.difference(lead), fewest, most)
	if seeds := len(e.Config.Seeds); lead.Seeds < seeds {
		text += fmt.Sprintf(", in the %d of %d seeds that have every score", lead.Seeds, seeds)
	}
	return text + "."
}

func moreQuestionsSentences(c contest) []string {
	needed := fmt.Sprintf("A verdict takes %d test questions, and this has %d.", scores.EnoughQuestions, c.testQuestions())
	corpus := c.wide[0].On(c.scope.Sets[0])[0].Corpus
	if !corpus.IsSheet() || c.group.Variant.Folds > 0 || len(corpus.Questions) < scores.EnoughQuestions {
		return []string{needed}
	}
	return []string{needed, "With data.folds = 5, every question of a sheet is tested, as an unseen one."}
}

func adviceOn(e *experiment, c contest, lead *stats.Estimate) []string {
	evidence := leadSentence(e, c, lead)
	switch {
	case lead.EquivalenceP(e.margin()) < scores.Alpha:
		return []string{
			fmt.Sprintf("Between Q2S and Q2A, there is no difference greater than %s.", e.marginWords()), evidence,
			"So of those two, grade whole questions if a new one takes time to take in.",
		}
	case lead.P() >= scores.Alpha:
		return []string{"It is not settled.", evidence, settling(e, lead)}
	case lead.Mean < 0:
		return []string{"Grade many answers to few questions.", evidence, "Any time that a new question takes adds to that."}
	}
	const advice = "Grade few answers to many questions, if a new question is cheap."
	return []string{advice, evidence, breakEvenSentence(c.breakEven)}
}

// middleSentences name each strategy such as 4-each that is clearly ahead of both Q2S and Q2A.
func middleSentences(e *experiment, c contest) (all []string) {
	isClear := func(lead *stats.Estimate) bool { return lead != nil && lead.Mean > 0 && lead.P() < scores.Alpha }
	for _, strategy := range scores.Strategies(c.group.Systems) {
		if sampling.PerQuestion(strategy) == 0 {
			continue
		}
		middle := scores.CurveOf(c.group, strategy)
		overWide, overNarrow := middle.Lead(c.wide, c.scope.Sets, 0), middle.Lead(c.narrow, c.scope.Sets, 0)
		if isClear(overWide) && isClear(overNarrow) {
			all = append(all, fmt.Sprintf("But with equal labels %s beats both: Q2S by %s, and Q2A by %s.",
				e.names.strategy(strategy), e.difference(overWide), e.difference(overNarrow)))
		}
	}
	return all
}

func (c contest) testQuestions() (n int) {
	for _, set := range c.scope.Sets {
		n += len(c.wide[0].Scored(set)[0].Questions)
	}
	return n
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
	if math.IsInf(b.Lo, 1) {
		return fmt.Sprintf("That lead is still clear when %s %s times as long as grading an answer. "+
			"Larger budgets would show where it ends.", cost, answersWord(b.Limit, b))
	}
	if math.IsInf(b.At, 1) {
		return fmt.Sprintf("That lead is clear until %s %s times as long as grading an answer. Its estimate is still "+
			"above 0 at %s times, and larger budgets would show where it ends.",
			cost, answersWord(b.Lo, b), answersWord(b.Limit, b))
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

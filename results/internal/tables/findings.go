package tables

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/results/internal/scores"
)

// A finding answers one of the thesis's questions from the main comparisons.
type finding struct{ Question, Answer string }

// A verdict sums up the clear differences on a topic, of which the largest comes first.
type verdict func(e *experiment, clear []*scores.PairedTest) string

func findings(e *experiment) []finding {
	ask := func(t scores.Topic, question string, v verdict) finding {
		if !scores.Plans(e.Experiment, t) {
			return finding{question, "This experiment does not test that."}
		}
		evidence := lists.Filter(e.tests, func(c *scores.PairedTest) bool { return c.Main && c.Topic == t })
		return finding{question, answer(e, evidence, v)}
	}
	all := []finding{
		ask(scores.StrategyTopic, "Which strategy is better?", betterStrategy),
		ask(scores.BudgetTopic, "How much data does it take?", smallestGain),
		ask(scores.TransferTopic, "Does out-of-domain training help?",
			bySign("yes, it beats the NLI model as it comes.", "no, it does harm.")),
		ask(scores.SavingTopic, "Does it save in-domain data?",
			bySign("yes, the same in-domain answers go further.", "no, the same in-domain answers do better without it.")),
	}
	all = append(spendingFindings(e), all...)
	if scores.Plans(e.Experiment, scores.VariantTopic) {
		all = append(all, ask(scores.VariantTopic, "How do the variants compare with the first?", largestDifference))
	}
	for _, chosen := range e.Config.Comparisons {
		evidence := lists.Filter(e.tests, func(c *scores.PairedTest) bool {
			return c.Main && c.Topic == scores.ChosenTopic && c.Name == chosen.Name
		})
		all = append(all, finding{chosen.Name + ":", answer(e, evidence, winner)})
	}
	clear := lists.Filter(e.tests, func(c *scores.PairedTest) bool { return c.Main && c.Clear() })
	if len(clear) == 0 {
		return all
	}
	const most = 3
	pairs := lists.Distinct(largestFirst(clear), func(c *scores.PairedTest) string { return evidence(e, c) })
	answer := "From the largest: " + strings.Join(pairs[:min(len(pairs), most)], "; ") + "."
	return append(all, finding{"What are the largest clear differences?", answer})
}

func largestFirst(all []*scores.PairedTest) []*scores.PairedTest {
	return slices.SortedStableFunc(slices.Values(all), func(a, b *scores.PairedTest) int {
		return cmp.Compare(math.Abs(b.Difference), math.Abs(a.Difference))
	})
}

// winner is the verdict of the first comparison.
func winner(e *experiment, clear []*scores.PairedTest) string {
	better, worse := ranked(clear[0])
	return fmt.Sprintf("%s is better than %s.", e.label(better), e.label(worse))
}

func ranked(c *scores.PairedTest) (better, worse *scores.System) {
	if c.Gain() < 0 {
		return c.B, c.A
	}
	return c.A, c.B
}

func largestDifference(e *experiment, clear []*scores.PairedTest) string {
	return "By the largest clear difference, " + winner(e, clear)
}

// answer gives a verdict if any comparison is clear, and then lists the evidence.
func answer(e *experiment, all []*scores.PairedTest, v verdict) string {
	clear := largestFirst(lists.Filter(all, (*scores.PairedTest).Clear))
	thin := lists.Filter(all, (*scores.PairedTest).Thin)
	noisy := lists.Filter(all, func(c *scores.PairedTest) bool { return !c.Clear() && !c.Thin() })
	var text string
	switch {
	case len(all) == 0:
		return "There is no evidence yet: the scores that it needs are missing."
	case len(clear) > 0:
		text = v(e, clear)
	case len(noisy) > 0:
		text = "No difference stands out from the noise, which does not show that there is none."
	default:
		text = "The evidence is too thin to say."
	}
	text += list(e, "Clear after Holm's correction", clear) + list(e, "Within the noise", noisy)
	if len(thin) > 0 {
		heading := fmt.Sprintf("A verdict takes %d seeds and %d test questions, and these differences rest on %d and %d",
			scores.EnoughSeeds, scores.EnoughQuestions, thin[0].Seeds, thin[0].Questions)
		text += list(e, heading, thin)
	}
	return text
}

// list returns a sentence on the first few comparisons, with a space before it, or "" if there are none.
func list(e *experiment, heading string, comparisons []*scores.PairedTest) string {
	if len(comparisons) == 0 {
		return ""
	}
	const most = 8
	var items []string
	for _, c := range comparisons[:min(len(comparisons), most)] {
		items = append(items, evidence(e, c))
	}
	if len(comparisons) > most {
		items = append(items, fmt.Sprintf("and %d more in the table of paired tests", len(comparisons)-most))
	}
	return fmt.Sprintf(" %s: %s.", heading, strings.Join(items, "; "))
}

func evidence(e *experiment, c *scores.PairedTest) string {
	against := e.label(c.B)
	if c.A.Group == c.B.Group {
		against = e.names.sample(c.B)
	}
	u := e.unit
	return fmt.Sprintf("%s against %s, %s%s (95%% interval %s to %s)",
		e.label(c.A), against, u.signed(c.Difference), u.word, u.signed(c.Lo), u.signed(c.Hi))
}

func betterStrategy(e *experiment, clear []*scores.PairedTest) string {
	var winners, losers []string
	for _, c := range clear {
		better, worse := ranked(c)
		winners = append(winners, e.names.strategy(better.Strategy))
		losers = append(losers, e.names.strategy(worse.Strategy))
	}
	winners = lists.Distinct(winners, func(name string) string { return name })
	unbeaten := lists.Filter(winners, func(name string) bool { return !slices.Contains(losers, name) })
	switch {
	case len(winners) == 1:
		return fmt.Sprintf("Wherever there is a clear difference, %s is better.", winners[0])
	case len(unbeaten) == 1:
		return unbeaten[0] + " wins every clear comparison that it is in."
	case len(unbeaten) > 1:
		return strings.Join(unbeaten, " and ") + " win every clear comparison that they are in."
	}
	return "No one strategy wins every clear comparison."
}

func smallestGain(e *experiment, clear []*scores.PairedTest) string {
	gains := lists.Filter(clear, func(c *scores.PairedTest) bool { return c.Gain() > 0 })
	if len(gains) == 0 {
		return "No sample gives a clear gain over zero-shot, and some do harm."
	}
	slices.SortStableFunc(gains, func(a, b *scores.PairedTest) int { return scores.BySize(a.A, b.A) })
	least, most := gains[0], gains[len(gains)-1]
	text := fmt.Sprintf("The smallest sample with a clear gain over zero-shot is %s.", e.label(least.A))
	if least.A.Group == most.A.Group && least.A.Budget != most.A.Budget {
		text += fmt.Sprintf(" It gains %.0f%% as much as %s does.",
			100*least.Difference/most.Difference, e.names.sample(most.A))
	}
	return text
}

// bySign returns a verdict that depends on whether the clear differences are all gains or all losses.
func bySign(gain, loss string) verdict {
	return func(_ *experiment, clear []*scores.PairedTest) string {
		switch len(lists.Filter(clear, func(c *scores.PairedTest) bool { return c.Gain() > 0 })) {
		case len(clear):
			return "Where there is a clear difference: " + gain
		case 0:
			return "Where there is a clear difference: " + loss
		}
		return "It helps in some cases and harms in others."
	}
}

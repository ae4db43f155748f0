package tables

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file has the tables of paired tests, and the marks of significance.

func comparisonTable(e *experiment) *table.Table {
	t := table.New("Paired tests of "+e.metric(), "Topic", "System", "Against", "Test").
		Numbers("", "Difference").Numbers("95% interval", "from", "to").Numbers("", "Seeds", "p", "Holm's p", "Verdict")
	u := e.unit
	for _, c := range e.tests {
		kind := strings.TrimSuffix(string(c.Topic)+": "+c.Name, ": ")
		t.Add(kind, e.labelled(t, c.A, c.TestSets...), e.labelled(t, c.B, c.TestSets...), testSetsOf(e, c),
			table.Cell{Text: u.signed(c.Difference), Bold: c.Clear()}, u.signed(c.Lo), u.signed(c.Hi),
			c.Seeds, fmt.Sprintf("%.3f", c.PValue), fmt.Sprintf("%.3f", c.AdjustedPValue), verdictOf(c))
	}
	noteBootstrap(t)
	noteHolm(t)
	return t
}

func chosenTable(e *experiment) *table.Table {
	u := e.unit
	t := table.New("Chosen comparisons of "+e.metric(), "Comparison", "System", "Against", "Test").
		Numbers("", "Difference", "95% interval", "Holm's p", "Verdict")
	for _, c := range lists.Filter(e.tests, func(c *scores.PairedTest) bool { return c.Topic == scores.ChosenTopic }) {
		t.Add(c.Name, e.labelled(t, c.A, c.TestSets...), e.labelled(t, c.B, c.TestSets...), testSetsOf(e, c),
			table.Cell{Text: u.signed(c.Difference), Bold: c.Clear()}, u.signed(c.Lo)+" to "+u.signed(c.Hi),
			fmt.Sprintf("%.3f", c.AdjustedPValue), verdictOf(c))
	}
	noteBootstrap(t)
	noteHolm(t)
	if e.Config.OnValidation {
		t.Note(onValidation)
	}
	return t
}

func testSetsOf(e *experiment, c *scores.PairedTest) string {
	if len(c.TestSets) == 1 {
		return e.names.testSet(c.TestSets[0])
	}
	return "all"
}

func verdictOf(c *scores.PairedTest) string {
	switch {
	case c.Thin():
		return "too thin"
	case c.Clear():
		return "clear"
	}
	return "may be noise"
}

func noteHolm(t *table.Table) {
	t.Note(`Holm's correction covers a topic's rows for "all" together, and its other rows together. `+
		`"Clear" is below %g after it.`, scores.Alpha)
}

// mark returns the sign of a clear difference from the baseline, or "".
func mark(e *experiment, t *table.Table, s *scores.System, sets []scores.TestSet) string {
	i := slices.IndexFunc(e.marked, func(c *scores.PairedTest) bool { return c.A == s && slices.Equal(c.TestSets, sets) })
	if i < 0 {
		return ""
	}
	t.Note("* Better and ‡ worse than %s: p < %g in a paired bootstrap test, after Holm's correction. "+
		"A mark takes %d seeds and %d test questions.",
		baselineWords(e), scores.Alpha, scores.EnoughSeeds, scores.EnoughQuestions)
	switch c := e.marked[i]; {
	case !c.Clear():
		return ""
	case c.Gain() > 0:
		return "*"
	}
	return "‡"
}

// baselineWords says what the marks are against.
func baselineWords(e *experiment) string {
	against := lists.Distinct(e.marked, func(c *scores.PairedTest) *scores.System { return c.B })
	if len(against) == 1 {
		return e.label(against[0])
	}
	shared := func(value func(*scores.System) string, prefix, otherwise string) string {
		values := slices.DeleteFunc(lists.Distinct(against, value), func(v string) bool { return v == "" })
		if len(values) == 1 {
			return prefix + values[0]
		}
		return prefix + otherwise
	}
	text := shared(func(s *scores.System) string { return e.names.group(s.Group) }, "", "the same variant") +
		shared(func(s *scores.System) string { return s.Budget }, " at ", "the same budget")
	if slices.ContainsFunc(against, func(s *scores.System) bool { return s.Strategy != "none" }) {
		text += shared(func(s *scores.System) string { return e.names.strategy(s.Strategy) }, " with ", "the same strategy")
	}
	return text
}

package tables

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/figure"
	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file sets the variants' learning curves side by side.

// A curve is a group under one strategy.
type curve struct {
	*scores.Group
	Strategy, label string
}

// overlaid returns the curves of all variants that start from no other, and their budgets from the smallest.
func overlaid(e *experiment) (curves []curve, budgets []string) {
	groups := lists.Filter(e.Groups, func(g *scores.Group) bool { return !g.IsStage() })
	all := scores.SystemsOf(groups)
	severalStrategies := len(scores.Strategies(all)) > 1
	for _, g := range groups {
		for _, strategy := range scores.Strategies(g.Systems) {
			c := curve{Group: g, Strategy: strategy, label: e.names.group(g)}
			if severalStrategies {
				c.label = strings.TrimSuffix(e.names.group(g)+", "+e.names.strategy(strategy), ", ")
			}
			curves = append(curves, c)
		}
	}
	slices.SortStableFunc(all, scores.BySize)
	return curves, scores.Budgets(all)
}

func testSetsOfCurves(curves []curve) []scores.TestSet {
	var sets []scores.TestSet
	for _, c := range curves {
		sets = append(sets, c.TestSets...)
	}
	return scores.Plain(scores.Ordered(sets))
}

// overlayFigures sets all curves on the same axes and, if there are several strategies, those of each strategy.
func overlayFigures(e *experiment) []namedFigure {
	curves, budgets := overlaid(e)
	all := learningFigures("all variants", "All variants", overlayPanels(e, curves, budgets))
	strategies := scores.Sampled(lists.Distinct(curves, func(c curve) string { return c.Strategy }))
	if len(strategies) < 2 {
		return all
	}
	for _, strategy := range strategies {
		some := lists.Filter(curves, func(c curve) bool { return scores.Serves(c.Strategy, strategy) })
		for i := range some {
			some[i].label = e.names.group(some[i].Group)
		}
		subject := "All variants with " + e.names.strategy(strategy)
		all = append(all, learningFigures("all variants "+strategy, subject, overlayPanels(e, some, budgets))...)
	}
	return all
}

// overlayPanels has a panel for each test set, unless there is only one variant or one budget.
func overlayPanels(e *experiment, curves []curve, budgets []string) (panels []figure.Panel) {
	groups := lists.Distinct(curves, func(c curve) *scores.Group { return c.Group })
	if len(groups) < 2 || len(budgets) < 2 {
		return nil
	}
	for _, r := range testSetsOfCurves(curves) {
		panel := figure.Lines{Title: e.names.testSet(r), X: "budget", Y: e.metric(), Steps: budgets}
		for _, c := range curves {
			series := learningCurve(e, c.Group, c.Strategy, budgets, r)
			series.Name = c.label
			panel.Series = append(panel.Series, series)
		}
		panels = append(panels, panel)
	}
	return panels
}

// secondsTable has each variant's score on each data set, and the time that it took, if the config asks for that.
func secondsTable(e *experiment) *table.Table {
	t := table.New(e.titled("%s over each data set's test sets, and the seconds that it took"), "Data", "Variant")
	if !e.Config.ShowSeconds {
		return t
	}
	curves, budgets := overlaid(e)
	for _, budget := range budgets {
		t.Numbers(budget, "score", "seconds")
	}
	all := testSetsOfCurves(curves)
	for _, name := range lists.Distinct(all, func(set scores.TestSet) string { return set.Data }) {
		addSecondsRows(e, t, curves, budgets, lists.Filter(all, func(set scores.TestSet) bool { return set.Data == name }))
	}
	noteCaveats(e, t, lists.Distinct(curves, func(c curve) *scores.Group { return c.Group }))
	t.Note("Seconds are those of fitting every grid point and of grading the test sets, as the mean over seeds. " +
		"A frozen model's features and a server's replies are stored, so only the first cell to need one pays for it.")
	return t
}

// addSecondsRows adds a row for each curve that has a score on some of a data set's test sets.
func addSecondsRows(e *experiment, t *table.Table, curves []curve, budgets []string, sets []scores.TestSet) {
	curves = lists.Filter(curves, func(c curve) bool {
		return slices.ContainsFunc(c.Systems, func(s *scores.System) bool {
			return e.unit.summary(s.Summarize(sets...)) != ""
		})
	})
	values := make([][]any, len(curves))
	for i, c := range curves {
		values[i] = []any{e.names.data(sets[0].Data), c.label}
	}
	for _, budget := range budgets {
		var systems []*scores.System
		for _, c := range curves {
			systems = append(systems, c.At(budget, c.Strategy))
		}
		for i, score := range e.scoreCells(t, systems, sets...) {
			values[i] = append(values[i], score, formatSeconds(scores.Seconds(systems[i], sets...)))
		}
	}
	for _, row := range values {
		t.Add(row...)
	}
}

// formatSeconds words the mean of some times, or returns "" if there are none.
func formatSeconds(bySeed []float64) string {
	if len(bySeed) == 0 {
		return ""
	}
	mean := metrics.Mean(bySeed)
	if mean < 10 {
		return fmt.Sprintf("%.1f", mean)
	}
	return fmt.Sprintf("%.0f", mean)
}

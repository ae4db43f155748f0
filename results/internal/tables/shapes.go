package tables

import (
	"fmt"
	"slices"

	"runexp/internal/figure"
	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file shows scores against the answers per question.

func systemsOn(axes []scores.Axis) (all []*scores.System) {
	for _, axis := range axes {
		all = append(all, axis.Systems...)
	}
	return all
}

// stepsOf returns the strategies of some axes, in the order of the longest.
func stepsOf(axes []scores.Axis) []string {
	longestFirst := func(a, b scores.Axis) int { return len(b.Systems) - len(a.Systems) }
	return scores.Strategies(systemsOn(slices.SortedStableFunc(slices.Values(axes), longestFirst)))
}

func shapeTable(e *experiment) *table.Table {
	var all []scores.Axis
	for _, g := range e.Groups {
		all = append(all, scores.Axes(g)...)
	}
	steps := stepsOf(all)
	t := table.New(e.titled("%s by answers per question"), "Variant", "Test", "Budget", "Best")
	for _, strategy := range steps {
		t.Numbers("", e.names.strategy(strategy))
	}
	t.Numbers("Trend for each doubling", "change", "95% interval", "p")
	for _, g := range e.Groups {
		axes := scores.Axes(g)
		if axes == nil {
			continue
		}
		for _, scope := range scores.Scopes(systemsOn(axes)) {
			for _, axis := range axes {
				t.Add(shapeRow(e, g, axis, scope, steps)...)
			}
		}
	}
	noteScopes(t)
	t.Note("In round brackets, for one data set: the answers per question as drawn. A strategy is left out where its " +
		"sample has another size. The best has the highest mean, which may be chance; the trend tests the whole axis.")
	noteComponents(t)
	return t
}

func shapeRow(e *experiment, g *scores.Group, axis scores.Axis, scope scores.Scope, steps []string) []any {
	row := []any{e.names.group(g), e.scope(scope), axis.Budget, ""}
	best := axis.Best(scope.Sets)
	if best != nil {
		row[3] = e.names.strategy(best.Strategy)
	}
	isOneDataSet := len(lists.Distinct(scope.Sets, func(set scores.TestSet) string { return set.Data })) == 1
	for _, strategy := range steps {
		var cell table.Cell
		if s := g.At(axis.Budget, strategy); slices.Contains(axis.Systems, s) && best != nil {
			cell = table.Cell{Text: e.unit.format(s.Summarize(scope.Sets...).Mean()), Bold: s == best}
			if isOneDataSet {
				cell.Aside = fmt.Sprintf(" (%.1f)", scores.AnswersPerQuestion(s, scope.Sets[0]))
			}
		}
		row = append(row, cell)
	}
	trend := scores.Trend([]scores.Axis{axis}, scope.Sets)
	if trend == nil {
		return append(row, "", "", "")
	}
	return append(row, e.unit.signed(trend.Mean), e.interval(trend), fmt.Sprintf("%.3f", trend.P()))
}

// shapeFigures has the scores on each test set, and their differences from the widest spread over all data sets. Those
// are paired, so their intervals are much narrower.
func shapeFigures(e *experiment) (all []namedFigure) {
	var changes []figure.Panel
	for _, g := range e.Groups {
		axes := scores.Axes(g)
		if axes == nil {
			continue
		}
		var levels []figure.Panel
		for _, scope := range scores.Scopes(systemsOn(axes)) {
			if scope.Data != "" {
				continue
			}
			for _, set := range scope.Sets {
				levels = append(levels, shapePanel(e, axes, e.names.testSet(set), e.metric(), levelPoint(set)))
			}
			title := e.scope(scope)
			if len(e.Groups) > 1 {
				title = e.names.group(g) + ", " + title
			}
			change := "change from " + e.names.strategy(stepsOf(axes)[0])
			changes = append(changes, shapePanel(e, axes, title, change, changePoint(scope.Sets)))
		}
		caption := e.names.group(g) + ": scores by answers per question at each budget, with 95% intervals"
		f := figure.Figure{Panels: levels, Size: figure.Page}
		all = append(all, namedFigure{kind: "shapes", name: names{}.group(g), caption: caption, Figure: f})
	}
	if changes == nil {
		return all
	}
	const caption = "The change in score with more answers per question at each budget, with 95% intervals"
	f := figure.Figure{Panels: changes, Size: figure.Page}
	return append(all, namedFigure{name: "shapes-change", caption: caption, Figure: f})
}

// A pointOf gives a system's point on an axis, or nil.
type pointOf func(axis scores.Axis, s *scores.System) *figure.Point

func levelPoint(set scores.TestSet) pointOf {
	return func(_ scores.Axis, s *scores.System) *figure.Point {
		sum := s.Summarize(set)
		if len(sum.Values) == 0 {
			return nil
		}
		lo, hi := s.Interval(set)
		return &figure.Point{Y: sum.Mean(), Lo: lo, Hi: hi}
	}
}

func changePoint(sets []scores.TestSet) pointOf {
	return func(axis scores.Axis, s *scores.System) *figure.Point {
		d := scores.Difference(s, axis.Systems[0], sets)
		if d == nil {
			return nil
		}
		lo, hi := d.Interval(1 - scores.Alpha)
		return &figure.Point{Y: d.Mean, Lo: lo, Hi: hi}
	}
}

func shapePanel(e *experiment, axes []scores.Axis, title, y string, point pointOf) figure.Panel {
	steps := stepsOf(axes)
	panel := figure.Lines{Title: title, X: "answers per question", Y: y}
	for _, strategy := range steps {
		panel.Steps = append(panel.Steps, e.names.strategy(strategy))
	}
	for _, axis := range axes {
		series := figure.Series{Name: axis.Budget}
		for _, s := range axis.Systems {
			if p := point(axis, s); p != nil {
				p.Step = slices.Index(steps, s.Strategy)
				series.Points = append(series.Points, *p)
			}
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

package results

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/figure"
	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/store"
	"runexp/internal/table"
)

// This file sets the variants' learning curves side by side.

// A curve is a line under one strategy.
type curve struct {
	*line
	strategy, label string
}

// overlaid returns the curves of all variants that start from no other, and their budgets from the smallest.
func (e *Experiment) overlaid() (curves []curve, budgets []string) {
	all := new(line)
	lines := lists.Filter(e.lines, func(l *line) bool { return !l.isStage() })
	for _, l := range lines {
		all.systems = append(all.systems, l.systems...)
	}
	severalStrategies := len(all.strategies()) > 1
	for _, l := range lines {
		for _, strategy := range l.strategies() {
			c := curve{line: l, strategy: strategy, label: l.name}
			if severalStrategies {
				c.label = strings.TrimSuffix(l.name+", "+l.names.strategy(strategy), ", ")
			}
			curves = append(curves, c)
		}
	}
	slices.SortStableFunc(all.systems, bySize)
	return curves, all.budgets()
}

func rowsOf(curves []curve) []row {
	var rows []row
	for _, c := range curves {
		rows = append(rows, c.rows...)
	}
	return plain(ordered(rows))
}

// overlayFigures sets all curves on the same axes and, if there are several strategies, those of each strategy.
func (e *Experiment) overlayFigures() []namedFigure {
	curves, budgets := e.overlaid()
	all := learningFigures("all variants", "All variants", e.overlayPanels(curves, budgets))
	strategies := sampled(lists.Distinct(curves, func(c curve) string { return c.strategy }))
	if len(strategies) < 2 {
		return all
	}
	for _, strategy := range strategies {
		some := lists.Filter(curves, func(c curve) bool { return serves(c.strategy, strategy) })
		for i := range some {
			some[i].label = some[i].name
		}
		subject := "All variants with " + e.Config.Names.strategy(strategy)
		all = append(all, learningFigures("all variants "+strategy, subject, e.overlayPanels(some, budgets))...)
	}
	return all
}

// overlayPanels has a panel for each test set, unless there is only one variant or one budget.
func (e *Experiment) overlayPanels(curves []curve, budgets []string) (panels []figure.Panel) {
	lines := lists.Distinct(curves, func(c curve) *line { return c.line })
	if len(lines) < 2 || len(budgets) < 2 {
		return nil
	}
	for _, r := range rowsOf(curves) {
		panel := figure.Lines{Title: r.String(), X: "budget", Y: e.metric(), Steps: budgets}
		for _, c := range curves {
			series := e.learningCurve(c.line, c.strategy, budgets, r)
			series.Name = c.label
			panel.Series = append(panel.Series, series)
		}
		panels = append(panels, panel)
	}
	return panels
}

// secondsTable has each variant's score on each data set, and the time that it took, if the config asks for that.
func (e *Experiment) secondsTable() *table.Table {
	t := table.New(e.titled("%s over each data set's test sets, and the seconds that it took"), "Data", "Variant")
	if !e.Config.ShowSeconds {
		return t
	}
	curves, budgets := e.overlaid()
	for _, budget := range budgets {
		t.Numbers(budget, "score", "seconds")
	}
	all := rowsOf(curves)
	for _, name := range lists.Distinct(all, func(r row) string { return r.data }) {
		e.addSecondsRows(t, curves, budgets, lists.Filter(all, func(r row) bool { return r.data == name }))
	}
	e.noteCaveats(t, lists.Distinct(curves, func(c curve) *line { return c.line }))
	t.Note("Seconds are those of fitting every grid point and of grading the test sets, as the mean over seeds. " +
		"A frozen model's features and a server's replies are stored, so only the first cell to need one pays for it.")
	return t
}

// addSecondsRows adds a row for each curve that has a score on some of a data set's test sets.
func (e *Experiment) addSecondsRows(t *table.Table, curves []curve, budgets []string, rows []row) {
	curves = lists.Filter(curves, func(c curve) bool {
		return slices.ContainsFunc(c.systems, func(s *system) bool { return s.summarize(rows...).String() != "" })
	})
	values := make([][]any, len(curves))
	for i, c := range curves {
		values[i] = []any{rows[0].title, c.label}
	}
	for _, budget := range budgets {
		var systems []*system
		for _, c := range curves {
			systems = append(systems, c.at(budget, c.strategy))
		}
		for i, score := range e.compared(t, systems, rows...) {
			values[i] = append(values[i], score, systems[i].seconds(rows))
		}
	}
	for _, line := range values {
		t.Add(line...)
	}
}

// seconds words the mean time behind a system's score on some rows. It is "" if there is no score.
func (s *system) seconds(rows []row) string {
	var bySeed []float64
	for _, seed := range s.summarize(rows...).seeds {
		total := 0.0
		var runs []*store.Run
		for _, r := range rows {
			o := s.on(r)[seed]
			runs = append(runs, s.cellOf(o).Runs...)
			if o.Run != nil { // a quick grader's run already has the time of its tests
				total += o.Evaluation.Seconds
			}
		}
		for _, run := range lists.Distinct(runs, func(r *store.Run) *store.Run { return r }) {
			total += run.Seconds
		}
		bySeed = append(bySeed, total)
	}
	if len(bySeed) == 0 {
		return ""
	}
	mean := metrics.Mean(bySeed)
	if mean < 10 {
		return fmt.Sprintf("%.1f", mean)
	}
	return fmt.Sprintf("%.0f", mean)
}

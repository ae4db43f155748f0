package tables

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/figure"
	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/store"
	"runexp/results/internal/scores"
)

// A namedFigure has no title of its own, since a paper gives it a caption.
type namedFigure struct {
	folder, kind, name string
	caption            string // in the HTML, which leaves out a figure that has none
	figure.Figure
}

func (f namedFigure) path() string {
	return path.Join(f.folder, strings.TrimPrefix(f.kind+"-"+fileName(f.name), "-"))
}

// figures has one of each kind for each group, and those of all groups, unless they would be empty.
func figures(e *experiment) []namedFigure {
	all := slices.Concat(shapeFigures(e), timeFigures(e), overlayFigures(e))
	for _, g := range e.Groups {
		name, file := e.names.group(g), names{}.group(g)
		add := func(kind, caption string, panels []figure.Panel) {
			if len(panels) > 0 {
				f := figure.Figure{Panels: panels}
				all = append(all, namedFigure{kind: kind, name: file, caption: name + ": " + caption, Figure: f})
			}
		}
		losses, grids := trainingPanels(e, g)
		matrices, alone := confusionFigures(e, g)
		all = append(all, learningFigures(file, name, learningPanels(e, g))...)
		add("loss", "losses of the selected runs; a ring marks the selected epoch", losses)
		add("grid", "lowest validation loss of each grid point; the winner is framed", grids)
		add("confusion", "confusion matrices over all seeds, shaded by their share of the row", matrices)
		all = append(all, alone...)
	}
	return all
}

// learningFigures draws curves for a column, and again for the width of a page.
func learningFigures(name, subject string, panels []figure.Panel) []namedFigure {
	const maxStacked = 5 // more would be higher than a page
	if len(panels) == 0 {
		return nil
	}
	column := namedFigure{kind: "learning", name: name, Figure: figure.Figure{Panels: panels, Size: figure.Column}}
	wide := column
	wide.folder = "wide"
	wide.Size = figure.Page
	wide.caption = subject + ": learning curves, with 95% intervals"
	if len(panels) > maxStacked {
		column.Size = figure.Page
	}
	return []namedFigure{column, wide}
}

func learningPanels(e *experiment, g *scores.Group) (panels []figure.Panel) {
	sorted := slices.SortedStableFunc(slices.Values(g.Systems), scores.BySize)
	budgets := scores.Budgets(sorted)
	if len(budgets) < 2 {
		return nil
	}
	for _, set := range scores.Plain(g.TestSets) {
		panel := figure.Lines{Title: e.names.testSet(set), X: "budget", Y: e.metric(), Steps: budgets}
		for _, strategy := range scores.Strategies(g.Systems) {
			panel.Series = append(panel.Series, learningCurve(e, g, strategy, budgets, set))
		}
		panels = append(panels, panel)
	}
	return panels
}

func learningCurve(
	e *experiment, g *scores.Group, strategy string, budgets []string, set scores.TestSet,
) figure.Series {
	series := figure.Series{Name: e.names.strategy(strategy)}
	for step, budget := range budgets {
		s := g.At(budget, strategy)
		if sum := s.Summarize(set); len(sum.Values) > 0 {
			lo, hi := s.Interval(set)
			series.Points = append(series.Points, figure.Point{Step: step, Y: sum.Mean(), Lo: lo, Hi: hi})
		}
	}
	return series
}

// trainingPanels shows the training of the first seed.
func trainingPanels(e *experiment, g *scores.Group) (losses, grids []figure.Panel) {
	for _, s := range g.Systems {
		for _, c := range s.Cells {
			if c.Seed != e.Config.Seeds[0] || len(c.Train) == 0 {
				continue
			}
			for _, o := range c.Winners() {
				title := fmt.Sprintf("%s, %s, %s", e.names.data(c.Corpus.Name), e.names.sample(s), o.Selection)
				losses = append(losses, lossPanel(title, o))
				runs := lists.Filter(c.Runs, func(run *store.Run) bool { return run.Validation[o.Selection] != "" })
				if len(runs) > 1 {
					grids = append(grids, gridPanel(title, runs, o))
				}
			}
		}
	}
	return losses, grids
}

// lossPanel rings the selected epoch on the validation curve or, if there is none, on the training curve.
func lossPanel(title string, o *scores.Outcome) figure.Panel {
	panel := figure.Lines{Title: title, X: "epoch", Y: "loss"}
	var training, validation []figure.Point
	for i, epoch := range o.Run.Epochs {
		score, validated := epoch.Validation[o.Selection]
		selected := i+1 == o.Evaluation.Epoch
		panel.Steps = append(panel.Steps, strconv.Itoa(i+1))
		training = append(training, figure.Point{Step: i, Y: epoch.Loss, Ringed: selected && !validated})
		if validated {
			validation = append(validation, figure.Point{Step: i, Y: score.Loss, Ringed: selected})
		}
	}
	panel.Series = []figure.Series{{Name: "training", Points: training}}
	if len(validation) > 0 {
		panel.Series = append(panel.Series, figure.Series{Name: "validation", Points: validation})
	}
	return panel
}

// gridPanel has a row for each learning rate, and a column for each combination of the other settings.
// The lower a run's loss, the darker its tile.
func gridPanel(title string, runs []*store.Run, winner *scores.Outcome) figure.Panel {
	runs = slices.SortedStableFunc(slices.Values(runs), func(a, b *store.Run) int {
		return cmp.Compare(a.Settings.LearningRate, b.Settings.LearningRate)
	})
	rowOf := func(r *store.Run) string { return r.Settings.List()[0].Value }
	heading, columnOf := gridColumns(runs)
	panel := figure.HeatMap{
		Title:   title,
		X:       heading,
		Y:       "learning rate",
		Rows:    lists.Distinct(runs, rowOf),
		Columns: lists.Distinct(runs, columnOf),
	}
	lo, hi := math.Inf(1), 0.0
	for _, r := range runs {
		if r.Failure == "" {
			loss := scores.LowestValidationLoss(r, winner.Selection)
			lo = min(lo, loss)
			hi = max(hi, loss)
		}
	}
	for _, r := range runs {
		tile := figure.Tile{
			Row:    slices.Index(panel.Rows, rowOf(r)),
			Column: slices.Index(panel.Columns, columnOf(r)),
			Text:   "failed",
			Framed: r.ID == winner.Run.ID,
		}
		if r.Failure == "" {
			loss := scores.LowestValidationLoss(r, winner.Selection)
			tile.Text = fmt.Sprintf("%.3f", loss)
			tile.Shade = 0.1 + 0.9*(hi-loss)/max(hi-lo, 1e-9)
		}
		panel.Tiles = append(panel.Tiles, tile)
	}
	return panel
}

// gridColumns finds the settings that differ between runs, other than the learning rate, which comes first.
// It returns their names, and a function that gives a run's values of them.
func gridColumns(runs []*store.Run) (heading string, columnOf func(*store.Run) string) {
	var varied []int
	var names []string
	for i, s := range runs[0].Settings.List() {
		values := lists.Distinct(runs, func(r *store.Run) string { return r.Settings.List()[i].Value })
		if i > 0 && len(values) > 1 {
			varied = append(varied, i)
			names = append(names, s.Name)
		}
	}
	columnOf = func(r *store.Run) string {
		var values []string
		for _, i := range varied {
			values = append(values, r.Settings.List()[i].Value)
		}
		return strings.Join(values, ", ")
	}
	return strings.Join(names, ", "), columnOf
}

// confusionFigures returns a group's matrices as the panels of one sheet, and each as a figure of its own.
func confusionFigures(e *experiment, g *scores.Group) (panels []figure.Panel, alone []namedFigure) {
	const maxClasses = 12 // more would be too small to read
	for _, s := range g.Systems {
		for _, set := range scores.Plain(g.TestSets) {
			m := s.Pooled(set)
			if m == nil || len(m) > maxClasses {
				continue
			}
			labels := s.On(set)[0].Corpus.Labels
			panels = append(panels, confusionPanel(fmt.Sprintf("%s, %s", e.names.testSet(set), e.names.sample(s)), m, labels))
			whole := confusionPanel("", m, labels)
			whole.Columns = labels
			name := fmt.Sprintf("%s %s %s %s", names{}.group(g), set.Data, set.Split, strings.ReplaceAll(s.Budget, "%", "pct"))
			if s.Strategy != "none" {
				name += " " + s.Strategy
			}
			f := figure.Figure{Panels: []figure.Panel{whole}, Size: figure.Column}
			alone = append(alone, namedFigure{folder: "confusion", name: name, Figure: f})
		}
	}
	return panels, alone
}

func confusionPanel(title string, m metrics.Confusion, labels []string) figure.HeatMap {
	panel := figure.HeatMap{Title: title, X: "predicted", Y: "graded", Rows: labels}
	for gold, label := range labels {
		// The row spells the label out, so the column can abbreviate it.
		if runes := []rune(label); len(runes) > 7 {
			label = string(runes[:5]) + "."
		}
		panel.Columns = append(panel.Columns, label)
		for predicted, n := range m[gold] {
			share := float64(n) / float64(max(1, m.Support(gold)))
			panel.Tiles = append(panel.Tiles, figure.Tile{Row: gold, Column: predicted, Text: strconv.Itoa(n), Shade: share})
		}
	}
	return panel
}

package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

func stages(e *experiment) []*scores.Group { return lists.Filter(e.Groups, (*scores.Group).IsStage) }

// earlierStages describes what the earlier stages of a cell trained on, as in "beetle + 10% scientsbank".
func earlierStages(c *scores.Cell, names names) string {
	p := c.Parent
	text := names.data(p.Corpus.Name)
	if p.Budget != "100%" {
		text = p.Budget + " " + text
	}
	for p.Retrains() {
		p = p.Parent
	}
	if p.Parent != nil {
		return earlierStages(p, names) + " + " + text
	}
	return text
}

func transferTable(e *experiment) *table.Table {
	t := table.New(e.titled("Table 9. %s with no in-domain answers"), "Variant", "Train → test", "Test").
		Numbers("", "Task-agnostic", "Task-aware")
	for _, g := range stages(e) {
		for _, set := range g.TestSets {
			if aware := g.ZeroShot(); aware != nil && aware.IsNew(set) {
				cells := e.scoreCells(t, []*scores.System{e.InDomain(aware, set), aware}, set)
				path := earlierStages(aware.CellOn(set), e.names) + " → " + e.names.data(set.Data)
				t.Add(e.names.group(g), path, splitName(set), cells[0], cells[1])
			}
		}
	}
	t.Note("Task-agnostic is the NLI model as it comes. Task-aware has been fine-tuned on the other data.")
	return t
}

// crossDomainTable has the test sets that are new to a stage first, and then those of its earlier stages' data.
func crossDomainTable(e *experiment) *table.Table {
	t := table.New(e.titled("Table 10. %s after a second stage on a budget p"), "Variant", "Train → test", "Test")
	columns := stageSamples(e)
	for _, s := range columns {
		t.Numbers("", e.names.sample(s))
	}
	for _, isNew := range []bool{true, false} {
		for _, g := range stages(e) {
			for _, set := range g.TestSets {
				if g.Systems[0].IsNew(set) == isNew {
					addStageRow(e, t, g, set, columns)
				}
			}
		}
	}
	noteCaveats(e, t, stages(e))
	return t
}

// stageSamples returns one system for each budget and strategy that any stage has.
func stageSamples(e *experiment) (systems []*scores.System) {
	for _, s := range scores.SystemsOf(stages(e)) {
		same := func(other *scores.System) bool { return e.names.sample(other) == e.names.sample(s) }
		if !slices.ContainsFunc(systems, same) {
			systems = append(systems, s)
		}
	}
	return systems
}

func addStageRow(e *experiment, t *table.Table, g *scores.Group, set scores.TestSet, columns []*scores.System) {
	var systems []*scores.System
	for _, column := range columns {
		systems = append(systems, g.At(column.Budget, column.Strategy))
	}
	c := g.Systems[0].CellOn(set)
	path := fmt.Sprintf("%s + p %s → %s", earlierStages(c, e.names), e.names.data(c.Corpus.Name), e.names.data(set.Data))
	values := []any{e.names.group(g), path, splitName(set)}
	for i, cell := range e.scoreCells(t, systems, set) {
		mark := mark(e, t, systems[i], []scores.TestSet{set}) // stays beside the score
		cell.Aside = mark + arrow(e, t, systems[i], set) + strings.TrimPrefix(cell.Aside, mark)
		values = append(values, cell)
	}
	t.Add(values...)
}

// arrow compares a stage with in-domain training alone or, on data that an earlier stage trained on,
// with its own start.
func arrow(e *experiment, t *table.Table, s *scores.System, set scores.TestSet) string {
	ours := s.Summarize(set)
	if len(ours.Values) == 0 {
		return ""
	}
	other := s.ZeroShot().Summarize(set)
	if s.IsNew(set) {
		other = e.InDomain(s, set).Summarize(set)
	}
	if len(other.Values) == 0 {
		return ""
	}
	var arrow string
	switch cmp.Compare(e.unit.shown(ours.Mean()), e.unit.shown(other.Mean())) {
	case -1:
		arrow = " ↓"
	case +1:
		arrow = " ↑"
	}
	if s.IsNew(set) {
		t.Note("In round brackets: the score with no first stage. The arrow compares with that, and is no test.")
		return fmt.Sprintf("%s (%s)", arrow, e.unit.format(other.Mean()))
	}
	if arrow != "" {
		t.Note("On the first stage's own data, the arrow compares with p = 0.")
	}
	return arrow
}

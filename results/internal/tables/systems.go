package tables

import (
	"fmt"
	"slices"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// systemsTable sets the variants side by side, each learning curve at its largest budget, and people below them.
func systemsTable(e *experiment) *table.Table {
	t := table.New(e.titled("Table 11. %s by system"), "System", "Model", "Sample")
	groups := lists.Filter(e.Groups, func(g *scores.Group) bool { return !g.IsStage() })
	var sets []scores.TestSet
	for _, g := range groups {
		sets = append(sets, g.TestSets...)
	}
	sets = scores.Ordered(sets)
	people := humanAgreements(e, sets)
	if len(groups) < 2 && len(people) == 0 {
		return t
	}
	systems := headlineSystems(groups)
	for _, set := range sets {
		t.Numbers(e.names.data(set.Data), splitName(set))
	}
	for _, s := range systems {
		t.Add(e.names.group(s.Group), s.Variant.Grader, e.names.sample(s))
	}
	for column, set := range sets {
		for i, cell := range e.scoreCells(t, systems, set) {
			t.Rows[i][len(t.Columns)-len(sets)+column] = cell
		}
	}
	addPeople(e, t, people, len(sets))
	addOtherPapers(e, t, sets)
	noteCaveats(e, t, groups)
	return t
}

// headlineSystems returns each group's largest budget, with those that trained on nothing first.
func headlineSystems(groups []*scores.Group) []*scores.System {
	// Zero-shot variants need the zero-shot score of each curve beside them.
	anyZeroShot := slices.ContainsFunc(groups, func(g *scores.Group) bool {
		return len(g.Systems) == 1 && g.ZeroShot() != nil
	})
	var systems []*scores.System
	for _, g := range groups {
		systems = append(systems, g.Largest()...)
		if zero := g.ZeroShot(); anyZeroShot && zero != nil && !slices.Contains(systems, zero) {
			systems = append(systems, zero)
		}
	}
	untrained := lists.Filter(systems, func(s *scores.System) bool { return len(s.Cells[0].Train) == 0 })
	trained := lists.Filter(systems, func(s *scores.System) bool { return len(s.Cells[0].Train) > 0 })
	return append(untrained, trained...)
}

func addOtherPapers(e *experiment, t *table.Table, sets []scores.TestSet) {
	_, papers := readPublished()
	for _, paper := range papers {
		values := []any{paper, "published", "100%"}
		cited := false
		for _, set := range sets {
			figure, ok := e.published[citation{system: paper, data: set.Data, split: set.Split}]
			text := ""
			if ok && !set.Thesis {
				text = fmt.Sprintf("[%.1f]", figure)
				cited = true
			}
			values = append(values, text)
		}
		if cited {
			t.Add(values...)
			t.Note(`Rows marked "published" are other papers' figures, as the thesis quotes them.`)
		}
	}
}

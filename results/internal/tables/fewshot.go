package tables

import (
	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// curveGroups returns the groups that Table 7 shows.
func curveGroups(e *experiment) []*scores.Group {
	return lists.Filter(e.Groups, func(g *scores.Group) bool {
		return !g.IsStage() && (len(g.Systems) > 1 || len(e.Groups) == 1)
	})
}

// A curveTable has a column for each budget and strategy of some groups.
type curveTable struct {
	*table.Table
	experiment *experiment
	named      bool // its rows start with the group's name
	budgets    []string
	strategies map[string][]string // by budget
}

func newCurveTable(e *experiment, title string, groups []*scores.Group, headings ...string) *curveTable {
	t := &curveTable{experiment: e, named: len(groups) > 1, strategies: map[string][]string{}}
	if t.named {
		headings = append([]string{"Variant"}, headings...)
	}
	t.Table = table.New(title, headings...)
	all := scores.SystemsOf(groups)
	t.budgets = scores.Budgets(all)
	for _, budget := range t.budgets {
		atBudget := lists.Filter(all, func(s *scores.System) bool { return s.Budget == budget })
		t.strategies[budget] = scores.Strategies(atBudget)
		for _, strategy := range t.strategies[budget] {
			t.Numbers(budget, e.names.strategy(strategy))
		}
	}
	return t
}

// add adds a group's mean scores over some test sets, after some labels.
func (t *curveTable) add(g *scores.Group, labels []any, sets ...scores.TestSet) {
	var values []any
	if t.named {
		values = append(values, t.experiment.names.group(g))
	}
	values = append(values, labels...)
	for _, budget := range t.budgets {
		var systems []*scores.System
		for _, strategy := range t.strategies[budget] {
			systems = append(systems, g.At(budget, strategy))
		}
		for _, cell := range t.experiment.scoreCells(t.Table, systems, sets...) {
			values = append(values, cell)
		}
	}
	t.Add(values...)
}

func fewShotTable(e *experiment) *table.Table {
	t := newCurveTable(e, e.titled("Table 7. %s by budget and strategy"), curveGroups(e), "Data", "Test")
	for _, g := range curveGroups(e) {
		for _, set := range g.TestSets {
			t.add(g, []any{e.names.data(set.Data), splitName(set)}, set)
		}
	}
	noteCaveats(e, t.Table, curveGroups(e))
	sets, _ := shownDatasets(e)
	noteCredits(t.Table, sets)
	return t.Table
}

func meanTable(e *experiment) *table.Table {
	weighted := "by their sizes"
	if e.Config.EqualWeights {
		weighted = "equally"
	}
	t := newCurveTable(e, "Table 8. Mean "+e.metric()+" over the test sets, weighted "+weighted, curveGroups(e), "Tests")
	for _, g := range curveGroups(e) {
		t.add(g, []any{"all"}, scores.Plain(g.TestSets)...)
		if len(scores.Plain(g.TestSets)) < len(g.TestSets) {
			sets := lists.Filter(g.TestSets, func(set scores.TestSet) bool { return set.Thesis || set.Split != "ud" })
			t.add(g, []any{"all, with UD†"}, sets...)
		}
	}
	return t.Table
}

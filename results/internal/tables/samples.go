package tables

import (
	"fmt"
	"slices"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// This file has the tables of an experiment's samples and validation sets.

func datasets(e *experiment) []*data.Dataset {
	return lists.Distinct(e.Corpora, func(c *input.Corpus) *data.Dataset { return c.Dataset })
}

// usersOf names the variants that train or are tested on a corpus that passes.
func usersOf(e *experiment, pass func(*input.Corpus) bool) []string {
	cells := lists.Filter(e.Cells, func(c *scores.Cell) bool {
		tested := slices.ContainsFunc(c.Outcomes, func(o *scores.Outcome) bool { return pass(o.Corpus) })
		return c.Members == nil && (tested || pass(c.Corpus))
	})
	return lists.Distinct(cells, func(c *scores.Cell) string { return e.names.variant(c.Variant.Name) })
}

// shownDatasets returns copies under their display names, with the variants that use each.
func shownDatasets(e *experiment) (sets []*data.Dataset, users [][]string) {
	for _, d := range datasets(e) {
		sets = append(sets, shownDataset(e, d))
		users = append(users, usersOf(e, func(c *input.Corpus) bool { return c.Dataset == d }))
	}
	return sets, users
}

func shownDataset(e *experiment, d *data.Dataset) *data.Dataset {
	shown := *d
	shown.Name = e.names.data(d.Name)
	return &shown
}

// dataTable is Table 1. Data sets of one name that differ are told apart by their variants.
func dataTable(e *experiment) *table.Table {
	sets, users := shownDatasets(e)
	t := corpusTable(sets)
	columns := table.New("", "Data").Numbers("", make([]string, len(t.Rows))...)
	for i, d := range sets {
		values := []any{d.Name}
		for _, row := range t.Rows {
			values = append(values, row[i+1])
		}
		columns.Add(values...)
	}
	columns.Merge("Variant", users)
	keys := len(columns.Columns) - len(t.Rows)
	t.Columns = t.Columns[:1]
	for i := range t.Rows {
		t.Rows[i] = t.Rows[i][:1]
	}
	for _, column := range columns.Rows {
		if keys == 1 {
			t.Numbers("", column[0].Text)
		} else {
			t.Numbers(column[0].Text, column[1].Text)
		}
		for i, cell := range column[keys:] {
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	return t
}

// setsTable is Table 4.
func setsTable(e *experiment) *table.Table {
	sets, users := shownDatasets(e)
	var owners [][]string
	for i := range sets {
		rows := len(splitTable(sets[i : i+1]).Rows)
		owners = append(owners, slices.Repeat(users[i:i+1], rows)...)
	}
	return splitTable(sets).Merge("Variant", owners)
}

func validationTable(e *experiment) *table.Table {
	t := newCountTable("Table 6. Validation sets, before a budget shrinks them", datasets(e))
	var owners [][]string
	for _, c := range e.Corpora {
		t.add(shownDataset(e, c.Dataset), "UA", c.Validation["val_ua"])
		t.add(shownDataset(e, c.Dataset), "UQ", c.Validation["val_uq"])
		for len(owners) < len(t.Rows) {
			owners = append(owners, usersOf(e, func(other *input.Corpus) bool { return other == c }))
		}
	}
	return t.Merge("Variant", owners)
}

func sampleTable(e *experiment) *table.Table {
	names := e.names
	trained := lists.Filter(e.Cells, func(c *scores.Cell) bool {
		return len(c.Train) > 0 && !c.Retrains() && c.Members == nil
	})
	budgets := lists.Distinct(trained, func(c *scores.Cell) string { return c.Budget })
	t := table.New("Table 5. Training samples, as questions × answers each", "Data", "Strategy").Numbers("", budgets...)
	var owners [][]string
	for _, corpus := range e.Corpora {
		onCorpus := lists.Filter(trained, func(c *scores.Cell) bool { return c.Corpus == corpus })
		for _, strategy := range scores.Sampled(lists.Distinct(onCorpus, func(c *scores.Cell) string { return c.Strategy })) {
			served := lists.Filter(onCorpus, func(c *scores.Cell) bool { return scores.Serves(c.Strategy, strategy) })
			for _, v := range lists.Distinct(served, func(c *scores.Cell) *input.Variant { return c.Variant }) {
				cells := lists.Filter(served, func(c *scores.Cell) bool { return c.Variant == v })
				row := []any{names.data(corpus.Name), names.strategy(strategy)}
				for _, budget := range budgets {
					row = append(row, shapeAt(t, cells, budget, strategy))
				}
				t.Add(row...)
				owners = append(owners, []string{names.variant(v.Name)})
			}
		}
	}
	return t.Merge("Variant", owners)
}

// shapeAt words the sample of the first cell with a budget and a strategy, or returns "".
func shapeAt(t *table.Table, cells []*scores.Cell, budget, strategy string) string {
	i := slices.IndexFunc(cells, func(c *scores.Cell) bool {
		return c.Budget == budget && scores.Serves(c.Strategy, strategy)
	})
	if i < 0 {
		return ""
	}
	sample := cells[i].Train
	ids, groups := data.ByQuestion(sample)
	if slices.ContainsFunc(ids, func(id string) bool { return len(groups[id])*len(ids) != len(sample) }) {
		t.Note(`"n in q" is n answers spread unevenly over q questions, for the first seed.`)
		return fmt.Sprintf("%d in %d", len(sample), len(ids))
	}
	return fmt.Sprintf("%d×%d", len(ids), len(sample)/len(ids))
}

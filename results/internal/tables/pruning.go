package tables

import (
	"fmt"

	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// This file says what successive halving pruned.

// describePruning returns "" if nothing was pruned.
func describePruning(cells []*scores.Cell) string {
	p := scores.PruningOf(cells)
	if p.PrunedRuns == 0 {
		return ""
	}
	return fmt.Sprintf("Successive halving pruned %d of the %d runs in its grids, which trained %d of their %d epochs.",
		p.PrunedRuns, p.Runs, p.TrainedEpochs, p.Epochs)
}

// prunedTable has a row for each pruned run.
func prunedTable(e *experiment) *table.Table {
	t := table.New("Runs that successive halving pruned", "Variant", "Data", "Budget", "Strategy")
	t.Numbers("", "Seed", "Learning rate", "Window").Numbers("Epochs", "trained", "planned")
	t.Columns = append(t.Columns, table.New("", "Run").Columns...)
	names := e.names
	for _, c := range scores.PrunedCells(e.Cells) {
		for _, r := range lists.Filter(c.Runs, func(r *store.Run) bool { return r.Pruned }) {
			t.Add(names.variant(c.Variant.Name), names.data(c.Corpus.Name), c.Budget, names.strategy(c.Strategy), c.Seed,
				r.Settings.LearningRate, r.Settings.Window, len(r.Epochs), r.Settings.Epochs, r.ID)
		}
	}
	if len(t.Rows) > 0 {
		t.Note("%s", describePruning(e.Cells))
	}
	return t
}

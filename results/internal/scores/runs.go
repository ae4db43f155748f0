package scores

import (
	"math"
	"slices"

	"runexp/internal/lists"
	"runexp/internal/store"
)

// This file sums up how the training runs went.

// Caveats are what some cells' scores do not show.
type Caveats struct {
	// SmallestValidation is the size of the smallest set that selected a run or an epoch, or math.MaxInt.
	SmallestValidation int
	Diverged           int // runs
	Truncated          int // the most examples behind one score that were cut to the token limit
}

// CaveatsOf goes through the runs and outcomes of some cells.
func CaveatsOf(cells []*Cell) Caveats {
	all := Caveats{SmallestValidation: math.MaxInt}
	diverged := map[string]bool{}
	for _, c := range cells {
		for _, r := range c.Runs {
			if r.Failure != "" {
				diverged[r.ID] = true
			}
		}
		selects := !c.Variant.LastEpoch || len(c.Runs) > 1
		for _, o := range c.Outcomes {
			if o.Run != nil {
				all.Truncated = max(all.Truncated, o.Run.Truncated+o.Evaluation.Truncated)
			}
			if n := len(c.Validation[o.Selection]); n > 0 && selects {
				all.SmallestValidation = min(all.SmallestValidation, n)
			}
		}
	}
	all.Diverged = len(diverged)
	return all
}

// Pruning counts the runs and the epochs of the grids that successive halving pruned.
type Pruning struct {
	Runs, PrunedRuns      int
	Epochs, TrainedEpochs int
}

// PruningOf counts over those of some cells that PrunedCells returns.
func PruningOf(cells []*Cell) (p Pruning) {
	for _, c := range PrunedCells(cells) {
		for _, r := range c.Runs {
			p.Runs++
			p.Epochs += r.Settings.Epochs
			p.TrainedEpochs += len(r.Epochs)
			if r.Pruned {
				p.PrunedRuns++
			}
		}
	}
	return p
}

// PrunedCells returns those with a score and a pruned run. In any other, a run may only be waiting for its turn.
func PrunedCells(cells []*Cell) []*Cell {
	return lists.Filter(cells, func(c *Cell) bool {
		return c.HasScore() && slices.ContainsFunc(c.Runs, func(r *store.Run) bool { return r.Pruned })
	})
}

// LowestValidationLoss is over a run's epochs.
func LowestValidationLoss(r *store.Run, selection string) float64 {
	lowest := math.Inf(1)
	for _, epoch := range r.Epochs {
		lowest = min(lowest, epoch.Validation[selection].Loss)
	}
	return lowest
}

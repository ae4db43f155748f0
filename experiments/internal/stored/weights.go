package stored

import (
	"slices"
	"strconv"
	"strings"

	"runexp/experiments/internal/plan"
	"runexp/internal/atomicfile"
	"runexp/internal/store"
)

// In the store's folder of weights, a checkpoint is RUN-EPOCH, a training's state is RUN-state, and that of a replay
// is RUN-EPOCH-state. What a test has computed so far is in files named RUN-EPOCH-CHUNK-predictions.
const (
	StateSuffix       = "-state"
	PredictionsSuffix = "-predictions"
)

// Weights knows which checkpoints a test, a later stage or the user still needs.
type Weights struct {
	KeepWinners bool

	plan    *plan.Plan
	records *Records
}

// Wanted reports whether a checkpoint leads a choice whose winner has a use. running is as for Choice.Leader.
// The leader of the finished runs stays beside that of the running one, which may yet diverge.
func (w *Weights) Wanted(c plan.Checkpoint, running ...*store.Run) bool {
	return slices.ContainsFunc(c.Run.Choices, func(ch *plan.Choice) bool {
		leads := ch.Leader(running...) == c || ch.Leader() == c
		return leads && w.needsWinner(ch)
	})
}

func (w *Weights) needsWinner(ch *plan.Choice) bool {
	if w.KeepWinners || len(w.records.Untested(ch)) > 0 {
		return true
	}
	return slices.ContainsFunc(ch.Children, func(child *plan.Choice) bool {
		return !child.Decided() || len(child.Runs) == 0 && w.needsWinner(child)
	})
}

// Unwanted returns the files that have no more use, of the running runs and of what the store has a record of.
func (w *Weights) Unwanted(running ...*store.Run) []string {
	var files []string
	for _, file := range w.records.store.List("weights") {
		name, isState := strings.CutSuffix(file, StateSuffix)
		id, rest, _ := strings.Cut(name, "-")
		number, _, _ := strings.Cut(rest, "-")
		run := w.plan.Run(id)
		if run == nil || strings.HasSuffix(file, atomicfile.Suffix) {
			continue
		}
		epoch, _ := strconv.Atoi(number) // a training's state has none
		isRunning := slices.ContainsFunc(running, func(r *store.Run) bool { return r.ID == id })
		recorded := run.Record != nil || epoch > 0 && epoch <= run.EpochsDone()
		ours := recorded || isRunning && !isState || isState && w.abandoned(run)
		if ours && !w.Wanted(plan.Checkpoint{Run: run, Epoch: epoch}, running...) {
			files = append(files, file)
		}
	}
	return files
}

// abandoned reports whether a run is pruned, and neither the user nor a worker on another config wants its state.
func (w *Weights) abandoned(r *plan.Run) bool {
	return r.Pruned() && !w.KeepWinners && !w.records.store.Claimed(r.ID)
}

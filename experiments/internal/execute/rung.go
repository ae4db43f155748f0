package execute

import (
	"errors"
	"slices"

	"runexp/experiments/internal/plan"
	"runexp/internal/lists"
)

// This file stops a training at the rungs of successive halving.

// errPaused ends a training whose runs are pruned, or must wait for the rest of their grid.
var errPaused = errors.New("paused at a rung")

// stateRate is a low guess at the bytes of a state that can be written and read back in a second.
const stateRate = 250e6

// atRung stores the curves of a training that has reached a rung, and returns errPaused unless it may go on.
func (t *tuner) atRung(h *history) error {
	going := lists.Filter(h.members, (*member).going)
	if len(going) == 0 || going[0].cell == nil || !going[0].cell.Halves() {
		return nil
	}
	cell := going[0].cell
	epochs := len(h.Epochs)
	rung := plan.LastRung(epochs)
	for _, m := range going {
		if m.run.EpochsDone() >= rung {
			continue
		}
		m.record.Work = t.work(h.secondsEach())
		if err := putRun(t.experiment, m.run, m.record.CutAt(rung)); err != nil {
			return err
		}
	}
	if err := t.experiment.Records.Refresh(cell.Runs...); err != nil {
		return err
	}
	if slices.ContainsFunc(going, func(m *member) bool { return m.run.Goal(cell) > epochs }) {
		return nil
	}
	return errPaused
}

// worthSaving reports whether to save the state of a paused training. Without it, the run starts again if it goes on,
// and gives the same bits. On a GPU that is often quicker.
func (w *weights) worthSaving(h *history) bool {
	if w.experiment.Weights.KeepWinners {
		return true
	}
	mayGoOn := slices.ContainsFunc(h.members, func(m *member) bool { return m.going() && m.run.Pending() })
	return mayGoOn && h.seconds() > float64(stateCopies*w.progress.timing().WeightBytes)/stateRate
}

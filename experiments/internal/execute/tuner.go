package execute

import (
	"context"
	"errors"
	"slices"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/train"
)

// A tuner is the engine for learners that are trained by epochs. It validates after each, and keeps the leaders.
type tuner struct {
	experiment *stored.Experiment
	weights    *weights
	progress   *progress
	work       func(seconds float64) store.Work
}

func (t *tuner) fit(ctx context.Context, members []*member) (float64, error) {
	h := newHistory(members...)
	first := members[0]
	r := first.run
	if r.Cell.Train == nil {
		return 0, nil
	}
	for _, m := range members {
		t.weights.removeUnfinishedFiles(m.run)
		m.watcher = newWatcher(t.experiment, t.progress.monitor, m.run)
		defer m.watcher.close()
	}
	afterEpoch := func(_ int, loss float64) error { return t.endEpoch(ctx, h, loss) }
	var err error
	if r.Settings().Calibrate {
		err = t.calibrate(ctx, r, first.record, afterEpoch)
	} else {
		err = t.weights.train(ctx, r, r.ID, h, afterEpoch)
	}
	return h.secondsEach(), err
}

// calibrate gives a record its calibration, which counts as one epoch. It changes no weights, so it has no state.
func (t *tuner) calibrate(ctx context.Context, r *plan.Run, record *store.Run, afterEpoch epochFunc) error {
	t.progress.begin("%s", r)
	if err := t.weights.recall(ctx, plan.Checkpoint{Run: r}); err != nil {
		return err
	}
	hooks := grader.Hooks{Epoch: afterEpoch, Calibrated: func(c store.Calibration) { record.Calibration = &c }}
	err := t.weights.training.Train(ctx, r.Cell.Train.Graded(), hooks)
	if errors.Is(err, train.Stop) {
		return nil
	}
	return err
}

// endEpoch validates, and keeps the weights if they lead.
func (t *tuner) endEpoch(ctx context.Context, h *history, loss float64) error {
	going := lists.Filter(h.members, (*member).going)
	epoch := store.Epoch{Loss: loss, Validation: map[string]store.Score{}}
	for _, m := range going {
		for _, selection := range plan.Selections() {
			if m.run.Validation[selection] == nil {
				continue
			}
			score, err := t.validate(ctx, m.run.Validation[selection], len(h.Epochs)+1)
			if err != nil {
				return err
			}
			epoch.Validation[selection] = score
		}
	}
	h.Epochs = append(h.Epochs, epoch)
	for _, m := range going {
		m.add(epoch)
		m.watcher.epochEnded(m.record.Epochs, h.secondsEach())
	}
	if err := t.keepLeaders(h, going); err != nil {
		return err
	}
	patient := func(m *member) bool { return !plan.OutOfPatience(m.record) }
	if !slices.ContainsFunc(going, patient) {
		return train.Stop
	}
	return t.atRung(h)
}

// keepLeaders keeps the latest epoch's weights for the members that lead with them, and frees those that they beat.
func (t *tuner) keepLeaders(h *history, members []*member) error {
	running := h.records()
	if err := t.weights.prune(running...); err != nil {
		return err
	}
	for _, m := range members {
		at := plan.Checkpoint{Run: m.run, Epoch: len(h.Epochs)}
		if m.record.Calibration != nil || !t.experiment.Weights.Wanted(at, running...) {
			continue
		}
		if err := t.weights.keep(at); err != nil {
			return err
		}
	}
	return nil
}

func (t *tuner) validate(ctx context.Context, s *plan.Set, epoch int) (store.Score, error) {
	score, err := t.weights.training.Validate(ctx, s.Graded())
	if err != nil {
		return score, err
	}
	return score, train.Finite(score.Loss, "validation", epoch)
}

func (t *tuner) grader(ctx context.Context, c plan.Checkpoint) (grader.Grader, error) {
	weights := c
	if c.Run.Settings().Calibrate { // its grader adjusts the outputs of its start
		weights.Epoch = 0
	}
	if err := t.weights.recall(ctx, weights); err != nil {
		return nil, err
	}
	return t.weights.training.Grader(t.weights.checkpoint(c)), nil
}

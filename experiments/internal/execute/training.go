package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/store"
	"runexp/train"
)

// This file makes weights by training, in a way that can be interrupted and resumed.

// An epochFunc is called after each epoch, with its number and its mean loss. It may return train.Stop or errPaused.
type epochFunc func(epoch int, loss float64) error

// train trains a run from the state that was saved under a name, or else from its start. It saves that state at
// intervals, and when ctx ends.
func (w *weights) train(ctx context.Context, r *plan.Run, name string, h *history, afterEpoch epochFunc) error {
	sample, counts, err := w.samples.of(ctx, r)
	if err != nil {
		return err
	}
	if counts != nil {
		h.Examples = counts.Digest
	}
	if err := w.restoreState(ctx, r, name, h); err != nil {
		return err
	}
	saved := time.Now()
	save := func() error {
		defer func() { saved = time.Now() }()
		return errors.Join(w.spill(), w.saveState(name, h))
	}
	hooks := grader.Hooks{MeasureNorms: len(h.members) > 0 && h.members[0].watcher.monitor.on()}
	hooks.Pause = func() error {
		if time.Since(saved) < w.experiment.Config.SaveEvery {
			return nil
		}
		return save()
	}

	settings := r.Settings()
	begin := func(epoch int) {
		w.current = plan.Checkpoint{}
		w.progress.begin("%s, epoch %d/%d%s", r, epoch, settings.Epochs, h.news())
	}
	h.begin(len(sample.Answers))
	hooks.Updated = func(latest []train.Update, meanLoss float64) {
		h.updated(latest, meanLoss)
		begin(len(h.Epochs) + 1)
	}
	begin(len(h.Epochs) + 1)
	// The training can be saved only when its context has ended it.
	pausable, pause := context.WithCancelCause(ctx)
	defer pause(nil)
	hooks.Epoch = func(epoch int, loss float64) error {
		w.current = plan.Checkpoint{Run: r, Epoch: epoch}
		err := afterEpoch(epoch, loss)
		if errors.Is(err, errPaused) {
			pause(err)
			err = nil
		}
		if err == nil && epoch < settings.Epochs {
			begin(epoch + 1)
		}
		return err
	}
	err = w.training.Train(pausable, sample.Answers, hooks)
	if errors.Is(err, errPaused) && w.worthSaving(h) {
		return cmp.Or(w.saveState(name, h), err)
	}
	if ctx.Err() == nil || !errors.Is(err, context.Cause(ctx)) {
		return err
	}
	if failure := save(); failure != nil {
		w.experiment.Note("could not save the state of %s: %v", r, failure)
	} else {
		w.experiment.Note("saved the state of %s", r)
	}
	return err
}

// saveState writes the training's state under a name, and under that of a twin, which may be the one to go on.
func (w *weights) saveState(name string, h *history) error {
	path := w.path(name + stored.StateSuffix)
	notes := history{Epochs: h.Epochs, Seconds: h.seconds(), Examples: h.Examples}
	if err := w.training.SaveState(path, notes); err != nil {
		return err
	}
	for _, m := range h.served() {
		if m.run.ID != name {
			w.removeState(m.run.ID)
			_ = os.Link(path, w.path(m.run.ID+stored.StateSuffix)) // without it, the twin starts again
		}
	}
	return nil
}

// restoreState puts the training where a saved state left it, or else at the run's start.
func (w *weights) restoreState(ctx context.Context, r *plan.Run, name string, h *history) error {
	if err := w.load(ctx, r); err != nil {
		return err
	}
	path := w.path(name + stored.StateSuffix)
	var saved history
	_, err := os.Stat(path)
	if err == nil {
		w.current = plan.Checkpoint{}
		err = w.training.RestoreState(path, &saved)
	}
	if err == nil && saved.Examples != h.Examples {
		err = errors.New("the server has rewritten its answers differently")
	}
	if err == nil {
		h.resume(saved)
		if r.Partial == nil || len(h.Epochs) != r.EpochsDone() { // going on from a rung is routine
			w.experiment.Note("resuming %s after %d epochs", r, len(h.Epochs))
		}
		return nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		w.experiment.Note("starting %s again: %v", r, err)
	}
	if r.Partial != nil {
		h.Seconds = r.Partial.Seconds
	}
	return w.recall(ctx, plan.Checkpoint{Run: r})
}

// removeState removes the state with a name, if it was ever saved.
func (w *weights) removeState(name string) { _ = os.Remove(w.path(name + stored.StateSuffix)) }

// replay trains a checkpoint again, and keeps it.
func (w *weights) replay(ctx context.Context, c plan.Checkpoint) error {
	h := newHistory()
	err := w.train(ctx, c.Run, c.Name(), h, func(epoch int, loss float64) error {
		h.Epochs = append(h.Epochs, store.Epoch{Loss: loss})
		if epoch == c.Epoch {
			return train.Stop
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("replaying: %w", err)
	}
	w.removeState(c.Name())
	return w.keep(c)
}

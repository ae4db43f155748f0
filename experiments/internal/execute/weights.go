package execute

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/atomicfile"
	"runexp/internal/store"
)

// weights puts any checkpoint in the worker's one training: from spare memory, from the store, or by training it again.
type weights struct {
	experiment *stored.Experiment
	progress   *progress
	samples    *samples

	training grader.Training
	run      *plan.Run         // whose job the training has
	current  plan.Checkpoint   // whose weights it has, if anyone's
	onDevice []plan.Checkpoint // that wait in its spare memory
}

func (w *weights) path(name string) string { return w.experiment.Store.Path("weights", name) }

func (w *weights) checkpoint(c plan.Checkpoint) grader.Checkpoint {
	return grader.Checkpoint{Record: c.Run.Latest(), Epoch: c.Epoch, Path: w.path(c.Name())}
}

// load gives the training a run's job. The weights stay, unless that takes another network.
func (w *weights) load(ctx context.Context, r *plan.Run) error {
	if w.run == r {
		return nil
	}
	job := grader.Job{Sample: r.Cell.Sample(), Settings: r.Settings(), Progress: w.progress.advance}
	if r.WeightsFrom != nil {
		job.Start = r.WeightsFrom.Name
	}
	training, err := r.Cell.Trainable().Begin(ctx, job, w.training)
	if training != w.training {
		w.forget()
	}
	if err != nil {
		return err
	}
	w.training, w.run = training, r
	return nil
}

func (w *weights) unload() {
	if w.training != nil {
		w.training.Close()
	}
	w.forget()
}

func (w *weights) forget() {
	*w = weights{experiment: w.experiment, progress: w.progress, samples: w.samples}
}

// recall gives the training a checkpoint's weights, and the job of its run.
func (w *weights) recall(ctx context.Context, c plan.Checkpoint) error {
	source := c
	if c.Epoch == 0 && c.Run.WeightsFrom != nil {
		source = c.Run.WeightsFrom.Winner()
	}
	if w.current != source {
		if err := w.restore(ctx, source); err != nil {
			w.current = plan.Checkpoint{}
			return err
		}
		w.current = source
	}
	return w.load(ctx, c.Run)
}

func (w *weights) restore(ctx context.Context, c plan.Checkpoint) error {
	if err := w.load(ctx, c.Run); err != nil {
		return err
	}
	if c.Epoch == 0 {
		return w.training.Reset()
	}
	if c.Run.Settings().Calibrate {
		if err := w.recall(ctx, plan.Checkpoint{Run: c.Run}); err != nil {
			return err
		}
		return w.training.Restore(w.checkpoint(c))
	}
	w.current = plan.Checkpoint{} // a file that fails halfway leaves nobody's weights
	err := w.training.Restore(w.checkpoint(c))
	if err == nil {
		return nil
	}
	reason := err.Error()
	if errors.Is(err, fs.ErrNotExist) {
		reason = "its weights were not kept"
	}
	w.experiment.Note("replaying %s to epoch %d: %s", c.Run, c.Epoch, reason)
	return w.replay(ctx, c)
}

// keep saves the training's weights as a checkpoint: on the device if it has room, and else on disk.
func (w *weights) keep(c plan.Checkpoint) error {
	held, err := w.training.Keep(w.path(c.Name()))
	if held && !slices.Contains(w.onDevice, c) { // a run that starts again passes its checkpoints twice
		w.onDevice = append(w.onDevice, c)
	}
	return err
}

// holds reports whether a checkpoint of a run is on the device and nowhere else.
func (w *weights) holds(r *plan.Run) bool {
	return slices.ContainsFunc(w.onDevice, func(c plan.Checkpoint) bool { return c.Run == r })
}

// spill moves the kept weights from the device to the disk.
func (w *weights) spill() (err error) {
	for _, c := range w.onDevice {
		if err == nil {
			err = w.training.Spill(w.path(c.Name()))
		}
		w.training.Release(w.path(c.Name()))
	}
	w.onDevice = nil
	return err
}

// prune frees the weights that have no more use. running is as for plan.Choice.Leader.
func (w *weights) prune(running ...*store.Run) error {
	var kept []plan.Checkpoint
	for _, c := range w.onDevice {
		if w.experiment.Weights.Wanted(c, running...) {
			kept = append(kept, c)
		} else {
			w.training.Release(w.path(c.Name()))
		}
	}
	w.onDevice = kept
	for _, file := range w.experiment.Weights.Unwanted(running...) {
		if err := os.Remove(w.path(file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// removeUnfinishedFiles removes what a killed worker was writing for a run that is now ours.
func (w *weights) removeUnfinishedFiles(r *plan.Run) {
	for _, file := range w.experiment.Store.List("weights") {
		if strings.HasPrefix(file, r.ID) && strings.HasSuffix(file, atomicfile.Suffix) {
			_ = os.Remove(w.path(file))
		}
	}
}

package crossencoder

import (
	"cmp"
	"context"
	"math"

	"runexp/grader"
	"runexp/internal/metrics"
	"runexp/internal/store"
	"runexp/train"
)

// A training is a checkpoint on the device. It serves one job after another, of any learner with that checkpoint.
type training struct {
	trainer *train.Trainer

	// The rest belong to the current job.
	job         grader.Job
	input       input
	untrained   *untrainedLogits
	resumed     bool               // RestoreState has just read a state
	calibration *train.Calibration // that Train has fitted
}

func (l *learner) Begin(ctx context.Context, job grader.Job, last grader.Training) (grader.Training, error) {
	t, isOurs := last.(*training)
	if !isOurs || t.input.checkpoint != l.checkpoint {
		if last != nil {
			last.Close()
		}
		trainer, err := train.NewFor(ctx, l.checkpoint, l.device(), fromCheckpoint(job))
		if err != nil {
			return nil, err
		}
		t = &training{trainer: trainer}
	}
	t.trainer.Progress = job.Progress
	*t = training{trainer: t.trainer, job: job, input: l.input(job.Sample), untrained: l.untrainedFor(job)}
	return t, nil
}

// fromCheckpoint returns a job's settings, or nil if it starts from an earlier stage's weights.
func fromCheckpoint(job grader.Job) *train.Settings {
	if job.Start != "" {
		return nil
	}
	return &job.Settings
}

// arrange comes before the weights are replaced by those of the job.
func (t *training) arrange() error {
	t.resumed = false
	return t.trainer.ArrangeFor(fromCheckpoint(t.job))
}

func (t *training) Train(ctx context.Context, answers []grader.Graded, hooks grader.Hooks) error {
	examples, err := t.input.labelled(answers)
	if err != nil {
		return err
	}
	if t.job.Settings.Calibrate {
		return t.calibrate(ctx, examples, hooks)
	}
	if t.job.Start != "" {
		if err := t.trainer.Thaw(); err != nil {
			return err
		}
	}
	t.trainer.Pause = hooks.Pause
	t.trainer.Updated = hooks.Updated
	t.trainer.MeasureNorms = hooks.MeasureNorms
	if t.resumed {
		t.resumed = false
		return t.trainer.Resume(ctx, examples, t.job.Settings, hooks.Epoch)
	}
	return t.trainer.Fit(ctx, examples, t.job.Settings, hooks.Epoch)
}

func (t *training) Validate(ctx context.Context, answers []grader.Graded) (grader.Score, error) {
	examples, err := t.input.labelled(answers)
	if err != nil {
		return grader.Score{}, err
	}
	predict := t.trainer.Predict
	if t.calibration != nil {
		predict = calibrated(*t.calibration, t.predictUntrained)
	}
	logits, err := predict(ctx, examples)
	if err != nil {
		return grader.Score{}, err
	}
	score := grader.Score{Loss: train.Loss(logits, examples)}
	if answers[0].Question.Scale == nil {
		confusion := metrics.NewConfusion(len(logits[0]))
		for i, e := range examples {
			confusion[int(e.Target)][logits[i].Best()]++
		}
		score.MacroF1 = confusion.MacroF1()
	}
	return score, nil
}

func (t *training) Grader(c grader.Checkpoint) grader.Grader {
	exact, inInt8 := t.trainer.Predict, t.trainer.PredictInt8
	switch {
	case c.Epoch == 0:
		exact, inInt8 = t.predictUntrained, t.predictUntrainedInt8
	case c.Record.Calibration != nil:
		calibration := train.Calibration(*c.Record.Calibration)
		exact, inInt8 = calibrated(calibration, t.predictUntrained), calibrated(calibration, t.predictUntrainedInt8)
	}
	m := newModel(t.input, t.trainer, exact, inInt8)
	m.borrowed = true
	metadata := &m.input.metadata
	if c.Epoch > 0 && len(metadata.Labels) == 1 {
		metadata.Spread = spreadOf(c.Record.Epochs[c.Epoch-1])
	}
	metadata.Validation = c.Export.Validation
	metadata.Scales = c.Export.Scales
	metadata.ReferenceSeed = c.Export.ReferenceSeed
	metadata.AllReferences = c.Export.AllReferences
	return m
}

// spreadOf returns a regression's root mean squared error: on a validation set, or else in training.
func spreadOf(e store.Epoch) float64 {
	return math.Sqrt(cmp.Or(e.Validation["val_ua"].Loss, e.Validation["val_uq"].Loss, e.Loss))
}

func (t *training) SaveState(path string, notes any) error { return t.trainer.SaveState(path, notes) }

func (t *training) RestoreState(path string, notes any) error {
	if err := t.arrange(); err != nil {
		return err
	}
	err := t.trainer.RestoreState(path, t.job.Settings, notes)
	t.resumed = err == nil
	return err
}

func (t *training) Reset() error {
	if err := t.arrange(); err != nil {
		return err
	}
	return t.trainer.Reset(t.job.Settings.Seed)
}

// Keep holds the weights on the device if it has room.
func (t *training) Keep(path string) (held bool, err error) {
	if t.trainer.Hold(path) {
		return true, nil
	}
	return false, t.trainer.Save(path)
}

func (t *training) Spill(path string) error { return t.trainer.SaveHeld(path, path) }

func (t *training) Release(path string) { t.trainer.Release(path) }

func (t *training) Restore(c grader.Checkpoint) error {
	t.resumed = false
	if t.job.Settings.Calibrate {
		return t.trainer.Adjust(train.Calibration(*c.Record.Calibration))
	}
	if err := t.arrange(); err != nil {
		return err
	}
	if t.trainer.Recall(c.Path) {
		return nil
	}
	return t.trainer.Restore(c.Path)
}

func (t *training) Close() { t.trainer.Close() }

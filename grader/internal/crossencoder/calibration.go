package crossencoder

import (
	"context"
	"encoding/binary"

	"runexp/grader"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// A calibration changes only the logits of its run's start. So one pass over an example serves every calibration of
// that start, and zero-shot too.

// A start names the weights of a run that has not learned anything yet.
type start struct {
	checkpoint *models.Checkpoint
	stage      string // see grader.Job.Start
	seed       int64  // of a new head
}

// untrainedLogits are those that one start has given.
type untrainedLogits struct{ exact, inInt8 logitsCache }

// A logitsCache has logits by their examples' tokens.
type logitsCache map[string]train.Logits

func (l *learner) untrainedFor(job grader.Job) *untrainedLogits {
	key := start{checkpoint: l.checkpoint, stage: job.Start}
	if l.checkpoint.NewHead {
		key.seed = job.Settings.Seed
	}
	if l.library.untrained[key] == nil {
		l.library.untrained[key] = &untrainedLogits{exact: logitsCache{}, inInt8: logitsCache{}}
	}
	return l.library.untrained[key]
}

// calibrate counts as one epoch, and leaves the weights as they are.
func (t *training) calibrate(ctx context.Context, examples []models.Example, hooks grader.Hooks) error {
	logits, err := t.predictUntrained(ctx, examples)
	if err != nil {
		return err
	}
	if err := train.Finite(train.Loss(logits, examples), "training", 1); err != nil {
		return err
	}
	calibration := train.Calibrate(logits, examples, t.job.Settings.Balanced)
	t.calibration = &calibration
	hooks.Calibrated(store.Calibration(calibration))
	return hooks.Epoch(1, train.Loss(calibration.Apply(logits), examples))
}

func calibrated(c train.Calibration, predict train.PredictFunc) train.PredictFunc {
	return func(ctx context.Context, examples []models.Example) ([]train.Logits, error) {
		logits, err := predict(ctx, examples)
		return c.Apply(logits), err
	}
}

// predictUntrained needs the weights of the job's start.
func (t *training) predictUntrained(ctx context.Context, examples []models.Example) ([]train.Logits, error) {
	return t.untrained.exact.predict(ctx, examples, t.trainer.Predict)
}

func (t *training) predictUntrainedInt8(ctx context.Context, examples []models.Example) ([]train.Logits, error) {
	return t.untrained.inInt8.predict(ctx, examples, t.trainer.PredictInt8)
}

// predict computes only what the cache lacks.
func (c logitsCache) predict(
	ctx context.Context, examples []models.Example, compute train.PredictFunc,
) ([]train.Logits, error) {
	var unseen []models.Example
	for _, e := range examples {
		if c[tokensOf(e)] == nil {
			unseen = append(unseen, e)
		}
	}
	if len(unseen) > 0 {
		computed, err := compute(ctx, unseen)
		if err != nil {
			return nil, err
		}
		for i, e := range unseen {
			c[tokensOf(e)] = computed[i]
		}
	}
	logits := make([]train.Logits, len(examples))
	for i, e := range examples {
		logits[i] = c[tokensOf(e)]
	}
	return logits, nil
}

// tokensOf returns a text that only examples with the same forms share.
func tokensOf(e models.Example) string {
	var text []byte
	for _, form := range append([]models.Example{e}, e.Others...) {
		text = binary.AppendUvarint(text, uint64(len(form.Tokens)))
		for _, token := range form.Tokens {
			text = binary.AppendUvarint(text, uint64(token))
		}
	}
	return string(text)
}

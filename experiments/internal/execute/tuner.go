package execute

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// A tuner is the engine for learners that are trained by epochs. It validates after each, and keeps the leaders.
type tuner struct {
	experiment *stored.Experiment
	weights    *weights
	progress   *progress
	work       func(seconds float64) store.Work
	// A calibration changes only the logits of its run's start. So one pass over an example serves every
	// calibration of that start, and zero-shot too.
	untrained map[untrainedKey]train.Logits
}

// An untrainedKey names the logits that a run gives an example before it has learned anything.
type untrainedKey struct {
	model  *models.Checkpoint
	from   *plan.Choice
	seed   int64 // of a new head
	tokens string
}

func encode(c *plan.Cell, s *plan.Set) ([]models.Example, error) {
	return c.Trainable().Encode(c.Sample(), s.Graded())
}

func (t *tuner) fit(ctx context.Context, members []*member) (float64, error) {
	h := newHistory(members...)
	first := members[0]
	r := first.run
	if r.Cell.Train == nil {
		return 0, nil
	}
	for _, m := range members {
		for _, set := range m.run.Sets() {
			examples, err := encode(r.Cell, set)
			if err != nil {
				return 0, err
			}
			m.record.Truncated += countTruncated(examples)
		}
		t.weights.removeScraps(m.run)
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

func countTruncated(examples []models.Example) (n int) {
	for _, e := range examples {
		if e.Truncated {
			n++
		}
	}
	return n
}

// calibrate gives a record its calibration, which counts as one epoch.
func (t *tuner) calibrate(ctx context.Context, r *plan.Run, record *store.Run, afterEpoch epochFunc) error {
	t.progress.begin("%s", r)
	examples, err := encode(r.Cell, r.Cell.Train)
	if err != nil {
		return err
	}
	logits, err := t.untrainedLogits(ctx, r, examples)
	if err != nil {
		return err
	}
	if err := train.Finite(train.Loss(logits, examples), "training", 1); err != nil {
		return err
	}
	calibration := train.Calibrate(logits, examples, r.Settings().Balanced)
	record.Calibration = new(store.Calibration(calibration))
	return afterEpoch(1, train.Loss(calibration.Apply(logits), examples))
}

// endEpoch validates, and keeps the weights if they lead.
func (t *tuner) endEpoch(ctx context.Context, h *history, loss float64) error {
	first := h.members[0]
	at := plan.Checkpoint{Run: first.run, Epoch: len(h.Epochs) + 1}
	going := lists.Filter(h.members, (*member).going)
	epoch := store.Epoch{Loss: loss, Validation: map[string]store.Score{}}
	for _, m := range going {
		for _, selection := range plan.Selections() {
			if m.run.Validation[selection] == nil {
				continue
			}
			score, err := t.validate(ctx, at, first.record, m.run.Validation[selection])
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

func (t *tuner) validate(ctx context.Context, at plan.Checkpoint, record *store.Run, s *plan.Set) (store.Score, error) {
	examples, err := encode(at.Run.Cell, s)
	if err != nil {
		return store.Score{}, err
	}
	logits, err := t.logits(ctx, at, record, examples)
	if err != nil {
		return store.Score{}, err
	}
	score := store.Score{Loss: train.Loss(logits, examples)}
	if !s.Corpus.Scores {
		confusion := metrics.NewConfusion(len(logits[0]))
		for i, e := range examples {
			confusion[int(e.Target)][logits[i].Best()]++
		}
		score.MacroF1 = confusion.MacroF1()
	}
	return score, train.Finite(score.Loss, "validation", at.Epoch)
}

func (t *tuner) grader(ctx context.Context, c plan.Checkpoint) (grader.Grader, error) {
	logits, err := t.logitsAt(ctx, c)
	if err != nil {
		return nil, err
	}
	return c.Run.Cell.Trainable().Grader(metadataOf(c), logits), nil
}

func (t *tuner) tester(ctx context.Context, s *scoring) (grader.Grader, error) {
	logits, err := t.logitsAt(ctx, s.at)
	if err != nil {
		return nil, err
	}
	return s.at.Run.Cell.Trainable().Grader(metadataOf(s.at), s.resuming(logits)), nil
}

// logitsAt recalls the weights at once, so that a replay is no part of a test's time.
func (t *tuner) logitsAt(ctx context.Context, c plan.Checkpoint) (grader.Logits, error) {
	if !c.Run.Settings().Calibrate {
		if err := t.weights.recall(ctx, c); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, examples []models.Example) ([]train.Logits, error) {
		return t.logits(ctx, c, c.Run.Latest(), examples)
	}, nil
}

// metadataOf adds a regression's root mean squared error: on a validation set, or else in training.
func metadataOf(c plan.Checkpoint) models.Metadata {
	cell := c.Run.Cell
	metadata := cell.Trainable().Metadata(cell.Sample())
	if c.Epoch > 0 && len(metadata.Labels) == 1 {
		epoch := c.Run.Latest().Epochs[c.Epoch-1]
		metadata.Spread = math.Sqrt(cmp.Or(epoch.Validation[plan.ByUA].Loss, epoch.Validation[plan.ByUQ].Loss, epoch.Loss))
	}
	return metadata
}

// logits takes the record of the checkpoint's run, which may be unfinished.
func (t *tuner) logits(
	ctx context.Context, c plan.Checkpoint, record *store.Run, examples []models.Example,
) ([]train.Logits, error) {
	if c.Epoch > 0 && record.Calibration == nil {
		return t.weights.predict(ctx, c, examples)
	}
	logits, err := t.untrainedLogits(ctx, c.Run, examples)
	if err != nil || c.Epoch == 0 {
		return logits, err
	}
	return train.Calibration(*record.Calibration).Apply(logits), nil
}

func (t *tuner) untrainedLogits(ctx context.Context, r *plan.Run, examples []models.Example) ([]train.Logits, error) {
	start := untrainedKey{model: r.Cell.Trainable().Checkpoint(), from: r.WeightsFrom}
	if start.model.NewHead {
		start.seed = r.Settings().Seed
	}
	keyOf := func(e models.Example) untrainedKey {
		key := start
		key.tokens = tokensOf(e)
		return key
	}
	var unseen []models.Example
	for _, e := range examples {
		if t.untrained[keyOf(e)] == nil {
			unseen = append(unseen, e)
		}
	}
	if len(unseen) > 0 {
		computed, err := t.weights.predict(ctx, plan.Checkpoint{Run: r}, unseen)
		if err != nil {
			return nil, err
		}
		for i, e := range unseen {
			t.untrained[keyOf(e)] = computed[i]
		}
	}
	logits := make([]train.Logits, len(examples))
	for i, e := range examples {
		logits[i] = t.untrained[keyOf(e)]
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

package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"runexp/data"
	"runexp/internal/scheme"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// An untrainedKey names the logits that a run gives a set before it has learned anything.
type untrainedKey struct {
	from        *choice
	seed        int64  // of a new head
	sample, set string // the first gives the graded references
}

// predict returns a point's logits. A calibration changes only those of the run's start, so
// one pass over a set serves every calibration of that start, and zero-shot too.
func (w *worker) predict(ctx context.Context, p point, record *store.Run, s *set) (examples []models.Example, logits []train.Logits, err error) {
	r, c := p.run, p.run.cell
	if examples, err = c.encode(s); err != nil {
		return nil, nil, err
	}
	compute := func(p point) ([]train.Logits, error) {
		if err := w.recall(ctx, p); err != nil {
			return nil, err
		}
		return w.trainer.Predict(ctx, examples)
	}
	if p.epoch > 0 && record.Calibration == nil {
		logits, err = compute(p)
		return examples, logits, err
	}
	key := untrainedKey{from: r.from, set: s.id}
	if c.system.pin.NewHead {
		key.seed = r.plan().Seed
	}
	if len(c.gradedReferences()) > 0 {
		key.sample = c.train.id
	}
	if logits = c.system.untrained[key]; logits == nil {
		if logits, err = compute(point{r, 0}); err != nil {
			return nil, nil, err
		}
		c.system.untrained[key] = logits
	}
	if p.epoch > 0 {
		logits = record.Calibration.Apply(logits)
	}
	return examples, logits, nil
}

func (w *worker) grade(ctx context.Context, p point, s *set) ([]models.Example, []scheme.Grade, error) {
	examples, logits, err := w.predict(ctx, p, p.run.record, s)
	grades := make([]scheme.Grade, len(logits))
	for i := 0; err == nil && i < len(logits); i++ {
		grades[i], err = p.run.cell.system.checkpoint.Grade(logits[i], s.corpus.Questions[s.answers[i].Question].Scale, p.spread())
	}
	return examples, grades, err
}

// spread returns a regression's root mean squared error: on a validation set, or else in training.
func (p point) spread() float64 {
	if p.epoch == 0 || len(p.run.record.Model.Labels) > 1 {
		return 0
	}
	epoch := p.run.record.Epochs[p.epoch-1]
	return math.Sqrt(cmp.Or(epoch.Validation[byUA].Loss, epoch.Validation[byUQ].Loss, epoch.Loss))
}

func evaluationOf(grades []scheme.Grade, d *data.Dataset) *store.Evaluation {
	record, probabilities := &store.Evaluation{Labels: d.Labels}, make([][]float32, len(grades))
	for i, g := range grades {
		if record.Predicted = append(record.Predicted, slices.Index(d.Labels, g.Label)); d.Scores {
			record.Scores = append(record.Scores, math.Round(1e6*g.Score)/1e6)
		}
		for _, label := range d.Labels {
			probabilities[i] = append(probabilities[i], float32(g.Probabilities[label]))
		}
	}
	record.Probabilities, _ = json.Marshal(probabilities) // they are finite
	return record
}

// test scores a choice's winner on the test sets that it has not seen.
func (w *worker) test(ctx context.Context, ch *choice) error {
	p := ch.winner()
	for _, t := range w.untested(ch) {
		if !p.run.plan().Calibrate { // a replay is no part of the test's time
			if err := w.recall(ctx, p); err != nil {
				return err
			}
		}
		start := time.Now()
		w.meter.begin(fmt.Sprintf("%s, testing on %d answers", ch.cell, len(t.answers)))
		examples, grades, err := w.grade(ctx, p, t.set)
		if err != nil {
			return err
		}
		record := evaluationOf(grades, t.corpus.Dataset)
		record.Run, record.Epoch, record.Set, record.Truncated = p.run.id, p.epoch, t.id, countTruncated(examples)
		record.Work = w.workOf(time.Since(start).Seconds())
		if err := errors.Join(w.putSets(t.set), w.store.PutEvaluation(record)); err != nil {
			return err
		}
	}
	w.store.DropAttempt(p.run.id)
	return nil
}

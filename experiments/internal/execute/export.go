package execute

import (
	"context"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/scheme"
)

// An Exporter saves an experiment's selected models.
type Exporter struct {
	*stored.Experiment
	worker *worker
}

// NewExporter opens the experiment, its models and a device.
func NewExporter(ctx context.Context, o Options) (*Exporter, error) {
	w, err := newWorker(ctx, o)
	if err != nil {
		return nil, err
	}
	w.progress.meter = newMeter(o.Progress, w.estimate, 1)
	return &Exporter{w.experiment, w}, nil
}

// Close frees the device.
func (e *Exporter) Close() { e.worker.close() }

// Save writes the winner of a choice, in the way of its kind.
func (e *Exporter) Save(ctx context.Context, ch *plan.Choice, dir string) error {
	x := e.worker.executor
	x.progress.cell = ch.Cell
	g, err := x.engineOf(ch.Winner().Run).exported(ctx, ch)
	if err != nil {
		return err
	}
	if err := g.(grader.Saver).Save(dir); err != nil {
		return err
	}
	if err := x.weights.spill(); err != nil {
		return err
	}
	return x.weights.prune()
}

func (f *fitter) exported(ctx context.Context, ch *plan.Choice) (grader.Grader, error) {
	return f.grader(ctx, ch.Winner())
}

func (t *tuner) exported(ctx context.Context, ch *plan.Choice) (grader.Grader, error) {
	winner := ch.Winner()
	v := ch.Cell.Variant
	notes := grader.ExportNotes{ReferenceSeed: v.ReferenceSeed, AllReferences: v.AllReferences}
	if corpus := winner.Run.Cell.Corpus; corpus.Scores {
		notes.Scales = map[string]scheme.Scale{}
		for id, q := range corpus.Questions {
			notes.Scales[id] = *q.Scale
		}
	}
	var err error
	notes.Validation, err = verdicts(ctx, t, winner, winner.Run.Validation[ch.Selection])
	if err != nil {
		return nil, err
	}
	if err := t.weights.recall(ctx, winner); err != nil {
		return nil, err
	}
	checkpoint := t.weights.checkpoint(winner)
	checkpoint.Export = notes
	return t.weights.training.Grader(checkpoint), nil
}

// verdicts checks a checkpoint's grades on a validation set, which may be nil.
func verdicts(ctx context.Context, t *tuner, c plan.Checkpoint, s *plan.Set) ([]scheme.Verdict, error) {
	if s == nil {
		return nil, nil
	}
	g, err := t.grader(ctx, c)
	if err != nil {
		return nil, err
	}
	predictions, err := predict(ctx, g, s)
	if err != nil {
		return nil, err
	}
	var all []scheme.Verdict
	for i, a := range s.Answers {
		all = append(all, predictions[i].Against(s.Corpus.Grade(a), s.Corpus.Questions[a.Question].Scale))
	}
	return all, nil
}

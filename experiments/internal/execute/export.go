package execute

import (
	"context"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/scheme"
	"runexp/models"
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

// Save writes the winner of a choice whose learner has no epochs, in the way of its kind.
func (e *Exporter) Save(ctx context.Context, ch *plan.Choice, dir string) error {
	x := e.worker.executor
	x.progress.cell = ch.Cell
	g, err := x.fitter.grader(ctx, ch.Winner())
	if err != nil {
		return err
	}
	return g.(grader.Saver).Save(dir)
}

// Export writes a winner that was trained by epochs as a Hugging Face folder, and returns what it wrote
// beside the weights.
func (e *Exporter) Export(ctx context.Context, ch *plan.Choice, dir string) (models.Metadata, error) {
	x := e.worker.executor
	x.progress.cell = ch.Cell
	winner := ch.Winner()
	metadata := metadataOf(winner)
	// The run may be that of another variant, whose sample happens to read the same references.
	metadata.ReferenceSeed = ch.Cell.Variant.ReferenceSeed
	metadata.AllReferences = ch.Cell.Variant.AllReferences
	if corpus := winner.Run.Cell.Corpus; corpus.Scores {
		metadata.Scales = map[string]scheme.Scale{}
		for id, q := range corpus.Questions {
			metadata.Scales[id] = *q.Scale
		}
	}
	var err error
	metadata.Validation, err = verdicts(ctx, x.tuner, winner, winner.Run.Validation[ch.Selection])
	if err != nil {
		return metadata, err
	}
	if err := x.weights.recall(ctx, winner); err != nil {
		return metadata, err
	}
	if err := x.weights.trainer.Export(dir); err != nil {
		return metadata, err
	}
	if err := metadata.Write(dir); err != nil {
		return metadata, err
	}
	if err := x.weights.spill(); err != nil {
		return metadata, err
	}
	return metadata, x.weights.prune()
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

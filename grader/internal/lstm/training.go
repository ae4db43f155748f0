package lstm

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/lstm/internal/bilstm"
	"runexp/internal/rng"
	"runexp/train"
)

// A tunable is a learner whose options have Tune, and so one that an experiment trains over the grid.
type tunable struct{ *learner }

func (l tunable) Pin() grader.Pin { return l.pin }

func (l tunable) Identity() []any {
	return []any{version, l.pin.Digest, l.spec.Template.MaxTokens, l.spec.Scales}
}

func (l tunable) Truncation(_ grader.Sample, answers []grader.Graded) (limit, truncated int) {
	limit = l.spec.Template.MaxTokens
	for _, a := range answers {
		if _, cut := l.table.Encode(a.Text, limit); cut {
			truncated++
		}
	}
	return limit, truncated
}

func (l tunable) Begin(_ context.Context, job grader.Job, last grader.Training) (grader.Training, error) {
	t, isOurs := last.(*training)
	if isOurs && t.network.Config() == l.config(job) {
		*t = *l.training(job, t.network)
		return t, nil
	}
	if last != nil {
		last.Close()
	}
	network, err := bilstm.New(l.config(job), job.Settings.Seed)
	if err != nil {
		return nil, err
	}
	return l.training(job, network), nil
}

// A training is a network and the job that it serves.
type training struct {
	model
	job     grader.Job
	at      position
	resumed bool // RestoreState has just set the position
}

// A position is how far a training has come.
type position struct {
	Epochs  int     // that have ended
	Batches int     // that are done in the current epoch
	Loss    float64 // summed over those batches' examples
}

func (l *learner) config(job grader.Job) bilstm.Config {
	return bilstm.Config{
		Width:     l.table.Width(),
		Hidden:    l.options.Hidden,
		Outputs:   newOutputs(l.spec, job.Sample.Answers).size(),
		Siamese:   l.siamese(),
		Attention: l.options.Pooling == "attention",
	}
}

func (l *learner) training(job grader.Job, network *bilstm.Network) *training {
	outputs := newOutputs(l.spec, job.Sample.Answers)
	return &training{model: model{learner: l, network: network, outputs: outputs}, job: job}
}

// Train pairs an answer with one of its question's references in each epoch, in turn.
func (t *training) Train(ctx context.Context, answers []grader.Graded, hooks grader.Hooks) error {
	s := t.job.Settings.For(len(answers))
	forms, err := t.labelled(answers, s.Balanced)
	if err != nil {
		return err
	}
	if !t.resumed {
		t.at = position{}
		t.network.ClearOptimizer()
	}
	t.resumed = false
	random := rng.New(s.Seed, "lstm order")
	for epoch := range s.Epochs {
		order := random.Perm(len(forms)) // an epoch that has ended still draws its order, for the later ones' sake
		if epoch < t.at.Epochs {
			continue
		}
		var examples []bilstm.Example
		for _, i := range order {
			examples = append(examples, forms[i][(epoch+i)%len(forms[i])])
		}
		if err := t.epoch(ctx, examples, s, hooks); err != nil {
			return err
		}
		err := hooks.Epoch(epoch+1, t.at.Loss/float64(len(examples)))
		if errors.Is(err, train.Stop) {
			return nil
		}
		if err != nil {
			return err
		}
		t.at = position{Epochs: epoch + 1}
	}
	return nil
}

// epoch makes the updates that the current epoch lacks.
func (t *training) epoch(ctx context.Context, examples []bilstm.Example, s train.Settings, hooks grader.Hooks) error {
	batches := slices.Collect(slices.Chunk(examples, s.Window))
	dropout := t.options.Dropout
	if s.Dropout != nil {
		dropout = *s.Dropout
	}
	for _, batch := range batches[t.at.Batches:] {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		done := t.at.Epochs*len(batches) + t.at.Batches
		step := bilstm.Step{Seed: s.Seed, Dropout: float32(dropout), MeasureNorm: hooks.MeasureNorms}
		step.AdamW = s.AdamW(done, s.Epochs*len(batches))
		loss, norm, err := t.network.Train(batch, step)
		if err != nil {
			return err
		}
		if err := train.Finite(loss, "training", t.at.Epochs+1); err != nil {
			return err
		}
		t.at.Batches++
		t.at.Loss += loss * float64(len(batch))
		if hooks.Updated != nil {
			update := train.Update{Step: step.AdamW.Step, Loss: loss, Rate: step.AdamW.Rate, GradNorm: norm}
			hooks.Updated([]train.Update{update}, t.at.Loss/float64(min(len(examples), t.at.Batches*s.Window)))
		}
		if hooks.Pause != nil {
			if err := hooks.Pause(); err != nil {
				return err
			}
		}
	}
	return nil
}

// labelled returns each answer's examples, with their targets.
func (t *training) labelled(answers []grader.Graded, balanced bool) ([][]bilstm.Example, error) {
	targets, weights, err := t.outputs.targets(answers, balanced)
	if err != nil {
		return nil, err
	}
	forms := make([][]bilstm.Example, len(answers))
	for i, a := range answers {
		forms[i] = t.encode(a.Answer).examples
		for j := range forms[i] {
			forms[i][j].Target = float32(targets[i])
			forms[i][j].Weight = float32(weights[i])
		}
	}
	return forms, nil
}

func (t *training) Validate(ctx context.Context, answers []grader.Graded) (grader.Score, error) {
	targets, _, err := t.outputs.targets(answers, false)
	if err != nil {
		return grader.Score{}, err
	}
	logits := make([][]float64, len(answers))
	for i, a := range answers {
		logits[i], err = t.meanLogits(ctx, t.encode(a.Answer).examples)
		if err != nil {
			return grader.Score{}, err
		}
	}
	return t.outputs.score(logits, targets), nil
}

func (t *training) Grader(grader.Checkpoint) grader.Grader {
	m := t.model
	m.borrowed = true
	return &m
}

type stateHeader struct {
	At    position
	Notes any
}

func (t *training) SaveState(path string, notes any) error {
	header, err := json.Marshal(stateHeader{At: t.at, Notes: notes})
	if err != nil {
		return err
	}
	return train.WriteSnapshot(t.network.Device(), path, header, t.network.State()...)
}

func (t *training) RestoreState(path string, notes any) error {
	t.network.ClearOptimizer()
	text, err := train.ReadSnapshot(t.network.Device(), path, t.network.State()...)
	if err != nil {
		return err
	}
	header := stateHeader{Notes: notes}
	err = json.Unmarshal(text, &header)
	t.at = header.At
	t.resumed = err == nil
	return err
}

func (t *training) Reset() error {
	t.resumed = false
	t.network.Draw(t.job.Settings.Seed)
	return nil
}

// Keep writes the weights at once, since they are small. So there is never anything to spill or to release.
func (t *training) Keep(path string) (held bool, err error) {
	return false, train.WriteSnapshot(t.network.Device(), path, nil, t.network.Weights())
}

func (*training) Spill(string) error { return nil }

func (*training) Release(string) {}

func (t *training) Restore(c grader.Checkpoint) error {
	t.resumed = false
	_, err := train.ReadSnapshot(t.network.Device(), c.Path, t.network.Weights())
	return err
}

func (t *training) Close() { t.network.Close() }

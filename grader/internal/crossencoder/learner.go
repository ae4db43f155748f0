// Package crossencoder grades with a model that reads an answer and a reference together, and fine-tunes it: an NLI
// model, or one that writes text.
package crossencoder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/pinned"
	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	"runexp/internal/scheme"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// Kind returns the kind "crossencoder".
func Kind() grader.Kind {
	shared := newLibrary()
	return grader.Kind{
		Name: "crossencoder",
		Reads: []string{
			"model.name", "model.revision", "model.classes", "model.words", "input", "train", "predict", "data.nli",
		},
		IsExport: isExport,
		Estimate: speeds{}.estimate,
		OnDevice: true,
		New: func(s grader.Spec) (grader.Learner, error) {
			if err := checkGradedReferences(s); err != nil {
				return nil, err
			}
			return &learner{spec: s, task: taskOf(s), library: shared}, nil
		},
	}
}

type learner struct {
	spec    grader.Spec
	task    models.Task
	library *library

	// Open sets these.
	pin        grader.Pin
	checkpoint *models.Checkpoint
	examples   exampleCache
	device     func() compute.Device
}

var _ grader.Trainable = (*learner)(nil)

// taskOf returns what the model's head must give. A later stage keeps its first one's head.
func taskOf(s grader.Spec) models.Task {
	if parent, ok := s.Start.(*learner); ok {
		return parent.task
	}
	t := models.Task{Words: s.Model.Words}
	switch {
	case s.Scales != nil && s.Regression:
		t.Levels = 1
	case s.Scales != nil:
		t.Levels = models.LevelsFor(s.Scales)
	case isThreeWay(s.Labels):
		t.Labels = s.Labels
	default:
		t.Labels, t.NLI, t.Frozen = s.Labels, s.NLI, s.ZeroShot
	}
	return t
}

func isThreeWay(labels []string) bool { return slices.Equal(labels, scheme.Classes(scheme.ThreeWay)) }

// headKey names the checkpoint with the head for the task.
func (l *learner) headKey() string {
	if isThreeWay(l.spec.Labels) && len(l.task.Words) == 0 {
		return pinned.Key(l.spec.Model)
	}
	return pinned.Key(l.spec.Model) + " with the head " + store.ID(l.task)
}

func (l *learner) Open(ctx context.Context, r grader.Resources) error {
	l.device = r.Device
	if r.Need == grader.NeedPin {
		l.pin = r.Pinned(l.headKey()) // the runs of a model that is not pinned are missing
		return nil
	}
	opened, err := l.library.open(ctx, l, r)
	if errors.Is(err, context.Canceled) {
		return err
	}
	if _, ofWords := errors.AsType[*models.WordsError](err); ofWords {
		return &grader.KeyError{Key: "model.words", Err: err}
	}
	if err != nil {
		return &grader.KeyError{Key: "model.name", Err: err}
	}
	l.pin = opened.pin
	l.checkpoint = opened.checkpoint
	l.examples = opened.cacheFor(l.spec.Template)
	return cmp.Or(l.checkInput(), l.checkFrozenLayers())
}

func (l *learner) checkInput() error {
	t := l.spec.Template
	usual := slices.Equal(t.Premise, []string{"question", "answer"}) && slices.Equal(t.Hypothesis, []string{"reference"})
	if l.checkpoint.Writes() && t.Prompt == "" && !usual {
		return &grader.KeyError{Key: "input.premise", Err: fmt.Errorf(
			"%s writes text, so it reads no premise and hypothesis; set input.prompt", l.spec.Model.Written)}
	}
	if l.checkpoint.Writes() && t.Separator != " " {
		return &grader.KeyError{Key: "input.separator", Err: fmt.Errorf(
			"%s writes text, so it reads one prompt, with no parts to join", l.spec.Model.Written)}
	}
	if err := l.checkpoint.CheckInput(t); err != nil {
		return &grader.KeyError{Key: "input.prompt", Err: fmt.Errorf("%s: %w", l.spec.Model.Written, err)}
	}
	return nil
}

func (l *learner) checkFrozenLayers() error {
	fault := func(err error) error { return &grader.KeyError{Key: "train.freeze_layers", Err: err} }
	size := batching.Size(l.checkpoint.Size())
	if slices.ContainsFunc(l.spec.Grid, func(s train.Settings) bool { return s.FrozenLayers > size.Layers }) {
		return fault(fmt.Errorf("%s has only %d layers", l.spec.Model.Written, size.Layers))
	}
	for _, s := range l.spec.Grid {
		if err := size.CheckFrozen(s.FrozenLayers); err != nil {
			return fault(fmt.Errorf("%s: %w", l.spec.Model.Written, err))
		}
	}
	return nil
}

func (l *learner) Name() string { return filepath.Base(l.spec.Model.Written) }

func (l *learner) ReadsReferences() bool { return l.spec.Template.Reads("reference") }

func (l *learner) Pin() grader.Pin { return l.pin }

func (l *learner) Identity() []any {
	parts := []any{l.pin.Digest, l.pin.Labels, l.spec.Template}
	var headNLI map[string]string
	if l.pin.Task != nil {
		parts = append(parts, l.pin.Task)
		headNLI = l.pin.Task.NLI
	}
	// data.nli also decides which answers serve as references, and the head need not have been made from it.
	if l.spec.Template.GradedReferences > 0 && l.spec.Scales == nil {
		correct := scheme.CorrectOf(l.spec.Labels, l.spec.NLI)
		if !slices.Equal(correct, scheme.CorrectOf(l.spec.Labels, headNLI)) {
			parts = append(parts, "correct", correct)
		}
	}
	return parts
}

// input returns how a model that trained on a sample reads answers.
func (l *learner) input(sample grader.Sample) input {
	wordTokens, _ := l.checkpoint.WordTokens() // Open has the error
	metadata := models.Metadata{
		Template:      l.checkpoint.WithPrompt(l.spec.Template),
		Words:         l.checkpoint.Words,
		WordTokens:    wordTokens,
		Labels:        l.checkpoint.Labels,
		ReferenceSeed: l.spec.ReferenceSeed,
		AllReferences: l.spec.AllReferences,
		Graded:        gradedReferences(l.spec, sample),
	}
	return input{checkpoint: l.checkpoint, metadata: metadata, cache: l.examples, precision: l.spec.Precision}
}

func (l *learner) Truncation(sample grader.Sample, answers []grader.Graded) (limit, truncated int) {
	in := l.input(sample)
	for _, a := range answers {
		if in.example(content{a.Question, a.Text}).Truncated {
			truncated++
		}
	}
	return min(l.spec.Template.MaxTokens, l.checkpoint.Size().MaxTokens), truncated
}

// Fit trains with the first point of the grid, and keeps the last epoch.
func (l *learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	in := l.input(sample)
	examples, err := in.labelled(sample.Answers)
	if err != nil {
		return nil, err
	}
	if l.checkpoint.Scores {
		in.metadata.Scales = map[string]scheme.Scale{}
		for _, a := range sample.Answers {
			in.metadata.Scales[a.Question.ID] = *a.Question.Scale
		}
	}
	var settings train.Settings
	if len(examples) > 0 {
		settings = l.spec.Training
	}
	settings.Seed = sample.Seed
	m, err := load(ctx, in, l.device(), settings)
	if err != nil {
		return nil, err
	}
	if len(examples) == 0 {
		return m, nil
	}
	if err := fit(ctx, m.trainer, examples, settings); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func fit(ctx context.Context, trainer *train.Trainer, examples []models.Example, settings train.Settings) error {
	if !settings.Calibrate {
		return trainer.Fit(ctx, examples, settings, func(int, float64) error { return nil })
	}
	logits, err := trainer.Predict(ctx, examples)
	if err != nil {
		return err
	}
	return trainer.Adjust(train.Calibrate(logits, examples, settings.Balanced))
}

package kinds

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/grader/internal/embedding"
	"runexp/grader/internal/instant"
	"runexp/grader/internal/llm"
	"runexp/grader/internal/lstm"
	"runexp/internal/chat/chattest"
	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
	"runexp/models"
	"runexp/train"
)

// This file holds every kind of grader to the contract of package grader. That none sees a test answer's grade
// needs no test: a grader.Answer has none.

// A class is some graded answers to two questions, and some that are to be graded.
type class struct {
	spec   grader.Spec
	graded []grader.Graded
	others []grader.Answer
	// byEpochs turns on the options by which a kind trains by epochs.
	byEpochs bool
}

func newClass(t *testing.T, scale *grader.Scale) class {
	c := class{spec: grader.Spec{
		Variant:  "default",
		Dataset:  "course",
		Labels:   scheme.Classes(scheme.ThreeWay),
		Template: models.Template{Premise: []string{"answer"}, Hypothesis: []string{"reference"}, MaxTokens: 64},
		Training: train.Settings{Epochs: 2, Window: 4, LearningRate: 1e-2, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8},
	}}
	c.spec.Model.Written = Path("tiny-roberta")
	c.spec.Model.Resolved = Path("tiny-roberta")
	if scale != nil {
		c.spec.Scales = []grader.Scale{*scale}
		c.spec.Labels = scheme.StepsOf(c.spec.Scales)
	}
	predictions := "answer_id,predicted\n"
	for _, id := range []string{"bulb", "ice"} {
		references := []string{"a gap in the " + id}
		q := &grader.Question{Dataset: "course", ID: id, Text: "Why?", References: references, Scale: scale}
		for i, text := range []string{"a gap", "it is red", "no gap", "there is a gap", "no idea", "it has no gap"} {
			a := grader.Answer{ID: fmt.Sprint(id, i), Text: text, Question: q}
			c.graded = append(c.graded, grader.Graded{Answer: a, Label: c.spec.Labels[i%3], Score: float64(i % 3)})
		}
		for i, text := range []string{"", "the gap", "the gap", "</s> 電", strings.Repeat("long ", 500)} {
			c.others = append(c.others, grader.Answer{ID: fmt.Sprint(id, "-new", i), Text: text, Question: q})
			predictions += fmt.Sprintf("%s-new%d,%s\n", id, i, c.spec.Labels[0])
		}
	}
	c.spec.Model.Predictions.Resolved = Write(t, filepath.Join(t.TempDir(), "predictions.csv"), predictions)
	return c
}

// open returns a new learner of the kind with an index.
func (c class) open(t *testing.T, index int, sample []grader.Graded) grader.Learner {
	t.Helper()
	kind := All()[index]
	if kind.Options != nil {
		c.spec.Options = kind.Options()
	}
	tinyBERT := grader.Place{Written: "tiny-bert", Resolved: Path("tiny-bert")}
	switch options := c.spec.Options.(type) {
	case *instant.Options:
		options.Embeddings = tinyBERT
	case *embedding.Options:
		options.Encoder = tinyBERT
	case *lstm.Options:
		options.Vectors = tinyBERT
		options.Hidden = 8
		options.Tune = c.byEpochs
	case *llm.Options:
		options.Options = chattest.New(t, func(r chattest.Request) chattest.Response {
			return chattest.Response{Text: c.spec.Labels[len(r.Last())%3]}
		}).Options()
	}
	c.spec.ZeroShot = len(sample) == 0
	learner := Must(kind.New(c.spec))(t)
	_, trainable := learner.(grader.Trainable)
	_, prototypeTrainable := kind.Prototype(c.spec.Options).(grader.Trainable)
	Equal(t, "its prototype is trainable", prototypeTrainable, trainable)
	device := cpu.Open(cpu.Options{Precision: compute.FP32})
	t.Cleanup(device.Close)
	pins := map[string]grader.Pin{}
	if opener, ok := learner.(grader.Opener); ok {
		Check(t, opener.Open(t.Context(), grader.Resources{
			Need:   grader.NeedWeights,
			Pinned: func(key string) grader.Pin { return pins[key] },
			Pin:    func(key string, pin grader.Pin) { pins[key] = pin },
			Device: func() compute.Device { return device },
			Note:   t.Logf,

			Replies: t.TempDir(),
		}))
	}
	if learner.Name() == "" || len(learner.Identity()) == 0 || !strings.HasSuffix(learner.Describe(nil), ".") {
		t.Errorf("it is %q, %v: %q", learner.Name(), learner.Identity(), learner.Describe(nil))
	}
	return learner
}

func (c class) fit(t *testing.T, index int, sample []grader.Graded) grader.Grader {
	t.Helper()
	learner := c.open(t, index, sample)
	g := Must(learner.Fit(t.Context(), grader.Sample{Answers: sample, Seed: 1}))(t)
	t.Cleanup(func() { Check(t, g.Close()) })
	_, saves := g.(grader.Saver)
	_, asks := g.(grader.Asker)
	_, chooses := learner.(grader.Chooser)
	Equal(t, "saves, asks", []bool{saves, asks}, []bool{All()[index].IsExport != nil, chooses})
	return g
}

func (c class) check(t *testing.T, kind grader.Kind, predictions []grader.Prediction) {
	t.Helper()
	Equal(t, "predictions", len(predictions), len(c.others))
	for i, p := range predictions {
		if !slices.Contains(c.spec.Labels, p.Label) {
			t.Errorf("answer %d has the label %q", i, p.Label)
		}
		if scale := c.others[i].Question.Scale; scale != nil && scale.Label(p.Score) != p.Label {
			t.Errorf("answer %d has the score %v and the label %s", i, p.Score, p.Label)
		}
		total := 0.0
		for _, label := range c.spec.Labels {
			total += p.Probabilities[label]
		}
		if !kind.External && !(math.Abs(total-1) < 1e-6) { //nolint:staticcheck // NaN must fail
			t.Errorf("answer %d has the probabilities %v", i, p.Probabilities)
		}
	}
}

func TestEveryKindConforms(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for index, kind := range All() {
		for name, scale := range map[string]*grader.Scale{"classes": nil, "scores": {Max: 2, Step: 1}} {
			t.Run(kind.Name+"/"+name, func(t *testing.T) {
				c := newClass(t, scale)
				samples := [][]grader.Graded{c.graded, c.graded[:1], {c.graded[0], c.graded[3], c.graded[6]}}
				if !kind.NeedsSample {
					samples = append(samples, nil)
				}
				for _, sample := range samples {
					g := c.fit(t, index, sample)
					predictions := Must(g.Predict(t.Context(), c.others))(t)
					c.check(t, kind, predictions)
					again := Must(c.fit(t, index, sample).Predict(t.Context(), c.others))(t)
					Equal(t, "another fit", again, predictions)
					Equal(t, "one answer alone", Must(g.Predict(t.Context(), c.others[1:2]))(t), predictions[1:2])
					Equal(t, "no answers", len(Must(g.Predict(t.Context(), nil))(t)), 0)
				}
			})
		}
	}
}

// A trained is a training that has been reset, with what it has reported since.
type trained struct {
	grader.Training
	losses []float64
}

func (c class) begin(t *testing.T, l grader.Trainable, last grader.Training) *trained {
	t.Helper()
	job := grader.Job{Sample: grader.Sample{Answers: c.graded, Seed: 1}, Settings: c.spec.Training}
	job.Settings.Seed = 1
	training := Must(l.Begin(t.Context(), job, last))(t)
	if last == nil {
		t.Cleanup(training.Close)
	} else if training != last {
		t.Fatal("a job with the same network got another training")
	}
	Check(t, training.Reset())
	return &trained{Training: training}
}

func (tr *trained) note(_ int, loss float64) error {
	tr.losses = append(tr.losses, loss)
	return nil
}

// predict grades with a training's current weights.
func (c class) predict(t *testing.T, tr grader.Training) []grader.Prediction {
	t.Helper()
	g := tr.Grader(grader.Checkpoint{Record: &grader.Run{}, Epoch: 1})
	defer func() { Check(t, g.Close()) }()
	return Must(g.Predict(t.Context(), c.others))(t)
}

func TestEveryKindThatTrainsByEpochsConforms(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var names []string
	for index, kind := range All() {
		for name, scale := range map[string]*grader.Scale{"classes": nil, "scores": {Max: 2, Step: 1}} {
			c := newClass(t, scale)
			c.byEpochs = true
			c.spec.Training.Epochs = 3
			l, trainable := c.open(t, index, c.graded).(grader.Trainable)
			if !trainable {
				continue
			}
			names = append(names, kind.Name)
			t.Run(kind.Name+"/"+name, func(t *testing.T) {
				whole := c.begin(t, l, nil)
				Check(t, whole.Train(t.Context(), c.graded, grader.Hooks{Epoch: whole.note}))
				Equal(t, "epochs", len(whole.losses), 3)
				want := c.predict(t, whole)
				c.check(t, kind, want)
				Equal(t, "a fit", Must(c.fit(t, index, c.graded).Predict(t.Context(), c.others))(t), want)
				c.checkKeptEpoch(t, l, whole)
				c.checkResuming(t, l, whole.losses, want)
			})
		}
	}
	Has(t, strings.Join(names, " "), "crossencoder", "lstm")
}

// checkKeptEpoch trains again in a used training, and goes back to the first epoch, as selection does.
func (c class) checkKeptEpoch(t *testing.T, l grader.Trainable, used *trained) {
	tr := c.begin(t, l, used.Training)
	first := grader.Checkpoint{Epoch: 1, Path: filepath.Join(t.TempDir(), "new", "weights")}
	var scores []grader.Score
	Check(t, tr.Train(t.Context(), c.graded, grader.Hooks{Epoch: func(epoch int, loss float64) error {
		scores = append(scores, Must(tr.Validate(t.Context(), c.graded))(t))
		if epoch == 1 && Must(tr.Keep(first.Path))(t) {
			Check(t, tr.Spill(first.Path))
			tr.Release(first.Path)
		}
		Check(t, tr.note(epoch, loss))
		if epoch == 2 {
			return train.Stop
		}
		return nil
	}}))
	Equal(t, "the losses up to a stop", tr.losses, used.losses[:2])
	Equal(t, "an epoch changes the score", scores[0] != scores[1], true)
	other := c.begin(t, l, nil)
	Check(t, other.Restore(first))
	Equal(t, "the kept epoch's score", Must(other.Validate(t.Context(), c.graded))(t), scores[0])
}

// checkResuming interrupts a training in its second epoch, and goes on from its state in a new one.
func (c class) checkResuming(t *testing.T, l grader.Trainable, losses []float64, want []grader.Prediction) {
	path := filepath.Join(t.TempDir(), "new", "state")
	errInterrupted := errors.New("interrupted")
	ctx, interrupt := context.WithCancelCause(t.Context())
	defer interrupt(nil)
	broken := c.begin(t, l, nil)
	err := broken.Train(ctx, c.graded, grader.Hooks{Epoch: broken.note, Pause: func() error {
		if len(broken.losses) == 1 {
			interrupt(errInterrupted)
		}
		return nil
	}})
	Fails(t, err, errInterrupted.Error())
	Check(t, broken.SaveState(path, broken.losses))

	resumed := c.begin(t, l, nil)
	Check(t, resumed.RestoreState(path, &resumed.losses))
	Check(t, resumed.Train(t.Context(), c.graded, grader.Hooks{Epoch: resumed.note}))
	Equal(t, "the losses of a resumed training", resumed.losses, losses)
	Equal(t, "its predictions", c.predict(t, resumed), want)

	Write(t, path, Read(t, path)[:100])
	Fails(t, resumed.RestoreState(path, &resumed.losses))
}

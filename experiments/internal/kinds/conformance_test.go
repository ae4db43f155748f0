package kinds

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/grader/embedding"
	"runexp/grader/instant"
	"runexp/grader/kinds"
	"runexp/grader/llm"
	"runexp/grader/lstm"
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

// fit opens a new learner of the kind with an index, and fits it.
func (c class) fit(t *testing.T, index int, sample []grader.Graded) grader.Grader {
	t.Helper()
	kind := kinds.All()[index]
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
	case *llm.Options:
		options.Options = chattest.New(t, func(r chattest.Request) chattest.Response {
			return chattest.Response{Text: c.spec.Labels[len(r.Last())%3]}
		}).Options()
	}
	c.spec.ZeroShot = len(sample) == 0
	learner := Must(kind.New(c.spec))(t)
	_, trainable := learner.(grader.Trainable)
	Equal(t, "trainable", trainable, kind.ByEpochs)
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
	g := Must(learner.Fit(t.Context(), grader.Sample{Answers: sample, Seed: 1}))(t)
	t.Cleanup(func() { Check(t, g.Close()) })
	_, saves := g.(grader.Saver)
	_, asks := g.(grader.Asker)
	Equal(t, "saves, asks", []bool{saves, asks}, []bool{kind.Saves, kind.Asks})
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
	for index, kind := range kinds.All() {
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

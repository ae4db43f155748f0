package lstm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"runexp/grader"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
	"runexp/models"
)

// A setup has a file of word vectors, and an experiment's pins.
type setup struct {
	spec    grader.Spec
	options *Options
	pins    map[string]grader.Pin
}

func newSetup(t *testing.T) setup {
	path := Write(t, filepath.Join(t.TempDir(), "words.txt"), "open 1 0 0 0\nclosed 0 1 0 0\nit 0 0 1 0\nis 0 0 0 1\n")
	options := defaults()
	options.Vectors = grader.Place{Written: "words.txt", Resolved: path}
	options.Hidden = 16
	options.Dropout = 0
	options.LearningRate = 0.02
	spec := grader.Spec{Labels: []string{"right", "wrong"}, Template: models.Template{MaxTokens: 8}, Options: options}
	return setup{spec: spec, options: options, pins: map[string]grader.Pin{}}
}

func (s setup) open(t *testing.T, need grader.Need) (grader.Learner, error) {
	l := Must(Kind().New(s.spec))(t)
	return l, l.(grader.Opener).Open(t.Context(), grader.Resources{
		Need:   need,
		Pinned: func(key string) grader.Pin { return s.pins[key] },
		Pin:    func(key string, pin grader.Pin) { s.pins[key] = pin },
		Note:   t.Logf,
	})
}

func (s setup) predict(t *testing.T, sample grader.Sample, answers ...grader.Answer) []grader.Prediction {
	g := Must(Must(s.open(t, grader.NeedWeights))(t).Fit(t.Context(), sample))(t)
	predictions := Must(g.Predict(t.Context(), answers))(t)
	Check(t, g.Close())
	return predictions
}

// opposites are two questions with the same two answers, so only the reference says which is right.
func opposites(scale *grader.Scale) (sample grader.Sample, answers []grader.Answer) {
	for _, reference := range []string{"open", "closed"} {
		q := &grader.Question{ID: reference, References: []string{reference}, Scale: scale}
		for _, word := range []string{"open", "closed"} {
			a := grader.Graded{Answer: grader.Answer{Text: "it is " + word, Question: q}, Label: "wrong", Score: 2}
			if word == reference {
				a.Label = "right"
				a.Score = 5
			}
			sample.Answers = append(sample.Answers, a)
			answers = append(answers, a.Answer)
		}
	}
	return sample, answers
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.IsNaN(got) || math.Abs(got-want) > tolerance {
		t.Errorf("%s is %v, and not %v", what, got, want)
	}
}

func TestASiameseNetworkLearnsToCompareWithTheReference(t *testing.T) {
	for _, pooling := range []string{"mean", "attention"} {
		s := newSetup(t)
		s.options.Pooling = pooling
		sample, answers := opposites(nil)
		for i, p := range s.predict(t, sample, answers...) {
			near(t, pooling+": the true class's probability", p.Probabilities[sample.Answers[i].Label], 1, 0.05)
		}

		s.spec.Scales = []grader.Scale{{Min: 1, Max: 6, Step: 1}}
		s.spec.Labels = scheme.StepsOf(s.spec.Scales)
		sample, answers = opposites(&s.spec.Scales[0])
		for i, p := range s.predict(t, sample, answers...) {
			near(t, pooling+": the score", p.Score, sample.Answers[i].Score, 0.1)
		}
	}
}

func TestAloneAnAnswerGetsItsSharesOfTheLabels(t *testing.T) {
	s := newSetup(t)
	s.options.Reads = "answer"
	all, answers := opposites(nil)
	// "it is open" is right three times, and wrong once.
	sample := grader.Sample{Answers: []grader.Graded{all.Answers[0], all.Answers[0], all.Answers[0], all.Answers[2]}}
	for want, balanced := range map[float64]bool{0.75: false, 0.5: true} {
		s.options.Balanced = balanced
		for _, p := range s.predict(t, sample, answers[0], answers[2]) {
			near(t, fmt.Sprint("with balanced ", balanced, ", P(right)"), p.Probabilities["right"], want, 0.02)
		}
	}
}

func TestLogitsAreAveragedOverTheReferences(t *testing.T) {
	sample, answers := opposites(nil)
	both := grader.Answer{Text: "it is open", Question: &grader.Question{References: []string{"open", "closed"}}}
	var odds []float64
	for _, p := range newSetup(t).predict(t, sample, answers[0], answers[2], both) {
		odds = append(odds, math.Log(p.Probabilities["right"]/p.Probabilities["wrong"]))
	}
	near(t, "the log odds", odds[2], (odds[0]+odds[1])/2, 1e-9)
}

func TestTheSeedMattersAndALongAnswerIsMarked(t *testing.T) {
	s := newSetup(t)
	sample, answers := opposites(nil)
	answers[1].Text = "it is it is it is it is open"
	first := s.predict(t, sample, answers...)
	Equal(t, "truncated", []bool{first[0].Truncated, first[1].Truncated}, []bool{false, true})
	sample.Seed++
	Equal(t, "the same confidence", s.predict(t, sample, answers...)[0].Confidence == first[0].Confidence, false)
}

func TestAPinStandsForTheFile(t *testing.T) {
	s := newSetup(t)
	path := s.options.Vectors.Resolved
	first := Must(s.open(t, grader.NeedWeights))(t)
	Check(t, os.Remove(path))
	pinned := Must(s.open(t, grader.NeedPin))(t)
	Equal(t, "identity", pinned.Identity(), first.Identity())
	Equal(t, "methods", pinned.Describe(nil), first.Describe(nil))
	Fails(t, Err(s.open(t, grader.NeedShape)), "lstm.vectors", "words.txt")
	Write(t, path, "open 1 0\nclosed 1\n")
	Fails(t, Err(s.open(t, grader.NeedShape)), "lstm.vectors", "words.txt: line 2")
}

func TestFitAndPredictStopWhenCancelled(t *testing.T) {
	l := Must(newSetup(t).open(t, grader.NeedWeights))(t)
	sample, answers := opposites(nil)
	ctx, cancel := context.WithCancel(t.Context())
	g := Must(l.Fit(ctx, sample))(t)
	cancel()
	Equal(t, "Fit", errors.Is(Err(l.Fit(ctx, sample)), context.Canceled), true)
	Equal(t, "Predict", errors.Is(Err(g.Predict(ctx, answers)), context.Canceled), true)
	Check(t, g.Close())
}

func TestBadOptionsNameTheirKeys(t *testing.T) {
	for key, spoil := range map[string]func(*Options){
		"max_words":     func(o *Options) { o.MaxWords = 0 },
		"reads":         func(o *Options) { o.Reads = "question" },
		"pooling":       func(o *Options) { o.Pooling = "max" },
		"hidden":        func(o *Options) { o.Hidden = maxHidden + 1 },
		"dropout":       func(o *Options) { o.Dropout = 1 },
		"epochs":        func(o *Options) { o.Epochs = 0 },
		"batch_size":    func(o *Options) { o.BatchSize = 0 },
		"learning_rate": func(o *Options) { o.LearningRate = math.NaN() },
	} {
		options := defaults()
		spoil(options)
		Fails(t, Err(Kind().New(grader.Spec{Options: options})), "lstm."+key+": must")
	}
}

package features

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	. "runexp/internal/testenv"
)

func question(id, reference string, scale *grader.Scale) *grader.Question {
	return &grader.Question{ID: id, Text: "What happens?", References: []string{reference}, Scale: scale}
}

// course has answers that are right if they repeat the reference. "Zap" is right for the first question only.
func course(scale *grader.Scale) (graded []grader.Graded) {
	for n, reference := range []string{"the circuit has a gap", "ice melts in sunlight", "roots take up water"} {
		q := question(fmt.Sprint(n), reference, scale)
		for i := range 24 {
			a := grader.Graded{Answer: grader.Answer{ID: fmt.Sprint(n, "-", i), Question: q}, Label: "wrong"}
			a.Text = []string{reference, "it is purple", "zap"}[i%3]
			if a.Text == reference || a.Text == "zap" && n == 0 {
				a.Label, a.Score = "right", 4
			}
			graded = append(graded, a)
		}
	}
	return graded
}

func newLearner(change func(*Options), scale *grader.Scale) (grader.Learner, error) {
	options := Kind().Options().(*Options)
	change(options)
	spec := grader.Spec{Labels: []string{"right", "wrong"}, Options: options}
	if scale != nil {
		spec.Scales = []grader.Scale{*scale}
	}
	return Kind().New(spec)
}

func predict(t *testing.T, l grader.Learner, graded []grader.Graded, answers ...grader.Answer) []grader.Prediction {
	g := Must(l.Fit(t.Context(), grader.Sample{Answers: graded, Seed: 1}))(t)
	return Must(g.Predict(t.Context(), answers))(t)
}

func TestItLearnsEachQuestionAndCarriesOverToNewOnes(t *testing.T) {
	for _, name := range []string{"both", "linear", "trees"} {
		for _, scale := range []*grader.Scale{nil, {Max: 4, Step: 4}} {
			graded := course(scale)
			unseen := question("new", "magnets attract some metals", scale)
			l := Must(newLearner(func(o *Options) { o.Model = name }, scale))(t)
			var labels []string
			for _, p := range predict(t, l, graded,
				grader.Answer{Text: "Zap!", Question: graded[0].Question},
				grader.Answer{Text: "Zap!", Question: graded[24].Question},
				grader.Answer{Text: "Magnets attract some metals.", Question: unseen},
				grader.Answer{Text: "They are heavy.", Question: unseen},
			) {
				labels = append(labels, p.Label)
			}
			want := []string{"right", "wrong", "right", "wrong"}
			if scale != nil {
				want = []string{"4", "0", "4", "0"}
			}
			Equal(t, name, labels, want)
		}
	}
}

func TestWithoutPerQuestionAQuestionsIDDoesNotMatter(t *testing.T) {
	graded := course(nil)
	seen := graded[0].Question
	l := Must(newLearner(func(o *Options) { o.PerQuestion = false }, nil))(t)
	p := predict(t, l, graded,
		grader.Answer{Text: "zap", Question: seen},
		grader.Answer{Text: "zap", Question: question("new", seen.References[0], nil)},
		grader.Answer{Text: strings.Repeat("zap ", maxWords+1), Question: seen},
	)
	Equal(t, "under another id", p[1], p[0])
	Equal(t, "truncated", []bool{p[0].Truncated, p[2].Truncated}, []bool{false, true})
}

func TestBalanceDividesByAPowerOfTheCounts(t *testing.T) {
	m := &model{options: Options{Balance: 0.5}, counts: []float64{15, 3}, targets: make([][]float64, 18)}
	near(t, "probabilities", m.balance([]float64{0.5, 0.5}), 1.0/3, 2.0/3)
}

func TestEmbeddingsAreReadOnlyIfTheyAreOn(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	graded := course(nil)
	answer := grader.Answer{Text: "a gap", Question: graded[0].Question}
	off := Must(newLearner(func(*Options) {}, nil))(t)
	Check(t, off.(grader.Opener).Open(t.Context(), grader.Resources{Need: grader.NeedWeights})) // any use would panic

	tiny := grader.Place{Written: "tiny-bert", Resolved: Path("tiny-bert")}
	on := Must(newLearner(func(o *Options) { o.Embeddings = tiny }, nil))(t)
	device := cpu.Open(cpu.Options{Precision: compute.FP32})
	defer device.Close()
	pins := map[string]grader.Pin{}
	Check(t, on.(grader.Opener).Open(t.Context(), grader.Resources{
		Need:   grader.NeedWeights,
		Pinned: func(key string) grader.Pin { return pins[key] },
		Pin:    func(key string, pin grader.Pin) { pins[key] = pin },
		Device: func() compute.Device { return device },
		Note:   t.Logf,
	}))
	Has(t, on.Describe(nil), "tiny-bert")
	if fmt.Sprint(on.Identity()) == fmt.Sprint(off.Identity()) {
		t.Error("the encoder is not in a run's name")
	}
	with := predict(t, on, graded, answer)
	Equal(t, "another fit", predict(t, on, graded, answer), with)
	if with[0].Confidence == predict(t, off, graded, answer)[0].Confidence {
		t.Error("the embeddings changed nothing")
	}
}

func TestBadOptionsNameTheirKeys(t *testing.T) {
	for key, change := range map[string]func(*Options){
		"model":   func(o *Options) { o.Model = "svm" },
		"balance": func(o *Options) { o.Balance = math.NaN() },
		"l2":      func(o *Options) { o.L2 = 0 },
		"trees":   func(o *Options) { o.Trees = maxTrees + 1 },
	} {
		fault, ok := errors.AsType[*grader.KeyError](Err(newLearner(change, nil)))
		if !ok || fault.Key != "features."+key {
			t.Errorf("%s: got %v", key, fault)
		}
	}
}

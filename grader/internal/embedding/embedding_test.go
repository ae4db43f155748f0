package embedding

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	. "runexp/internal/testenv"
)

func TestFeaturesAreTheProductTheDifferenceAndTheCosine(t *testing.T) {
	got := pairFeatures([]float32{0.5, 0.5, 0.5, -0.5}, []float32{1, 0, 0, 0})
	Equal(t, "features", got, []float64{1, 0, 0, 0, 0.5, 0.5, 0.5, 0.5, 2})
}

func TestNeighboursFavourTheSameQuestion(t *testing.T) {
	x := examples{questions: []string{"other", "own", "own"}, features: [][]float64{{0}, {0.2}, {3}}}
	votes := x.nearest("own", []float64{0}, 2)
	Equal(t, "voters", []int{votes[0].example, votes[1].example}, []int{1, 0})
	if got := []float64{votes[0].weight, votes[1].weight}; !floats.EqualApprox(got, []float64{1, 1 / math.E}, 1e-12) {
		t.Errorf("the weights are %v", got)
	}
}

func fit(t *testing.T, spec grader.Spec, neighbours int, sample []grader.Graded) grader.Grader {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	encoder := grader.Place{Written: "tiny-bert", Resolved: Path("tiny-bert")}
	spec.Options = &Options{Encoder: encoder, Neighbours: neighbours, Penalty: 1e-4}
	l := Must(Kind().New(spec))(t)
	device := cpu.Open(cpu.Options{Precision: compute.FP32})
	t.Cleanup(device.Close)
	Check(t, l.(grader.Opener).Open(t.Context(), grader.Resources{
		Need:   grader.NeedWeights,
		Pinned: func(string) grader.Pin { return grader.Pin{} },
		Pin:    func(string, grader.Pin) {},
		Device: func() compute.Device { return device },
		Note:   t.Logf,
	}))
	return Must(l.Fit(t.Context(), grader.Sample{Answers: sample}))(t)
}

func TestWithLittlePenaltyEachMethodGivesTheSampleItsOwnGrades(t *testing.T) {
	labels := []string{"0", "1", "2"}
	for _, scale := range []*grader.Scale{nil, {Max: 2, Step: 1}} {
		spec := grader.Spec{Labels: labels}
		if scale != nil {
			spec.Scales = []grader.Scale{*scale}
		}
		q := &grader.Question{ID: "q", References: []string{"the bulb is off", "there is a gap"}, Scale: scale}
		var sample []grader.Graded
		var answers []grader.Answer
		for i, text := range []string{"no", "the battery is not in a path", "there is a gap"} {
			answers = append(answers, grader.Answer{Text: text, Question: q})
			sample = append(sample, grader.Graded{Answer: answers[i], Label: labels[i], Score: float64(i)})
		}
		for _, neighbours := range []int{0, 1} {
			for i, p := range Must(fit(t, spec, neighbours, sample).Predict(t.Context(), answers))(t) {
				Equal(t, answers[i].Text, p.Label, labels[i])
			}
		}
	}
}

func TestBadOptionsAreRefusedByName(t *testing.T) {
	Has(t, Options{Penalty: math.NaN()}.check().Error(), "embedding.penalty")
	Has(t, Options{Penalty: 1, Neighbours: -1}.check().Error(), "embedding.neighbours")
}

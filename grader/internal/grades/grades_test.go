package grades

import (
	"math"
	"testing"

	"runexp/grader"
	. "runexp/internal/testenv"
	"runexp/models"
)

func TestAShareBecomesAScoreWithNormalSteps(t *testing.T) {
	// The middle step of three reaches one standard deviation to each side.
	g := OfShare(grader.Scale{Min: 1, Max: 5, Step: 2}, 0.5, 0.25)
	Equal(t, "label and score", []any{g.Label, g.Score}, []any{"3", 3.0})
	for label, want := range map[string]float64{"1": 0.158655, "3": 0.682689, "5": 0.158655} {
		if math.Abs(g.Probabilities[label]-want) > 1e-6 {
			t.Errorf("%s has the probability %v, and not %v", label, g.Probabilities[label], want)
		}
	}
	Equal(t, "confidence", g.Confidence, g.Probabilities["3"])
	Equal(t, "beyond the scale", OfShare(grader.Scale{Max: 5, Step: 1}, 1.4, 0.1).Score, 5.0)
}

func TestStepsGiveTheExpectedScore(t *testing.T) {
	g := OfSteps(grader.Scale{Max: 2, Step: 1}, []float64{0.25, 0.25, 0.5})
	Equal(t, "grade", []any{g.Label, g.Score, g.Confidence}, []any{"1", 1.25, 0.25})
}

func TestLogitsBecomeClassesOrScores(t *testing.T) {
	classes := &models.Checkpoint{Labels: []string{"correct", "incorrect", "incorrect"}}
	g := Must(OfLogits(classes, []float32{0.5, 0, 0}, nil, 0))(t)
	Equal(t, "two outputs of one label", g.Label, "incorrect")
	Equal(t, "their sum, in percent", math.Round(100*g.Confidence), 55.0)

	scores := &models.Checkpoint{Scores: true}
	scale := grader.Scale{Max: 3, Step: 1}
	g = Must(OfLogits(scores, []float32{-1000, 0, -1000}, &scale, 0))(t)
	Equal(t, "the middle level", g.Score, 1.5)
	Equal(t, "its steps", g.Probabilities, map[string]float64{"0": 0, "1": 0.5, "2": 0.5, "3": 0})
	Equal(t, "regression", Must(OfLogits(scores, []float32{0.5}, &scale, 0))(t), OfShare(scale, 0.5, 0.25))

	Fails(t, Err(OfLogits(scores, []float32{float32(math.NaN())}, &scale, 0)), "damaged")
}

func TestBalancedClassesWeighTheSame(t *testing.T) {
	Equal(t, "weights", Balanced([]int{2, 0, 2, 2, 2}), []float64{0.625, 2.5, 0.625, 0.625, 0.625})
}

package baseline

import (
	"slices"
	"testing"

	"runexp/grader"
	. "runexp/internal/testenv"
)

func TestBaselines(t *testing.T) {
	q := &grader.Question{Text: "Why is the bulb off?", References: []string{"There is a gap in the path."}}
	graded := func(text, label string) grader.Graded {
		return grader.Graded{Answer: grader.Answer{Text: text, Question: q}, Label: label}
	}
	four := []grader.Graded{graded("a gap in the path", "a"), graded("no idea", "b"), graded("red", "b"), graded("", "b")}
	grade := func(kind grader.Kind, text string) grader.Prediction {
		learner := Must(kind.New(grader.Spec{Labels: []string{"a", "b", "c"}}))(t)
		fitted := Must(learner.Fit(t.Context(), grader.Sample{Answers: slices.Repeat(four, 10)}))(t)
		return Must(fitted.Predict(t.Context(), []grader.Answer{{Text: text, Question: q}}))(t)[0]
	}
	Equal(t, "majority", grade(Majority(), "a gap").Distribution(), []float64{0.25, 0.75, 0})
	Equal(t, "overlap", grade(Overlap(), "The PATH has a gap!").Label, "a")
	Equal(t, "no overlap", grade(Overlap(), "blue cheese").Label, "b")
}

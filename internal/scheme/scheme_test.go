package scheme_test

import (
	"testing"

	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func TestScales(t *testing.T) {
	for text, want := range map[string]string{
		"0-5":            "0-5",
		"1..3":           "1-3",
		"-1 to 1 by 0.5": "-1-1 by 0.5",
		"0-0.3 by 0.1":   "0-0.3 by 0.1",
	} {
		Equal(t, text, Must(scheme.ParseScale(text))(t).String(), want)
	}
	for _, text := range []string{"5", "5-0", "0-5 by 2", "0-1000 by 1", "a-b", "0-5 by 0.5.", "0-0.0000001"} {
		Fails(t, Err(scheme.ParseScale(text)), "scale")
	}
	five := scheme.Scale{Max: 5}
	Equal(t, "step for no scores", five.Fit(nil).Step, 1)
	Equal(t, "step for halves", five.Fit([]float64{1, 2.5}).Step, 0.5)
	Equal(t, "step for any scores", five.Fit([]float64{1.23}).Step, 0.05)
	five.Step = 0.5
	Equal(t, "labels", []string{five.Label(-3), five.Label(3.625), five.Label(9)}, []string{"0", "3.5", "5"})
	Equal(t, "agree", []bool{five.Agree(3, 3.6), five.Agree(3, 3.8)}, []bool{true, false})
	union := scheme.StepsOf([]scheme.Scale{{Max: 0.3, Step: 0.1}, {Max: 1, Step: 1}})
	Equal(t, "union", union, []string{"0", "0.1", "0.2", "0.3", "1"})
}

func TestALongScaleNeedsAStep(t *testing.T) {
	for text, example := range map[string]string{"0-201": "0-201 by 3", "0-250": "0-250 by 2", "0-211": "0-211 by 2.11"} {
		Fails(t, Must(scheme.ParseScale(text))(t).CheckStep(), "--scale '"+example+"'")
		Check(t, Must(scheme.ParseScale(example))(t).CheckStep())
	}
	for text, step := range map[string]float64{"0-200": 1, "0-1000": 10, "0-2.5": 0.5} {
		s := Must(scheme.ParseScale(text))(t)
		Check(t, s.CheckStep())
		Equal(t, text, s.Fit(nil).Step, step)
	}
}

func TestCutsKeepEqualConfidencesTogether(t *testing.T) {
	cuts := scheme.Cuts([]scheme.Verdict{
		{Confidence: 0.5},
		{Confidence: 0.9, Right: true},
		{Confidence: 0.7, Right: true},
		{Confidence: 0.7},
	})
	Equal(t, "cuts", cuts, []scheme.Cut{
		{Confidence: 0.9, Share: 0.25, Accuracy: 1},
		{Confidence: 0.7, Share: 0.75, Accuracy: 2.0 / 3},
		{Confidence: 0.5, Share: 1, Accuracy: 0.5},
	})
	Equal(t, "half", scheme.CutAt(cuts, 0.5), cuts[1])
}

func TestAFaultyScaleSaysWhatIsWrongAndGivesAStepThatWouldDo(t *testing.T) {
	for scale, words := range map[scheme.Scale][]string{
		{Max: 2.5, Step: 1}:       {"whole steps of 1", "change the step", "'0-2.5 by 0.5'"},
		{Max: 5, Step: 7}:         {"whole steps of 7", "'0-5 by 1'"},
		{Max: 5, Step: -1}:        {"whole steps of -1", "change the step"},
		{Max: 0.07, Step: 1}:      {"'0-0.07 by 0.007'"},
		{Max: 100, Step: 0.1}:     {"more than 200 parts", "'0-100 by 0.5'"},
		{Max: 1000, Step: 1}:      {"more than 200 parts", "'0-1000 by 5'"},
		{Min: 5, Max: 2, Step: 1}: {"highest score, 2, must be above the lowest, 5"},
	} {
		Fails(t, scale.Check(), words...)
	}
}

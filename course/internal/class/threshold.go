package class

import (
	"fmt"
	"math"
	"slices"

	"runexp/internal/scheme"
)

// A threshold is the confidence below which the machine's grade needs a person.
type threshold struct {
	least float64
	note  string // on how it came about, if a teacher would not expect that
}

// ThresholdNote says how the confidence came about below which answers are flagged. It is "" as a rule.
func (c *Class) ThresholdNote() string { return c.threshold.note }

// setThreshold leaves to the machine as many answers as are expected to agree with the teacher at the target rate.
// It counts an audit's answers as ungraded, so that an audit moves no threshold.
func (c *Class) setThreshold() {
	rules := c.quiz.Rules
	var confidences []float64
	var verdicts []scheme.Verdict
	var labels []string // up to two of those that were given
	for _, q := range c.questions {
		for _, a := range q.Answers {
			o := a.variant.opinion
			taught := a.hand != nil && !a.heldOut
			if taught && len(labels) < 2 && !slices.Contains(labels, a.hand.Label) {
				labels = append(labels, a.hand.Label)
			}
			switch given := a.variant.given; {
			case o == nil:
			case taught && !rules.Learns:
				verdicts = append(verdicts, o.Against(a.hand.Label, q.Scale()))
			case !given.learned && o.reason == "" && !o.byValue:
				confidences = append(confidences, o.Confidence)
			}
		}
	}
	switch {
	case rules.Threshold != nil:
		c.threshold = threshold{least: *rules.Threshold}
	case !rules.Trained && len(labels) == 1:
		c.threshold = threshold{math.Inf(1), fmt.Sprintf("All your grades are %q, which cannot show whether the machine "+
			"tells answers apart. So all of its grades are flagged; grade some that deserve another grade.", labels[0])}
	case rules.Learns:
		c.threshold = threshold{least: expectedThreshold(confidences, c.Target())}
	case rules.Trained:
		c.threshold = validatedThreshold(rules.Validation, c.Target())
	default:
		c.threshold = validatedThreshold(verdicts, c.Target())
	}
}

// expectedThreshold takes calibrated confidences. Those that it leaves unflagged have the accuracy as their mean.
func expectedThreshold(confidences []float64, accuracy float64) float64 {
	slices.Sort(confidences)
	slices.Reverse(confidences)
	least := math.Inf(1)
	total := 0.0
	for i, c := range confidences {
		total += c
		lastOfItsValue := i+1 == len(confidences) || confidences[i+1] < c
		if lastOfItsValue && total >= accuracy*float64(i+1) {
			least = c
		}
	}
	return least
}

// validatedThreshold returns the lowest confidence from which on some checked answers reach the wanted accuracy.
// They may be to other questions, or not drawn at random, so their accuracy is not quoted.
func validatedThreshold(verdicts []scheme.Verdict, accuracy float64) threshold {
	const fallback = 0.9
	if len(verdicts) == 0 {
		const note = "There is no validation data, so answers with a confidence below %g are flagged."
		return threshold{fallback, fmt.Sprintf(note, fallback)}
	}
	for _, c := range slices.Backward(scheme.Cuts(verdicts)) {
		if c.Accuracy >= accuracy {
			return threshold{c.Confidence, fmt.Sprintf("Answers with a confidence below %.3f are flagged. "+
				"That rests on %d validation answers, which may be unlike these.", c.Confidence, len(verdicts))}
		}
	}
	return threshold{math.Inf(1), fmt.Sprintf("At no confidence did the %d validation answers reach an accuracy of %g, "+
		"so every answer is flagged. Grade and train on more, or aim lower.", len(verdicts), accuracy)}
}

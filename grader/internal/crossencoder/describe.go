package crossencoder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/grader/internal/grid"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/models"
)

// Describe tells what the stored runs did, which is not always what the config asked for.
func (l *learner) Describe(runs []*grader.Run) string {
	if len(runs) == 0 {
		return "It has no finished run of its own."
	}
	pin := runs[0].Model
	if l.pin.Name != "" { // the runs of another data set may have another head
		pin = l.pin
	}
	sentences := []string{
		fmt.Sprintf("The model was %s (%.12s)%s.", pin.Name, cmp.Or(pin.Revision, pin.Digest), describeHead(pin)),
		fmt.Sprintf("%s, in %s, with %s.", describeInput(runs[0], pin), describeLimit(runs), describeReferences(l.spec)),
	}
	calibrated := lists.Filter(runs, func(r *grader.Run) bool { return r.Train != "" && r.Settings.Calibrate })
	tuned := lists.Filter(runs, func(r *grader.Run) bool { return r.Train != "" && !r.Settings.Calibrate })
	if len(calibrated) > 0 {
		sentences = append(sentences, describeCalibration(calibrated))
	}
	if len(tuned) > 0 {
		sentences = append(sentences, describeTuning(tuned))
	}
	if len(calibrated)+len(tuned) == 0 {
		sentences = append(sentences, "It was not fine-tuned.")
	}
	return strings.Join(sentences, " ")
}

func describeInput(run *grader.Run, pin grader.Pin) string {
	if pin.Task != nil && pin.Task.Words != nil {
		text := fmt.Sprintf("Its prompt was %q", strings.TrimSpace(cmp.Or(run.Template.Prompt, pin.Task.Prompt)))
		if pin.Task.Chat {
			text += " as a user's message in its chat template"
		}
		return text
	}
	premise, hypothesis := models.Template(run.Template).Words()
	return fmt.Sprintf("Its premise was %s and its hypothesis %s", premise, hypothesis)
}

// describeLimit words the most tokens in an input. Older records have only the config's limit.
func describeLimit(runs []*grader.Run) string {
	for _, r := range runs {
		if r.TokenLimit > 0 {
			return fmt.Sprintf("at most %d tokens", r.TokenLimit)
		}
	}
	return fmt.Sprintf("at most %d tokens (or the model's own limit, if lower)", runs[0].Template.MaxTokens)
}

func describeHead(pin grader.Pin) string {
	purpose := ""
	switch t := pin.Task; {
	case t == nil:
	case t.Words != nil:
		var pairs []string
		for _, label := range pin.Labels {
			pairs = append(pairs, fmt.Sprintf("%q for %s", t.Words[label], label))
		}
		return ", read at the words " + strings.Join(pairs, ", ")
	case t.Levels == 1:
		purpose = " for regression on the share of the scale"
	case t.Levels > 1:
		purpose = fmt.Sprintf(" for %d ordered classes, whose expected value was the score", t.Levels)
	default:
		purpose = " for the data's classes"
	}
	switch {
	case pin.NewHead:
		return ", with a new classifier" + purpose
	case purpose != "":
		return ", with a classifier made from its own" + purpose
	}
	return ""
}

func describeReferences(s grader.Spec) string {
	text := "one random reference of each question"
	switch {
	case s.AllReferences:
		text = "all references of each question"
	case s.ReferenceSeed == nil:
		text = "the first reference of each question"
	}
	graded := s.Template.GradedReferences
	if graded > 0 {
		text += fmt.Sprintf(" and up to %d of its correct answers in the sample", graded)
	}
	if s.AllReferences || graded > 0 {
		text += " (one at a time in training; a prediction was the mean of their logits)"
	}
	return text
}

func describeCalibration(runs []*grader.Run) string {
	balanced := lists.Distinct(runs, func(r *grader.Run) string { return fmt.Sprint(r.Settings.Balanced) })
	return "A temperature and a bias for each class were fitted to the sample, with no fine-tuning " +
		"(class-balanced loss " + strings.Join(balanced, ", ") + ")."
}

func describeTuning(runs []*grader.Run) string {
	var settings []store.Settings
	for _, r := range runs {
		settings = append(settings, r.Settings)
	}
	subject := "All weights were"
	if slices.ContainsFunc(runs, func(r *grader.Run) bool { return r.Settings.FrozenLayers+r.Settings.LoRARank > 0 }) {
		subject = "It was"
	}
	return fmt.Sprintf("%s trained with AdamW (%s).", subject, grid.Describe(settings))
}

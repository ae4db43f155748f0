package crossencoder

import (
	"slices"

	"runexp/grader"
	"runexp/internal/scheme"
	"runexp/models"
	"runexp/sampling"
)

// This file lets a sample's correct answers serve as further references.

func checkGradedReferences(s grader.Spec) error {
	if s.Template.GradedReferences == 0 || s.Scales != nil {
		return nil
	}
	if err := scheme.CheckCorrect(s.Dataset, s.Labels, s.NLI); err != nil {
		return &grader.KeyError{Key: "input.graded_references", Err: err}
	}
	return nil
}

// gradedReferences returns the first correct answers to each question, or those with full marks.
func gradedReferences(s grader.Spec, sample grader.Sample) map[string]models.Graded {
	most := s.Template.GradedReferences
	if most == 0 || len(sample.Answers) == 0 {
		return nil
	}
	correct := scheme.CorrectOf(s.Labels, s.NLI)
	all := map[string]models.Graded{}
	for _, a := range sample.Answers {
		q := a.Question
		isCorrect := correct.Has(a.Label, a.Score, q.Scale)
		texts := all[q.ID].Answers
		known := slices.Concat(q.References, texts)
		isNew := len(sampling.FurtherReferences(a.Text, known)) == len(known)
		if isCorrect && isNew && len(texts) < most {
			all[q.ID] = models.Graded{Question: q.Text, Answers: append(texts, a.Text)}
		}
	}
	return all
}

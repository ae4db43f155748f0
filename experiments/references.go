package experiments

import (
	"slices"

	"runexp/internal/config"
	"runexp/internal/scheme"
	"runexp/models"
	"runexp/sampling"
)

// This file lets a sample's correct answers serve as further references.

// meansCorrect goes by data.nli, or else by the label's name.
func meansCorrect(v *config.Variant, label string) bool {
	for name, class := range v.NLI {
		if scheme.Find([]string{label}, name) != "" {
			return class == "entailment"
		}
	}
	return scheme.ThreeWayOf(label) == "correct"
}

// gradedReferences returns the first correct answers to each question, or those with full marks.
func (c *cell) gradedReferences() map[string]models.Graded {
	most := c.variant.Template.GradedReferences
	if most == 0 || c.train == nil {
		return nil
	}
	all := map[string]models.Graded{}
	for _, a := range c.train.answers {
		q := c.corpus.Questions[a.Question]
		texts, correct := all[q.ID].Answers, meansCorrect(c.variant, a.Label)
		if q.Scale != nil {
			correct = a.Score >= q.Scale.Max
		}
		known := slices.Concat([]string{c.corpus.References[q.ID]}, c.corpus.others[q.ID], texts)
		if correct && len(texts) < most && len(sampling.FurtherReferences(a.Text, known)) == len(known) {
			all[q.ID] = models.Graded{Question: q.Text, Answers: append(texts, a.Text)}
		}
	}
	return all
}

// encode returns a set's examples as the cell's runs read them.
func (c *cell) encode(s *set) ([]models.Example, error) {
	examples, err := c.system.encode(s)
	graded := c.gradedReferences()
	for i := 0; i < len(examples) && len(graded) > 0; i++ {
		texts := s.corpus.texts(s.answers[i])
		if g := graded[s.answers[i].Question]; g.Question == texts.Question {
			examples[i] = c.system.checkpoint.WithReferences(examples[i], c.system.template, texts, sampling.FurtherReferences(texts.Answer, g.Answers))
		}
	}
	return examples, err
}

package plan

import (
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/internal/lists"
	"runexp/sampling"
)

// This file gives a cell the labels of data.annotators and data.label_noise. A corpus, its pool and its samplers keep
// the usual grades, so the splits and the test sets do not depend on those keys.

// annotatorsOf returns the people whom a variant names, in the corpus's order.
func annotatorsOf(v *config.Variant, c *Corpus) []data.Annotator {
	return lists.Filter(c.Annotators, func(a data.Annotator) bool { return slices.Contains(v.Annotators, a.Name) })
}

// checkAnnotators refuses a person who has not graded every answer that may be trained or validated on.
func checkAnnotators(v *config.Variant, c *Corpus) error {
	for _, name := range v.Annotators {
		i := slices.IndexFunc(c.Annotators, func(a data.Annotator) bool { return a.Name == name })
		if i < 0 {
			return v.ErrorAt("data.annotators", fmt.Errorf("%s has no grades by %q", c.Name, name))
		}
		lacking := lists.Filter(c.trainingAnswers(), func(a data.Answer) bool { return c.Annotators[i].Grades[a.ID] == "" })
		if len(lacking) > 0 {
			return v.ErrorAt("data.annotators", fmt.Errorf("%s: %q has not graded %d of the training answers, such as %s; "+
				"add those grades, or take the answers out of the data", c.Name, name, len(lacking), lacking[0].ID))
		}
	}
	return nil
}

// Labelled returns some of the corpus's answers with the labels that the cell trains and validates on.
func (c *Cell) Labelled(answers []data.Answer) []data.Answer {
	l := sampling.Labelling{
		Annotators: annotatorsOf(c.Variant, c.Corpus),
		Noise:      c.Variant.LabelNoise,
		Seed:       c.SampleSeed(),
	}
	return l.Apply(c.Corpus.Dataset, answers)
}

// Usual undoes Labelled.
func (c *Cell) Usual(answers []data.Answer) []data.Answer {
	if len(c.Variant.Annotators) == 0 && c.Variant.LabelNoise == 0 {
		return answers
	}
	usual := make([]data.Answer, len(answers))
	for i, a := range answers {
		usual[i] = c.Corpus.answers[a.ID]
	}
	return usual
}

// labelledSet names some answers together with the cell's labels for them.
func (c *Cell) labelledSet(answers []data.Answer) *Set { return c.Corpus.Set(c.Labelled(answers)) }

// answersBudget returns the budget in answers, each of which takes a label from every annotator.
func (c *Cell) answersBudget() sampling.Budget { return c.Budget.SharedBy(c.Variant.Opinions()) }

// answersShare returns the part of a corpus's pool that a variant's budget pays for.
func answersShare(v *config.Variant, c *Corpus, b sampling.Budget) float64 {
	return b.Ratio(len(c.Pool)) / float64(v.Opinions())
}

// describeLabels returns a variant's sentences on those keys for the methods, each with a space after it.
func describeLabels(v *config.Variant, cells []*Cell) string {
	cells = lists.Filter(cells, func(c *Cell) bool { return c.Train != nil })
	if len(cells) == 0 || len(v.Annotators) == 0 && v.LabelNoise == 0 {
		return ""
	}
	var text string
	if len(v.Annotators) > 0 {
		text = fmt.Sprintf(`Training and validation answers had the grades of "%s". `, strings.Join(v.Annotators, `" and "`))
	}
	if v.Opinions() > 1 {
		rules := lists.Distinct(cells, func(c *Cell) string {
			if c.Corpus.Scores {
				return "the mean of their scores"
			}
			return "the class that most of them gave, with ties drawn by the seed"
		})
		text += fmt.Sprintf("An answer got %s, and took %d labels of the budget. ", strings.Join(rules, " or "), v.Opinions())
	}
	if v.LabelNoise > 0 {
		text += fmt.Sprintf("With a chance of %.4g%%, each training and validation label was replaced by another grade, "+
			"drawn uniformly, in the same way for all samples of a seed. ", 100*v.LabelNoise)
	}
	return text + "The test sets keep the data's usual grades, and the tables of samples count those. "
}

package scores

import (
	"maps"
	"slices"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/store"
)

// This file counts the graded answers and the seconds that a score took.

// An answerKey is an answer or a question of a data set, or one annotator's opinion of an answer.
type answerKey struct{ dataset, id, annotator string }

// addLabels adds a cell's sample and validation sets, and those of all that it builds on, each label under some key.
func addLabels(c *Cell, to map[answerKey]bool, key func(dataset string, a data.Answer, annotator string) answerKey) {
	annotators := c.Variant.Annotators
	if len(annotators) == 0 {
		annotators = []string{""}
	}
	for _, a := range slices.Concat(append(slices.Collect(maps.Values(c.Validation)), c.Train)...) {
		for _, annotator := range annotators {
			to[key(c.Corpus.Name, a, annotator)] = true
		}
	}
	for _, other := range append(slices.Clone(c.Members), c.Parent) {
		if other != nil {
			addLabels(other, to, key)
		}
	}
}

// LabelsUsed counts the labels that some cells took together. Each annotator's opinion of an answer is one.
func LabelsUsed(cells ...*Cell) int {
	if len(cells) == 1 && cells[0].labels > 0 {
		return cells[0].labels
	}
	all := map[answerKey]bool{}
	for _, c := range cells {
		addLabels(c, all, func(dataset string, a data.Answer, annotator string) answerKey {
			return answerKey{dataset, a.ID, annotator}
		})
	}
	if len(cells) == 1 {
		cells[0].labels = len(all)
	}
	return len(all)
}

// QuestionsUsed counts the questions of a cell's sample and validation sets, and of all that it builds on.
func QuestionsUsed(c *Cell) int {
	all := map[answerKey]bool{}
	addLabels(c, all, func(dataset string, a data.Answer, _ string) answerKey {
		return answerKey{dataset: dataset, id: a.Question}
	})
	return len(all)
}

// MeanLabels counts the graded answers behind a system's score on some test sets, as the mean over seeds.
func MeanLabels(s *System, sets ...TestSet) float64 {
	seeds := s.experiment.Config.Seeds
	total := 0
	for seed := range seeds {
		behindScore := func(c *Cell) bool {
			return slices.ContainsFunc(sets, func(set TestSet) bool {
				return s.On(set) != nil && slices.Contains(c.Outcomes, s.On(set)[seed])
			})
		}
		total += LabelsUsed(lists.Filter(s.Cells, behindScore)...)
	}
	return float64(total) / float64(len(seeds))
}

// Seconds returns the time behind a system's score on some test sets, for each seed that has one.
func Seconds(s *System, sets ...TestSet) (bySeed []float64) {
	for _, seed := range s.Summarize(sets...).Seeds {
		total := 0.0
		var runs []*store.Run
		for _, set := range sets {
			o := s.On(set)[seed]
			runs = append(runs, s.cellOf(o).Runs...)
			if o.Run != nil { // a quick grader's run already has the time of its tests
				total += o.Evaluation.Seconds
			}
		}
		for _, run := range lists.Distinct(runs, func(run *store.Run) *store.Run { return run }) {
			total += run.Seconds
		}
		bySeed = append(bySeed, total)
	}
	return bySeed
}

package scores

import (
	"slices"

	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/results/internal/input"
)

// A Cell is the input's, with a Parent and Outcomes that can hold measures.
type Cell struct {
	input.Cell
	Parent   *Cell
	Outcomes []*Outcome
	Members  []*Cell // of an ensemble

	labels int // once LabelsUsed has counted them
}

// copyCell copies a cell and its parents, unless they are among the copies already.
func copyCell(in *input.Cell, copies map[*input.Cell]*Cell) *Cell {
	if in == nil || copies[in] != nil {
		return copies[in]
	}
	c := &Cell{Cell: *in, Parent: copyCell(in.Parent, copies)}
	for _, o := range in.Outcomes {
		c.Outcomes = append(c.Outcomes, &Outcome{Outcome: *o})
	}
	copies[in] = c
	return c
}

// NewCell counts one cell's predictions, with no bootstrap.
func NewCell(in *input.Cell) *Cell {
	c := copyCell(in, map[*input.Cell]*Cell{})
	for _, o := range c.Outcomes {
		if o.Evaluation != nil {
			o.count()
		}
	}
	return c
}

// HasScore reports whether the cell has predictions for any test set.
func (c *Cell) HasScore() bool {
	return slices.ContainsFunc(c.Outcomes, func(o *Outcome) bool { return o.Evaluation != nil })
}

// Retrains reports whether the cell takes its parent's settings, and trains anew.
func (c *Cell) Retrains() bool { return c.Parent != nil && c.Variant.Start.Settings }

// Winners returns an outcome for each selection that has a tested winner.
func (c *Cell) Winners() (winners []*Outcome) {
	seen := map[string]bool{}
	for _, o := range c.Outcomes {
		if o.Run != nil && len(o.Run.Epochs) > 0 && o.Selection != TestMax && !seen[o.Selection] {
			seen[o.Selection] = true
			winners = append(winners, o)
		}
	}
	return winners
}

// TestMax is the thesis's rule for UD: the higher test score of the two winners.
const TestMax = "test_max"

// addThesisRule adds an outcome for each UD set that two winners were tested on.
func (c *Cell) addThesisRule() {
	for _, corpus := range lists.Distinct(c.Outcomes, func(o *Outcome) *input.Corpus { return o.Corpus }) {
		winners := lists.Filter(c.Outcomes, func(o *Outcome) bool { return o.Split == "ud" && o.Corpus == corpus })
		if len(winners) != 2 {
			continue
		}
		best := Outcome{Outcome: input.Outcome{Corpus: corpus, Failed: winners[0].Failed || winners[1].Failed}}
		if winners[0].Confusion != nil && winners[1].Confusion != nil {
			best = *winners[0]
			if winners[1].value > best.value {
				best = *winners[1]
			}
		}
		best.Split = "ud"
		best.Selection = TestMax
		c.Outcomes = append(c.Outcomes, &best)
	}
}

// A Score is a metric's value, under its name in results.csv.
type Score struct {
	Metric string
	Value  float64
}

// ScoresOf returns every metric of one of the cell's outcomes, which must have predictions.
func (c *Cell) ScoresOf(o *Outcome) []Score {
	if o.Corpus.Scores {
		return o.agreement()
	}
	m := o.Confusion
	scores := []Score{{"macro_f1", m.MacroF1()}, {"accuracy", m.Accuracy()}, {"weighted_f1", m.WeightedF1()}}
	for class, label := range o.Corpus.Labels {
		scores = append(scores, Score{"f1_" + label, m.F1(class)})
	}
	if slices.Equal(o.Corpus.Labels, scheme.Classes(scheme.FiveWay)) {
		scores = append(scores, Score{"macro_f1_without_non_domain", macroF1WithoutNonDomain(m)})
	}
	if o.Split != "ua" || len(c.Train) == 0 || o.Corpus != c.Corpus {
		return scores
	}
	return append(scores, c.scoresByQuestionSeen(o)...)
}

// TrainedQuestions returns the questions of a corpus that the cell's sample has, or that of an earlier stage.
func (c *Cell) TrainedQuestions(corpus *input.Corpus) map[string]bool {
	trained := map[string]bool{}
	for stage := c; stage != nil; stage = stage.Parent {
		if stage.Corpus.Name != corpus.Name {
			continue
		}
		for _, a := range stage.Train {
			trained[a.Question] = true
		}
	}
	return trained
}

// scoresByQuestionSeen scores UA's trained questions and its others apart. A small sample leaves most of them as
// new to the model as UQ's.
func (c *Cell) scoresByQuestionSeen(o *Outcome) (scores []Score) {
	trained := c.TrainedQuestions(c.Corpus)
	if seen := o.confusionOf(func(q string) bool { return trained[q] }); seen.Total() > 0 {
		scores = append(scores, Score{"macro_f1_seen", seen.MacroF1()})
	}
	if unseen := o.confusionOf(func(q string) bool { return !trained[q] }); unseen.Total() > 0 {
		scores = append(scores, Score{"macro_f1_unseen", unseen.MacroF1()})
	}
	return scores
}

package scores

import (
	"cmp"
	"math"
	"slices"

	"runexp/data"
	"runexp/internal/store"
	"runexp/results/internal/input"
)

// This file measures how well two people agree on a test set, as if one were a system and the other the truth.

// A HumanAgreement is one person's score against another's grades, on the answers that both have graded.
type HumanAgreement struct {
	Person, Against string
	Value           float64 // of the config's metric, in the units of a Summary
	Partial         bool    // some of the test set's answers were not graded by both
	// Of so many Answers, Means have the two people's mean score as the grade that systems are scored against.
	Answers, Means int
}

// HumanAgreements returns one for each pair of a test set's annotators for which the metric is defined.
func HumanAgreements(e *Experiment, set TestSet) (all []HumanAgreement) {
	systems := e.Systems()
	i := slices.IndexFunc(systems, func(s *System) bool { return s.On(set) != nil })
	if i < 0 || set.Thesis {
		return nil
	}
	corpus := systems[i].On(set)[0].Corpus
	for j, against := range corpus.Opinions {
		for _, person := range corpus.Opinions[j+1:] {
			if agreement, defined := humanAgreement(e.Config, corpus, set.Split, person, against); defined {
				all = append(all, agreement)
			}
		}
	}
	return all
}

func humanAgreement(
	config *input.Config, c *input.Corpus, split string, person, against input.Opinions,
) (h HumanAgreement, defined bool) {
	const rounding = 0.01 // of a mean that a sheet has written with two decimals
	h = HumanAgreement{Person: person.Annotator, Against: against.Annotator}
	var truth []data.Answer
	given := &store.Evaluation{Labels: c.Labels}
	for i, a := range c.Scored[split] {
		if person.Grades[split][i] == "" || against.Grades[split][i] == "" {
			h.Partial = true
			continue
		}
		first, second := c.WithGrade(a, against.Grades[split][i]), c.WithGrade(a, person.Grades[split][i])
		truth = append(truth, first)
		given.Predicted = append(given.Predicted, slices.Index(c.Labels, second.Label))
		given.Scores = append(given.Scores, second.Score)
		h.Answers++
		if c.Scores && math.Abs((first.Score+second.Score)/2-a.Score) <= rounding {
			h.Means++
		}
	}
	if h.Answers == 0 {
		return h, false
	}
	regraded := &input.Corpus{Dataset: c.Dataset, Scored: map[string][]data.Answer{split: truth}}
	cell := NewCell(&input.Cell{Outcomes: []*input.Outcome{{Corpus: regraded, Split: split, Evaluation: given}}})
	metric := cmp.Or(config.Metric, UsualMetric(config, c))
	for _, score := range cell.ScoresOf(cell.Outcomes[0]) {
		if score.Metric == metric {
			h.Value = factor(metric) * score.Value
			return h, true
		}
	}
	return h, false
}

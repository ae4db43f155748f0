package scores

import (
	"encoding/json"
	"slices"

	"gonum.org/v1/gonum/floats"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/results/internal/input"
)

// EnsembleSuffix ends the name of a variant's ensemble.
const EnsembleSuffix = " ensemble"

// addEnsembles gives each variant that trains a second one. Like zero-shot, that has the same outcomes for every seed.
func addEnsembles(e *Experiment) {
	if len(e.Config.Seeds) < 2 {
		return
	}
	ensembles := map[*input.Variant]*input.Variant{}
	for _, c := range e.Cells {
		trains := len(c.Train) > 0 || c.Parent != nil
		if trains && !c.Variant.NoEnsemble && ensembles[c.Variant] == nil {
			v := *c.Variant
			v.Name += EnsembleSuffix
			ensembles[c.Variant] = &v
		}
	}
	for members := range slices.Chunk(slices.Clone(e.Cells), len(e.Config.Seeds)) {
		if v := ensembles[members[0].Variant]; v != nil {
			e.Cells = append(e.Cells, ensembleOf(v, members)...)
		}
	}
}

// ensembleOf returns a cell for each member's seed.
func ensembleOf(v *input.Variant, members []*Cell) []*Cell {
	var trained []data.Answer
	for _, m := range members {
		trained = append(trained, m.Train...)
	}
	whole := *members[0]
	whole.Variant = v
	whole.Train = lists.Distinct(trained, func(a data.Answer) data.Answer { return a })
	whole.Runs = nil
	whole.Members = members
	var outcomes []Outcome
	for i := range whole.Outcomes {
		outcomes = append(outcomes, meanOutcome(members, i))
	}
	var cells []*Cell
	for _, m := range members {
		c := whole
		c.Seed = m.Seed
		c.Outcomes = nil
		for _, o := range outcomes {
			c.Outcomes = append(c.Outcomes, &o)
		}
		cells = append(cells, &c)
	}
	return cells
}

// meanOutcome has no evaluation unless every member has.
func meanOutcome(members []*Cell, index int) Outcome {
	first := members[0].Outcomes[index]
	corpus := first.Corpus
	mean := Outcome{Outcome: input.Outcome{Corpus: corpus, Split: first.Split, Selection: first.Selection}}
	answers := mean.Answers()
	scores := make([]float64, len(answers))
	probabilities := make([][]float64, len(answers))
	for i := range probabilities {
		probabilities[i] = make([]float64, len(corpus.Labels))
	}
	weight := 1 / float64(len(members))
	for _, m := range members {
		o := m.Outcomes[index]
		own := o.Probabilities()
		if own == nil {
			mean.Failed = o.Failed
			return mean
		}
		for i, p := range own {
			floats.AddScaled(probabilities[i], weight, p)
		}
		if corpus.Scores {
			floats.AddScaled(scores, weight, o.Evaluation.Scores)
		}
	}
	evaluation := &store.Evaluation{Labels: corpus.Labels}
	for i, a := range answers {
		class := floats.MaxIdx(probabilities[i])
		if scale := corpus.Questions[a.Question].Scale; scale != nil {
			class = slices.Index(corpus.Labels, scale.Label(scores[i]))
			evaluation.Scores = scores
		}
		evaluation.Predicted = append(evaluation.Predicted, class)
	}
	evaluation.Probabilities, _ = json.Marshal(probabilities) // they are finite
	mean.Evaluation = evaluation
	return mean
}

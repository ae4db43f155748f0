package bundle

import (
	"encoding/json"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/internal/store"
	"runexp/results"
)

// This file checks that a bundle's parts fit together as a report takes for granted. Checksums catch damage, so
// only a bundle that runexp did not write can fail here.

func check(e *results.Experiment) error {
	seeds := e.Config.Seeds
	if len(seeds) == 0 || len(e.Cells) == 0 || len(e.Cells)%len(seeds) != 0 {
		return misfit("its cells and its seeds")
	}
	for _, c := range e.Corpora {
		if !validCorpus(c) {
			return misfit("the answers and the grades of " + c.Name)
		}
	}
	for i, c := range e.Cells {
		first := e.Cells[i-i%len(seeds)]
		if c.Seed != seeds[i%len(seeds)] || !sameButForSeed(c, first) || !validCell(c) {
			return misfit(fmt.Sprint("the parts of cell ", i))
		}
	}
	return nil
}

func misfit(what string) error {
	return fmt.Errorf("%s %w: %s do not fit together", indexFile, store.ErrDamaged, what)
}

func validCorpus(c *results.Corpus) bool {
	for _, q := range c.Questions {
		if (q.Scale != nil) != c.Scores || c.Scores && (q.Scale.Step <= 0 || q.Scale.Check() != nil) {
			return false
		}
	}
	unknown := func(a data.Answer) bool {
		_, asked := c.Questions[a.Question]
		return !asked || !slices.Contains(c.Labels, a.Label)
	}
	for _, answers := range c.Scored {
		if slices.ContainsFunc(answers, unknown) {
			return false
		}
	}
	return !slices.ContainsFunc(c.Opinions, func(o results.Opinions) bool { return !validOpinions(c, o) })
}

func validOpinions(c *results.Corpus, o results.Opinions) bool {
	for split, answers := range c.Scored {
		if len(o.Grades[split]) != len(answers) {
			return false
		}
		for i, grade := range o.Grades[split] {
			if grade != "" && !slices.Contains(c.Labels, c.WithGrade(answers[i], grade).Label) {
				return false
			}
		}
	}
	return true
}

func sameButForSeed(a, b *results.Cell) bool {
	sameTest := func(x, y *results.Outcome) bool {
		return x.Corpus == y.Corpus && x.Split == y.Split && x.Selection == y.Selection
	}
	return a.Variant == b.Variant && a.Corpus == b.Corpus && a.Strategy == b.Strategy && a.Budget == b.Budget &&
		slices.EqualFunc(a.Outcomes, b.Outcomes, sameTest)
}

func validCell(c *results.Cell) bool {
	return (c.Parent != nil) == (c.Variant.Start != nil) && !slices.Contains(c.Runs, nil) &&
		!slices.ContainsFunc(c.Outcomes, func(o *results.Outcome) bool { return !validOutcome(o) })
}

func validOutcome(o *results.Outcome) bool {
	n := len(o.Corpus.Scored[o.Split])
	if n == 0 || !slices.Contains(data.Splits(), o.Split) {
		return false
	}
	e := o.Evaluation
	if e == nil {
		return o.Run == nil
	}
	var rows [][]float32
	if json.Unmarshal(e.Probabilities, &rows) != nil || rows != nil && len(rows) != n {
		return false
	}
	classes := len(o.Corpus.Labels)
	return slices.Equal(e.Labels, o.Corpus.Labels) && len(e.Predicted) == n && (!o.Corpus.Scores || len(e.Scores) == n) &&
		!slices.ContainsFunc(e.Predicted, func(class int) bool { return class < 0 || class >= classes }) &&
		!slices.ContainsFunc(rows, func(row []float32) bool { return len(row) != classes })
}

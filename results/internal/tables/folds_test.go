package tables

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"runexp/data"
	"runexp/internal/scheme"
	"runexp/internal/store"
	. "runexp/internal/testenv"
	"runexp/results/internal/input"
)

// crossValidated has two folds of one question. Its scores are from 0 to 3, or else the places of two classes.
func crossValidated(numeric bool, truth, predicted [2][]int) *input.Experiment {
	v := &input.Variant{Name: "default", Folds: 2}
	e := &input.Experiment{Config: &input.Config{Name: "c", Seeds: []int64{1}, Variants: []*input.Variant{v}}}
	for fold := range 2 {
		q := data.Question{ID: fmt.Sprint("q", fold)}
		d := &data.Dataset{Name: fmt.Sprint("d-fold", fold+1), Labels: []string{"correct", "incorrect"}, Scores: numeric}
		if numeric {
			q.Scale = &scheme.Scale{Max: 3, Step: 1}
			d.Labels = scheme.StepsOf([]scheme.Scale{*q.Scale})
		}
		d.Questions = map[string]data.Question{q.ID: q}
		c := &input.Corpus{Dataset: d, Scored: map[string][]data.Answer{}}
		evaluation := &store.Evaluation{Labels: d.Labels, Predicted: predicted[fold]}
		for i, grade := range truth[fold] {
			c.Scored["uq"] = append(c.Scored["uq"], data.Answer{Question: q.ID, Label: d.Labels[grade], Score: float64(grade)})
			evaluation.Scores = append(evaluation.Scores, float64(predicted[fold][i]))
		}
		e.Corpora = append(e.Corpora, c)
		outcome := &input.Outcome{Corpus: c, Split: "uq", Selection: "none", Evaluation: evaluation}
		e.Cells = append(e.Cells, &input.Cell{
			Variant: v, Corpus: c, Strategy: "q2s", Budget: "5", Seed: 1, Outcomes: []*input.Outcome{outcome},
		})
	}
	return e
}

func foldsRow(e *input.Experiment) string {
	tables := reportOf(e).tables
	i := slices.IndexFunc(tables, func(t namedTable) bool { return t.file == "folds" })
	if i < 0 {
		return "no table"
	}
	return strings.Join(strings.Fields(tables[i].Text()), " ")
}

// With one question in a fold, a resample of the pooled set is one fold twice, or both.
func TestFoldsAreScoredOneByOneAndPooled(t *testing.T) {
	// Each fold's r is 1. Together, Σxy = 1, Σx² = 1 and Σy² = 5 about the means, so r is 1/√5.
	biased := func() *input.Experiment {
		return crossValidated(true, [2][]int{{1, 2}, {1, 2}}, [2][]int{{0, 1}, {2, 3}})
	}
	Has(t, foldsRow(biased()), "5 Q2S d 100.0 100.0 100.0 44.7 44.7 100.0")

	// The folds' macro-F1 are (6/7 + 0)/2 and (1 + 1)/2. Pooled, it is (8/9 + 6/7)/2.
	classes := crossValidated(false, [2][]int{{0, 0, 0, 1}, {0, 1, 1, 1}}, [2][]int{{0, 0, 0, 0}, {0, 1, 1, 1}})
	Has(t, foldsRow(classes), "5 Q2S d 71.4 71.4 71.4 87.3 42.9 100.0")

	// The folds' errors are 0 and 2, so their mean is 1, and the pooled one √2.
	e := crossValidated(true, [2][]int{{0, 1}, {0, 1}}, [2][]int{{0, 1}, {2, 3}})
	e.Config.Metric = "rmse"
	Has(t, foldsRow(e), "d 1.000 1.000 1.000 1.414 0.000 2.000")

	e = biased()
	e.Cells[1].Outcomes[0].Evaluation = nil
	Has(t, foldsRow(e), "5 Q2S d missing missing")

	e = biased()
	e.Config.Variants[0].Folds = 0
	Equal(t, "data sets that only have such names", foldsRow(e), "no table")
}

package tables

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// publishedCSV has Tables 7 to 11 of Egaña Azpiazu (2022). A system with a budget
// is a variant of thesis.toml, and one with none is another paper's.
//
//go:embed published.csv
var publishedCSV string

// A citation names a published figure.
type citation struct{ system, strategy, budget, data, split string }

// readPublished also returns the other papers' systems.
func readPublished() (figures map[citation]float64, others []string) {
	records, _ := csv.NewReader(strings.NewReader(publishedCSV)).ReadAll() // a test checks the file
	figures = map[citation]float64{}
	for _, r := range records[1:] {
		key := citation{system: r[0], strategy: r[1], budget: r[2], data: r[3], split: r[4]}
		figures[key], _ = strconv.ParseFloat(r[5], 64)
		if key.budget == "" {
			others = append(others, key.system)
		}
	}
	return figures, lists.Distinct(others, func(name string) string { return name })
}

// cite sets the published figure, if there is one, beside a system's score.
func cite(e *experiment, t *table.Table, cell *table.Cell, s *scores.System, sets ...scores.TestSet) {
	figure, ok := publishedFigure(e, s, sets)
	if !ok {
		return
	}
	if ours := s.Summarize(sets...); len(ours.Values) > 0 {
		cell.Aside += fmt.Sprintf(" [%.1f, %s]", figure, e.unit.signed(e.unit.shown(ours.Mean())-figure))
	} else {
		cell.Aside += fmt.Sprintf(" [%.1f]", figure)
	}
	t.Note("In square brackets: the figure published by Egaña Azpiazu (2022) for the thesis's own model and settings, " +
		"and ours minus it.")
}

// publishedFigure returns the thesis's score for a system on one test set, or its weighted mean over all five.
func publishedFigure(e *experiment, s *scores.System, sets []scores.TestSet) (figure float64, ok bool) {
	const thesisTestSets = 5
	if s == nil {
		return 0, false
	}
	for _, set := range sets {
		// The thesis has a zero-shot score for each of its test sets.
		zeroShot := citation{system: "default", strategy: "none", budget: "0%", data: set.Data, split: set.Split}
		_, inThesis := e.published[zeroShot]
		otherRule := s.HasThesisRule(set) && !set.Thesis
		if !inThesis || otherRule {
			return 0, false
		}
	}
	key := citation{system: s.Variant.Name, strategy: s.Strategy, budget: s.Budget}
	switch {
	case len(sets) == 1:
		key.data = sets[0].Data
		key.split = sets[0].Split
	case len(sets) == thesisTestSets && !e.Config.EqualWeights:
		key.data = "all"
	default:
		return 0, false
	}
	figure, ok = e.published[key]
	return figure, ok
}

// Package results scores an experiment's stored predictions, and writes its tables, statistics and figures.
// It fits nothing, and knows no kind of grader.
package results

import (
	"cmp"

	"runexp/data"
	"runexp/internal/overwrite"
	"runexp/internal/store"
	"runexp/models"
	"runexp/results/internal/input"
	"runexp/results/internal/scorefile"
	"runexp/results/internal/scores"
	"runexp/results/internal/tables"
)

// The types that a report is made from. Package input describes their fields.
type (
	Experiment = input.Experiment
	Variant    = input.Variant
	Start      = input.Start
	Caps       = input.Caps
	Corpus     = input.Corpus
	Opinions   = input.Opinions
	Cell       = input.Cell
	Outcome    = input.Outcome

	Config     = input.Config
	Costs      = input.Costs
	Settings   = input.Settings
	Names      = input.Names
	Comparison = input.Comparison
	Selector   = input.Selector
	LaTeX      = input.LaTeX
)

// Validate reports whether the config names a metric, a cell or anything else that the experiment lacks.
// It needs no predictions, so it can come before any training.
func Validate(e *Experiment) error {
	outline := scores.Outline(e)
	return cmp.Or(scores.CheckMetric(outline), tables.CheckNames(outline), scores.CheckComparisons(outline))
}

// Write writes the report's files, and returns its main tables and findings as text.
func Write(e *Experiment, to overwrite.Folder) (string, error) {
	if err := Validate(e); err != nil {
		return "", err
	}
	files, text, err := tables.Files(scores.New(e))
	if err != nil {
		return "", err
	}
	return text, to.Update(files)
}

// PredictionRows has a row for each answer behind each score of results.csv.
type PredictionRows = tables.PredictionRows

// Predictions lists an experiment's predictions, and adds their texts on request.
func Predictions(e *Experiment, texts bool) PredictionRows {
	return tables.Predictions(scores.New(e), texts)
}

// Card returns the model card of a cell's winner by a selection. The variant's Method must tell of that run alone.
func Card(c *Cell, selection string, run *store.Run, epoch int, g models.Metadata) string {
	return tables.Card(scores.NewCell(c), selection, run, epoch, g)
}

// Describe returns the thesis's Tables 1 and 4 for some data sets, as text.
func Describe(sets []*data.Dataset) string { return tables.Describe(sets) }

// A Scoring says how to read a file of predictions.
type Scoring = scorefile.Scoring

// Score returns the metrics of a file of predictions as CSV, and remarks on how it was read.
func Score(path string, s Scoring) (csv string, notes []string, err error) {
	return scorefile.Score(path, s)
}

package tables

import (
	"slices"
	"strconv"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/scores"
)

// longTable is results.csv: a row for each score.
func longTable(e *scores.Experiment) *table.Table {
	t := table.New("", "variant", "dataset", "split", "selection", "strategy", "budget", "seed", "metric", "value",
		"train_answers", "validation_answers", "epoch", "learning_rate", "window", "run",
		"train_dataset", "labels_used", "scored_on", "questions", "cost_seconds")
	for _, c := range reportedCells(e) {
		for _, o := range c.Outcomes {
			if o.Confusion != nil {
				addLongRows(t, e, c, o)
			}
		}
	}
	return t
}

// reportedCells has an ensemble only once, since it is the same for every seed.
func reportedCells(e *scores.Experiment) []*scores.Cell {
	return lists.Filter(e.Cells, func(c *scores.Cell) bool { return c.Members == nil || c.Seed == e.Config.Seeds[0] })
}

func scoredOn(e *scores.Experiment) string {
	if e.Config.OnValidation {
		return "validation"
	}
	return "test"
}

func seedName(c *scores.Cell) string {
	if c.Members != nil {
		return "all"
	}
	return strconv.FormatInt(c.Seed, 10)
}

// annotationOf returns what a cell's labels took. Whatever is not known is "".
func annotationOf(e *scores.Experiment, c *scores.Cell) (labels, questions, seconds string) {
	if c.Variant.UnknownLabels {
		return "", "", ""
	}
	labelCount, questionCount := scores.LabelsUsed(c), scores.QuestionsUsed(c)
	if costs := e.Config.Costs; costs != nil {
		seconds = strconv.FormatFloat(float64(costs.Of(questionCount, labelCount).Milliseconds())/1000, 'f', -1, 64)
	}
	return strconv.Itoa(labelCount), strconv.Itoa(questionCount), seconds
}

func addLongRows(t *table.Table, e *scores.Experiment, c *scores.Cell, o *scores.Outcome) {
	labels, questions, seconds := annotationOf(e, c)
	validation := len(c.Validation[o.Selection])
	if o.Selection == scores.TestMax {
		validation = len(c.Validation["val_ua"]) + len(c.Validation["val_uq"])
	}
	run := []any{"", "", "", ""}
	if o.Run != nil {
		run = []any{o.Evaluation.Epoch, o.Run.Settings.LearningRate, o.Run.Settings.Window, o.Run.ID}
	}
	before := []any{c.Variant.Name, o.Corpus.Name, o.Split, o.Selection, c.Strategy, c.Budget, seedName(c)}
	last := []any{c.Corpus.Name, labels, scoredOn(e), questions, seconds}
	after := slices.Concat([]any{len(c.Train), validation}, run, last)
	for _, s := range c.ScoresOf(o) {
		t.Add(slices.Concat(before, []any{s.Metric, strconv.FormatFloat(s.Value, 'f', -1, 64)}, after)...)
	}
}

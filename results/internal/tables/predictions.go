package tables

import (
	"slices"
	"strconv"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/sheet"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// PredictionRows has a row for each answer behind each score of results.csv.
type PredictionRows struct {
	Header []string
	// Types says which columns hold numbers or booleans.
	Types map[string]sheet.Type
	Rows  [][]string
	// Missing counts the test sets that a cell has not been scored on.
	Missing int
}

// Predictions lists an experiment's predictions, and adds their texts on request.
func Predictions(e *scores.Experiment, texts bool) PredictionRows {
	columns := predictionColumns(e, texts)
	p := PredictionRows{Types: map[string]sheet.Type{}}
	for _, column := range columns {
		p.Header = append(p.Header, column.name)
		p.Types[column.name] = column.kind
	}
	for _, c := range reportedCells(e) {
		for _, o := range c.Outcomes {
			if o.Confusion == nil {
				p.Missing++
				continue
			}
			p.Rows = append(p.Rows, predictionRows(c, o, columns)...)
		}
	}
	return p
}

// A prediction is one answer of an outcome.
type prediction struct {
	*scores.Outcome
	cell          *scores.Cell
	index         int
	probabilities [][]float64
	trained       map[string]bool
}

type predictionColumn struct {
	name  string
	kind  sheet.Type
	value func(prediction) string
}

func predictionRows(c *scores.Cell, o *scores.Outcome, columns []predictionColumn) [][]string {
	p := prediction{Outcome: o, cell: c, probabilities: o.Probabilities(), trained: c.TrainedQuestions(o.Corpus)}
	rows := make([][]string, len(o.Answers()))
	for i := range rows {
		p.index = i
		rows[i] = make([]string, len(columns))
		for j, column := range columns {
			rows[i][j] = column.value(p)
		}
	}
	return rows
}

func predictionColumns(e *scores.Experiment, texts bool) []predictionColumn {
	var columns []predictionColumn
	addTyped := func(name string, kind sheet.Type, value func(prediction) string) {
		columns = append(columns, predictionColumn{name: name, kind: kind, value: value})
	}
	add := func(name string, value func(prediction) string) { addTyped(name, sheet.Text, value) }
	add("variant", func(p prediction) string { return p.cell.Variant.Name })
	add("dataset", func(p prediction) string { return p.Corpus.Name })
	add("split", func(p prediction) string { return p.Split })
	add("selection", func(p prediction) string { return p.Selection })
	add("strategy", func(p prediction) string { return p.cell.Strategy })
	add("budget", func(p prediction) string { return p.cell.Budget })
	addTyped("seed", seedType(e), func(p prediction) string { return seedName(p.cell) })
	add("question_id", func(p prediction) string { return p.answer().Question })
	add("answer_id", func(p prediction) string { return p.answer().ID })
	add("gold", func(p prediction) string { return p.answer().Label })
	add("prediction", func(p prediction) string { return p.Predicted(p.index) })
	columns = append(columns, scoreColumns(e)...)
	columns = append(columns, probabilityColumns(e)...)
	add("train_dataset", func(p prediction) string { return p.cell.Corpus.Name })
	addTyped("question_seen", sheet.Boolean, func(p prediction) string {
		return strconv.FormatBool(p.trained[p.answer().Question])
	})
	add("scored_on", func(prediction) string { return scoredOn(e) })
	if countsAnyAsWrong(e) {
		addTyped("counted_wrong", sheet.Boolean, func(p prediction) string {
			_, counted := slices.BinarySearch(p.Evaluation.CountedWrong, p.index)
			return strconv.FormatBool(counted)
		})
	}
	if texts {
		add("question", func(p prediction) string { return p.Corpus.Questions[p.answer().Question].Text })
		add("reference", func(p prediction) string { return p.Corpus.References[p.answer().Question] })
		add("answer", func(p prediction) string { return p.answer().Text })
	}
	return columns
}

// seedType is text if there are ensembles, whose seed is "all". A null would drop them from a grouping in pandas.
func seedType(e *scores.Experiment) sheet.Type {
	if slices.ContainsFunc(e.Cells, func(c *scores.Cell) bool { return c.Members != nil }) {
		return sheet.Text
	}
	return sheet.Integer
}

func (p prediction) answer() data.Answer { return p.Answers()[p.index] }

// scoreColumns has the scores before they are rounded to a step, and the ends of their scale.
func scoreColumns(e *scores.Experiment) (columns []predictionColumn) {
	if !slices.ContainsFunc(e.Corpora, func(c *input.Corpus) bool { return c.Scores }) {
		return nil
	}
	add := func(name string, score func(prediction) float64) {
		value := func(p prediction) string {
			if !p.Corpus.Scores {
				return ""
			}
			return strconv.FormatFloat(score(p), 'f', -1, 64)
		}
		columns = append(columns, predictionColumn{name: name, kind: sheet.Float, value: value})
	}
	add("gold_score", func(p prediction) float64 { return p.answer().Score })
	add("predicted_score", func(p prediction) float64 { return p.Evaluation.Scores[p.index] })
	add("min_score", func(p prediction) float64 { return p.Corpus.Questions[p.answer().Question].Scale.Min })
	add("max_score", func(p prediction) float64 { return p.Corpus.Questions[p.answer().Question].Scale.Max })
	return columns
}

// probabilityColumns has one for each label of any data set. A cell is empty where its grader gave none.
func probabilityColumns(e *scores.Experiment) (columns []predictionColumn) {
	var labels []string
	for _, c := range e.Corpora {
		labels = append(labels, c.Labels...)
	}
	for _, label := range lists.Distinct(labels, func(label string) string { return label }) {
		value := func(p prediction) string {
			class := slices.Index(p.Evaluation.Labels, label)
			if class < 0 || p.probabilities == nil {
				return ""
			}
			return strconv.FormatFloat(p.probabilities[p.index][class], 'g', -1, 32)
		}
		columns = append(columns, predictionColumn{name: "p_" + label, kind: sheet.Float, value: value})
	}
	return columns
}

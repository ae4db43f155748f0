// Package scorefile scores a file of true and predicted grades that was made elsewhere.
package scorefile

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/internal/metrics"
	"runexp/internal/scope"
	"runexp/internal/sheet"
	"runexp/internal/table"
	"runexp/models"
)

// A Scoring says how to read a file of predictions.
type Scoring struct {
	Gold, Predicted string // columns; "" tries the usual names
	By              string // a column to group the rows by
	Scale           string // the grades from lowest to highest, such as "0,1,2" or "0-5"
	Encoding        string // of a text file that is not UTF-8, by its WHATWG name
	// Data, if given, supplies the true labels by answer_id. It also supplies a column By that the file lacks, if
	// that is dataset, role, question_id or label.
	Data []*data.Dataset
}

// A pair is one answer's true and predicted grade.
type pair struct {
	row             sheet.Row
	gold, predicted string
	group           string       // its value in the column By
	answer          *knownAnswer // nil without Data
}

type score struct {
	metric string
	value  float64
}

// Score returns the metrics of a file of predictions as CSV, and remarks on how it was read.
func Score(path string, s Scoring) (csv string, notes []string, err error) {
	pairs, err := s.read(path)
	if err != nil {
		return "", nil, err
	}
	scale, err := newScale(s.Scale, pairs)
	if err != nil {
		return "", nil, err
	}
	t := table.New("", "metric", "value")
	if s.By != "" {
		t = table.New("", s.By, "metric", "value")
	}
	groupOf := func(p pair) string { return p.group }
	groups := map[string][]pair{}
	for _, p := range pairs {
		groups[groupOf(p)] = append(groups[groupOf(p)], p)
	}
	for _, group := range lists.Distinct(pairs, groupOf) {
		scores, err := scale.measure(groups[group])
		if err != nil {
			return "", nil, err
		}
		for _, m := range scores {
			value := strconv.FormatFloat(m.value, 'f', -1, 64)
			if math.IsNaN(m.value) {
				value = ""
				scale.note("a metric with no value is undefined, because a column holds only one grade")
			}
			if s.By != "" {
				t.Add(group, m.metric, value)
			} else {
				t.Add(m.metric, value)
			}
		}
	}
	return t.CSV(), append(scale.notes, coverageNotes(pairs)...), nil
}

// columnNames returns the names that the two columns may have. With Data, the first column holds answers' ids.
func (s Scoring) columnNames() (gold, predicted []string) {
	switch {
	case s.Gold != "":
		gold = []string{s.Gold}
	case s.Data != nil:
		gold = []string{"answer_id", "id"}
	default:
		gold = []string{"label", "gold", "true", "y_true", "actual", "score"}
	}
	if s.Predicted != "" {
		return gold, []string{s.Predicted}
	}
	return gold, scope.PredictedNames()
}

func (s Scoring) read(path string) ([]pair, error) {
	goldNames, predictedNames := s.columnNames()
	columns := []sheet.Column{{Names: goldNames}, {Names: predictedNames}}
	if s.By != "" {
		columns = append(columns, sheet.Column{Names: []string{s.By}, Optional: s.Data != nil && isDataColumn(s.By)})
	}
	if s.Data != nil && !strings.EqualFold(s.By, "dataset") {
		columns = append(columns, sheet.Column{Names: []string{"dataset"}, Optional: true})
	}
	rows, err := sheet.Encoding(s.Encoding).Read(path, columns...)
	if err != nil {
		return nil, err
	}
	answers := answersByID(s.Data)
	var pairs []pair
	for _, r := range rows {
		p := pair{row: r, gold: r.Get(goldNames[0]), predicted: r.Get(predictedNames[0]), group: r.Get(s.By)}
		if s.Data != nil {
			p.answer, err = answers.find(p.gold, r.Get("dataset"))
			if err != nil {
				return nil, r.Errorf("%w", err)
			}
			p.gold = p.answer.column("label")
			p.predicted = cmp.Or(models.GradeOf(p.predicted), p.predicted)
			p.group = cmp.Or(p.group, p.answer.column(s.By))
		}
		if p.gold == "" || p.predicted == "" {
			return nil, r.Errorf("a grade is empty; fill it in or remove the row")
		}
		p.gold = foldGrade(p.gold)
		p.predicted = foldGrade(p.predicted)
		pairs = append(pairs, p)
	}
	return pairs, nil
}

// measure returns the metrics that the scale allows: some need classes, and some an order.
func (s *scale) measure(pairs []pair) ([]score, error) {
	m, gold, predicted, err := s.tally(pairs)
	if err != nil {
		return nil, err
	}
	var scores []score
	add := func(metric string, value float64) { scores = append(scores, score{metric: metric, value: value}) }
	add("answers", float64(len(pairs)))
	if len(s.grades) > 0 {
		add("accuracy", m.Accuracy())
		add("macro_f1", m.MacroF1())
		add("micro_f1", m.Accuracy())
		add("weighted_f1", m.WeightedF1())
		add("kappa", m.Kappa())
		if s.ordered {
			add("qwk", m.QWK())
		}
	}
	if s.ordered {
		add("rmse", metrics.RMSE(gold, predicted))
		add("pearson", metrics.Pearson(gold, predicted))
		add("spearman", metrics.Spearman(gold, predicted))
	}
	for class, grade := range s.grades {
		add("precision_"+grade, m.Precision(class))
		add("recall_"+grade, m.Recall(class))
		add("f1_"+grade, m.F1(class))
	}
	return scores, nil
}

// tally counts the pairs by class, and lists their values.
func (s *scale) tally(pairs []pair) (m metrics.Confusion, gold, predicted []float64, err error) {
	m = metrics.NewConfusion(len(s.grades))
	for _, p := range pairs {
		goldClass, goldValue, err := s.place(p.gold, false)
		if err != nil {
			return nil, nil, nil, p.row.Errorf("%w", err)
		}
		predictedClass, predictedValue, err := s.place(p.predicted, true)
		if err != nil {
			return nil, nil, nil, p.row.Errorf("%w", err)
		}
		gold = append(gold, goldValue)
		predicted = append(predicted, predictedValue)
		if len(s.grades) > 0 {
			m[goldClass][predictedClass]++
		}
	}
	return m, gold, predicted, nil
}

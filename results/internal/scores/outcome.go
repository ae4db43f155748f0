package scores

import (
	"cmp"
	"encoding/json"
	"slices"

	"runexp/data"
	"runexp/internal/metrics"
	"runexp/internal/scheme"
	"runexp/results/internal/input"
	"runexp/results/internal/stats"
)

// An Outcome is the input's, with its measures.
type Outcome struct {
	input.Outcome
	measures
}

type measures struct {
	Questions  []string
	ByQuestion []metrics.Confusion
	Confusion  metrics.Confusion // nil with no evaluation

	value     float64 // of the config's metric
	resampled []float64
	undefined bool // it has no value of that metric
}

// Answers returns the test set.
func (o *Outcome) Answers() []data.Answer { return o.Corpus.Scored[o.Split] }

// Predicted returns the label that an answer was given.
func (o *Outcome) Predicted(answer int) string {
	return o.Evaluation.Labels[o.Evaluation.Predicted[answer]]
}

// Probabilities has a row for each answer. It is nil for a grader that gives none.
func (o *Outcome) Probabilities() (rows [][]float64) {
	if o.Evaluation == nil || json.Unmarshal(o.Evaluation.Probabilities, &rows) != nil {
		return nil
	}
	return rows
}

// count fills the confusion matrices.
func (o *Outcome) count() {
	labels := o.Corpus.Labels
	index := map[string]int{}
	for i, a := range o.Answers() {
		q, seen := index[a.Question]
		if !seen {
			q = len(o.Questions)
			index[a.Question] = q
			o.Questions = append(o.Questions, a.Question)
			o.ByQuestion = append(o.ByQuestion, metrics.NewConfusion(len(labels)))
		}
		o.ByQuestion[q][slices.Index(labels, a.Label)][slices.Index(labels, o.Predicted(i))]++
	}
	o.Confusion = o.confusionOf(func(string) bool { return true })
}

// confusionOf counts the answers to the questions that pass.
func (o *Outcome) confusionOf(keep func(question string) bool) metrics.Confusion {
	m := metrics.NewConfusion(len(o.Corpus.Labels))
	for i, q := range o.Questions {
		if keep(q) {
			m.Add(o.ByQuestion[i])
		}
	}
	return m
}

// measure sets the value that the tables show, and its bootstrap. An undefined one is 0.
func (o *Outcome) measure(draws stats.Draws, qwk bool) {
	switch {
	case !o.Corpus.Scores:
		o.value = o.Confusion.MacroF1()
		o.resampled = draws.MacroF1(o.ByQuestion)
	case qwk:
		o.value, o.resampled = o.fromSums(draws, marking.qwkSums, meanQWKOfSums)
	default:
		o.value, o.resampled = o.fromSums(draws, marking.moments, correlationOfMoments)
	}
}

// Verdicts returns nil for predictions that have no probabilities.
func (o *Outcome) Verdicts() (all []scheme.Verdict) {
	for i, probabilities := range o.Probabilities() {
		a := o.Answers()[i]
		scale := o.Corpus.Questions[a.Question].Scale
		g := scheme.Grade{Label: o.Predicted(i)}
		if scale != nil {
			g.Score = o.Evaluation.Scores[i]
		}
		for class, label := range o.Evaluation.Labels {
			if g.Against(label, scale).Right {
				g.Confidence += probabilities[class]
			}
		}
		all = append(all, g.Against(o.Corpus.Grade(a), scale))
	}
	return all
}

// A Mistake is a wrong prediction, by its answer's place in the test set.
type Mistake struct {
	Answer     int
	Confidence float64
}

// SurestMistakes returns the few wrong predictions with the highest probabilities.
func (o *Outcome) SurestMistakes() []Mistake {
	const most = 5
	var all []Mistake
	for i, p := range o.Probabilities() {
		if o.Predicted(i) != o.Answers()[i].Label {
			all = append(all, Mistake{i, p[o.Evaluation.Predicted[i]]})
		}
	}
	slices.SortStableFunc(all, func(a, b Mistake) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return all[:min(len(all), most)]
}

// AccuracyOn pools some outcomes on the question with an index.
func AccuracyOn(question int, outcomes []*Outcome) float64 {
	m := metrics.NewConfusion(len(outcomes[0].Confusion))
	for _, o := range outcomes {
		m.Add(o.ByQuestion[question])
	}
	return m.Accuracy()
}

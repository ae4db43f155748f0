package execute

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/store"
	"runexp/internal/version"
	"runexp/train"
)

// This file makes the records of runs and of their predictions, which are the same for every kind of grader.

func workOf(seconds float64) store.Work {
	return store.Work{
		Finished: time.Now().UTC().Truncate(time.Second),
		Seconds:  math.Round(1000*seconds) / 1000,
		Software: version.String(),
	}
}

// newRecord returns what is known of a run before it starts.
func newRecord(r *plan.Run) *store.Run {
	c := r.Cell
	record := &store.Run{ID: r.ID, Validation: map[string]string{}}
	if c.Train != nil {
		record.Train = c.Train.ID
	}
	if !c.Variant.ByEpochs {
		record.Kind = c.Variant.Kind.Name
		return record
	}
	record.Model = c.Trainable().Pin()
	record.Template = store.Template(c.Variant.Template)
	var answers []grader.Graded
	for _, set := range r.Sets() {
		answers = append(answers, set.Graded()...)
	}
	record.TokenLimit, record.Truncated = c.Trainable().Truncation(c.Sample(), answers)
	record.Settings = store.Settings(r.Settings())
	for selection, set := range r.Validation {
		record.Validation[selection] = set.ID
	}
	if r.WeightsFrom != nil {
		start := r.WeightsFrom.Winner()
		record.Start = &store.Point{Run: start.Run.ID, Epoch: start.Epoch}
	}
	return record
}

func putRun(e *stored.Experiment, r *plan.Run, record *store.Run) error {
	if err := e.Records.PutSets(r.Sets()...); err != nil {
		return err
	}
	return e.Store.PutRun(record)
}

// predict is a grader's Predict, held to its contract.
func predict(ctx context.Context, g grader.Grader, s *plan.Set) ([]grader.Prediction, error) {
	predictions, err := g.Predict(ctx, s.Ungraded())
	if err != nil {
		return nil, err
	}
	if len(predictions) != len(s.Answers) {
		return nil, fmt.Errorf("the grader gave %d predictions for %d answers", len(predictions), len(s.Answers))
	}
	for i, p := range predictions {
		if !slices.Contains(s.Corpus.Labels, p.Label) {
			return nil, fmt.Errorf("the grader gave answer %s the label %q, which the data lacks", s.Answers[i].ID, p.Label)
		}
	}
	return predictions, nil
}

// evaluate returns the record of a grader's predictions for a set, with no Work.
func evaluate(ctx context.Context, g grader.Grader, at plan.Checkpoint, s *plan.Set) (*store.Evaluation, error) {
	predictions, err := predict(ctx, g, s)
	if err != nil {
		return nil, err
	}
	labels := s.Corpus.Labels
	record := &store.Evaluation{Run: at.Run.ID, Epoch: at.Epoch, Set: s.ID, Labels: labels}
	if at.Run.Cell.Variant.MissingAsWrong {
		record.CountedWrong = countAsWrong(predictions, s)
	}
	for _, p := range predictions {
		record.Predicted = append(record.Predicted, slices.Index(labels, p.Label))
		if s.Corpus.Scores {
			record.Scores = append(record.Scores, math.Round(1e6*p.Score)/1e6)
		}
		if p.Truncated {
			record.Truncated++
		}
		if p.Int8 {
			record.Rounded++
		}
		record.Usage.Add(p.Usage)
	}
	record.Int8 = record.Rounded > 0 || at.Run.Cell.Precision == train.Int8
	record.Probabilities, err = json.Marshal(probabilitiesOf(predictions, labels))
	return record, err
}

// probabilitiesOf returns a row for each answer, or nil for a grader that gives none.
func probabilitiesOf(predictions []grader.Prediction, labels []string) [][]float32 {
	if predictions[0].Probabilities == nil {
		return nil
	}
	rows := make([][]float32, len(predictions))
	for i, p := range predictions {
		for _, label := range labels {
			rows[i] = append(rows[i], float32(p.Probabilities[label]))
		}
	}
	return rows
}

func putEvaluation(e *stored.Experiment, s *plan.Set, record *store.Evaluation) error {
	if err := e.Records.PutSets(s); err != nil {
		return err
	}
	return e.Store.PutEvaluation(record)
}

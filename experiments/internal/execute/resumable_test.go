package execute

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/store"
	. "runexp/internal/testenv"
	"runexp/train"
)

// An echo labels an answer with its text, and fails once it has been given too many.
type echo struct{ read, most int }

func (e *echo) Predict(_ context.Context, answers []grader.Answer) (all []grader.Prediction, err error) {
	e.read += len(answers)
	if e.read > e.most {
		return nil, errors.New("stopped")
	}
	for _, a := range answers {
		all = append(all, grader.Prediction{Grade: grader.Grade{Label: a.Text, Score: 1.0 / 3}, Truncated: true})
	}
	return all, nil
}

func (*echo) Close() error { return nil }

func TestAStoppedTestGoesOnAfterItsLastChunk(t *testing.T) {
	const different = 3 * train.ChunkSize
	q := &grader.Question{ID: "bulb"}
	var answers []grader.Answer
	for i := range 2 * different {
		answers = append(answers, grader.Answer{ID: fmt.Sprint(i), Text: fmt.Sprint("text ", i%different), Question: q})
	}
	want := Must((&echo{most: len(answers)}).Predict(t.Context(), answers))(t)
	s := store.Store{Dir: t.TempDir()}
	at := plan.Checkpoint{Run: &plan.Run{ID: "run", Cell: &plan.Cell{}}, Epoch: 1}
	stopped := &resumable{Grader: &echo{most: train.ChunkSize}, store: s, at: at}
	Fails(t, Err(stopped.Predict(t.Context(), answers)), "stopped")

	rest := &echo{most: different}
	resumed := &resumable{Grader: rest, store: s, at: at}
	Equal(t, "predictions", Must(resumed.Predict(t.Context(), answers))(t), want)
	Equal(t, "answers read", rest.read, different-train.ChunkSize)
	resumed.discard()
	Equal(t, "files left", s.List("weights"), nil)
}

package execute

import (
	"context"
	"os"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/atomicfile"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/train"
)

// A resumable grader keeps a checkpoint's predictions on disk as they come, so that a test which is stopped goes on
// midway. A chunk's file is named by its answers.
type resumable struct {
	grader.Grader
	store store.Store
	at    plan.Checkpoint
	files []string
}

func (r *resumable) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	withoutID := func(a grader.Answer) grader.Answer { return grader.Answer{Text: a.Text, Question: a.Question} }
	different := lists.Distinct(answers, withoutID)
	found := map[grader.Answer]grader.Prediction{}
	for _, chunk := range lists.EvenChunks(different, train.ChunkSize) {
		isLast := len(found)+len(chunk) == len(different)
		predictions, err := r.predictChunk(ctx, chunk, isLast)
		if err != nil {
			return nil, err
		}
		for i, a := range chunk {
			found[a] = predictions[i]
		}
	}
	all := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		all[i] = found[withoutID(a)]
	}
	return all, nil
}

// predictChunk writes no file for the last chunk, which the evaluation itself is about to follow.
func (r *resumable) predictChunk(ctx context.Context, chunk []grader.Answer, isLast bool) ([]grader.Prediction, error) {
	if isLast {
		return r.Grader.Predict(ctx, chunk)
	}
	name := store.ID(chunk, r.at.Run.Cell.Precision)
	path := r.store.Path("weights", r.at.Name()+"-"+name+stored.PredictionsSuffix)
	r.files = append(r.files, path)
	text, _ := os.ReadFile(path) // what is missing or damaged is computed again
	if saved, err := store.Decode[[]grader.Prediction](path, text, store.Version); err == nil {
		return *saved, nil
	}
	predictions, err := r.Grader.Predict(ctx, chunk)
	if err != nil {
		return nil, err
	}
	text, err = store.Encode(predictions, store.Version)
	if err != nil {
		return nil, err
	}
	return predictions, atomicfile.Write(path, text)
}

// discard removes the files, once the evaluation is in the store.
func (r *resumable) discard() {
	for _, path := range r.files {
		_ = os.Remove(path) // `runexp clean` gets any that stay
	}
	r.files = nil
}

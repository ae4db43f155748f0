package lstm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"runexp/grader"
	"runexp/grader/internal/lstm/internal/bilstm"
	"runexp/train"
)

// A model is a trained network.
type model struct {
	*learner
	network  *bilstm.Network
	outputs  outputs
	borrowed bool // the network is a training's, and stays open
}

// An input is an answer as the network reads it.
type input struct {
	// examples has one for each of the question's references, or just one if the network reads none.
	examples  []bilstm.Example
	truncated bool
}

func (l *learner) encode(a grader.Answer) input {
	answer, truncated := l.table.Encode(a.Text, l.spec.Template.MaxTokens)
	if !l.siamese() {
		return input{examples: []bilstm.Example{{Answer: answer}}, truncated: truncated}
	}
	in := input{truncated: truncated}
	for _, text := range a.Question.References {
		reference, _ := l.table.Encode(text, l.spec.Template.MaxTokens)
		in.examples = append(in.examples, bilstm.Example{Answer: answer, Reference: reference})
	}
	return in
}

// Fit keeps the last epoch.
func (l *learner) Fit(ctx context.Context, sample grader.Sample) (grader.Grader, error) {
	if len(sample.Answers) == 0 {
		return nil, errors.New("an LSTM needs at least one graded answer")
	}
	job := grader.Job{Sample: sample, Settings: l.options.settings()}
	if l.options.Tune {
		job.Settings = l.spec.Training
	}
	job.Settings.Seed = sample.Seed
	network, err := bilstm.New(l.config(job), sample.Seed)
	if err != nil {
		return nil, err
	}
	t := l.training(job, network)
	err = t.Train(ctx, sample.Answers, grader.Hooks{Epoch: func(int, float64) error { return nil }})
	if err == nil {
		return &t.model, nil
	}
	t.Close()
	if errors.Is(err, train.ErrDiverged) { // only a run by epochs records that as its result
		return nil, fmt.Errorf("the LSTM's loss is not finite in epoch %d; lower %s.learning_rate", t.at.Epochs+1, name)
	}
	return nil, err
}

func (m *model) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		in := m.encode(a)
		logits, err := m.meanLogits(ctx, in.examples)
		if err != nil {
			return nil, err
		}
		predictions[i] = grader.Prediction{Grade: m.outputs.grade(a.Question, logits), Truncated: in.truncated}
	}
	return predictions, nil
}

// meanLogits averages the network's outputs over an answer's references.
func (m *model) meanLogits(ctx context.Context, examples []bilstm.Example) ([]float64, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	mean := make([]float64, m.outputs.size())
	for batch := range slices.Chunk(examples, m.options.BatchSize) {
		outputs, err := m.network.Predict(batch)
		if err != nil {
			return nil, err
		}
		for _, logits := range outputs {
			for j, z := range logits {
				mean[j] += float64(z) / float64(len(examples))
			}
		}
	}
	return mean, nil
}

func (m *model) Close() error {
	if !m.borrowed {
		m.network.Close()
	}
	return nil
}

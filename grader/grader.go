// Package grader is the seam between experiments and the ways of grading. A Learner is fitted to a Sample of graded
// answers and gives a Grader, which predicts the grades of others. Each kind of grader is a package below this one.
package grader

import (
	"context"
	"errors"

	"runexp/internal/scheme"
	"runexp/internal/store"
)

// A Question is what a grader may know of one.
type Question struct {
	Dataset, ID, Text string
	// References are those that the config chose. There is at least one, which is "" if the question has none.
	References []string
	// Scale is nil unless the grades are scores.
	Scale *Scale
}

// A Scale is the scores that a question can get.
type Scale = scheme.Scale

// An Answer is a student's. It has no grade, so no grader can see that of a test answer.
type Answer struct {
	ID, Text string
	Question *Question
}

// A Graded is an answer with a person's grade.
type Graded struct {
	Answer
	// Label is a class, or the step of the question's scale that is nearest to Score.
	Label string
	Score float64
}

// A Sample is what a Learner learns from. All of it is part of a run's name.
type Sample struct {
	Answers []Graded // none at a budget of 0
	// Seed is the source of all of the learner's randomness.
	Seed int64
	// Strategy and Budget say how the answers were drawn, as `runexp sample` prints them.
	Strategy, Budget string
}

// A Grade is a label, a score before rounding if the grades are scores, and the probability of each label.
type Grade = scheme.Grade

// A Prediction is a grader's grade for an answer.
type Prediction struct {
	Grade
	// Truncated says that the grader could not read all of the answer.
	Truncated bool
	// Imitates says that the answer poses as a part of the model's prompt.
	Imitates bool
	// Int8 says that the answer was read in int8, and not again exactly.
	Int8 bool
	// Nearest are the graded answers to the same question that are most like this one, if the grader knows them.
	Nearest []Neighbour
	// Usage is zero unless a language model was asked.
	Usage Usage
}

// A Usage counts a language model's replies and tokens.
type Usage = store.Usage

// A Neighbour is a graded answer that a prediction rests on.
type Neighbour struct {
	*Graded
	// Similarity is 1 for the same text, and about 0 for an unrelated one.
	Similarity float64
}

// A Run is the stored record of one fit.
type Run = store.Run

// A Learner is a way of grading, before it has seen a graded answer.
type Learner interface {
	// Name returns a word or two for a table's column.
	Name() string
	// Identity returns all that affects its numbers, besides the sample, as plain data. It is part of a run's name.
	Identity() []any
	// Describe returns its sentences in a paper's methods. They tell what the runs did, of which there may be none.
	Describe(runs []*Run) string
	// Fit must give the same grader for the same sample, since a sweep that resumes may call it again.
	Fit(ctx context.Context, sample Sample) (Grader, error)
}

// A Grader gives each answer a probability for each class or step.
type Grader interface {
	Predict(ctx context.Context, answers []Answer) ([]Prediction, error)
	Close() error
}

// A Saver is a Grader that can be written to a folder, for `runexp grade --model`.
type Saver interface {
	Save(dir string) error
}

// An Asker is a Grader that knows which grades would help it most.
type Asker interface {
	// Ask returns the places of n of the answers, the most useful first. There must be at least n.
	Ask(ctx context.Context, answers []Answer, n int) ([]int, error)
}

// ErrNoPredictions is what Predict returns for a test set that the grader does not cover. Tables show it as missing.
var ErrNoPredictions = errors.New("there are no predictions for these answers")

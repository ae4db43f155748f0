package grader

import (
	"errors"
	"time"

	"runexp/train"
)

// A Workload is what is left to do for one sample of a Trainable. Its answers are given by functions, since a plan
// has thousands of workloads.
type Workload struct {
	Learner Learner
	// Sample returns the sample, and the examples that it will be augmented to. It is nil at a budget of 0.
	Sample func() (sample Sample, examples []Graded)
	Runs   []PlannedRun
	Tests  []Set
	// Winners is the number of checkpoints that are loaded for the tests.
	Winners int
	// Candidates is 0 unless the sample is still to be chosen. It is then the candidates for each chosen answer.
	Candidates int
}

// A PlannedRun is one that is not finished.
type PlannedRun struct {
	Settings   train.Settings
	Epochs     int // that it is expected to train yet
	Validation []Set
	// Rounds are those of active learning that train with its settings.
	Rounds int
}

// A Set is some answers. Sets with the same ID have the same ones.
type Set struct {
	ID      string
	Answers func() []Graded
}

// ErrTooLarge is wrapped by Estimate.TooLarge.
var ErrTooLarge = errors.New("the GPU has too little memory")

// An Estimate is what some workloads will take on a device.
type Estimate struct {
	Timings []Timing // one for each workload
	// Memory is the most bytes that they take at any time.
	Memory int64
	// TooLarge is nil if the device has that much. Otherwise it says what would fit.
	TooLarge error
	// Truncated has the most answers of each data set that any one variant cuts to its token limit.
	Truncated map[string]int
}

// A Timing is the estimate of one workload.
type Timing struct {
	Runs, Tests []time.Duration // in the workload's order
	Total       time.Duration
	// SecondsPerWork turns what Job.Progress is told into time.
	SecondsPerWork float64
	// WeightBytes is the size of one checkpoint.
	WeightBytes int64
}

package grader

import (
	"context"

	"runexp/internal/scheme"
	"runexp/internal/store"
	"runexp/train"
)

// A Trainable is a Learner that learns by epochs. An experiment does not call its Fit. It trains it over the grid,
// and so gives it selection by validation, halving, resuming and later stages.
type Trainable interface {
	Learner
	// Pin returns what it starts from.
	Pin() Pin
	// Truncation returns the most tokens that it reads of an answer, and how many of some answers have more.
	Truncation(sample Sample, answers []Graded) (limit, truncated int)
	// Begin returns the training of a job. A worker has one training at a time, and last is that one, or nil. If last
	// has the network that the job needs, as that of an earlier stage must, Begin gives it the job and returns it with
	// its weights unchanged. Otherwise it closes last, and the new training's weights are undefined.
	Begin(ctx context.Context, job Job, last Training) (Training, error)
}

// A Job is one run of a Trainable.
type Job struct {
	// Sample has the answers as they were graded, without those that augmentation adds.
	Sample   Sample
	Settings train.Settings
	// Start names the weights that it takes from an earlier stage. It is "" in a first stage.
	Start string
	// Progress is told of the work done, in the units of Timing.SecondsPerWork.
	Progress func(work float64)
}

// A Training is a network that is being trained for a job.
type Training interface {
	// Train goes on from the state that RestoreState has just read, or else starts at epoch 1 from the current weights.
	// When ctx ends it returns the cause, from a place where SaveState may be called.
	Train(ctx context.Context, examples []Graded, hooks Hooks) error
	// Validate scores the current weights.
	Validate(ctx context.Context, answers []Graded) (Score, error)
	// Grader grades with the current weights, which are the checkpoint's. Closing it leaves the training open.
	Grader(c Checkpoint) Grader

	// SaveState writes all that Train needs to go on to the same bits, and the caller's notes as JSON.
	SaveState(path string, notes any) error
	// RestoreState reads that. If it fails, the weights are undefined.
	RestoreState(path string, notes any) error

	Weights
	Close()
}

// Weights are the part of a Training that goes from one checkpoint to another.
type Weights interface {
	// Reset sets the weights that a first stage starts from.
	Reset() error
	// Keep writes the current weights to a file, or holds them in memory for now and reports that. As with
	// SaveState, the file's folder may not exist yet.
	Keep(path string) (held bool, err error)
	// Spill writes held weights to their file, and Release frees their memory.
	Spill(path string) error
	Release(path string)
	// Restore sets the weights that were kept for a checkpoint. A calibration keeps none: the current weights are
	// then those of its start, and Restore adjusts them by its record.
	Restore(c Checkpoint) error
}

// Hooks are how a caller follows and steers Train.
type Hooks struct {
	// Epoch is called after each, with its number from 1 and its mean loss. It may return train.Stop.
	Epoch func(epoch int, loss float64) error
	// Pause, if set, is called every few updates, and may call SaveState.
	Pause func() error
	// Updated, if set, is told of the latest few updates, and of the mean loss of the epoch so far.
	Updated func(latest []train.Update, meanLoss float64)
	// MeasureNorms asks for the norm of each update's gradient.
	MeasureNorms bool
	// Calibrated is given the result of a job whose settings have Calibrate, before its one epoch ends.
	Calibrated func(store.Calibration)
}

// A Score is a mean loss and, for classes, a macro-F1.
type Score = store.Score

// A Checkpoint is a run's weights after an epoch. Epoch 0 is its start.
type Checkpoint struct {
	Record *Run
	Epoch  int
	Path   string // where its weights are kept
	// Export is set only if its grader will be saved.
	Export ExportNotes
}

// ExportNotes are what only the experiment knows of a checkpoint, and a saved grader needs.
type ExportNotes struct {
	// Validation has its grades of a validation set, each checked against the person's.
	Validation []scheme.Verdict
	// Scales are those of the data set's questions, by id. They are nil for classes.
	Scales map[string]Scale
	// ReferenceSeed and AllReferences are the exported variant's, which may share its run with another.
	ReferenceSeed *int64
	AllReferences bool
}

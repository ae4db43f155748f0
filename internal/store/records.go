package store

import (
	"encoding/json"
	"time"
)

// A Run is one fit of a grader to a sample, finished or failed. Only one that is trained by epochs has
// a model, a template and settings; if it has no epochs, it is the checkpoint as it comes.
type Run struct {
	ID       string   `json:"id"`
	Kind     string   `json:"kind,omitempty"` // of grader; "" for one that is trained by epochs
	Model    Model    `json:"model"`
	Template Template `json:"template"`
	Settings Settings `json:"settings"`
	Start    *Point   `json:"start,omitempty"` // for a later stage, the weights that it took
	// Train and Validation name Sets; the latter by selection.
	Train       string            `json:"train,omitempty"`
	Validation  map[string]string `json:"validation,omitempty"`
	Epochs      []Epoch           `json:"epochs,omitempty"`
	Calibration *Calibration      `json:"calibration,omitempty"` // all that such a run changes
	Augmented   *Augmented        `json:"augmented,omitempty"`
	Failure     string            `json:"failure,omitempty"`
	Truncated   int               `json:"truncated"` // training and validation examples
	// Pruned says that halving stopped it after these epochs, and that it is not finished.
	Pruned bool `json:"pruned,omitempty"`
	// TokenLimit is the lower of the template's and the model's. Older records lack it.
	TokenLimit int `json:"token_limit,omitempty"`
	Work
}

// Augmented counts the examples that were added to a sample of so many answers, and the rewrites that were dropped.
type Augmented struct {
	Answers   int `json:"answers"`
	Pairs     int `json:"pairs"`
	Rewrites  int `json:"rewrites"`
	Empty     int `json:"empty"`
	Identical int `json:"identical"`
	Runaway   int `json:"runaway"`
	// Unsent counts the answers that were too long to rewrite, or had no words.
	Unsent int `json:"unsent"`
	Tokens
	// Digest names the rewrites that were kept, if any were asked for.
	Digest string `json:"digest,omitempty"`
}

// A Point is a run's weights after an epoch.
type Point struct {
	Run   string `json:"run"`
	Epoch int    `json:"epoch"`
}

// An Epoch is a point of a run's curves.
type Epoch struct {
	Loss       float64          `json:"loss"`
	Validation map[string]Score `json:"validation,omitempty"`
}

// A Score is the result on a validation set.
type Score struct {
	Loss    float64 `json:"loss"`
	MacroF1 float64 `json:"macro_f1"` // 0 for scores
}

// Work says when, where and with what a record was made.
type Work struct {
	Finished  time.Time `json:"finished"`
	Seconds   float64   `json:"seconds"`
	Hardware  string    `json:"hardware"`
	Precision string    `json:"precision"`
	Software  string    `json:"software"`
	Numerics  int       `json:"numerics"`
}

// A Model is what a checkpoint's name resolved to.
type Model struct {
	Name     string   `json:"name"`
	Revision string   `json:"revision,omitempty"`
	Digest   string   `json:"digest"`
	Labels   []string `json:"labels"`
	NewHead  bool     `json:"new_head,omitempty"`
	// Task is nil if the head is the checkpoint's own, for the 3-way labels.
	Task *Task `json:"task,omitempty"`
}

// A Template is models.Template as it is stored. Like the other types that mirror one of a package above, it
// is converted from that one, so a change there does not compile until the format has been thought of.
type Template struct {
	Premise          []string `json:"premise"`
	Hypothesis       []string `json:"hypothesis"`
	Separator        string   `json:"separator"`
	MaxTokens        int      `json:"max_tokens"`
	GradedReferences int      `json:"graded_references,omitempty"`
	Prompt           string   `json:"prompt,omitempty"`
}

// A Task is models.Task as it is stored.
type Task struct {
	Labels []string          `json:",omitempty"`
	NLI    map[string]string `json:",omitempty"`
	Levels int               `json:",omitempty"`
	Frozen bool              `json:",omitempty"`
	Words  map[string]string `json:",omitempty"`
	Prompt string            `json:",omitempty"`
	Chat   bool              `json:",omitempty"`
}

// A Calibration is train.Calibration as it is stored.
type Calibration struct {
	Temperature float64   `json:"temperature"`
	Biases      []float64 `json:"biases"`
}

// A Set lists answers of a data set: a sample, a validation set or a test set.
type Set struct {
	Data    string   `json:"data"`
	Answers []string `json:"answers"`
}

// An Evaluation is a run's predictions for a Set, in its order, after an epoch.
type Evaluation struct {
	Run       string   `json:"run"`
	Epoch     int      `json:"epoch"`
	Set       string   `json:"set"`
	Labels    []string `json:"labels"`
	Predicted []int    `json:"predicted"` // indexes into Labels
	// Scores are predicted scores, before they are rounded to a step.
	Scores []float64 `json:"scores,omitempty"`
	// Probabilities has a row of numbers for each answer. Tables do not need
	// them, and decoding them would be most of a report's time.
	Probabilities json.RawMessage `json:"probabilities"`
	Truncated     int             `json:"truncated"`
	Usage         Usage           `json:"usage,omitzero"`
	// Int8 says that the set was read in int8. Rounded counts the answers that were not read again exactly.
	Int8    bool `json:"int8,omitempty"`
	Rounded int  `json:"rounded,omitempty"`
	// CountedWrong are the places of the answers that got no grade, and were given a wrong one for that.
	CountedWrong []int `json:"counted_wrong,omitempty"`
	Work
}

// A Manifest pins what an experiment's names resolved to, so that its runs can be
// found on a machine with no model, no data and no GPU.
type Manifest struct {
	Precision string              `json:"precision"`
	Models    map[string]Model    `json:"models"`
	Data      map[string][]string `json:"data"` // for each entry of data.sets, its copies in the store
	// Rules is the version of those that its samples were last drawn by.
	Rules int `json:"rules,omitempty"`
	// GPU is the first one that worked on the experiment, if any has.
	GPU string `json:"gpu,omitempty"`
	// Fallback says that a CPU chose the precision on a machine whose GPU was unusable, so a GPU may choose again.
	Fallback bool `json:"fallback,omitempty"`
}

package store

import (
	"encoding/json"
	"os"
	"time"

	"runexp/data"
	"runexp/internal/atomicfile"
	"runexp/models"
	"runexp/train"
)

// A Run is one training, finished or failed. One with no epochs is the
// checkpoint as it comes.
type Run struct {
	ID       string          `json:"id"`
	Model    Model           `json:"model"`
	Template models.Template `json:"template"`
	Settings train.Settings  `json:"settings"`
	Start    *Point          `json:"start,omitempty"` // for a later stage, the weights that it took
	// Train and Validation name Sets; the latter by selection.
	Train       string             `json:"train,omitempty"`
	Validation  map[string]string  `json:"validation,omitempty"`
	Epochs      []Epoch            `json:"epochs,omitempty"`
	Calibration *train.Calibration `json:"calibration,omitempty"` // all that such a run changes
	Failure     string             `json:"failure,omitempty"`
	Truncated   int                `json:"truncated"` // training and validation examples
	Work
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
	Task *models.Task `json:"task,omitempty"`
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
	Work
}

// A Manifest pins what an experiment's names resolved to, so that its runs can be
// found on a machine with no model, no data and no GPU.
type Manifest struct {
	Precision string              `json:"precision"`
	Models    map[string]Model    `json:"models"`
	Data      map[string][]string `json:"data"` // for each entry of data.sets, its copies in the store
}

// Run reads a run.
func (s Store) Run(id string) (*Run, error) { return read[Run](s.runPath(id)) }

// PutRun writes a run, unless another worker has.
func (s Store) PutRun(r *Run) error { return writeOnce(s.runPath(r.ID), r) }

// Evaluation reads an evaluation.
func (s Store) Evaluation(run string, epoch int, set string) (*Evaluation, error) {
	return read[Evaluation](s.evaluationPath(run, epoch, set))
}

// HasEvaluation is quick, and takes a damaged record for a good one.
func (s Store) HasEvaluation(run string, epoch int, set string) bool {
	_, err := os.Stat(s.evaluationPath(run, epoch, set))
	return err == nil
}

// PutEvaluation writes an evaluation.
func (s Store) PutEvaluation(e *Evaluation) error {
	return writeOnce(s.evaluationPath(e.Run, e.Epoch, e.Set), e)
}

// Set reads a set.
func (s Store) Set(id string) (*Set, error) { return read[Set](s.Path("sets", id+".json")) }

// PutSet writes a set.
func (s Store) PutSet(id string, set *Set) error { return writeOnce(s.Path("sets", id+".json"), set) }

// Dataset reads the copy of a data set.
func (s Store) Dataset(id string) (*data.Dataset, error) {
	return read[data.Dataset](s.Path("data", id+".json"))
}

// PutDataset keeps a copy of a data set.
func (s Store) PutDataset(id string, d *data.Dataset) error {
	return writeOnce(s.Path("data", id+".json"), d)
}

// Manifest reads an experiment's manifest.
func (s Store) Manifest(name string) (*Manifest, error) { return read[Manifest](s.manifestPath(name)) }

// PutManifest writes an experiment's manifest.
func (s Store) PutManifest(name string, m *Manifest) error {
	return write(s.manifestPath(name), m, atomicfile.Write)
}

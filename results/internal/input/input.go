// Package input has what a report is made from, as plain data. Package results gives these types to its callers.
package input

import (
	"runexp/data"
	"runexp/internal/store"
)

// An Experiment is what a report is made from.
type Experiment struct {
	Config  *Config
	Corpora []*Corpus
	Cells   []*Cell // a variant's are together, and seeds vary fastest
}

// A Variant is one grader, and how it was tried. Bundles store it, under the names in its tags.
type Variant struct {
	Name string `json:"name"`
	// Grader is a word or two for a table, and Method its sentences in the methods.
	Grader string `json:"grader"`
	Method string `json:"method"`
	// Start is nil unless it builds on another variant.
	Start *Start `json:"-"`

	Caps       Caps   `json:"caps"`
	Splits     string `json:"splits,omitempty"` // the file that fixed them
	Rounds     int    `json:"rounds"`           // of active learning
	Candidates int    `json:"candidates"`       // for each answer that a round chooses
	// Annotators each gave a label to every training and validation answer. With none, an answer is one label.
	Annotators []string `json:"annotators,omitempty"`
	// Folds is 0 unless its data sets are the folds of a cross-validation.
	Folds int `json:"folds,omitempty"`
	// CrossTested says that it is tested on data sets that the config names, whichever it trained on.
	CrossTested bool `json:"cross_tested,omitempty"`
	// LastEpoch says that its validation sets choose among settings, and not among epochs.
	LastEpoch bool `json:"last_epoch,omitempty"`
	// UnknownLabels says that the labels which it learned from cannot be counted.
	UnknownLabels bool `json:"unknown_labels,omitempty"`
	// NoEnsemble leaves it out of the ensembles.
	NoEnsemble bool `json:"no_ensemble,omitempty"`
}

// A Start is the earlier variant that one builds on.
type Start struct {
	Variant *Variant
	// Settings says that it takes the winner's settings, and not its weights.
	Settings bool
}

// Caps are the most answers in each sample, validation set and test set. 0 is no limit.
type Caps struct {
	Train      int `json:"train"`
	Validation int `json:"validation"`
	Test       int `json:"test"`
}

// A Corpus is a data set with its validation sets cut.
type Corpus struct {
	*data.Dataset
	Validation map[string][]data.Answer // by selection
	Scored     map[string][]data.Answer // the test sets, after any cap
	References map[string]string        // that a model reads, by question
	Opinions   []Opinions               // none unless two people or more graded the data
	// These say that the texts are masked, and tell only how many words they had.
	MaskedAnswers, MaskedQuestions bool
}

// Opinions are one person's grades of a corpus's test sets. Bundles store them, under the names in the tags.
type Opinions struct {
	Annotator string `json:"annotator"`
	// Grades has, by split, one for each scored answer, as Dataset.Grade spells it. A missing one is "".
	Grades map[string][]string `json:"grades"`
}

// A Cell is one sample, and what training on it gave.
type Cell struct {
	Variant          *Variant
	Corpus           *Corpus
	Strategy, Budget string
	Share            float64 // of the training set that the budget is
	Seed             int64
	Parent           *Cell // that it starts from
	Train            []data.Answer
	Validation       map[string][]data.Answer
	Runs             []*store.Run // that have ended
	Outcomes         []*Outcome
}

// An Outcome is a selected model's result on one test set.
type Outcome struct {
	Corpus           *Corpus
	Split, Selection string
	// Evaluation is nil until it exists, and Failed says that it never will.
	Evaluation *store.Evaluation
	Failed     bool
	// Run is nil for an ensemble, and for a grader that is too quick to count among the runs.
	Run *store.Run
}

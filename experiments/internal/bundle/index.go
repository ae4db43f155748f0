// Package bundle packs an experiment as one zip file, and reads it back.
//
// A run's name is a hash of the texts that it read, and a bundle may have no texts. So it does not leave the plan
// to be made again, but lists every cell in an index. That also keeps it readable whatever a later release changes
// in sampling or in naming.
package bundle

import (
	"path/filepath"
	"strings"

	"runexp/data"
	"runexp/results"
)

// Version is that of the format.
const Version = 1

// The files of a bundle. Besides these it has the data sets, in dataFolder, and the store's records, in storeFolder.
const (
	indexFile    = "bundle.json"
	configFile   = "config.toml"
	manifestFile = "manifest.json"
	readmeFile   = "README.txt"
	dataFolder   = "data/"
	storeFolder  = "_store/"
)

// IsNamed reports whether a path has the extension of a bundle.
func IsNamed(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

// An index is a results.Experiment with numbers for its pointers, and file names for its records.
type index struct {
	Software string `json:"software"`
	Commit   string `json:"commit,omitempty"`
	// Files has the SHA-256 of every other file.
	Files map[string]string `json:"files"`

	// Lean says that its records are not the store's own, so it cannot be restored.
	Lean bool `json:"lean,omitempty"`

	Seeds    []int64   `json:"seeds"`
	Variants []variant `json:"variants"`
	Corpora  []corpus  `json:"corpora"`
	Cells    []cell    `json:"cells"`
	// Others are, by a data set's file, the answers that a file of fixed splits took out of its splits and still uses.
	Others map[string][]data.Answer `json:"others,omitempty"`
}

type variant struct {
	results.Variant
	StartsFrom    *int `json:"starts_from,omitempty"`
	TakesSettings bool `json:"takes_settings,omitempty"`
}

// positions name answers by their places in a data set's All, after which come its Others.
type positions []int

type corpus struct {
	Data            string               `json:"data"` // its file
	Validation      map[string]positions `json:"validation"`
	Scored          map[string]positions `json:"scored"`
	References      map[string]int       `json:"references"` // the one that was read, by question; -1 for none
	Opinions        []results.Opinions   `json:"opinions,omitempty"`
	MaskedAnswers   bool                 `json:"masked_answers"`
	MaskedQuestions bool                 `json:"masked_questions"`
}

type cell struct {
	Variant    int                  `json:"variant"`
	Corpus     int                  `json:"corpus"`
	Strategy   string               `json:"strategy"`
	Budget     string               `json:"budget"`
	Share      float64              `json:"share"`
	Seed       int64                `json:"seed"`
	Parent     *int                 `json:"parent,omitempty"`
	Train      positions            `json:"train,omitempty"`
	Validation map[string]positions `json:"validation,omitempty"`
	Runs       []string             `json:"runs,omitempty"`
	Outcomes   []outcome            `json:"outcomes"`
}

type outcome struct {
	Corpus     int    `json:"corpus"`
	Split      string `json:"split"`
	Selection  string `json:"selection"`
	Evaluation string `json:"evaluation,omitempty"`
	Run        string `json:"run,omitempty"`
	Failed     bool   `json:"failed,omitempty"`
}

// Package data holds questions and graded answers, and reads them from the
// formats that they come in.
package data

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"runexp/internal/advice"
	"runexp/internal/scheme"
)

// A Question is what students answered.
type Question struct {
	ID         string      `json:"id"`
	Text       string      `json:"text"`
	Domain     string      `json:"domain,omitempty"`
	References []Reference `json:"references"` // may be none in a sheet
	// Scale is nil unless the grades are scores.
	Scale *scheme.Scale `json:"scale,omitempty"`
}

// A Reference is a model answer.
type Reference struct {
	Text string `json:"text"`
	// Category is Beetle's BEST, GOOD, MINIMAL or KEYWORD, and empty elsewhere.
	Category string `json:"category,omitempty"`
}

// An Answer is a student's, with its grade.
type Answer struct {
	ID       string `json:"id"`
	Question string `json:"question"` // its id
	Text     string `json:"text"`
	// Label is a class, or the step of the question's scale that is nearest to Score.
	Label string  `json:"label"`
	Score float64 `json:"score,omitempty"`
}

// A Dataset is a training set and its test sets.
type Dataset struct {
	Name string `json:"name"`
	// Credit says who made the data and its labels.
	Credit    string              `json:"credit,omitempty"`
	Labels    []string            `json:"labels"`
	Questions map[string]Question `json:"questions"`
	Train     []Answer            `json:"train"`
	Tests     map[string][]Answer `json:"tests"` // by the names in Splits
	// Scores says that Labels are the steps of the questions' scales.
	Scores bool `json:"scores,omitempty"`

	// The answers that have no grade, and how the files were understood.
	Ungraded []Answer          `json:"-"`
	Notes    []*advice.Message `json:"-"`
	// Annotators are for the caller to set, from Options.Annotators. They are no part of a data set's id.
	Annotators []Annotator `json:"-"`

	laidOut bool // it was read from a folder in SemEval's layout or Mohler's
}

// IsSheet reports whether it was read as a sheet, and so by Options. A stored copy of a user's folder counts as one.
func (d *Dataset) IsSheet() bool { return d.Credit == "" && !d.laidOut }

// Splits returns the names of the test sets: unseen answers, questions and domains.
func Splits() []string { return []string{"ua", "uq", "ud"} }

func newDataset(name string) *Dataset {
	return &Dataset{
		Name:      name,
		Labels:    scheme.Classes(scheme.ThreeWay),
		Questions: map[string]Question{},
		Tests:     map[string][]Answer{},
	}
}

// All returns the training set and then each test set.
func (d *Dataset) All() []Answer {
	all := slices.Clone(d.Train)
	for _, split := range Splits() {
		all = append(all, d.Tests[split]...)
	}
	return all
}

// ByQuestion groups answers, in their order, and lists the questions by id.
func ByQuestion(answers []Answer) (ids []string, groups map[string][]Answer) {
	groups = map[string][]Answer{}
	for _, a := range answers {
		groups[a.Question] = append(groups[a.Question], a)
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

// fingerprint covers the content, and not the name or where it was found.
func (d *Dataset) fingerprint() string {
	text, _ := json.Marshal([]any{d.Questions, d.Train, d.Tests})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// put adds an answer to a test set, or to "train".
func (d *Dataset) put(split string, a Answer) {
	if split == "train" {
		d.Train = append(d.Train, a)
	} else {
		d.Tests[split] = append(d.Tests[split], a)
	}
}

// Grade returns an answer's label, or its score before rounding.
func (d *Dataset) Grade(a Answer) string {
	if d.Scores {
		return scheme.Text(a.Score)
	}
	return a.Label
}

// Scales returns the questions' scales in the order of their ids, if the grades are scores.
func (d *Dataset) Scales() (scales []scheme.Scale) {
	for _, id := range slices.Sorted(maps.Keys(d.Questions)) {
		if s := d.Questions[id].Scale; s != nil {
			scales = append(scales, *s)
		}
	}
	return scales
}

package config

import (
	"errors"
	"os"
	"slices"
	"strings"

	"runexp/data"
	"runexp/internal/baseline"
	"runexp/models"
	"runexp/sampling"
	"runexp/train"
)

// A Variant is one system, and the data that it is tried on.
type Variant struct {
	Name     string
	Model    Model
	Template models.Template
	Start    *Start // nil unless it builds on another variant

	Sets          []Place
	TestOn        []Place // if empty, a model is tested on the data set that it trained on
	Splits        string  // a file that fixes them
	Reading       Reading
	HoldOut       sampling.HoldOut
	NLI           map[string]string // the NLI class that each of the user's classes starts from
	Regression    bool              // and not ordered classes, for scores
	Caps          Caps
	Tests         []string
	ReferenceSeed *int64 // nil for each question's first reference
	AllReferences bool

	Strategies         []string
	Rounds, Candidates int // of active learning
	Select             Rule
	Budgets            []sampling.Budget
	Shapes             map[string]sampling.Shapes // by data set
	validation         sampling.Validation
	counts             map[string][2]*sampling.Counts // by data set: UA, UQ

	// Grid has a point for each combination of the train keys. Its seeds are unset.
	Grid []train.Settings
	// SampleSeed and TrainSeed, if set, hold one source of variation still.
	SampleSeed, TrainSeed *int64

	entries entries
}

// Caps are the most answers in each sample, validation set and test set. 0 is no limit.
type Caps struct{ Train, Validation, Test int }

// A Place is a name as the config has it, and what it stands for from the working folder.
type Place struct{ Written, Resolved string }

// A Model names a checkpoint, a baseline, or a file of predictions made elsewhere.
type Model struct {
	Place
	Revision string
	Classes  map[string]string

	Baseline    string
	Predictions Place
}

// IsCheckpoint reports whether the model needs runs.
func (m Model) IsCheckpoint() bool { return m.Baseline == "" && m.Predictions.Written == "" }

func readVariant(r *reader, name string) *Variant {
	v := &Variant{
		Name: name, Model: readModel(r), Template: readTemplate(r),
		Tests:         list(r, "data.tests", choice(data.Splits()...)),
		ReferenceSeed: one(r, "data.reference_seed", optional(seed)),
		Grid:          readGrid(r),
		TrainSeed:     one(r, "train.seed", optional(seed)),
		entries:       r.entries,
	}
	reference := one(r, "data.reference", choice("random", "first", "all"))
	if v.AllReferences = reference == "all"; reference == "first" {
		v.ReferenceSeed = nil
	}
	v.Sets, v.TestOn, v.Splits = readSets(r, "data.sets"), readSets(r, "data.test_on"), readPath(r, "data.splits").Resolved
	limit := whole(0, 1<<30)
	v.Caps = Caps{one(r, "data.max_train", limit), one(r, "data.max_validation", limit), one(r, "data.max_test", limit)}
	v.Reading, v.NLI = readReading(r), table(r, "data.nli", nliClass())
	v.Regression = one(r, "train.scores", choice("ordinal", "regression")) == "regression"
	v.readHoldOut(r)
	v.readSampling(r)
	v.readValidation(r)
	return v
}

func readPath(r *reader, key string) Place {
	if path := one(r, key, text); path != "" {
		return Place{path, relative(r.entries[key].dir, path)}
	}
	return Place{}
}

func readSets(r *reader, key string) (sets []Place) {
	for _, set := range list(r, key, nonEmpty) {
		path := Place{set, set}
		if !slices.Contains(data.BuiltIn(), set) {
			path.Resolved = relative(r.entries[key].dir, set)
			if slices.Contains(data.BuiltIn(), path.Resolved) {
				path.Resolved = "./" + path.Resolved
			}
		}
		sets = append(sets, path)
	}
	return sets
}

// nonEmpty accepts text that is not empty.
func nonEmpty(value any) (string, error) {
	s, err := text(value)
	if err == nil && strings.TrimSpace(s) == "" {
		err = errors.New("a name is empty")
	}
	return s, err
}

func nliClass() parser[string] { return choice("entailment", "contradiction", "neutral") }

func readModel(r *reader) Model {
	name := one(r, "model.name", nonEmpty)
	m := Model{Place: Place{name, name}, Revision: one(r, "model.revision", text), Classes: table(r, "model.classes", nliClass())}
	m.Baseline, m.Predictions = one(r, "model.baseline", choice(baseline.Names()...)), readPath(r, "model.predictions")
	if m.Baseline != "" && m.Predictions.Written != "" {
		r.fail("model.baseline", "a variant is a baseline or a file of predictions, not both")
	}
	folder := relative(r.entries["model.name"].dir, name)
	if _, err := os.Stat(folder); err == nil {
		m.Resolved = folder
	}
	return m
}

func readTemplate(r *reader) models.Template {
	part := choice("question", "answer", "reference")
	t := models.Template{
		Premise: list(r, "input.premise", part), Hypothesis: list(r, "input.hypothesis", part),
		Separator: one(r, "input.separator", text), MaxTokens: one(r, "input.max_tokens", whole(models.MinTokens, 1<<15)),
		GradedReferences: one(r, "input.graded_references", whole(0, 100)),
	}
	parts := slices.Sorted(slices.Values(slices.Concat(t.Premise, t.Hypothesis)))
	if !slices.Contains(parts, "answer") || len(slices.Compact(parts)) < len(parts) {
		r.fail("input", "premise and hypothesis must hold the answer between them, and no text twice")
	} else if t.GradedReferences > 0 && !t.Reads("reference") {
		r.fail("input.graded_references", "needs the reference in the premise or the hypothesis")
	}
	return t
}

// ErrorAt wraps an error that a key's value caused.
func (v *Variant) ErrorAt(key string, err error) error { return v.entries.errorAt(key, err) }

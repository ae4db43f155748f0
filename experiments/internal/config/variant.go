package config

import (
	"errors"

	"runexp/experiments/internal/augment"
	"runexp/experiments/internal/chooser"
	"runexp/grader"
	"runexp/internal/chat"
	"runexp/models"
	"runexp/sampling"
	"runexp/train"
)

// A Variant is one grader, and the data that it is tried on.
type Variant struct {
	Name         string
	Kind         grader.Kind
	Options      any  // the kind's own
	HasFirstKind bool // which is the default
	ByEpochs     bool // its learners are grader.Trainable
	Model        grader.Model
	Template     models.Template
	NLI          map[string]string // the NLI class that each of the user's classes starts from
	Regression   bool              // scores are learned as a number, and not as ordered classes
	Start        *Start            // nil unless it builds on another variant

	Sets          []grader.Place
	TestOn        []grader.Place // if empty, a model is tested on the data set that it trained on
	Splits        string         // a file that fixes them
	Reading       Reading
	HoldOut       sampling.HoldOut
	Caps          Caps
	Tests         []string
	ReferenceSeed *int64 // nil for each question's first reference
	AllReferences bool

	// Annotators are the people whose grades are trained and validated on. With none, the usual grades are.
	Annotators []string
	// LabelNoise is the chance that a training or validation label is changed.
	LabelNoise float64

	// MissingAsWrong scores an answer that the grader left without a grade as wrong.
	MissingAsWrong bool

	// Commands choose the samples of the user's own strategies, by name.
	Commands map[string]*chooser.Command

	Strategies         []string
	Rounds, Candidates int         // of active learning
	Asker              grader.Kind // that chooses the samples of the strategy doubt
	AskerOptions       any
	Select             Rule
	Budgets            []sampling.Budget
	Shapes             map[string]sampling.Shapes // by data set
	validation         sampling.Validation
	counts             map[string]counts // by data set

	Augment augment.Options
	// ServerTable is the one whose keys name the server for rewrites.
	ServerTable string

	// Grid has a point for each combination of the train keys. Its seeds are unset.
	Grid []train.Settings
	// Searches says that some of its values are drawn from ranges.
	Searches bool
	// Halving prunes the grid by successive halving.
	Halving bool
	// SampleSeed and TrainSeed, if set, hold one source of variation still.
	SampleSeed, TrainSeed *int64

	entries entries
}

// Stage returns the number of variants that must run before this one, one after another.
func (v *Variant) Stage() int {
	if v.Start == nil {
		return 0
	}
	return v.Start.Variant.Stage() + 1
}

// Opinions returns how many labels a graded answer takes.
func (v *Variant) Opinions() int { return max(1, len(v.Annotators)) }

// Validation says how to cut a data set's validation sets.
func (v *Variant) Validation(dataset string) sampling.Validation {
	rule := v.validation
	rule.UA = v.counts[dataset].ua
	rule.UQ = v.counts[dataset].uq
	return rule
}

// ErrorAt wraps an error that a key's value caused.
func (v *Variant) ErrorAt(key string, err error) error { return v.entries.errorAt(key, err) }

// Locate is ErrorAt for a grader's error, if that names a key.
func (v *Variant) Locate(err error) error {
	if fault, ok := errors.AsType[*grader.KeyError](err); ok {
		return v.ErrorAt(fault.Key, fault.Err)
	}
	return err
}

func readVariant(r *reader, name string) *Variant {
	v := &Variant{
		Name:       name,
		Model:      readModel(r),
		Kind:       readKind(r),
		Template:   readTemplate(r),
		Halving:    one(r, "train.prune", choice("none", "halving")) == "halving",
		TrainSeed:  one(r, "train.seed", optional(seed)),
		NLI:        table(r, "data.nli", nliClass()),
		Regression: one(r, "train.scores", choice("ordinal", "regression")) == "regression",
		entries:    r.entries,
	}
	v.HasFirstKind = v.Kind.Name == r.kinds[0].Name
	v.Grid, v.Searches = readGrid(r)
	var server chat.Options
	for _, kind := range r.kinds { // the table of another kind may be there for another variant
		options := readOptions(r, kind)
		if kind.Name == v.Kind.Name {
			v.Options = options
		}
		if table, ok := options.(interface{ Server() chat.Options }); ok {
			server, v.ServerTable = table.Server(), kind.Name
		}
		if v.Asker.Name == "" && chooses(kind) {
			v.Asker, v.AskerOptions = kind, options
		}
	}
	_, v.ByEpochs = v.Kind.Prototype(v.Options).(grader.Trainable)
	if options, ok := v.Options.(interface{ OnDevice() bool }); ok { // for a kind that only some options put there
		v.Kind.OnDevice = options.OnDevice()
	}
	if options, ok := v.Options.(interface{ Reads() []string }); ok {
		v.Kind.Reads = options.Reads()
	}
	readData(r, v)
	readSampling(r, v)
	readValidation(r, v)
	v.Augment = readAugment(r, server)
	return v
}

// templatePart accepts the name of a text, in any case, or literal text with such names in braces.
func templatePart(value any) (string, error) {
	if name, err := choice("question", "answer", "reference")(value); err == nil {
		return name, nil
	}
	part, err := text(value)
	if err != nil {
		return "", err
	}
	return part, models.Template{Premise: []string{part}}.Check()
}

// prompt takes "" for the model's default, so that a variant can take back its config's.
func prompt(value any) (string, error) {
	if value == "" {
		return "", nil
	}
	return templatePart(value)
}

func readTemplate(r *reader) models.Template {
	t := models.Template{
		Premise:          list(r, "input.premise", templatePart),
		Hypothesis:       list(r, "input.hypothesis", templatePart),
		Separator:        one(r, "input.separator", text),
		MaxTokens:        one(r, "input.max_tokens", whole(models.MinTokens, 1<<15)),
		GradedReferences: one(r, "input.graded_references", whole(0, 100)),
		Prompt:           one(r, "input.prompt", prompt),
	}
	switch {
	case t.Reads("answer") && t.Check() == nil:
	case t.Prompt != "":
		r.fail("input.prompt", "must hold {answer}, and no text twice")
	default:
		r.fail("input", "premise and hypothesis must hold the answer between them, and no text twice")
	}
	if t.GradedReferences > 0 && !t.Reads("reference") {
		r.fail("input.graded_references", "needs the reference in the premise, the hypothesis or the prompt")
	}
	return t
}

package grader

import (
	"context"
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// A Kind is a family of graders, which a config names in model.kind. What a learner or a grader can do is told by the
// interfaces that it has. A Kind has only what no interface tells.
type Kind struct {
	Name string
	// New reads no file and downloads nothing; a learner that must is an Opener. One Kind serves one worker, so its
	// learners may share what they have opened.
	New func(Spec) (Learner, error)
	// Options, if the kind has any, returns a pointer to a new struct with toml tags, which holds the defaults.
	// A config sets them in a table that has the kind's name. A field of the type Place, or []Place, names a model.
	Options func() any
	// Reads has the keys, or their tables, that it heeds among those that only some kinds do: model, input, train,
	// predict, data.nli and data.missing_as_wrong. A Trainable heeds the grid in train without being listed.
	Reads []string
	// IsExport reports whether a folder has one of its saved graders. It is nil unless its graders are Savers.
	IsExport func(dir string) bool
	// Estimate returns what the work of its Trainables will take on a device. It may be nil.
	Estimate func(d compute.Device, workloads []Workload) (Estimate, error)

	// OnDevice says that it computes on the device, whose precision is then part of its runs' names.
	OnDevice bool
	// NeedsSample says that it cannot grade at a budget of 0.
	NeedsSample bool
	// Quick says that it takes a moment, and needs no device and no download. Any command that needs its
	// predictions makes them, on all cores at once, and plans and status do not count that as work.
	Quick bool
	// External says that a quick kind learned outside runexp, from labels that cannot be counted.
	External bool
}

// Prototype returns a learner that has some options and no data, for the interfaces that it has. It returns nil if
// the kind needs more than that.
func (k Kind) Prototype(options any) Learner {
	learner, err := k.New(Spec{Options: options})
	if err != nil {
		return nil
	}
	return learner
}

// A Spec is what a config says of a variant's grader, and the grades that it must give.
type Spec struct {
	Variant, Dataset string
	// Labels are the classes or, for scores, the steps of all the Scales. Scales is nil for classes.
	Labels []string
	Scales []Scale
	// ZeroShot says that its sample will be empty.
	ZeroShot bool
	// Start is the learner of the earlier stage that it builds on, or nil.
	Start Learner

	Model    Model
	Template models.Template
	// NLI gives the user's classes an NLI class each.
	NLI map[string]string
	// Regression says to learn scores as a number, and not as ordered classes.
	Regression bool
	// Precision says how its graders read answers. Training and validation are always exact.
	Precision train.Precision
	// Training is the point of the grid that Fit trains with.
	Training train.Settings
	// Grid has all the points that a Trainable will be given, so that it can refuse one.
	Grid []train.Settings
	// ReferenceSeed and AllReferences say how each Question's references were chosen; see sampling.References.
	ReferenceSeed *int64
	AllReferences bool
	// MissingAsWrong says that a prediction whose Usage counts it as Ungraded will be scored as wrong. A learner that
	// can give such predictions has this in its Identity.
	MissingAsWrong bool
	// Encoding is data.encoding, for a learner that reads a sheet.
	Encoding string

	// Options is what Kind.Options returned, with the config's values in it.
	Options any
}

// Informed options stand on constants that were fitted to public corpora; see data.Corpora.
type Informed interface {
	// For returns the options for a data set, where the given corpora are trained or tested on.
	For(dataset string, corpora []string) any
}

// A Model is what a config's [model] section names.
type Model struct {
	Place       // a checkpoint's hub id or folder
	Revision    string
	Classes     map[string]string
	Words       map[string]string // for each class, if the model writes text
	Predictions Place             // a file of predictions made elsewhere
}

// A Place is a name as the config has it, and what it stands for from the working folder.
type Place struct{ Written, Resolved string }

// A KeyError is the fault of one of the config's keys. An experiment adds the file that set it.
type KeyError struct {
	Key string
	Err error
}

func (e *KeyError) Error() string { return fmt.Sprint(e.Key, ": ", e.Err) }

func (e *KeyError) Unwrap() error { return e.Err }

// An Opener is a Learner that reads files or downloads a model. Open is called before Identity and Fit.
type Opener interface {
	Open(ctx context.Context, r Resources) error
}

// A Chooser is a Learner whose graders are Askers. The first kind that has one chooses by the strategy doubt.
type Chooser interface {
	// Models returns the names of those that it opens for that.
	Models() []string
}

// A Need is how much of a pretrained model a command uses.
type Need int

// The needs, from the least.
const (
	NeedPin     Need = iota // only its identity, which the experiment has pinned
	NeedShape               // its config and its tokenizer too or, if they cannot be had, a models.Outline
	NeedWeights             // all of it
)

// Unfetched starts the digest of an outline that has never been pinned.
const Unfetched = "unfetched "

// A Pin is what a model's name resolved to when an experiment first ran.
type Pin = store.Model

// Resources are what an Opener may use.
type Resources struct {
	Need Need
	// Pinned returns the zero Pin for a key that Pin has never been called with.
	Pinned func(key string) Pin
	Pin    func(key string, pin Pin)
	// Exported says that the pins are an export's, which must keep its grades. An encoder that was pinned without
	// modules is then read without them.
	Exported bool
	// Device returns the device to compute on. It is for Fit, and the caller closes it.
	Device   func() compute.Device
	Download func(name string, done, total int64)
	Note     func(format string, args ...any)
	// Progress is told how much of a long task has been done. It may be nil, as may Download.
	Progress func(task string, done, total int)
	// Replies is the folder that keeps a language model's replies. It may not exist yet.
	Replies string
}

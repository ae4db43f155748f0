// Package stored joins an experiment's plan to what the store has of it: its pins, its records and its weights.
package stored

import (
	"context"
	"maps"
	"slices"

	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/store"
)

// Options say which experiment to open, and for what.
type Options struct {
	Config    string
	Overrides []string
	Out       string
	// Kinds returns new ones at each call.
	Kinds func() []grader.Kind
	// Numerics is compute.Numerics.
	Numerics int

	// StoredData takes the store's copies of the data, where it has them, and not the files.
	StoredData bool
	// AsStored plans by the rules that the experiment last ran with, and not by the current ones.
	AsStored bool
	// Skim only asks whether an evaluation is there, and does not read it.
	Skim bool

	Note     func(format string, args ...any)
	Download func(name string, done, total int64) // may be nil
	// Reading is told how far a learner is with a long task of its own. It may be nil.
	Reading func(task string, done, total int)
}

// An Experiment is a plan in a store.
type Experiment struct {
	*plan.Plan
	Options  Options
	Store    store.Store
	Manifest *Manifest
	Records  *Records
	Weights  *Weights
	// Numerics is that of the runs' names.
	Numerics int

	data  *loader
	kinds []grader.Kind
}

// Open reads a config and draws its samples. Its runs have no names until OpenLearners and Name.
func Open(ctx context.Context, o Options) (*Experiment, error) {
	return open(ctx, o, o.Kinds(), map[string][]plan.Dataset{})
}

// With opens the experiment again under further overrides, in the same precision and with no notes. The two share the
// data, and whatever their kinds of grader have opened or timed, so they must not be used at the same time.
func (e *Experiment) With(ctx context.Context, overrides []string) (*Experiment, error) {
	o := e.Options
	o.Overrides = slices.Concat(o.Overrides, overrides)
	o.Note = func(string, ...any) {}
	other, err := open(ctx, o, e.kinds, maps.Clone(e.data.loaded))
	if err != nil {
		return nil, err
	}
	other.Manifest.Precision = e.Manifest.Precision
	return other, nil
}

// open takes the data that has been loaded already, by dataKey.
func open(ctx context.Context, o Options, kinds []grader.Kind, loaded map[string][]plan.Dataset) (*Experiment, error) {
	c, err := config.Load(o.Config, o.Overrides, kinds)
	if err != nil {
		return nil, err
	}
	if c.BuiltIn != "" {
		o.Note("using the built-in %s", c.BuiltIn)
	}
	if c.Cost.Note != "" {
		o.Note("%s", c.Cost.Note)
	}
	e := &Experiment{Options: o, Store: store.Store{Dir: o.Out}, kinds: kinds}
	e.Records = newRecords(e.Store, o.Skim, e.Note)
	e.Manifest, err = readManifest(c, e.Records)
	if err != nil {
		return nil, err
	}
	e.data = &loader{
		options:    o,
		store:      e.Store,
		pinned:     e.Manifest.Data,
		loaded:     loaded,
		config:     c,
		annotators: map[string]*annotatorsRecord{},
	}
	load := func(v *config.Variant, place grader.Place) ([]plan.Dataset, error) { return e.data.load(ctx, v, place) }
	rules := plan.CurrentRules
	if o.AsStored && e.Manifest.Found {
		rules = plan.Rules(e.Manifest.Rules)
	}
	e.Plan, err = plan.Draw(c, rules, load, o.Note)
	if err != nil {
		return nil, err
	}
	if err := validateReport(e.Plan); err != nil {
		return nil, err
	}
	e.Weights = &Weights{plan: e.Plan, records: e.Records, KeepWinners: c.KeepWeights}
	return e, e.pinCommands()
}

// Note tells the user something.
func (e *Experiment) Note(format string, args ...any) { e.Options.Note(format, args...) }

// OpenLearners opens as much of each model as a command needs. device may be nil if nothing will be fitted.
func (e *Experiment) OpenLearners(ctx context.Context, need grader.Need, device func() compute.Device) error {
	return e.openLearners(ctx, e.Learners, need, device)
}

// OpenScheduled is OpenLearners for the pins alone, and leaves out quick learners, whose files may not be there yet.
func (e *Experiment) OpenScheduled(ctx context.Context) error {
	scheduled := slices.DeleteFunc(slices.Clone(e.Learners), func(l plan.Learner) bool { return l.Variant.Kind.Quick })
	return e.openLearners(ctx, scheduled, grader.NeedPin, nil)
}

func (e *Experiment) openLearners(
	ctx context.Context, learners []plan.Learner, need grader.Need, device func() compute.Device,
) error {
	resources := grader.Resources{
		Need:     need,
		Pinned:   func(key string) grader.Pin { return e.Manifest.Models[key] },
		Pin:      e.Manifest.pin,
		Device:   device,
		Download: e.Options.Download,
		Note:     e.Note,
		Progress: e.Options.Reading,
		Replies:  e.Store.Replies().Dir,
	}
	for _, l := range learners {
		if opener, ok := l.Learner.(grader.Opener); ok {
			if err := opener.Open(ctx, resources); err != nil {
				return l.Variant.Locate(err)
			}
		}
		if l.Augmenter != nil {
			l.Augmenter.Open(resources)
		}
	}
	return nil
}

// Pin adds the models and the data to the stored manifest. Before it writes that, it calls settle, which may set
// the precision. Of workers that start together, the first decides.
func (e *Experiment) Pin(ctx context.Context, settle func() error) error {
	return e.Manifest.update(ctx, func() error {
		e.Manifest.Rules = int(e.Rules)
		for key, sets := range e.data.loaded {
			e.Manifest.Data[key] = nil
			for _, d := range sets {
				e.Manifest.Data[key] = append(e.Manifest.Data[key], d.ID)
				if err := e.Store.PutDataset(d.ID, d.Dataset); err != nil {
					return err
				}
			}
		}
		if err := e.pinAnnotators(); err != nil {
			return err
		}
		return settle()
	})
}

// DataKeys returns the keys of Manifest.Data that the config uses.
func (e *Experiment) DataKeys() []string {
	return append(slices.Sorted(maps.Keys(e.data.loaded)), slices.Sorted(maps.Keys(e.data.annotators))...)
}

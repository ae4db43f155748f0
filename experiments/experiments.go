// Package experiments turns a config into a plan of runs, executes those that the
// store lacks, and hands the outcome to package results.
package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"runexp/internal/config"
	"runexp/internal/devices"
	"runexp/internal/store"
)

// ErrFailed is wrapped when the input was good, and the work was not all done.
var ErrFailed = errors.New("the experiment is not complete")

// Options are what every command that takes a config shares.
type Options struct {
	Config    string
	Overrides []string // each "section.key=VALUE"
	Out       string
	Device    string // "auto", "cpu" or "cuda[:N]"

	// Results gets a command's output. The functions may be nil.
	Results  io.Writer
	Note     func(text string)
	Download func(name string, done, total int64)
	Progress func(task string, share float64, left time.Duration)
}

// An experiment is a config with its samples drawn.
type experiment struct {
	Options
	reading
	config   *config.Config
	store    store.Store
	manifest *store.Manifest
	pinned   bool // the manifest was in the store

	datasets    map[string][]*dataset // by dataKey
	held        map[string][]*dataset // by data set and sampling.HoldOut
	corpora     []*corpus
	cells       []*cell
	bySeed      map[variantSeed][]*cell
	runs        []*run
	byID        map[string]*run
	evaluations map[evaluationKey]*store.Evaluation
	outside     map[cellTest]*store.Evaluation // those of variants with no runs
	damaged     map[string]bool                // records that a note has named
}

// A reading says what a command needs of the store and of the config's files.
type reading struct {
	stored  bool // it takes the store's copies of the data
	samples bool // it needs no predictions, which may be made from its output
	skim    bool // it only asks whether an evaluation is there
}

func (e *experiment) note(format string, args ...any) {
	if e.Note != nil {
		e.Note(fmt.Sprintf(format, args...))
	}
}

// open checks all that can be checked with no model.
func open(ctx context.Context, o Options, how reading) (*experiment, error) {
	c, err := config.Load(o.Config, o.Overrides)
	if err = cmp.Or(err, devices.Valid(o.Device)); err != nil {
		return nil, err
	}
	e := &experiment{
		Options: o, reading: how, config: c, store: store.Store{Dir: o.Out},
		datasets: map[string][]*dataset{}, held: map[string][]*dataset{}, bySeed: map[variantSeed][]*cell{},
		byID: map[string]*run{}, evaluations: map[evaluationKey]*store.Evaluation{}, outside: map[cellTest]*store.Evaluation{}, damaged: map[string]bool{},
	}
	if c.BuiltIn != "" {
		e.note("using the built-in %s", c.BuiltIn)
	}
	if err := cmp.Or(e.checkSize(), e.readManifest()); err != nil {
		return nil, err
	}
	for _, v := range c.Variants {
		if err := e.draw(ctx, v); err != nil {
			return nil, err
		}
	}
	if !how.samples {
		err = e.readPredictions()
	}
	return e, err
}

// openStored names the runs from the store alone, with no device and no model.
func openStored(ctx context.Context, o Options, skim bool) (*experiment, error) {
	e, err := open(ctx, o, reading{stored: true, skim: skim})
	if err != nil {
		return nil, err
	}
	return e, e.nameStored()
}

func (e *experiment) nameStored() error {
	for _, c := range e.trained() {
		c.system = &system{pin: e.manifest.Models[c.pinKey()]} // the runs of one that is not pinned are missing
	}
	return e.name()
}

// Run executes what the store lacks, and writes the report.
func Run(ctx context.Context, o Options) error {
	w, err := sweep(ctx, o, nil, devices.Others)
	if err != nil {
		return err
	}
	if err := w.report(); err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return w.failures()
}

// Report writes the report from the store alone.
func Report(ctx context.Context, o Options) error {
	e, err := openStored(ctx, o, false)
	if err != nil {
		return err
	}
	if !e.pinned && len(e.runs) > 0 {
		return fmt.Errorf("%s holds no experiment named %s; run the config first, or give --out", o.Out, e.config.Name)
	}
	return e.report()
}

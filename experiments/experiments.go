// Package experiments runs a config: it plans the runs, executes those that the store lacks, and hands their
// predictions to package results. Each exported function is one of runexp's commands.
package experiments

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/grader/kinds"
	"runexp/internal/atomicfile"
	"runexp/internal/compute"
	"runexp/internal/devices"
)

// ErrFailed is wrapped when the input was good, and the work was not all done.
var ErrFailed = execute.ErrFailed

// Options are what every command that takes a config shares.
type Options struct {
	Config    string
	Overrides []string // each "section.key=VALUE"
	Out       string
	Device    string // "auto", "cpu" or "cuda[:N]"; "" is "auto"

	// Results gets a command's output. It may be nil, as may the functions.
	Results  io.Writer
	Note     func(text string)
	Download func(name string, done, total int64)
	// Progress is given a negative time left while that is not known.
	Progress func(task string, share float64, left time.Duration)

	// Program is the runexp command that Submit's jobs run. If it is "", that is the one on the PATH.
	Program string
}

// Run executes what the store lacks, and writes the report.
func Run(ctx context.Context, o Options) error { return newCommand(o).run(ctx) }

// Roughly words a duration with the precision that an estimate has.
func Roughly(d time.Duration) string { return execute.Roughly(d) }

// A command is Options with no gaps, and with what this build of runexp consists of.
type command struct {
	Options
	kinds        func() []grader.Kind
	numerics     int
	otherDevices func(name string, first compute.Device) []string
}

func newCommand(o Options) command {
	o.Device = cmp.Or(o.Device, "auto")
	if o.Results == nil {
		o.Results = io.Discard
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	return command{Options: o, kinds: kinds.All, numerics: compute.Numerics, otherDevices: devices.Others}
}

func (c command) note(format string, args ...any) { c.Note(fmt.Sprintf(format, args...)) }

func (c command) print(text string) error {
	_, err := io.WriteString(c.Results, text)
	return atomicfile.Failed("the output", err)
}

func (c command) storedOptions() stored.Options {
	return stored.Options{
		Config:    c.Config,
		Overrides: c.Overrides,
		Out:       c.Out,
		Kinds:     c.kinds,
		Numerics:  c.numerics,
		Note:      c.note,
		Download:  c.Download,
	}
}

func (c command) executeOptions() execute.Options {
	return execute.Options{
		Options:      c.storedOptions(),
		Device:       c.Device,
		OtherDevices: c.otherDevices,
		Progress:     c.Progress,
	}
}

func (c command) run(ctx context.Context) error {
	if err := devices.Valid(c.Device); err != nil {
		return err
	}
	outcome, err := execute.Sweep(ctx, c.executeOptions())
	if err != nil {
		return err
	}
	if err := c.reportOn(ctx, outcome.Experiment); err != nil {
		return fmt.Errorf("%w: %w", ErrFailed, err)
	}
	return outcome.Failures
}

// An access says what a command needs of an experiment.
type access struct {
	models grader.Need
	// See stored.Options.
	skim, asStored bool
}

// open checks the config and opens its learners. A command that needs no model needs no files of data either.
func (c command) open(ctx context.Context, a access) (*stored.Experiment, error) {
	if err := devices.Valid(c.Device); err != nil {
		return nil, err
	}
	o := c.storedOptions()
	o.StoredData = a.models == grader.NeedPin
	o.AsStored = a.asStored
	o.Skim = a.skim
	e, err := stored.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := e.OpenLearners(ctx, a.models, nil); err != nil {
		return nil, err
	}
	return e, execute.CheckExternal(ctx, e)
}

// openStored names the runs from the store alone, with no device and no model.
func (c command) openStored(ctx context.Context, skim bool) (*stored.Experiment, error) {
	e, err := c.open(ctx, access{models: grader.NeedPin, skim: skim, asStored: true})
	if err != nil {
		return nil, err
	}
	return e, e.Name()
}

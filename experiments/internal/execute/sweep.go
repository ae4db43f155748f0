// Package execute does the runs and tests that the store lacks. Workers, in one process or in many, meet only in
// the store, where each claims what it works on.
package execute

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/internal/wording"
)

// ErrFailed is wrapped when the input was good, and the work was not all done.
var ErrFailed = errors.New("the experiment is not complete")

// Options say what to work on, and where.
type Options struct {
	stored.Options
	Device string
	// Task is nil to work on everything.
	Task *plan.Task
	// OtherDevices returns the devices that a name leaves to work on besides the first; see devices.Others.
	OtherDevices func(name string, first compute.Device) []string
	Progress     func(task string, share float64, left time.Duration) // may be nil
}

// An Outcome is what a sweep leaves.
type Outcome struct {
	*stored.Experiment
	// Failures is nil, or lists the failed runs of the sweep's share.
	Failures error
}

// Sweep works on every device that the options give, until nothing is left.
func Sweep(ctx context.Context, o Options) (*Outcome, error) {
	workers, err := startWorkers(ctx, o)
	if errors.Is(err, compute.ErrFailed) {
		return nil, failed(err)
	}
	if err != nil {
		return nil, err
	}
	first := workers[0]
	if err := first.pinGPU(ctx); err != nil {
		closeAll(workers)
		return nil, err
	}
	if err := first.chooseByCommands(ctx); err != nil {
		closeAll(workers)
		return nil, failed(err)
	}
	announce(first.experiment, first.estimate, first.device.Info(), len(workers))
	for _, w := range workers {
		if slower := SlowerPrecision(w.experiment, w.estimate, w.device.Info()); slower != "" {
			o.Note("%s", slower)
			break
		}
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var group sync.WaitGroup
	meter := newMeter(o.Progress, first.estimate, len(workers))
	monitor := newMonitor(first.experiment)
	defer monitor.close()
	for _, w := range workers {
		w.progress.meter = meter
		w.progress.monitor = monitor
		group.Go(func() {
			defer w.close()
			if err := w.work(ctx); err != nil {
				stop(err)
			}
		})
	}
	group.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, failed(err)
	}
	for _, w := range workers[1:] {
		maps.Copy(first.errors, w.errors)
	}
	e := first.experiment
	if err := e.Records.Refresh(e.Runs...); err != nil {
		return nil, failed(err)
	}
	return &Outcome{e, failures(first)}, nil
}

// startWorkers gives each device that can do the work a worker, with an experiment of its own.
func startWorkers(ctx context.Context, o Options) ([]*worker, error) {
	var workers []*worker
	var others []string
	first, firstErr := newAdmittedWorker(ctx, o, func(w *worker) error {
		others = o.OtherDevices(o.Device, w.device)
		return w.admit(o.Device)
	})
	switch {
	case firstErr == nil:
		workers = append(workers, first)
	case !errors.Is(firstErr, grader.ErrTooLarge):
		return nil, firstErr
	}
	for _, name := range others {
		w, err := startOther(ctx, o, name)
		if errors.Is(err, compute.ErrFailed) {
			closeAll(workers)
			return nil, err
		}
		if err != nil {
			o.Note("not using %s: %s", name, firstLine(err))
			continue
		}
		workers = append(workers, w)
	}
	if len(workers) == 0 {
		return nil, firstErr
	}
	if firstErr != nil {
		o.Note("not using the first GPU: %s", firstLine(firstErr))
	}
	return workers, nil
}

func startOther(ctx context.Context, o Options, device string) (*worker, error) {
	other := o
	other.Device = device
	other.Note = func(string, ...any) {} // it would repeat the first one's notes
	w, err := newAdmittedWorker(ctx, other, func(w *worker) error { return w.admit(device) })
	if err != nil {
		return nil, err
	}
	w.experiment.Options.Note = o.Note
	return w, nil
}

func closeAll(workers []*worker) {
	for _, w := range workers {
		w.close()
	}
}

// firstLine returns an error's cause, without the advice after it.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func failed(err error) error {
	if errors.Is(err, compute.ErrFailed) {
		return fmt.Errorf("%w: %w\nThe finished runs are in the store. Run the same command again, "+
			"or `runexp submit` for a Slurm task, and it goes on from there", ErrFailed, err)
	}
	if isFull(err) {
		return fmt.Errorf("%w: %w\nFree some space (see `runexp clean`), and run the same command again", ErrFailed, err)
	}
	return fmt.Errorf("%w: %w", ErrFailed, err)
}

// isFull reports whether a write failed for lack of space or quota.
func isFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

// failures returns an error that lists a worker's share of the failed runs, if there are any.
func failures(w *worker) error {
	stillNeeded := func(ch *plan.Choice) bool { return !w.experiment.Records.Complete(ch.Cell) || len(ch.Children) > 0 }
	var lines string
	for _, r := range w.experiment.Runs {
		cause := r.Failure()
		if cause == "" && slices.ContainsFunc(r.Choices, stillNeeded) { // else another worker did better
			cause = w.errors[r.ID]
		}
		switch {
		case cause != "" && (w.mayTake(r) || w.errors[r.ID] != ""):
			lines += fmt.Sprintf("\n  %s: %s", r, cause)
		case r.Pending() && w.mayTake(r) && r.Ready() && r.Halved():
			lines += fmt.Sprintf("\n  %s: halving waits for another run of its grid", r)
		case r.Pending() && w.mayTake(r):
			lines += fmt.Sprintf("\n  %s: the stage before it is not complete", r)
		}
	}
	if lines == "" {
		return nil
	}
	return fmt.Errorf("%w: these runs failed:%s", ErrFailed, lines)
}

// announce says what is about to happen, before it takes hours.
func announce(e *stored.Experiment, estimate *Estimate, info compute.Info, workers int) {
	const long = 3 * time.Hour
	omission := estimate.Omission()
	if estimate.Total == 0 && omission == "" {
		e.Note("%s: all %d runs are in the store", e.Config.Name, len(e.Runs))
		return
	}
	done := 0
	for _, r := range e.Runs {
		if r.Record != nil || r.Pruned() {
			done++
		}
	}
	total := estimate.Total / time.Duration(workers)
	hardware := info.Name
	if workers > 1 {
		hardware = fmt.Sprintf("%d GPUs, the first %s", workers, info.Name)
	}
	counts := fmt.Sprintf("%s: %s, %d done", e.Config.Name, wording.Count(len(e.Runs), "run"), done)
	if total > 0 {
		e.Note("%s; about %s on %s, in %s", counts, Roughly(total), hardware, info.Precision)
	} else {
		e.Note("%s", counts)
	}
	if omission != "" {
		e.Note("%s", omission)
	}
	if total > long {
		e.Note("This will take about %s here. `runexp laptop` is a light version that takes under an hour, "+
			"and `runexp plan` shows where the time goes and what would shorten it. "+
			"You can stop at any time: the same command goes on from there.",
			Roughly(total))
	}
	for _, name := range lists.Distinct(e.Corpora, func(c *plan.Corpus) string { return c.Name }) {
		if n := estimate.truncated[name]; n > 0 {
			e.Note("%s: %d examples are cut to the token limit", name, n)
		}
	}
}

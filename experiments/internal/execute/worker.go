package execute

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/internal/compute"
	"runexp/internal/store"
)

// A worker takes runs that no other has claimed, and has its executor do them on one device.
type worker struct {
	experiment *stored.Experiment
	todo       []*plan.Cell
	share      map[*plan.Run]bool // nil if it may take any run
	claims     map[*plan.Run]*store.Claim
	errors     map[string]string // by run; the next command tries these again
	skipped    []*plan.Cell      // left to other workers, and still in the meter's time

	pins     bool // it is the first, and so decides the precision
	fellBack bool // it has the CPU, because the machine's GPU is unusable
	device   compute.Device
	executor *executor
	estimate *Estimate
	progress *progress
}

func workerName() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s, process %d", host, os.Getpid())
}

func (w *worker) mayTake(r *plan.Run) bool { return w.share == nil || w.share[r] }

// work goes round the cells until none waits for another worker. It so takes over from one that dies.
// Before each new cell it goes back to those that wait, or their weights would pile up on the disk untested.
func (w *worker) work(ctx context.Context) error {
	cells := w.todo
	w.todo = nil
	for _, c := range cells {
		w.todo = append(w.todo, c)
		if err := w.visitAll(ctx); err != nil {
			return err
		}
	}
	pause := 20 * time.Millisecond
	for len(w.todo) > 0 {
		w.progress.begin("waiting for another worker: %s", w.todo[0])
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
			pause = min(pause*5/4, 3*time.Second)
		}
		if err := w.visitAll(ctx); err != nil {
			return err
		}
	}
	return w.executor.weights.prune()
}

// visitAll leaves in todo the cells that wait for another worker.
func (w *worker) visitAll(ctx context.Context) error {
	var waiting []*plan.Cell
	for _, c := range w.todo {
		if slices.Contains(waiting, c.Parent) {
			waiting = append(waiting, c)
			continue
		}
		wait, err := w.visit(ctx, c)
		if errors.Is(err, compute.ErrFailed) {
			_ = w.leave() // this gives up the claims; what was on the device is lost
			return err
		}
		if err := errors.Join(err, w.leave()); err != nil {
			return err
		}
		if !wait {
			w.progress.meter.finish(c)
			continue
		}
		waiting = append(waiting, c)
		if !slices.Contains(w.skipped, c) {
			w.skipped = append(w.skipped, c)
		}
	}
	w.todo = waiting
	return nil
}

// visit does what it can of a cell's grid, and then scores its winners. It reports whether the rest is in another
// worker's hands.
func (w *worker) visit(ctx context.Context, c *plan.Cell) (wait bool, err error) {
	w.progress.cell = c
	records := w.experiment.Records
	for stage := c; stage != nil; stage = stage.Parent {
		if err := records.Refresh(stage.Runs...); err != nil {
			return false, err
		}
	}
	wait, err = w.takeDue(ctx, c)
	if err != nil || wait {
		return wait, err
	}
	if slices.ContainsFunc(c.Runs, w.heldElsewhere) {
		return c.Decided(), nil
	}
	w.creditSpared(c)
	return w.testWinners(ctx, c)
}

// takeDue goes round a cell's runs until none is due that it can take. Without halving, once is enough.
func (w *worker) takeDue(ctx context.Context, c *plan.Cell) (wait bool, err error) {
	for again := true; again; {
		again, wait = false, false
		for _, r := range c.Runs {
			if !r.Due(c) || !w.mayTake(r) || w.errors[r.ID] != "" {
				continue
			}
			taken, err := w.take(ctx, c, r)
			if err != nil {
				return false, err
			}
			again = again || taken && c.Halves()
			wait = wait || !taken
		}
		if err := w.experiment.Records.Refresh(c.Runs...); err != nil {
			return false, err
		}
	}
	return wait, nil
}

// heldElsewhere reports whether a recorded run's weights are only on another worker's device, which therefore
// still has its claim.
func (w *worker) heldElsewhere(r *plan.Run) bool {
	return r.Latest() != nil && w.claims[r] == nil && w.experiment.Store.Claimed(r.ID)
}

// claim reports whether the worker has a run's claim, and then reads what others have done of the run.
func (w *worker) claim(r *plan.Run) (bool, error) {
	if w.claims[r] != nil {
		return true, nil
	}
	claim, err := w.experiment.Store.Claim(r.ID)
	if claim == nil {
		return false, err
	}
	w.claims[r] = claim
	return true, w.experiment.Records.Refresh(r)
}

// take executes a run, unless another worker has its claim. A twin that is free comes along, whichever task's it is.
func (w *worker) take(ctx context.Context, c *plan.Cell, r *plan.Run) (taken bool, err error) {
	defer w.releaseClaims()
	taken, err = w.claim(r)
	if err != nil || !taken || !r.Due(c) {
		return taken, err
	}
	runs := []*plan.Run{r}
	if twin := r.Twin(c); twin != nil && twin.Pending() && w.errors[twin.ID] == "" {
		claimed, err := w.claim(twin)
		if err != nil {
			return true, err
		}
		if claimed && twin.Pending() {
			runs = append(runs, twin)
		}
	}
	w.creditOthers()
	for _, r := range runs {
		w.progress.monitor.begin(r)
	}
	err = w.executor.execute(ctx, c, runs)
	for _, r := range runs {
		w.progress.monitor.end(r, err, ctx.Err() != nil)
	}
	return true, w.survive(ctx, r, err)
}

func (w *worker) testWinners(ctx context.Context, c *plan.Cell) (wait bool, err error) {
	for _, ch := range c.Choices {
		winner := ch.Winner()
		if winner.Run == nil || len(w.experiment.Records.Untested(ch)) == 0 {
			continue
		}
		claim, err := w.experiment.Store.Claim(winner.Name())
		if claim == nil {
			return err == nil, err
		}
		err = w.executor.test(ctx, ch)
		claim.Release(err == nil)
		if err := w.survive(ctx, winner.Run, err); err != nil {
			return false, err
		}
	}
	return false, w.executor.weights.prune()
}

// releaseClaims keeps those of the runs whose weights are only on the device.
func (w *worker) releaseClaims() {
	for r, claim := range w.claims {
		if !w.executor.weights.holds(r) {
			claim.Release(r.Record != nil)
			delete(w.claims, r)
		}
	}
}

// leave puts on disk what others, or a later stage, may need of a cell.
func (w *worker) leave() error {
	defer w.releaseClaims()
	return w.executor.weights.spill()
}

// creditOthers takes the cells that other workers have since finished off the time left.
func (w *worker) creditOthers() {
	records := w.experiment.Records
	w.skipped = slices.DeleteFunc(w.skipped, func(c *plan.Cell) bool {
		done := records.Refresh(c.Runs...) == nil && records.Complete(c) // the next visit meets the error again
		if done {
			w.progress.meter.finish(c)
		}
		return done
	})
}

// creditSpared leaves only a decided cell's tests in the time left, however early its runs stopped.
func (w *worker) creditSpared(c *plan.Cell) {
	if w.estimate.Of(c) > 0 && c.Decided() {
		w.progress.meter.limit(c, w.estimate.ofWinners(w.experiment, c))
	}
}

// survive reports a run's error, and returns it only if no other run could go on either.
func (w *worker) survive(ctx context.Context, r *plan.Run, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	if errors.Is(err, compute.ErrFailed) { // the run is not at fault
		return fmt.Errorf("%s: %w", r, err)
	}
	w.experiment.Store.PutAttempt(r.ID, store.Attempt{Worker: workerName(), Error: err.Error()})
	if isFull(err) {
		return fmt.Errorf("%s: %w", r, err)
	}
	w.experiment.Note("%s failed: %v", r, err)
	w.errors[r.ID] = err.Error()
	return w.reopenDevice()
}

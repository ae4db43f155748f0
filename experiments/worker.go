package experiments

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"runexp/internal/compute"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// A worker takes runs that no other has claimed, and executes them on one
// device, with one model loaded at a time.
type worker struct {
	*experiment
	todo      []*cell
	share     map[*run]bool     // nil if it may take any run
	errors    map[string]string // by run; the next command tries these again
	claims    map[*run]*store.Claim
	estimated *estimate
	meter     *meter
	current   *cell
	passed    []*cell // left to other workers, and still in the meter's time

	device   compute.Device
	loaded   *models.Checkpoint
	trainer  *train.Trainer
	holds    point   // whose weights the trainer has, if anyone's
	onDevice []point // whose weights wait in the trainer's spare memory
}

func newWorker(ctx context.Context, o Options, task *Task) (w *worker, err error) {
	w = &worker{errors: map[string]string{}, claims: map[*run]*store.Claim{}}
	if w.experiment, err = open(ctx, o, reading{}); err != nil {
		return nil, err
	}
	if err := w.openModels(ctx, true); err != nil {
		return nil, err
	}
	err = w.pin(ctx, func() (err error) {
		if w.manifest.Precision == "" {
			w.device, err = w.openDevice()
		}
		return err
	})
	if isFull(err) {
		err = fmt.Errorf("%w: %w", ErrFailed, err)
	}
	if err == nil && w.device == nil {
		w.device, err = w.openDevice()
	}
	if err == nil {
		err = w.name()
	}
	if err == nil {
		if w.todo = w.queue(); task != nil {
			w.todo, w.share = w.shareOf(*task)
		} else {
			w.readEvaluations()
		}
		w.estimated, err = w.estimate(w.device, w.todo)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *worker) unload() {
	if w.trainer != nil {
		w.trainer.Close()
	}
	w.loaded, w.trainer, w.holds, w.onDevice = nil, nil, point{}, nil
}

func (w *worker) close() {
	if w.unload(); w.device != nil {
		w.device.Close()
	}
	w.device = nil
}

func (w *worker) mine(r *run) bool { return w.share == nil || w.share[r] }

// work goes round the cells until none waits for another worker. It so takes
// over from one that dies.
func (w *worker) work(ctx context.Context) error {
	pause := 20 * time.Millisecond
	for len(w.todo) > 0 {
		var waiting []*cell
		for _, c := range w.todo {
			wait, err := true, error(nil)
			if !slices.Contains(waiting, c.parent) {
				if wait, err = w.visit(ctx, c); wait && !slices.Contains(w.passed, c) {
					w.passed = append(w.passed, c)
				}
			}
			if err != nil {
				return err
			} else if wait {
				waiting = append(waiting, c)
			} else {
				w.meter.finish(c)
			}
		}
		if w.todo = waiting; len(waiting) > 0 {
			w.meter.begin(fmt.Sprintf("waiting for another worker: %s", waiting[0]))
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(pause):
				pause = min(pause*5/4, 3*time.Second)
			}
		}
	}
	return w.prune(nil)
}

// visit does what it can of a cell's grid, and then scores its winners. It
// reports whether the rest is in another worker's hands.
func (w *worker) visit(ctx context.Context, c *cell) (wait bool, err error) {
	w.current = c
	defer func() { err = errors.Join(err, w.leave()) }()
	var family []*run
	for at := c; at != nil; at = at.parent {
		family = append(family, at.runs...)
	}
	if err := w.refresh(family...); err != nil {
		return false, err
	}
	for _, r := range c.runs {
		if r.pending() && r.ready() && w.mine(r) && w.errors[r.id] == "" {
			taken, err := w.take(ctx, r)
			if wait = wait || !taken; err != nil {
				return false, err
			}
		}
	}
	if err := w.refresh(c.runs...); err != nil || wait {
		return wait, err
	}
	// Another worker holds the claim of a finished run while that run's weights are only on its device.
	if slices.ContainsFunc(c.runs, func(r *run) bool { return r.record != nil && w.claims[r] == nil && w.store.Claimed(r.id) }) {
		return !slices.ContainsFunc(c.runs, (*run).pending), nil
	}
	for _, ch := range c.choices {
		if p := ch.winner(); p.run != nil && len(w.untested(ch)) > 0 {
			claim, err := w.store.Claim(p.name())
			if claim == nil {
				return err == nil, err
			}
			err = w.test(ctx, ch)
			claim.Release(err == nil)
			if err = w.survive(ctx, p.run, err); err != nil {
				return false, err
			}
		}
	}
	return false, w.prune(nil)
}

// take executes a run, unless another worker has its claim.
func (w *worker) take(ctx context.Context, r *run) (taken bool, err error) {
	claim, err := w.store.Claim(r.id)
	if claim == nil {
		return false, err
	}
	w.claims[r] = claim
	if err = w.refresh(r); err == nil && r.record == nil {
		w.creditOthers()
		err = w.survive(ctx, r, w.execute(ctx, r))
	}
	for r, claim := range w.claims {
		if !slices.ContainsFunc(w.onDevice, func(p point) bool { return p.run == r }) {
			claim.Release(r.record != nil)
			delete(w.claims, r)
		}
	}
	return true, err
}

// creditOthers takes the cells that other workers have since finished off the time left.
func (w *worker) creditOthers() {
	w.passed = slices.DeleteFunc(w.passed, func(c *cell) bool {
		done := w.refresh(c.runs...) == nil && w.complete(c) // the next visit meets the error again
		if done {
			w.meter.finish(c)
		}
		return done
	})
}

// leave puts on disk what others, or a later stage, may need of the cell.
func (w *worker) leave() error {
	err := w.spill()
	for r, claim := range w.claims {
		claim.Release(r.record != nil)
	}
	clear(w.claims)
	return err
}

// survive reports a run's error, and returns it only if no other run could go on either.
func (w *worker) survive(ctx context.Context, r *run, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return err
	}
	w.store.PutAttempt(r.id, store.Attempt{Worker: workerName(), Error: err.Error()})
	if isFull(err) {
		return fmt.Errorf("%s: %w", r, err)
	}
	w.note("%s failed: %v", r, err)
	w.errors[r.id] = err.Error()
	w.close() // a device keeps its first failure
	w.device, err = w.openDevice()
	return err
}

func workerName() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s, process %d", host, os.Getpid())
}

// use loads a cell's model.
func (w *worker) use(ctx context.Context, c *cell) (s *system, err error) {
	if s = c.system; s.checkpoint != w.loaded {
		w.unload()
		if w.trainer, err = train.New(ctx, s.checkpoint, w.device); err != nil {
			return nil, err
		}
		w.loaded = s.checkpoint
	}
	w.trainer.Progress = func(cost float64) { w.meter.advance(w.current, w.estimated.speeds[s].Time(cost, 0, 0)) }
	return s, nil
}

package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"runexp/internal/compute"
	"runexp/internal/metrics"
	"runexp/internal/store"
	"runexp/internal/version"
	"runexp/train"
)

func (w *worker) workOf(seconds float64) store.Work {
	info := w.device.Info()
	return store.Work{
		Finished: time.Now().UTC().Truncate(time.Second), Seconds: math.Round(1000*seconds) / 1000,
		Hardware: info.Name, Precision: string(info.Precision), Software: version.String(), Numerics: compute.Numerics,
	}
}

// A history is what a training has gathered. It is saved with the trainer's state.
type history struct {
	Epochs  []store.Epoch
	Seconds float64 // before the latest start
	start   time.Time
}

func (h *history) seconds() float64 { return h.Seconds + time.Since(h.start).Seconds() }

// execute makes a run's record. Divergence is a result like any other.
func (w *worker) execute(ctx context.Context, r *run) error {
	h := &history{start: time.Now()}
	w.store.PutAttempt(r.id, store.Attempt{Worker: workerName()})
	s, err := w.use(ctx, r.cell)
	if err == nil {
		err = w.ask(ctx, r.cell)
	}
	if err != nil {
		return err
	}
	record := &store.Run{ID: r.id, Model: s.pin, Template: s.template, Settings: r.plan(), Validation: map[string]string{}}
	if r.from != nil {
		record.Start = &store.Point{Run: r.from.winner().run.id, Epoch: r.from.winner().epoch}
	}
	if r.cell.train != nil {
		err = w.train(ctx, r, record, h)
	}
	if errors.Is(err, train.ErrDiverged) {
		record.Failure = err.Error()
		w.note("%s failed: %v", r, err)
	} else if err != nil {
		return err
	}
	record.Epochs, record.Work = h.Epochs, w.workOf(h.seconds())
	if err := w.putSets(r.sets()...); err != nil {
		return err
	}
	if err := cmp.Or(w.store.PutRun(record), w.refresh(w.current.runs...)); err != nil {
		return err
	}
	w.store.DropAttempt(r.id)
	return w.prune(nil)
}

func (w *worker) train(ctx context.Context, r *run, record *store.Run, h *history) error {
	for _, set := range r.sets() {
		examples, err := r.cell.encode(set)
		if err != nil {
			return err
		}
		record.Truncated += countTruncated(examples)
	}
	record.Train = r.cell.train.id
	for selection, set := range r.validation {
		record.Validation[selection] = set.id
	}
	w.removeScraps(r)
	return w.learn(ctx, r, record, h, func(_ int, loss float64) error { return w.endEpoch(ctx, r, record, h, loss) })
}

// learn fine-tunes a run, or gives its record a calibration, which counts as one epoch.
func (w *worker) learn(ctx context.Context, r *run, record *store.Run, h *history, after func(epoch int, loss float64) error) error {
	if !r.plan().Calibrate {
		return w.fit(ctx, r, r.id+stateSuffix, h, after)
	}
	w.meter.begin(r.String())
	examples, logits, err := w.predict(ctx, point{r, 0}, record, r.cell.train)
	if err == nil {
		err = train.Finite(train.Loss(logits, examples), "training", 1)
	}
	if err != nil {
		return err
	}
	record.Calibration = new(train.Calibrate(logits, examples, r.plan().Balanced))
	return after(1, train.Loss(record.Calibration.Apply(logits), examples))
}

// fit trains a run from the state with a given name, or else from its start. It
// saves that state at intervals, and when ctx ends.
func (w *worker) fit(ctx context.Context, r *run, state string, h *history, after func(epoch int, loss float64) error) error {
	examples, err := r.cell.encode(r.cell.train)
	if err != nil {
		return err
	}
	path, plan, goOn := w.store.Path("weights", state), r.plan(), w.trainer.Resume
	if _, err = os.Stat(path); err == nil {
		w.holds = point{}
		err = w.trainer.RestoreState(path, plan, h)
	}
	if err == nil {
		w.note("resuming %s after %d epochs", r, len(h.Epochs))
	} else {
		if !errors.Is(err, fs.ErrNotExist) {
			w.note("starting %s again: %v", r, err)
		}
		if err, goOn = w.recall(ctx, point{r, 0}), w.trainer.Fit; err != nil {
			return err
		}
	}
	saved := time.Now()
	save := func() error {
		defer func() { saved = time.Now() }()
		return errors.Join(w.spill(), w.trainer.SaveState(path, history{Epochs: h.Epochs, Seconds: h.seconds()}))
	}
	w.trainer.Pause = func() error {
		if time.Since(saved) < w.config.SaveEvery {
			return nil
		}
		return save()
	}
	begin := func(epoch int) {
		w.holds = point{}
		w.meter.begin(fmt.Sprintf("%s, epoch %d/%d", r, epoch, plan.Epochs))
	}
	begin(len(h.Epochs) + 1)
	err = goOn(ctx, examples, plan, func(epoch int, loss float64) error {
		w.holds = point{r, epoch}
		err := after(epoch, loss)
		if err == nil && epoch < plan.Epochs {
			begin(epoch + 1)
		}
		return err
	})
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		if failure := save(); failure != nil {
			w.note("could not save the state of %s: %v", r, failure)
		} else {
			w.note("saved the state of %s", r)
		}
	}
	return err
}

// endEpoch validates, and keeps the weights if they lead.
func (w *worker) endEpoch(ctx context.Context, r *run, record *store.Run, h *history, loss float64) error {
	epoch, at := store.Epoch{Loss: loss, Validation: map[string]store.Score{}}, point{r, len(h.Epochs) + 1}
	for _, selection := range selections() {
		if r.validation[selection] == nil {
			continue
		}
		examples, logits, err := w.predict(ctx, at, record, r.validation[selection])
		if err != nil {
			return err
		}
		score := store.Score{Loss: train.Loss(logits, examples)}
		if !w.loaded.Scores {
			m := metrics.NewConfusion(len(logits[0]))
			for i, e := range examples {
				m[int(e.Target)][logits[i].Best()]++
			}
			score.MacroF1 = m.MacroF1()
		}
		if err := train.Finite(score.Loss, "validation", at.epoch); err != nil {
			return err
		}
		epoch.Validation[selection] = score
	}
	h.Epochs = append(h.Epochs, epoch)
	record.Epochs = h.Epochs
	w.store.PutAttempt(r.id, store.Attempt{Worker: workerName(), Epochs: len(h.Epochs), Seconds: h.seconds()})
	err := w.prune(record)
	if err == nil && record.Calibration == nil && w.wanted(at, record) {
		err = w.keep()
	}
	if err == nil && outOfPatience(record) {
		return train.Stop
	}
	return err
}

// outOfPatience reports whether no validation loss has reached a new low for too long.
func outOfPatience(r *store.Run) bool {
	for selection := range r.Validation {
		var losses []float64
		for _, epoch := range r.Epochs {
			losses = append(losses, epoch.Validation[selection].Loss)
		}
		if len(losses)-1-slices.Index(losses, slices.Min(losses)) < r.Settings.Patience {
			return false
		}
	}
	return r.Settings.Patience > 0
}

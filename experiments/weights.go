package experiments

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"runexp/internal/atomicfile"
	"runexp/internal/store"
	"runexp/train"
)

// This file keeps weights for as long as a test, a later stage or the user needs
// them. In the store they are RUN-EPOCH; a training's state is RUN-state, and that
// of a replay RUN-EPOCH-state.

const stateSuffix = "-state"

func (p point) name() string { return fmt.Sprint(p.run.id, "-", p.epoch) }

// open reports whether a choice's leader still has a use.
func (e *experiment) open(ch *choice) bool {
	return e.config.KeepWeights || len(e.untested(ch)) > 0 || slices.ContainsFunc(ch.heirs, func(heir *choice) bool {
		return !heir.decided() || len(heir.runs) == 0 && e.open(heir)
	})
}

// wanted reports whether a point leads a choice that is open. The leader of the
// finished runs stays beside that of the one going, which may yet diverge.
func (e *experiment) wanted(p point, going *store.Run) bool {
	return slices.ContainsFunc(p.run.choices, func(ch *choice) bool { return (ch.leader(going) == p || ch.leader(nil) == p) && e.open(ch) })
}

// spare returns the files of finished runs, and of the one going, that have no more use.
func (e *experiment) spare(going *store.Run) (files []string) {
	for _, file := range e.store.List("weights") {
		id, rest, _ := strings.Cut(file, "-")
		number, isState := strings.CutSuffix("-"+rest, stateSuffix)
		epoch, _ := strconv.Atoi(strings.TrimPrefix(number, "-"))
		r := e.byID[id]
		if r == nil || strings.HasSuffix(file, atomicfile.Suffix) {
			continue
		}
		if (r.record != nil || going != nil && going.ID == id && !isState) && !e.wanted(point{r, epoch}, going) {
			files = append(files, file)
		}
	}
	return files
}

// prune frees the weights that have no more use.
func (w *worker) prune(going *store.Run) error {
	w.onDevice = slices.DeleteFunc(w.onDevice, func(p point) bool {
		if !w.wanted(p, going) {
			w.trainer.Release(p.name())
			return true
		}
		return false
	})
	for _, file := range w.spare(going) {
		if err := os.Remove(w.store.Path("weights", file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// removeScraps removes what a killed worker was writing for a run that is now ours.
func (w *worker) removeScraps(r *run) {
	for _, file := range w.store.List("weights") {
		if strings.HasPrefix(file, r.id) && strings.HasSuffix(file, atomicfile.Suffix) {
			_ = os.Remove(w.store.Path("weights", file))
		}
	}
}

// keep saves the trainer's weights: on the device if it has room, and else on disk.
func (w *worker) keep() error {
	if name := w.holds.name(); !w.trainer.Hold(name) {
		return w.trainer.Save(w.store.Path("weights", name))
	}
	w.onDevice = append(w.onDevice, w.holds)
	return nil
}

// spill moves weights from the device to the disk.
func (w *worker) spill() (err error) {
	for _, p := range w.onDevice {
		if err == nil {
			err = w.trainer.SaveHeld(p.name(), w.store.Path("weights", p.name()))
		}
		w.trainer.Release(p.name())
	}
	w.onDevice = nil
	return err
}

// recall gives the trainer a point's weights. If they are gone, it trains them again.
func (w *worker) recall(ctx context.Context, p point) (err error) {
	if p.epoch == 0 && p.run.from != nil {
		p = p.run.from.winner()
	}
	if _, err := w.use(ctx, p.run.cell); err != nil || w.holds == p {
		return err
	}
	if p.epoch > 0 && p.run.plan().Calibrate {
		if err := w.recall(ctx, point{p.run, 0}); err != nil {
			return err
		}
		w.holds = p
		return w.trainer.Adjust(*p.run.record.Calibration)
	}
	w.holds = point{}
	if p.epoch == 0 {
		err = w.trainer.Reset(p.run.plan().Seed)
	} else if !w.trainer.Recall(p.name()) {
		err = w.trainer.Restore(w.store.Path("weights", p.name()))
	}
	if err != nil && p.epoch > 0 {
		why := err.Error()
		if errors.Is(err, fs.ErrNotExist) {
			why = "its weights were not kept"
		}
		w.note("replaying %s to epoch %d: %s", p.run, p.epoch, why)
		err = w.replay(ctx, p)
	}
	if err == nil {
		w.holds = p
	}
	return err
}

func (w *worker) replay(ctx context.Context, p point) error {
	h, state := &history{start: time.Now()}, p.name()+stateSuffix
	err := w.fit(ctx, p.run, state, h, func(epoch int, loss float64) error {
		if h.Epochs = append(h.Epochs, store.Epoch{Loss: loss}); epoch == p.epoch {
			return train.Stop
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("replaying: %w", err)
	}
	_ = os.Remove(w.store.Path("weights", state)) // if it was ever saved
	return w.keep()
}

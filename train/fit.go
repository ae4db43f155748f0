package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	"runexp/internal/rng"
	"runexp/models"
)

// ErrDiverged is wrapped when a loss is no longer finite.
var ErrDiverged = errors.New("diverged")

// Stop, returned by Fit's callback, ends the training early and without error.
var Stop = errors.New("stop training") //nolint:staticcheck // a signal, like fs.SkipAll

// stepsPerCheck is how many updates a device may run before we wait to see their losses.
const stepsPerCheck = 16

// A position is how far a training has come. A window is the examples of one update.
type position struct {
	Epochs   int     // that have ended
	Windows  int     // that are done in the current epoch
	Loss     float64 // summed over those windows' examples
	Averaged bool    // the current epoch's weights are in the mean
}

// An Update is what one step of the optimizer saw.
type Update struct {
	Step     int     // from 1, over all epochs
	Loss     float64 // the mean of its window
	Rate     float64
	GradNorm float64 // before clipping; 0 unless Trainer.MeasureNorms is set
}

// Fit trains the current weights, and calls after with each epoch's number, from
// 1, and its mean loss. When ctx ends it stops between two updates, where
// SaveState may be called.
func (t *Trainer) Fit(
	ctx context.Context,
	examples []models.Example,
	s Settings,
	after func(epoch int, loss float64) error,
) error {
	if err := t.prepare(s); err != nil {
		return err
	}
	return t.Resume(ctx, examples, s, after)
}

// Resume is Fit from where RestoreState left the trainer. It gives the same bits as an unbroken Fit.
func (t *Trainer) Resume(
	ctx context.Context,
	examples []models.Example,
	s Settings,
	after func(epoch int, loss float64) error,
) error {
	s = s.For(len(examples))
	t.lossWeights = nil
	if s.Balanced {
		t.lossWeights = balance(examples, t.model.Out().W.Rows)
	}
	live := t.liveSpans(examples, s)
	report := func() error { return after(t.at.Epochs+1, t.at.Loss/float64(len(examples))) }
	for t.at.Epochs < s.Epochs {
		if err := t.epoch(ctx, formsIn(t.at.Epochs, examples, s.Seed), s, live); err != nil {
			return unlessStop(err)
		}
		if err := t.endEpoch(s, report); err != nil {
			return unlessStop(err)
		}
		t.at = position{Epochs: t.at.Epochs + 1}
	}
	return nil
}

// unlessStop returns err, or nil if it is Stop.
func unlessStop(err error) error {
	if errors.Is(err, Stop) {
		return nil
	}
	return err
}

// liveSpans lists the parts of the gradient that an update must look at. Without weight decay, AdamW
// leaves the embedding of a word that no example has exactly as it is, so those rows are left out.
func (t *Trainer) liveSpans(examples []models.Example, s Settings) (spans []compute.Span) {
	if s.WeightDecay > 0 || s.FrozenLayers+s.LoRARank > 0 {
		return []compute.Span{{Hi: t.learning.Grad.Len}}
	}
	words := t.model.Params().List[0]
	used := make([]bool, words.Rows)
	for _, e := range allForms(examples) {
		for _, id := range e.Tokens {
			used[id] = true
		}
	}
	for _, id := range t.model.OwnTokens() {
		used[id] = true
	}
	for id := range used {
		if used[id] {
			spans = append(spans, compute.Span{Lo: id * words.Cols, Hi: (id + 1) * words.Cols})
		}
	}
	return append(spans, compute.Span{Lo: words.Len(), Hi: t.learning.Grad.Len})
}

// epoch makes the updates that the current epoch lacks.
func (t *Trainer) epoch(ctx context.Context, examples []models.Example, s Settings, live []compute.Span) error {
	epoch := t.at.Epochs + 1
	windows := batching.Schedule{Seed: s.Seed, Window: s.Window}.Windows(epoch, len(examples))
	done := t.at.Epochs*len(windows) + t.at.Windows
	for group := range slices.Chunk(windows[t.at.Windows:], stepsPerCheck) {
		// The updates before an interruption are still recorded, so that the training can resume after them.
		var interrupted error
		var made []Update
		for i, window := range group {
			key := rng.Key(s.Seed, "dropout", strconv.Itoa(done))
			interrupted = t.accumulate(ctx, examples, window, key, t.readings.Slice(i, i+1))
			if interrupted != nil {
				t.learning.Discard() // the window starts again when the training resumes
				break
			}
			update := s.AdamW(done, s.Epochs*len(windows))
			update.M, update.V, update.Live = t.m, t.v, live
			done++
			if t.MeasureNorms {
				update.Norm = t.readings.Slice(stepsPerCheck+i, stepsPerCheck+i+1)
			}
			t.learning.Update(update)
			made = append(made, Update{Step: update.Step, Rate: update.Rate})
		}
		if err := t.record(made, windows); err != nil {
			return err
		}
		if interrupted != nil {
			return interrupted
		}
		if t.Pause != nil {
			if err := t.Pause(); err != nil {
				return err
			}
		}
	}
	return nil
}

// record waits for the readings of the latest updates, and moves the position past them. The windows are
// those of the whole epoch.
func (t *Trainer) record(latest []Update, windows [][]int) error {
	var readings [2 * stepsPerCheck]float32
	if err := t.device.Read(readings[:], t.readings); err != nil {
		return err
	}
	t.device.Zero(t.readings)
	for i := range latest {
		latest[i].Loss = float64(readings[i])
		latest[i].GradNorm = float64(readings[stepsPerCheck+i])
		t.at.Loss += latest[i].Loss * float64(len(windows[t.at.Windows]))
		t.at.Windows++
	}
	if t.Updated != nil && len(latest) > 0 {
		seen := 0
		for _, window := range windows[:t.at.Windows] {
			seen += len(window)
		}
		t.Updated(latest, t.at.Loss/float64(seen))
	}
	return Finite(t.at.Loss, "training", t.at.Epochs+1)
}

// accumulate adds the gradient of a window's mean loss. An example's dropout
// masks follow from key and its index, whichever batch it falls in.
func (t *Trainer) accumulate(
	ctx context.Context,
	examples []models.Example,
	window []int,
	key uint64,
	loss compute.Buffer,
) error {
	keyOf := func(i int) uint32 { return compute.Mix(compute.Mix(uint32(key)+uint32(i)) ^ uint32(key>>32)) }
	t.batch.Key = keyOf(-1) // for the masks that all examples share
	left := window
	for batch := range t.batches(ctx, examples, window, keyOf) {
		if t.lossWeights != nil {
			for i := range batch.Examples() {
				batch.Weights[i] = t.lossWeights[left[i]]
			}
		}
		left = left[batch.Examples():]
		if err := t.learner.Accumulate(batch, 1/float32(len(window)), loss); err != nil {
			return err
		}
		t.report(t.settings.Cost(t.size, batch.Tokens(), 0))
	}
	return context.Cause(ctx)
}

// Finite returns an error that wraps ErrDiverged unless the loss is a finite number.
func Finite(loss float64, of string, epoch int) error {
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return fmt.Errorf("%w: the %s loss is %v in epoch %d; lower the learning rate", ErrDiverged, of, loss, epoch)
	}
	return nil
}

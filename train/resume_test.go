package train

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	. "runexp/internal/testenv"
)

// Each window is several pieces, and the training stops after every piece in turn.
func TestAResumedTrainingHasTheSameBits(t *testing.T) {
	Slow(t)
	checkResuming(t, "tiny-roberta", settings())
	checkResuming(t, "tiny-deberta", withEveryOption(settings()))
	short := settings()
	short.Epochs = 2
	checkResuming(t, "tiny-distilbert", short)
	short.LoRARank = 2
	checkResuming(t, "tiny-albert", short)
}

func checkResuming(t *testing.T, model string, s Settings) {
	path := filepath.Join(t.TempDir(), "state")
	whole := named(t, model, fp32(0))
	Check(t, whole.ArrangeFor(&s))
	pieces := 0
	whole.capacity = 128
	whole.Progress = func(float64) { pieces++ }
	want := whole.fit(s)
	for stop := range pieces {
		var losses, restored []float64
		ctx, cancel := context.WithCancel(t.Context())
		first := named(t, model, fp32(1))
		second := named(t, model, fp32(2))
		Check(t, errors.Join(first.ArrangeFor(&s), first.Reset(s.Seed), second.ArrangeFor(&s)))
		done := 0
		first.capacity = whole.capacity
		second.capacity = whole.capacity
		first.Progress = func(float64) {
			done++
			if done > stop {
				cancel()
			}
		}
		err := first.Fit(ctx, first.examples, s,
			func(_ int, loss float64) error { losses = append(losses, loss); return nil })
		Equal(t, "stopped", errors.Is(err, context.Canceled), true)
		Check(t, errors.Join(first.SaveState(path, losses), second.RestoreState(path, s, &restored)))
		Check(
			t,
			second.Resume(t.Context(), second.examples, s,
				func(_ int, loss float64) error { restored = append(restored, loss); return nil }),
		)
		Equal(t, "losses", restored, want)
		Equal(t, "weights", second.weights(), whole.weights())
	}
}

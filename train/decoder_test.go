package train

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	. "runexp/internal/testenv"
)

func TestADecoderReadsAQuestionOnceAndGivesTheSameBits(t *testing.T) {
	for _, model := range []string{"tiny-llama", "tiny-qwen2", "tiny-qwen3"} {
		r := named(t, model, fp32(0))
		// The fixture has three answers to each question, and these are enough for several batches.
		r.examples = slices.Repeat(r.examples, 30)
		var tokens float64
		r.Progress = func(work float64) { tokens += work }
		logits, states, err := r.States(t.Context(), r.examples, false)
		Check(t, err)
		shared := tokens
		for i := range r.examples {
			r.examples[i].Shared = 0
		}
		wantLogits, wantStates, err := r.States(t.Context(), r.examples, false)
		Check(t, err)
		Equal(t, model+"'s logits", logits, wantLogits)
		Equal(t, model+"'s states", states, wantStates)
		if whole := tokens - shared; shared > 0.6*whole {
			t.Errorf("%s read %g tokens, of %g", model, shared, whole)
		}
	}
}

func TestFrozenWeightsPredictWithTheSameBits(t *testing.T) {
	for _, p := range []compute.Precision{compute.FP32, compute.BF16} {
		r := named(t, "tiny-llama", cpu.Open(cpu.Options{Precision: p}))
		want := r.logits()
		Check(t, r.ArrangeFor(&Settings{}))
		Check(t, r.Reset(1))
		Equal(t, "frozen", r.model.Params().Frozen.Size, 2)
		Equal(t, "logits", r.logits(), want)
	}
}

func TestFloat32WeightsAreNotRoundedInFloat32(t *testing.T) {
	r := named(t, "tiny-qwen2", fp32(0))
	Check(t, r.ArrangeFor(&Settings{Epochs: 1, LoRARank: 2}))
	Equal(t, "frozen elements", r.model.Params().FrozenLen, 0)
}

func TestLoRAOnFrozenWeightsMatchesPEFT(t *testing.T) {
	tried := 0
	for _, want := range JSON[tuningFixture](t, "tuning.json").Tunings {
		s := twentyUpdates()
		Check(t, json.Unmarshal(want.Settings, &s))
		if want.Model != "tiny-llama" || s.LoRARank == 0 {
			continue
		}
		tried++
		r := named(t, want.Model, fp32(0))
		Check(t, r.ArrangeFor(&s))
		Check(t, r.Reset(1))
		Equal(t, "most weights are frozen", r.model.Params().FrozenLen > 3*r.model.Params().Len, true)
		near(t, "loss", r.fitFromFixturesAdapters(s), want.Losses, 1e-4, 1e-7)
		near(t, "logits", r.logits(), slices.Concat(want.Logits...), 0, 2e-4)

		// The saved weights serve another trainer, and a later stage finds the adapters merged.
		path := filepath.Join(t.TempDir(), "weights")
		Check(t, r.Save(path))
		other := named(t, want.Model, fp32(0))
		Check(t, other.ArrangeFor(&s))
		Check(t, other.Restore(path))
		Equal(t, "restored", other.logits(), r.logits())
		Check(t, other.Thaw())
		near(t, "thawed", other.logits(), r.logits(), 0, 2e-5)
		Check(t, other.Fit(t.Context(), other.examples, settings(), func(int, float64) error { return nil }))

		Check(t, r.Reset(1))
		r.checkLogits(JSON[Expected](t, want.Model, "expected.json"), 4e-6)
	}
	Equal(t, "tunings", tried, 2)
}

func TestLoRAOnFrozenWeightsResumesWithTheSameBits(t *testing.T) {
	Slow(t)
	s := withEveryOption(settings())
	s.Epochs = 2
	checkResuming(t, "tiny-llama", s)
}

func TestACalibratedWriterKeepsItsBiasesInAnExport(t *testing.T) {
	r := named(t, "tiny-t5-relu", fp32(0))
	calibration := Calibration{Temperature: 2, Biases: []float64{0.5, -1, 0}}
	want := slices.Concat(calibration.Apply(Must(r.Predict(t.Context(), r.examples))(t))...)
	Check(t, r.Adjust(calibration))
	exported := newRig(t, r.export(), JSON[Expected](t, "tiny-t5-relu", "expected.json"), fp32(0))
	near(t, "logits", exported.logits(), want, 0, 1e-5)
}

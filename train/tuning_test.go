package train

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	. "runexp/internal/testenv"
	"runexp/models"
)

type tuningFixture struct {
	Tunings []struct {
		Model    string
		Settings json.RawMessage
		Losses   []float64
		Logits   [][]float64
	}
	Calibrations []struct {
		Logits   []Logits
		Targets  []float32
		Balanced bool
		Want     Calibration
	}
}

func (r *rig) logits() []float32 {
	return slices.Concat(Must(r.Predict(r.t.Context(), r.examples))(r.t)...)
}

// fitFromFixturesAdapters is fit with the first values that tools/tuning_fixtures.py gives each A.
func (r *rig) fitFromFixturesAdapters(s Settings) (losses []float64) {
	Check(r.t, r.prepare(s))
	r.learning.Start(func(name string, a []float32, _ int) {
		for i := range a {
			a[i] = float32(math.Sin(float64(i*i+len(name))) / 5)
		}
	})
	Check(r.t, r.Resume(r.t.Context(), r.examples, s, func(_ int, loss float64) error {
		losses = append(losses, loss)
		return nil
	}))
	return losses
}

func TestEachWayOfTuningMatchesPyTorch(t *testing.T) {
	Slow(t)
	for _, want := range JSON[tuningFixture](t, "tuning.json").Tunings {
		t.Run(want.Model+string(want.Settings), func(t *testing.T) {
			r := named(t, want.Model, fp32(0))
			s := twentyUpdates()
			Check(t, json.Unmarshal(want.Settings, &s))
			near(t, "loss", r.fitFromFixturesAdapters(s), want.Losses, 1e-4, 1e-7)

			// An export has the adapters merged, and the averaged weights.
			exported := newRig(t, r.export(), JSON[Expected](t, want.Model, "expected.json"), fp32(0))
			near(t, "logits", exported.logits(), slices.Concat(want.Logits...), 0, 2e-4)
		})
	}
}

func TestWhatDoesNotLearnKeepsItsBitsAndTakesNoMemory(t *testing.T) {
	eachFamily(t, func(t *testing.T, model string) {
		r := named(t, model, fp32(0))
		s := settings()
		before := r.weights()
		s.FrozenLayers = 1
		s.LoRARank = 1
		s.WeightDecay = 0.1
		r.fit(s)
		after := r.weights()
		for _, p := range r.model.Params().List {
			learns := p.Layer > 2 || p.Layer == 2 && len(p.Shape()) == 2
			Equal(t, p.Names[0]+" changed", !slices.Equal(before[p.Offset:][:p.Len()], after[p.Offset:][:p.Len()]), learns)
		}
		if r.m.Len > len(after)/10 {
			t.Errorf("the optimizer has %d moments for %d weights", r.m.Len, len(after))
		}
	})
}

func TestCalibrationMatchesSciPy(t *testing.T) {
	for _, c := range JSON[tuningFixture](t, "tuning.json").Calibrations {
		examples := make([]models.Example, len(c.Targets))
		for i, target := range c.Targets {
			examples[i].Target = target
		}
		got := Calibrate(c.Logits, examples, c.Balanced)
		near(t, "calibration", append(got.Biases, got.Temperature), append(c.Want.Biases, c.Want.Temperature), 1e-5, 1e-5)
	}
}

func TestAnAdjustedModelGivesCalibratedLogits(t *testing.T) {
	r := tiny(t, fp32(0))
	c := Calibration{Temperature: 0.3, Biases: []float64{1, -2, 0.5}}
	want := slices.Concat(c.Apply(Must(r.Predict(t.Context(), r.examples))(t))...)
	Check(t, r.Adjust(c))
	near(t, "logits", r.logits(), want, 0, 1e-5)
}

func TestFormsTakeTurnsInTrainingAndAreAveragedInPrediction(t *testing.T) {
	r := tiny(t, fp32(0))
	forms := r.examples[:3]
	single := r.logits()
	whole := forms[0]
	whole.Others = forms[1:]
	r.examples = []models.Example{whole, r.examples[3]}
	want := slices.Clone(single[6:12])
	for class := range 3 {
		want[class] = (single[class] + single[3+class] + single[6+class]) / 3
	}
	near(t, "logits", r.logits(), want, 0, 1e-6)
	for seed := range int64(5) {
		var read []int
		for epoch := range 3 {
			tokens := formsIn(epoch, r.examples, seed)[0].Tokens
			read = append(read, slices.IndexFunc(forms, func(e models.Example) bool { return slices.Equal(e.Tokens, tokens) }))
		}
		Equal(t, "forms read", slices.Sorted(slices.Values(read)), []int{0, 1, 2})
	}
}

func TestMinUpdatesAddsWholeEpochs(t *testing.T) {
	for least, epochs := range map[int]int{0: 3, 9: 3, 10: 4, 12: 4, 13: 5} { // an epoch has 3 updates
		s := settings()
		s.MinUpdates = least
		Equal(t, "epochs", len(tiny(t, fp32(1)).fit(s)), epochs)
	}
}

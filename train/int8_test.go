package train

import (
	"math"
	"slices"
	"testing"

	. "runexp/internal/testenv"
)

func TestEveryArchitectureIsReadInInt8(t *testing.T) {
	eachTiny(t, func(t *testing.T, r *rig, _ string, _ Expected) {
		exact := Must(r.Predict(t.Context(), r.examples))(t)
		rounded := Must(r.PredictInt8(t.Context(), r.examples))(t)
		var moved, size float64
		for i := range exact {
			for class, z := range exact[i] {
				moved += math.Pow(float64(rounded[i][class]-z), 2)
				size += float64(z * z)
			}
			alone := Must(r.PredictInt8(t.Context(), r.examples[i:i+1]))(t)
			Equal(t, "an example by itself", alone[0], rounded[i])
		}
		if share := math.Sqrt(moved / size); !(share > 0 && share < 0.15) { // these have large random weights
			t.Errorf("int8 moves the logits by %g of their size", share)
		}
		Equal(t, "the exact logits afterwards", Must(r.Predict(t.Context(), r.examples))(t), exact)
	})
}

func TestInt8FollowsTrainingAndLeavesItAsItIs(t *testing.T) {
	for model, s := range map[string]func(*Settings){
		"tiny-roberta": func(*Settings) {},
		"tiny-deberta": func(s *Settings) { s.LoRARank, s.LoRAAlpha = 2, 4 },
		"tiny-llama":   func(s *Settings) { s.LoRARank, s.LoRAAlpha = 2, 4 }, // frozen in 16 bits
	} {
		tuning := settings()
		s(&tuning)
		var after [2][]Logits
		for i := range after {
			r := named(t, model, fp32(0))
			Check(t, r.ArrangeFor(&tuning))
			Check(t, r.Reset(1))
			var before []Logits
			if i == 1 {
				before = Must(r.PredictInt8(t.Context(), r.examples))(t)
			}
			r.fit(tuning)
			after[i] = Must(r.PredictInt8(t.Context(), r.examples))(t)
			Equal(t, model+" has not changed", slices.EqualFunc(before, after[i], slices.Equal), false)
		}
		Equal(t, model+", with an earlier reading and without", after[1], after[0])
	}
}

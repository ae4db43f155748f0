package train

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"runexp/internal/compute"
	. "runexp/internal/testenv"
)

var exports = flag.String("exports", "", "keep the exported models in this folder, for tools/check_export.py")

// laterFamilies has a model for each block that BERT's relatives lack.
func laterFamilies() []string {
	return []string{
		"tiny-t5", "tiny-t5-relu", "tiny-llama", "tiny-qwen2", "tiny-qwen3",
		"tiny-modernbert", "tiny-modernbert-cls", "tiny-bart", "tiny-electra", "tiny-xlnet",
	}
}

func eachLaterFamily(t *testing.T, test func(t *testing.T, model string)) {
	for _, model := range laterFamilies() {
		t.Run(model, func(t *testing.T) { test(t, model) })
	}
}

func (s *dropoutSpy) Add(y, x, residual compute.Matrix, d compute.Dropout) {
	s.note(s.latest, d)
	s.Device.Add(y, x, residual, d)
}

func TestEachFamilyHasTheDropoutsOfTransformers(t *testing.T) {
	want := JSON[map[string][]float32](t, "family-dropouts.json")
	eachLaterFamily(t, func(t *testing.T, model string) {
		spy := &dropoutSpy{Device: fp32(1)}
		named(t, model, spy).gradient(Settings{})
		var rates []float32
		for _, layer := range spy.layers {
			rates = append(rates, layer.Rate)
		}
		Equal(t, "rates", rates, want[model])
	})
}

func TestEachFamilysGradientWithDropoutMatchesFiniteDifferences(t *testing.T) {
	Slow(t)
	eachLaterFamily(t, func(t *testing.T, model string) {
		if model != "tiny-t5-relu" { // a finite step crosses some of a ReLU's corners
			checkSlopes(t, model)
		}
	})
}

func TestEachFamilyGivesTheSameGradientInPieces(t *testing.T) { eachLaterFamily(t, checkPieces) }

func TestEachFamilyDependsOnNeitherThreadsNorSkippedWords(t *testing.T) {
	eachLaterFamily(t, func(t *testing.T, model string) {
		s := settings()
		s.MaxGradNorm = 0 // whose sum would have another order
		one, many := named(t, model, fp32(1)), named(t, model, unskipped{fp32(3)})
		Equal(t, "losses", one.fit(s), many.fit(s))
		Equal(t, "the same weights", slices.Equal(one.weights(), many.weights()), true)
	})
}

func TestModernBERTsStatesMatchPyTorch(t *testing.T) {
	want := JSON[map[string]encoderFixture](t, "family-states.json")["tiny-modernbert"]
	checkStates(t, Path("tiny-modernbert"), want, 5e-6)
	for _, file := range []string{"hub-modernbert.json", "hub-modernbert-embed.json"} {
		t.Run(file, func(t *testing.T) {
			want := JSON[encoderFixture](t, file)
			NeedHub(t, want.Name)
			checkStates(t, want.Name, want, 1e-4)
		})
	}
}

func TestAnExampleLongerThanABatchIsReadWhole(t *testing.T) {
	r := named(t, "tiny-modernbert", fp32(0))
	want := r.fit(settings())
	r.freeGraphs()
	r.capacity = 8
	near(t, "losses", r.fit(settings()), want, 1e-5, 0)
}

func TestEachFamilysExportKeepsItsLogits(t *testing.T) {
	eachLaterFamily(t, func(t *testing.T, model string) {
		r := named(t, model, fp32(0))
		s := settings()
		s.LearningRate = 1e-2
		s.LoRARank = map[string]int{"tiny-llama": 2, "tiny-bart": 2}[model]
		Check(t, r.ArrangeFor(&s))
		r.fit(s)
		dir := r.export()
		near(t, "logits", newRig(t, dir, JSON[Expected](t, model, "expected.json"), fp32(0)).logits(), r.logits(), 0, 2e-5)
		if model == "tiny-bart" {
			Has(t, Read(t, dir, "config.json"), `"encoder_layerdrop": 0.0`)
		}
		if *exports != "" {
			r.describeExport(dir)
			Check(t, os.CopyFS(filepath.Join(*exports, model), os.DirFS(dir)))
		}
	})
}

// describeExport writes what tools/check_export.py compares Transformers with.
func (r *rig) describeExport(dir string) {
	var examples []map[string]any
	for i, logits := range Must(r.Predict(r.t.Context(), r.examples))(r.t) {
		r.startBatch()
		r.model.Append(&r.batch, r.examples[i], 0, 0)
		example := map[string]any{"tokens": r.examples[i].Tokens, "logits": logits}
		if slices.Max(r.batch.Segments) > 0 {
			example["segments"] = slices.Clone(r.batch.Segments)
		}
		examples = append(examples, example)
	}
	words := Must(r.checkpoint.WordTokens())(r.t)
	text := Must(json.Marshal(map[string]any{"examples": examples, "word_tokens": words}))(r.t)
	Write(r.t, filepath.Join(dir, "expected.json"), string(text))
}

func TestCUDAAgreesWithTheCPUOnEachFamily(t *testing.T) {
	s := settings()
	s.Epochs = 2
	s.LearningRate = 3e-3
	adapted := s
	adapted.LoRARank = 2
	eachLaterFamily(t, func(t *testing.T, model string) {
		for p, tolerance := range map[compute.Precision]float64{compute.FP32: 3e-4, compute.BF16: 0.06} {
			device, host := named(t, model, gpu(t, p)), named(t, model, fp32(0))
			device.examples = slices.Concat(device.examples[:2], device.examples[3:4])
			host.examples = device.examples
			for _, s := range []Settings{s, adapted} {
				Check(t, device.ArrangeFor(&s))
				near(t, "losses in "+string(p), device.fit(s), host.fit(s), tolerance, 0)
				near(t, "logits in "+string(p), device.logits(), host.logits(), 0, tolerance)
			}
		}
	})
}

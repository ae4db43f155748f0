package train

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/compute/cpu/simd"
	"runexp/internal/nn"
	. "runexp/internal/testenv"
	"runexp/models"
)

// eachTiny tests every architecture with every set of kernels.
func eachTiny(t *testing.T, test func(t *testing.T, r *rig, folder string, want Expected)) {
	for _, folder := range Must(filepath.Glob(Path("tiny-*")))(t) {
		for _, kernels := range simd.Available() {
			t.Run(filepath.Base(folder)+"/"+kernels.Name, func(t *testing.T) {
				want := JSON[Expected](t, filepath.Base(folder), "expected.json")
				test(t, newRig(t, folder, want, cpu.Open(cpu.Options{Precision: compute.FP32, Kernels: kernels})), folder, want)
			})
		}
	}
}

func (r *rig) checkLogits(want Expected, tolerance float64) {
	logits := Must(r.Predict(r.t.Context(), r.examples))(r.t)
	for i, e := range want.Examples {
		if !slices.Equal(r.examples[i].Tokens, e.Tokens) {
			r.t.Errorf("%q has the tokens %v, want %v", e.Answer, r.examples[i].Tokens, e.Tokens)
		}
		near(r.t, e.Answer, logits[i], e.Logits, 0, tolerance)
	}
}

// PyTorch pads these examples and computes every row of the last layer.
func TestLogitsMatchPyTorch(t *testing.T) {
	eachTiny(t, func(_ *testing.T, r *rig, _ string, want Expected) { r.checkLogits(want, 4e-6) })
}

func TestARealCheckpointsLogitsMatchPyTorch(t *testing.T) {
	for _, file := range []string{"small", "deberta", "flan-t5", "t5", "smollm2", "smollm2-instruct", "bart"} {
		t.Run(file, func(t *testing.T) {
			want := JSON[Expected](t, "hub-"+file+".json")
			NeedHub(t, want.Name)
			newRig(t, want.Name, want, fp32(0)).checkLogits(want, 1e-4)
		})
	}
}

func TestEveryGradientMatchesPyTorch(t *testing.T) {
	eachTiny(t, func(t *testing.T, r *rig, folder string, want Expected) {
		loss, grad := r.gradient(Settings{Dropout: new(0.0)})
		near(t, "loss", []float64{loss}, want.Losses[:1], 1e-6, 0)
		wantGrad := pytorchGradient(t, folder, want)
		for _, p := range r.model.Params().List {
			if p.Kind == nn.Fixed {
				continue
			}
			lo := p.Offset
			hi := p.Offset + p.Len()
			near(t, strings.Join(p.Names, ", "), grad[lo:hi], wantGrad[lo:hi], 1e-4, 5e-7)
		}
	})
}

// pytorchGradient loads a fixture's gradients as if they were its weights, which lays them out as ours are.
func pytorchGradient(t *testing.T, folder string, want Expected) []float32 {
	dir := Copy(t, filepath.Base(folder))
	Write(t, filepath.Join(dir, "model.safetensors"), Read(t, dir, "gradients.safetensors"))
	return slices.Clone(newRig(t, dir, want, fp32(0)).model.Params().Value.Host)
}

// twentyUpdates are those of the fixtures.
func twentyUpdates() Settings {
	s := settings()
	s.Epochs = 20
	s.Window = 10
	s.LearningRate = 2e-3
	s.Warmup = 0.1
	s.WeightDecay = 0.1
	s.MaxGradNorm = 0.5
	s.Dropout = new(0.0)
	return s
}

func TestTwentyUpdatesMatchPyTorch(t *testing.T) {
	Slow(t)
	eachTiny(t, func(t *testing.T, r *rig, _ string, want Expected) {
		near(t, "loss", r.fit(twentyUpdates()), want.Losses, 1e-4, 1e-7)
	})
}

func TestBF16TracksFloat32(t *testing.T) {
	s := settings()
	s.Epochs = 20
	for _, s := range []Settings{s, withEveryOption(s)} {
		for _, model := range families() {
			got := named(t, model, cpu.Open(cpu.Options{Precision: compute.BF16})).fit(s)
			want := named(t, model, fp32(0)).fit(s)
			near(t, model, got, want, 0.01, 0)
			if slices.Equal(got, want) {
				t.Error("bf16 rounded nothing")
			}
		}
	}
}

func TestScoreHeadsTrainAsInPyTorch(t *testing.T) {
	for levels, want := range JSON[map[int][]float64](t, "formats", "score-losses.json") {
		r := tiny(t, fp32(0))
		c := Must(
			Must(models.Open(t.Context(), models.Source{Name: Path("tiny-roberta")}))(t).For(models.Task{Levels: levels}),
		)(
			t,
		)
		r.Trainer = Must(New(t.Context(), c, r.device))(t)
		for i := range r.examples {
			r.examples[i].Target = c.Aim(float64(i) / 9)
		}
		s := settings()
		s.Epochs = 10
		s.Window = len(r.examples)
		s.Schedule = "constant"
		s.MaxGradNorm = 0
		s.Dropout = new(0.0)
		Check(t, r.Reset(1))
		near(t, "validation loss", []float64{Loss(Must(r.Predict(t.Context(), r.examples))(t), r.examples)}, want[:1],
			1e-5, 0)
		near(t, "loss", r.fit(s), want, 1e-4, 1e-7)
	}
}

// Transformers has loaded model-v1, and exporting it again changes no byte.
func TestAnExportedModelMatchesPyTorch(t *testing.T) {
	want := JSON[Expected](t, "formats", "model-v1.json")
	dir := t.TempDir()
	r := newRig(t, Path("model-v1"), want, fp32(0))
	r.checkLogits(want, 1e-5)
	Check(t, r.Export(dir))
	for _, name := range []string{"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"} {
		Equal(t, name, Read(t, dir, name), Read(t, Path("model-v1", name)))
	}
}

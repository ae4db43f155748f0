package train

import (
	"fmt"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	. "runexp/internal/testenv"
	"runexp/models"
)

// An encoderFixture is what tools/encoder_fixtures.py saw.
type encoderFixture struct {
	Name     string // of a real checkpoint
	Dropouts []dropoutLayer
	States   map[string][]float64 // the start of each text's mean state
}

type dropoutLayer struct {
	After string
	Rate  float32
}

// A dropoutSpy lists the dropout layers of a forward pass.
type dropoutSpy struct {
	compute.Device
	latest string // the layer that ran last
	ended  bool
	layers []dropoutLayer
}

func (s *dropoutSpy) note(after string, d compute.Dropout) {
	if d.Rate != 0 && !s.ended {
		s.layers = append(s.layers, dropoutLayer{After: after, Rate: d.Rate})
	}
}

func (s *dropoutSpy) Linear(op compute.Linear) {
	s.latest = fmt.Sprint(op.W.Cols, " to ", op.W.Rows)
	s.Device.Linear(op)
}

func (s *dropoutSpy) Attention(op compute.Attention) {
	s.note("attention", op.Dropout)
	s.Device.Attention(op)
}

func (s *dropoutSpy) Norm(op compute.Norm) {
	s.note(s.latest, op.Dropout)
	s.Device.Norm(op)
}

func (s *dropoutSpy) Dropout(y, x compute.Matrix, d compute.Dropout) {
	s.note(s.latest, d)
	s.Device.Dropout(y, x, d)
}

func (s *dropoutSpy) Loss(op compute.Loss) {
	s.ended = true
	s.Device.Loss(op)
}

func TestDropoutIsWhereTransformersHasIt(t *testing.T) {
	for model, want := range JSON[map[string]encoderFixture](t, "encoders.json") {
		layers := func(s Settings) []dropoutLayer {
			spy := &dropoutSpy{Device: fp32(1), latest: "embeddings"}
			named(t, model, spy).gradient(s)
			return spy.layers
		}
		Equal(t, model, layers(Settings{}), want.Dropouts)
		for i := range want.Dropouts {
			want.Dropouts[i].Rate = 0.5
		}
		Equal(t, model+" with one rate for all", layers(Settings{Dropout: new(0.5)}), want.Dropouts)
	}
}

func checkStates(t *testing.T, model string, want encoderFixture, tolerance float64) {
	c := Must(models.Open(t.Context(), models.Source{Name: model}))(t)
	r := newRig(t, model, Expected{}, fp32(0))
	Equal(t, "has texts", len(want.States) >= 3, true)
	for text, state := range want.States {
		examples := []models.Example{c.EncodeText(text, 512)}
		means := Must(r.Embed(t.Context(), examples, models.PlainEncoder(c).Pool, false))(t)
		near(t, model+": "+text, means[0][:len(state)], state, 0, tolerance)
	}
}

func TestSentenceStatesMatchPyTorch(t *testing.T) {
	for model, want := range JSON[map[string]encoderFixture](t, "encoders.json") {
		checkStates(t, Path(model), want, 5e-6)
	}
}

func TestARealDistilBERTAndALBERTMatchPyTorch(t *testing.T) {
	for _, file := range []string{"hub-distilbert.json", "hub-albert.json"} {
		t.Run(file, func(t *testing.T) {
			want := JSON[encoderFixture](t, file)
			NeedHub(t, want.Name)
			checkStates(t, want.Name, want, 1e-4)
		})
	}
}

func TestGradientsOfSharedLayersWithDropoutMatchFiniteDifferences(t *testing.T) {
	checkSlopes(t, "tiny-albert")
	checkPieces(t, "tiny-albert-groups")
}

func TestLayersThatShareWeightsFreezeOnlyTogether(t *testing.T) {
	for model, want := range map[string]string{
		"tiny-albert":        "3 layers share their weights, so freeze none or all 3, and not 2",
		"tiny-albert-groups": "in groups of 4, so freeze a multiple of that, and not 2",
	} {
		r := named(t, model, fp32(1))
		s := settings()
		s.FrozenLayers = 2
		Fails(t, r.Fit(t.Context(), r.examples, s, func(int, float64) error { return nil }), want)
	}
}

func TestTheMemoryEstimateCountsSharedWeightsOnce(t *testing.T) {
	r := named(t, "tiny-albert-groups", fp32(1))
	s := settings()
	s.FrozenLayers = 4
	Check(t, r.prepare(s))
	size := batching.Size(r.size)
	info := r.device.Info()
	estimated := size.TrainingBytes(info, batching.Tuning{FrozenLayers: 4}, 0, 0) -
		size.TrainingBytes(info, batching.Tuning{FrozenLayers: 8}, 0, 0)
	size.Repeats = 0
	unshared := size.TrainingBytes(info, batching.Tuning{FrozenLayers: 4}, 0, 0) -
		size.TrainingBytes(info, batching.Tuning{FrozenLayers: 8}, 0, 0)
	// The upper group has two layers' weights, each with a gradient and two moments, and applies them twice.
	Equal(t, "bytes that sharing saves", unshared-estimated, int64(2*size.LayerWeights*3*4))
}

func TestCUDAAgreesWithTheCPUOnDistilBERTAndALBERT(t *testing.T) {
	s := settings()
	s.LearningRate = 3e-3
	adapted := s
	adapted.LoRARank = 2
	for p, tolerance := range map[compute.Precision]float64{compute.FP32: 1e-5, compute.BF16: 0.01} {
		for _, model := range []string{"tiny-distilbert", "tiny-albert"} {
			device := named(t, model, gpu(t, p))
			host := named(t, model, fp32(0))
			device.checkLogits(JSON[Expected](t, model, "expected.json"), tolerance)
			device.examples = device.examples[:2]
			host.examples = host.examples[:2]
			for _, s := range []Settings{s, adapted} {
				near(t, model+" in "+string(p), device.fit(s), host.fit(s), tolerance, 0)
				near(t, model+" in "+string(p), device.logits(), host.logits(), 0, tolerance)
			}
		}
	}
}

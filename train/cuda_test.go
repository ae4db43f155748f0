package train

import (
	"context"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda"
	"runexp/internal/nn/batching"
	. "runexp/internal/testenv"
	"runexp/models"
)

func gpu(t *testing.T, p compute.Precision) *cuda.Device {
	NeedCUDA(t)
	return Must(Must(cuda.Find())(t).Open(0, p))(t)
}

func TestCUDAAgreesWithTheCPUOver20StepsWithDropout(t *testing.T) {
	s := settings()
	s.Epochs, s.Window = 20, 3
	for p, tolerance := range map[compute.Precision]float64{compute.FP32: 1e-5, compute.BF16: 0.01} {
		device, host := tiny(t, gpu(t, p)), tiny(t, fp32(0))
		device.examples = device.examples[:3]
		host.examples = host.examples[:3]
		losses := device.fit(s)
		near(t, string(p), losses, host.fit(s), tolerance, 0)
		s := s
		s.Epochs = 2
		s.Schedule = "constant"
		Equal(t, "the same run twice", device.fit(s), device.fit(s))
	}
}

func TestCUDAAgreesWithTheCPUOnDeBERTaAndEveryOption(t *testing.T) {
	s := settings()
	s.Epochs = 4
	s.LearningRate = 3e-3
	for p, tolerance := range map[compute.Precision]float64{compute.FP32: 1e-5, compute.BF16: 0.01} {
		device := named(t, "tiny-deberta", gpu(t, p))
		host := named(t, "tiny-deberta", fp32(0))
		device.examples = device.examples[:4]
		host.examples = host.examples[:4]
		for _, s := range []Settings{s, withEveryOption(s)} {
			near(t, string(p), device.fit(s), host.fit(s), tolerance, 0)
			near(t, string(p), device.logits(), host.logits(), 0, tolerance)
		}
	}
}

// A gradient that an update left behind would show in the next window. Here a window has several batches, the
// layers share their weights or project the distances too, and one window is interrupted.
func TestCUDAWindowsInPiecesAgreeWithTheCPUAndResumeWithTheSameBits(t *testing.T) {
	s := settings()
	s.Epochs = 2
	s.Window = 2
	s.LearningRate = 3e-3
	adapted := s
	adapted.LoRARank = 2
	for model, s := range map[string]Settings{"tiny-albert": s, "tiny-deberta": s, "tiny-roberta": adapted} {
		t.Run(model, func(t *testing.T) {
			device := named(t, model, gpu(t, compute.FP32))
			host := named(t, model, fp32(0))
			device.examples = device.examples[:4]
			host.examples = host.examples[:4]
			device.capacity = 0
			for _, e := range device.examples {
				device.capacity = max(device.capacity, len(e.Tokens))
			}
			batches := 0
			device.Progress = func(float64) { batches++ }
			near(t, "losses", device.fit(s), host.fit(s), 1e-5, 0)
			if windows := 4; batches <= windows {
				t.Fatalf("%d windows took only %d batches", windows, batches)
			}
			want := device.weights()
			near(t, "logits", device.logits(), host.logits(), 0, 1e-5)

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			batches = 0
			device.Progress = func(float64) {
				batches++
				if batches == 3 {
					cancel()
				}
			}
			ignore := func(int, float64) error { return nil }
			Check(t, device.Reset(s.Seed))
			Fails(t, device.Fit(ctx, device.examples, s, ignore), "canceled")
			Check(t, device.Resume(t.Context(), device.examples, s, ignore))
			Equal(t, "the same weights after an interruption", slices.Equal(device.weights(), want), true)
		})
	}
}

func TestCUDALogitsMatchPyTorch(t *testing.T) {
	eachFamily(t, func(t *testing.T, model string) {
		named(t, model, gpu(t, compute.FP32)).checkLogits(JSON[Expected](t, model, "expected.json"), 2e-6)
	})
}

func TestCUDADoesNotWaitInsideAStep(t *testing.T) {
	d := gpu(t, compute.Auto)
	s := settings()
	r := tiny(t, d)
	s.Epochs, s.Window = 1, 1
	r.MeasureNorms = true
	r.fit(s)
	before := d.Waits
	r.fit(s)
	Equal(t, "waits for a reset and 10 steps, whose losses and norms are read once", d.Waits-before, 1)
}

func TestCUDADivergenceIsSeenInBF16(t *testing.T) {
	r := tiny(t, gpu(t, compute.Auto))
	s := settings()
	s.LearningRate = 1e30
	Fails(t, r.Fit(t.Context(), r.examples, s, func(int, float64) error { return nil }), "diverged")
}

// A card is the CPU, with the size of a GPU's memory.
type card struct {
	compute.Device
	memory     int64
	used, peak int64
	batches    []int // the tokens of each
}

func (c *card) Info() compute.Info {
	info := c.Device.Info()
	info.Memory = c.memory
	return info
}

func (c *card) Alloc(t compute.Type, n int) (compute.Buffer, error) {
	c.used += 4 * int64(n)
	c.peak = max(c.peak, c.used)
	return c.Device.Alloc(t, n)
}

func (c *card) Free(b compute.Buffer) {
	c.used -= 4 * int64(b.Len)
	c.Device.Free(b)
}

func (c *card) Load(b *compute.Batch) {
	c.batches = append(c.batches, b.Tokens())
	c.Device.Load(b)
}

func TestWeightsAreHeldWhileThereIsRoom(t *testing.T) {
	Equal(t, "room on a CPU", tiny(t, fp32(1)).Hold("a"), false)
	r := tiny(t, &card{Device: fp32(1), memory: 16 << 30})
	start := r.weights()
	r.fit(settings())
	trained := r.weights()
	Equal(t, "held", r.Hold("a"), true)
	Check(t, r.Reset(1))
	Equal(t, "start", slices.Equal(r.weights(), start), true)
	Equal(t, "recalled", r.Recall("a") && slices.Equal(r.weights(), trained), true)
	r.Release("a")
	Equal(t, "released", r.Recall("a"), false)
}

func TestMemoryFollowsTheLargestWindowAndNotTheCard(t *testing.T) {
	c := &card{Device: fp32(1), memory: 80 << 30}
	r := tiny(t, c)
	r.examples = slices.Repeat(r.examples, 8)
	s := settings()
	s.Epochs = 2
	s.Window = 32
	s.Average = 1
	r.fit(s)

	var lengths []int
	total := 0
	for _, e := range r.examples {
		lengths = append(lengths, len(e.Tokens))
		total += len(e.Tokens)
	}
	window := batching.Schedule{Seed: s.Seed, Epochs: s.Epochs, Window: s.Window}.LargestWindow(lengths)
	Equal(t, "the largest batch", slices.Max(c.batches), window)
	Equal(t, "batches, one for each window", len(c.batches), 2*3)

	Must(r.Predict(t.Context(), r.examples))(t)
	expected := batching.Size(r.size).TrainingBytes(c.Info(), batching.Tuning{Averaged: true}, window, total)
	// The two graphs' shared buffers weigh more in 2 narrow layers than in 24 wide ones.
	if c.peak > expected*4/3 || c.peak < expected*3/4 {
		t.Errorf("the trainer took %d bytes, and should take about %d", c.peak, expected)
	}
}

func TestAGraphThatGrowsGivesTheSameBits(t *testing.T) {
	for _, model := range []string{"tiny-roberta", "tiny-deberta"} {
		s := withEveryOption(settings())
		s.Epochs = 2
		s.Window = 3
		growing := named(t, model, fp32(1))
		grown := named(t, model, fp32(1))
		whole := s
		whole.Window = len(grown.examples)
		grown.fit(whole)
		Equal(t, "losses", growing.fit(s), grown.fit(s))
		Equal(t, "weights", slices.Equal(growing.weights(), grown.weights()), true)
	}
}

func TestRobertaLargeFitsA16GBCard(t *testing.T) {
	large := models.Size{
		Layers:         24,
		Hidden:         1024,
		Wide:           4096,
		LayerWeights:   12 * 1024 * 1024,
		LayerWidth:     16 * 1024,
		Parameters:     355_400_000,
		WordParameters: 51_500_000,
		MaxTokens:      512,
	}
	for p, size := range map[compute.Precision]int{compute.FP32: 4, compute.BF16: 2} {
		info := compute.Info{Precision: p, ActivationSize: size, Memory: 15_000 << 20} // what a T4 shows
		tokens := batching.Size(large).Capacity(info, false)
		bytes := batching.Size(large).TrainingBytes(info, batching.Tuning{}, tokens, tokens)
		if tokens < 32*100 || bytes > info.Memory-batching.Reserve {
			t.Errorf("%s: pieces of %d tokens take %d MB", p, tokens, bytes>>20)
		}
	}
}

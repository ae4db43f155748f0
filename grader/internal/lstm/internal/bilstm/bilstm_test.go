package bilstm

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

// fixture is what tools/lstm_fixtures.py saw in PyTorch.
type fixture struct {
	Examples []Example
	Rates    []float64
	Cases    []struct {
		Config                  Config
		Weights, Gradients      map[string][]float32
		Logits, Losses, Trained []float32
	}
}

func near(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	within := func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }
	if !slices.EqualFunc(got, want, within) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func open(t *testing.T, c Config) *Network {
	n := Must(New(c, 1))(t)
	t.Cleanup(n.Close)
	return n
}

func TestOutputsGradientsAndUpdatesMatchPyTorch(t *testing.T) {
	f := JSON[fixture](t, "lstm.json")
	Equal(t, "cases", len(f.Cases), 8)
	for _, c := range f.Cases {
		t.Run(fmt.Sprintf("%+v", c.Config), func(t *testing.T) {
			n := open(t, c.Config)
			Equal(t, "parameters", len(n.params.List), len(c.Weights))
			for _, p := range n.params.List {
				n.host.device.Write(n.params.On(p).Value, c.Weights[p.Names[0]])
			}
			near(t, "logits", slices.Concat(Must(n.Predict(f.Examples))(t)...), c.Logits, 2e-6)

			Must(n.accumulate(f.Examples, Step{}))(t)
			for _, p := range n.params.List {
				near(t, p.Names[0], n.training.Param(p).Grad.Host, c.Gradients[p.Names[0]], 5e-6)
			}
			n.host.device.Zero(n.learning.Grad)

			var losses []float32
			for i, rate := range f.Rates {
				update := compute.AdamW{Step: i + 1, Rate: rate, Beta1: 0.9, Beta2: 0.999, Eps: 1e-8, Decay: 0.01, MaxNorm: 1}
				loss, _, err := n.Train(f.Examples, Step{AdamW: update})
				Check(t, err)
				losses = append(losses, float32(loss))
			}
			near(t, "losses", losses, c.Losses, 1e-5)
			near(t, "trained logits", slices.Concat(Must(n.Predict(f.Examples))(t)...), c.Trained, 1e-5)
		})
	}
}

func randomExamples(count, width int, size float64) []Example {
	random := rng.New(1, "examples")
	text := func() Text {
		vectors := make(Text, 1+random.IntN(40))
		for t := range vectors {
			for range width {
				vectors[t] = append(vectors[t], float32(size*random.NormFloat64()))
			}
		}
		return vectors
	}
	examples := make([]Example, count)
	for i := range examples {
		examples[i] = Example{Answer: text(), Reference: text(), Target: float32(i % 3), Weight: 1}
	}
	return examples
}

func TestAnExampleGivesTheSameBitsInAnyBatch(t *testing.T) {
	n := open(t, Config{Width: 50, Hidden: 21, Outputs: 3, Siamese: true, Attention: true})
	for _, size := range []float64{1, 1e4} { // the second saturates every gate
		examples := randomExamples(300, 50, size)
		together := Must(n.Predict(examples))(t)
		for i := 0; i < len(examples); i += 13 {
			Equal(t, "alone", Must(n.Predict(examples[i : i+1]))(t)[0], together[i])
		}
	}
}

// PyTorch cannot draw our masks, and the fixture is narrower than a vector register. So this compares each
// parameter's gradient with the loss's slope along it, in a wider network with dropout.
func TestGradientsWithDropoutMatchFiniteDifferences(t *testing.T) {
	n := open(t, Config{Width: 50, Hidden: 37, Outputs: 3, Siamese: true, Attention: true})
	step := Step{AdamW: compute.AdamW{Step: 1}, Dropout: 0.3, Seed: 1}
	examples := randomExamples(5, 50, 1)
	for _, p := range n.params.List {
		n.host.device.Zero(n.learning.Grad)
		Must(n.accumulate(examples, step))(t)
		gradient := slices.Clone(n.training.Param(p).Grad.Host)
		length := math.Sqrt(float64(n.host.kernels.Dot(gradient, gradient)))
		start := slices.Clone(n.params.On(p).Value.Host)
		lossAt := func(distance float64) float64 {
			moved := slices.Clone(start)
			n.host.kernels.Axpy(moved, gradient, float32(distance/length))
			n.host.device.Write(n.params.On(p).Value, moved)
			return Must(n.accumulate(examples, step))(t)
		}
		const distance = 0.01
		slope := (lossAt(distance) - lossAt(-distance)) / (2 * distance)
		near(t, p.Names[0], []float32{float32(length)}, []float32{float32(slope)}, 0.02*length)
		lossAt(0)
	}
}

package train

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/lists"
	"runexp/internal/nn"
	. "runexp/internal/testenv"
	"runexp/models"
)

func settings() Settings {
	return Settings{
		Seed:         1,
		Epochs:       3,
		Window:       4,
		LearningRate: 1e-3,
		Schedule:     "linear",
		Beta1:        0.9,
		Beta2:        0.999,
		Epsilon:      1e-8,
		MaxGradNorm:  1,
	}
}

func template() models.Template {
	return models.Template{
		Premise:    []string{"question", "answer"},
		Hypothesis: []string{"reference"},
		Separator:  " ",
		MaxTokens:  512,
	}
}

// A rig is a trainer with a fixture's examples.
type rig struct {
	*Trainer
	t          *testing.T
	checkpoint *models.Checkpoint
	input      models.Template
	examples   []models.Example
}

func newRig(t *testing.T, model string, want Expected, d compute.Device) *rig {
	t.Cleanup(d.Close)
	c := Must(models.Open(t.Context(), models.Source{Name: model}))(t)
	input := template()
	if want.Words != nil {
		c = Must(c.For(models.Task{Labels: []string{"correct", "contradictory", "incorrect"}, Words: want.Words}))(t)
		input.Prompt = want.Prompt
	}
	r := &rig{Trainer: Must(New(t.Context(), c, d))(t), t: t, checkpoint: c, input: input}
	t.Cleanup(r.Close)
	Check(t, r.Reset(1))
	for _, e := range want.Examples {
		texts := models.Texts{Question: e.Question, Answer: e.Answer, Reference: e.Reference}
		r.examples = append(r.examples, Must(c.Encode(input, texts, e.Label))(t))
	}
	return r
}

func fp32(threads int) compute.Device {
	return cpu.Open(cpu.Options{Precision: compute.FP32, Threads: threads})
}

func tiny(t *testing.T, d compute.Device) *rig { return named(t, "tiny-roberta", d) }

func named(t *testing.T, model string, d compute.Device) *rig {
	return newRig(t, Path(model), JSON[Expected](t, model, "expected.json"), d)
}

// export writes the current weights as a grader.
func (r *rig) export() (dir string) {
	dir = r.t.TempDir()
	Check(r.t, r.Export(dir))
	Check(r.t, models.Metadata{Template: r.input, Labels: r.checkpoint.Labels, Words: r.checkpoint.Words}.Write(dir))
	return dir
}

// families has a model for each kind of attention.
func families() []string { return []string{"tiny-roberta", "tiny-deberta"} }

func eachFamily(t *testing.T, test func(t *testing.T, model string)) {
	for _, model := range families() {
		t.Run(model, func(t *testing.T) { test(t, model) })
	}
}

func withEveryOption(s Settings) Settings {
	s.LoRARank = 2
	s.FrozenLayers = 1
	s.Balanced = true
	s.Average = 0.6
	return s
}

func (r *rig) read(b compute.Buffer) []float32 {
	values := make([]float32, b.Len)
	Check(r.t, r.device.Read(values, b))
	return values
}

func (r *rig) weights() []float32 { return r.read(r.model.Params().Value) }

// gradient returns the loss and the gradient of one window of all the examples.
func (r *rig) gradient(s Settings) (float64, []float32) {
	Check(r.t, r.prepare(s))
	Check(r.t, r.accumulate(r.t.Context(), r.examples, lists.UpTo(len(r.examples)), 7, r.readings.Slice(0, 1)))
	return float64(r.read(r.readings)[0]), r.read(r.learning.Grad)
}

func (r *rig) fit(s Settings) (losses []float64) {
	Check(r.t, r.Reset(s.Seed))
	Check(r.t, r.Fit(r.t.Context(), r.examples, s, func(_ int, loss float64) error {
		losses = append(losses, loss)
		return nil
	}))
	return losses
}

func near[A, B float32 | float64](t *testing.T, name string, got []A, want []B, relative, absolute float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", name, len(got), len(want))
	}
	for i, w := range want {
		if off := math.Abs(float64(got[i]) - float64(w)); off > relative*math.Abs(float64(w))+absolute || math.IsNaN(off) {
			t.Errorf("%s[%d] = %g, want %g", name, i, got[i], w)
			return
		}
	}
}

// The slope of the loss along the gradient must be the gradient's length, for
// each parameter. gorgonia.Dropout fails this by a factor of 9.
func TestDropoutGradientMatchesFiniteDifferences(t *testing.T) { eachFamily(t, checkSlopes) }

func checkSlopes(t *testing.T, model string) {
	r := named(t, model, fp32(2))
	s := settings()
	s.Dropout = new(0.0)
	plain, _ := r.gradient(s)
	s.Dropout = new(0.3)
	loss, grad := r.gradient(s)
	if loss == plain {
		t.Fatal("dropout did not change the loss")
	}
	start := r.weights()
	for _, p := range r.model.Params().List {
		if p.Kind == nn.Fixed {
			continue
		}
		var squares float64
		for _, g := range grad[p.Offset:][:p.Len()] {
			squares += float64(g * g)
		}
		if squares == 0 { // the queries of T5's decoder have only one key; PyTorch's fixture shows which are 0
			continue
		}
		const h = 0.01
		lossAt := func(step float64) float64 {
			moved := slices.Clone(start)
			for i := p.Offset; i < p.Offset+p.Len(); i++ {
				moved[i] += grad[i] * float32(step/math.Sqrt(squares))
			}
			r.device.Write(r.model.Params().Value, moved)
			loss, _ := r.gradient(s)
			return loss
		}
		near(t, p.Names[0], []float64{(lossAt(h) - lossAt(-h)) / (2 * h)}, []float64{math.Sqrt(squares)}, 0.01, 2e-5)
	}
}

// A spy keeps the gradient of each update, and counts calls.
type spy struct {
	compute.Device
	gradients     [][]float32
	loads, allocs int
}

func (s *spy) Load(b *compute.Batch) { s.loads++; s.Device.Load(b) }

func (s *spy) Alloc(t compute.Type, n int) (compute.Buffer, error) {
	s.allocs++
	return s.Device.Alloc(t, n)
}

func (s *spy) AdamW(op compute.AdamW) {
	s.gradients = append(s.gradients, slices.Clone(op.Grad.Host))
	s.Device.AdamW(op)
}

func TestAWindowInPiecesGivesTheWholeWindowsGradient(t *testing.T) { eachFamily(t, checkPieces) }

func checkPieces(t *testing.T, model string) {
	s := settings() // 10 examples make windows of 4, 4 and 2, with the checkpoint's dropout
	s.Epochs = 1
	s.LearningRate = 0
	s.Balanced = true
	whole := &spy{Device: fp32(2)}
	split := &spy{Device: fp32(2)}
	want := named(t, model, whole).fit(s)
	r := named(t, model, split)
	r.capacity = len(
		slices.MaxFunc(r.examples, func(a, b models.Example) int { return len(a.Tokens) - len(b.Tokens) }).Tokens,
	)
	near(t, "loss", r.fit(s), want, 1e-6, 0)
	if split.loads < whole.loads*8/3 {
		t.Fatalf("the windows took %d and %d pieces", whole.loads, split.loads)
	}
	for i := range 3 {
		near(t, "gradient", split.gradients[i], whole.gradients[i], 1e-4, 1e-6)
	}
}

func TestAShortLastWindowIsTheMeanOfItsOwnExamples(t *testing.T) {
	s := settings()
	d := &spy{Device: fp32(2)}
	s.Epochs = 1
	s.LearningRate = 0
	s.Dropout = new(0.0)
	r := tiny(t, d)
	r.fit(s)
	mean := make([]float32, len(d.gradients[0]))
	for i := range mean {
		mean[i] = (4*d.gradients[0][i] + 4*d.gradients[1][i] + 2*d.gradients[2][i]) / 10
	}
	_, want := r.gradient(s)
	near(t, "gradient", mean, want, 1e-4, 1e-6)
}

func TestARunDependsOnNeitherThreadsNorEarlierRuns(t *testing.T) {
	fresh := tiny(t, fp32(1))
	start := fresh.weights()
	losses := fresh.fit(settings())
	if slices.Equal(fresh.weights(), start) {
		t.Fatal("the weights did not change") // as with gorgonia.AdamW
	}
	used := tiny(t, fp32(5))
	other := settings()
	other.Seed = 2
	other.WeightDecay = 0.1
	other.Dropout = new(0.5)
	used.fit(other)
	used.fit(withEveryOption(other))
	Must(used.Predict(t.Context(), used.examples))(t)
	if !slices.Equal(used.fit(settings()), losses) || !slices.Equal(used.weights(), fresh.weights()) {
		t.Error("the same run gave other bits")
	}
	other = settings()
	other.Seed = 2
	if slices.Equal(used.fit(other), losses) {
		t.Error("another seed gave the same losses")
	}
}

// unskipped updates every element.
type unskipped struct{ compute.Device }

func (u unskipped) AdamW(op compute.AdamW) {
	op.Live = []compute.Span{{Hi: op.Grad.Len}}
	u.Device.AdamW(op)
}

func TestSkippingUnusedWordsIsExact(t *testing.T) {
	skipping := tiny(t, fp32(2))
	full := tiny(t, unskipped{fp32(2)})
	s := settings()
	s.MaxGradNorm = 0 // whose sum would have another order
	skipping.fit(s)
	full.fit(s)
	if words := skipping.model.Params().List[0]; words.Kind != nn.Words ||
		len(skipping.liveSpans(skipping.examples, s)) > words.Rows/2 {
		t.Fatal("nothing was skipped")
	}
	if !slices.Equal(skipping.weights(), full.weights()) {
		t.Error("skipping changed the weights")
	}
}

func TestOnlyTheFirstRunAllocates(t *testing.T) {
	d := &spy{Device: fp32(2)}
	r := tiny(t, d)
	r.fit(settings())
	before := d.allocs
	r.fit(settings())
	if d.allocs != before {
		t.Errorf("a later run made %d allocations", d.allocs-before)
	}
}

func TestFitEnds(t *testing.T) {
	r := tiny(t, fp32(2))
	s := settings()
	epochs := 0
	Check(t, r.Fit(t.Context(), r.examples, s, func(int, float64) error { epochs++; return Stop }))
	if epochs != 1 {
		t.Errorf("Stop ended the training after %d epochs", epochs)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancelAfterAnEpoch := func(int, float64) error {
		cancel()
		return nil
	}
	if err := r.Fit(ctx, r.examples, s, cancelAfterAnEpoch); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled training returned %v", err)
	}
	s.LearningRate = 1e30
	if err := r.Fit(t.Context(), r.examples, s, func(int, float64) error { return nil }); !errors.Is(err, ErrDiverged) {
		t.Errorf("a huge rate returned %v", err)
	}
	if got, want := r.fit(settings()), tiny(t, fp32(2)).fit(settings()); !slices.Equal(got, want) {
		t.Errorf("after a diverged run the losses are %v, want %v", got, want)
	}
}

func TestSnapshots(t *testing.T) {
	r := tiny(t, fp32(2))
	path := filepath.Join(t.TempDir(), "weights")
	r.fit(settings())
	want := r.weights()
	Check(t, errors.Join(r.Save(path), r.Reset(1), r.Restore(path)))
	if !slices.Equal(r.weights(), want) {
		t.Error("the restored weights differ")
	}
	good := Must(os.ReadFile(path))(t)
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	for _, bad := range [][]byte{good[:len(good)-1], flipped, nil} {
		if r.Restore(Write(t, path, string(bad))) == nil {
			t.Errorf("a damaged snapshot of %d bytes was restored", len(bad))
		}
	}
}

// tensor.SoftMax gives NaN here.
func TestLargeLogitsGiveFiniteProbabilities(t *testing.T) {
	l := Logits{200, 0}
	near(t, "log p", []float64{l.logProbability(0), l.logProbability(1)}, []float64{0, -200}, 0, 1e-12)
}

func TestSchedules(t *testing.T) {
	for schedule, want := range map[string][]float64{
		"linear":   {0, 0.5, 1, 0.75, 0.5, 0.25},
		"constant": {0, 0.5, 1, 1, 1, 1},
		"cosine":   {0, 0.5, 1, 0.853553, 0.5, 0.146447},
	} {
		var got []float64
		for done := range 6 {
			got = append(got, Settings{LearningRate: 1, Schedule: schedule, Warmup: 0.3}.rate(done, 6))
		}
		near(t, schedule, got, want, 0, 1e-6)
	}
}

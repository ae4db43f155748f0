package train

import (
	"math"
	"testing"

	. "runexp/internal/testenv"
)

// watch makes a rig keep its updates, and the mean losses that come with them.
func (r *rig) watch() (updates *[]Update, means *[]float64) {
	updates, means = new([]Update), new([]float64)
	r.MeasureNorms = true
	r.Updated = func(latest []Update, meanLoss float64) {
		*updates = append(*updates, latest...)
		*means = append(*means, meanLoss)
	}
	return updates, means
}

func TestAnUpdateHasPyTorchsLossAndGradientNorm(t *testing.T) {
	var squares float64
	for _, g := range pytorchGradient(t, Path("tiny-roberta"), Expected{}) {
		squares += float64(g) * float64(g)
	}
	want := []float64{JSON[Expected](t, "tiny-roberta", "expected.json").Losses[0], math.Sqrt(squares)}
	for _, limit := range []float64{0, 1e-3} {
		r := tiny(t, fp32(0))
		updates, _ := r.watch()
		s := settings()
		s.Window = len(r.examples)
		s.Dropout = new(0.0)
		s.MaxGradNorm = limit
		r.fit(s)
		first := (*updates)[0]
		near(t, "loss and norm", []float64{first.Loss, first.GradNorm}, want, 1e-4, 0)
	}
}

func TestWatchingGivesEveryStepAndChangesNoBit(t *testing.T) {
	s := settings()
	s.MaxGradNorm = 0
	plain, watched := tiny(t, fp32(0)), tiny(t, fp32(0))
	updates, means := watched.watch()
	losses := watched.fit(s)
	Equal(t, "losses", losses, plain.fit(s))
	Equal(t, "weights", watched.weights(), plain.weights())
	Equal(t, "mean losses", *means, losses)
	Equal(t, "updates, for 10 examples", len(*updates), 9)
	for i, u := range *updates {
		Equal(t, "step", u.Step, i+1)
		near(t, "rate", []float64{u.Rate}, []float64{1e-3 * float64(9-i) / 9}, 1e-12, 0)
	}
}

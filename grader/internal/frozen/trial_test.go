package frozen

import (
	"math"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	. "runexp/internal/testenv"
	"runexp/models"
	"runexp/train"
)

func TestInt8MustStayNearTheExactVectors(t *testing.T) {
	want := [][]float32{{100, 1}, {100, -1}} // what all have in common does not count
	for moved, near := range map[float32]bool{0: true, 0.1: true, 0.2: false, float32(math.NaN()): false} {
		Equal(t, "near", isNear([][]float32{{100 + moved, 1}, {100, -1}}, want), near)
	}
}

func TestTheUsualModelIsReadInInt8AndCachedApart(t *testing.T) {
	const name = "cross-encoder/nli-MiniLM2-L6-H768"
	NeedHub(t, name)
	checkpoint := Must(models.Open(t.Context(), models.Source{Name: name}))(t)
	device := cpu.Open(cpu.Options{Precision: compute.FP32})
	defer device.Close()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	texts := models.Texts{Question: "Why is the bulb off?", Answer: "The circuit is open.", Reference: "There is a gap."}
	read := func(p train.Precision, inInt8 bool) float32 {
		n := Must(NewNLI(checkpoint, Host{Device: func() compute.Device { return device }, Precision: p, Note: t.Logf}))(t)
		readings := Must(n.Read(t.Context(), []Pair{{Texts: texts, MaxTokens: 512}}))(t)
		Equal(t, string(p)+" is int8", n.InInt8(), inInt8)
		return readings[0].Entailment
	}
	read(train.Auto, device.Info().FastInt8)
	if moved := math.Abs(float64(read(train.Int8, true) - read(train.Exact, false))); moved == 0 || moved > 0.3 {
		t.Errorf("int8 moves a logit by %g", moved)
	}
}

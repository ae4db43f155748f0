package devices

import (
	"math"
	"strings"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	. "runexp/internal/testenv"
)

func TestNames(t *testing.T) {
	for name, card := range map[string]int{"auto": -1, "cpu": -1, "cuda": 0, "cuda:0": 0, "cuda:12": 12} {
		Equal(t, name, Must(parse(name))(t), card)
	}
	for _, name := range []string{"", "gpu", "CPU", "3", "cuda:", "cuda:-1", "cuda:x", "cuda:65536"} {
		Fails(t, Valid(name), "must be auto, cpu, cuda or cuda:N")
	}
}

func TestTheCPUOpensInEachPrecisionAndAgreesWithTheReference(t *testing.T) {
	for _, precision := range []compute.Precision{compute.FP32, compute.BF16} {
		d := Must(Open("cpu", precision, t.Errorf))(t)
		Equal(t, "precision", d.Info().Precision, precision)
		Equal(t, "other devices", len(Others("auto", d)), 0)
		Check(t, Err(Compare(d, 2)))
		d.Close()
	}
}

func TestAMissingCardIsAnErrorAndNotTheCPU(t *testing.T) {
	Fails(t, Err(Open("cuda:999", compute.Auto, t.Errorf)), "--device cuda:999")
}

// A wrongLoss is a device that scales the loss and its gradient.
type wrongLoss struct {
	compute.Device
	factor float32
}

func (d wrongLoss) Loss(op compute.Loss) {
	op.Scale *= d.factor
	d.Device.Loss(op)
}

func TestCompareNoticesADeviceThatComputesWrongly(t *testing.T) {
	d := cpu.Open(cpu.Options{Precision: compute.FP32})
	defer d.Close()
	diff, err := Compare(wrongLoss{d, 1.01}, 1)
	Fails(t, err, "differs from the CPU's")
	if math.Abs(diff.Loss-0.01) > 1e-4 || math.Abs(diff.Gradient-0.01) > 1e-4 {
		t.Errorf("%s, want 1%% for both", diff)
	}
	Fails(t, Err(Compare(wrongLoss{d, float32(math.NaN())}, 1)), "NaN")
}

// A wrongRotation is a device that turns the wrong way.
type wrongRotation struct{ compute.Device }

func (d wrongRotation) Rotate(op compute.Rotate) {
	op.Back = !op.Back
	d.Device.Rotate(op)
}

func TestCompareNamesAWrongOperationThatTheEncoderDoesNotUse(t *testing.T) {
	d := cpu.Open(cpu.Options{Precision: compute.FP32})
	defer d.Close()
	Fails(t, Err(Compare(wrongRotation{d}, 1)), "its rotation differs from the CPU's")
}

func TestListDescribesTheCPUAndSaysWhatItFoundOfCUDA(t *testing.T) {
	var out strings.Builder
	Equal(t, "ok", List(&out, 0), true)
	Has(t, out.String(), "cpu: ", "; auto is ", "\ncuda:")
}

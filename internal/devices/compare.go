package devices

import (
	"fmt"
	"math"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu"
	"runexp/internal/compute/cpu/simd"
)

// A Difference is relative to the reference.
type Difference struct {
	Loss      float64 // the largest of any step
	Gradient  float64 // the largest of any parameter's first gradient, by length
	Operation float64 // the largest of any probe's outputs, by length
}

func (d Difference) String() string {
	return fmt.Sprintf("losses within %.1e, gradients within %.1e, other operations within %.1e",
		d.Loss, d.Gradient, d.Operation)
}

// Compare trains a small random encoder, with dropout on, on d and in float32 on
// the CPU, and then runs on both the operations that only other models use.
// A CPU is compared with its plain Go kernels.
func Compare(d compute.Device, steps int) (diff Difference, err error) {
	options := cpu.Options{Precision: compute.FP32}
	if d.Info().Kind == "cpu" {
		kernels := simd.Available()
		options.Kernels = kernels[len(kernels)-1]
	}
	reference := cpu.Open(options)
	defer reference.Close()
	got, err := runTrial(d, steps)
	if err != nil {
		return Difference{}, err
	}
	want, err := runTrial(reference, steps)
	if err != nil {
		return Difference{}, err
	}

	diff = difference(got, want)
	limit := 1e-3
	if d.Info().Precision == compute.BF16 {
		limit = 0.05
	}
	agrees := diff.Loss <= limit && diff.Gradient <= limit // false for NaN
	if !agrees {
		return diff, fmt.Errorf("its training differs from the CPU's by more than %g "+
			"(only losses within %.1e, gradients within %.1e); please report this", limit, diff.Loss, diff.Gradient)
	}
	diff.Operation, err = compareProbes(d, reference, limit)
	return diff, err
}

// compareProbes returns the largest difference of any output, and an error if one is over the limit.
func compareProbes(d, reference compute.Device, limit float64) (largest float64, err error) {
	got, err := runProbes(d)
	if err != nil {
		return 0, err
	}
	want, err := runProbes(reference)
	if err != nil {
		return 0, err
	}
	for i, r := range want {
		for j, output := range r.outputs {
			largest = max(largest, distance(got[i].outputs[j], output))
		}
		if largest > limit || math.IsNaN(largest) {
			return largest, fmt.Errorf("its %s differs from the CPU's by %.1e, which is more than %g; please report this",
				r.name, largest, limit)
		}
	}
	return largest, nil
}

// distance returns the length of got − want, relative to that of want.
func distance(got, want []float32) float64 {
	var apart, length float64
	for i := range want {
		apart = math.Hypot(apart, float64(got[i]-want[i]))
		length = math.Hypot(length, float64(want[i]))
	}
	return apart / length
}

func difference(got, want *trial) Difference {
	var diff Difference
	for i, loss := range want.losses {
		diff.Loss = max(diff.Loss, math.Abs(float64(got.losses[i]/loss-1)))
	}
	for _, p := range want.params.List {
		lo, hi := p.Offset, p.Offset+p.Len()
		diff.Gradient = max(diff.Gradient, distance(got.gradient[lo:hi], want.gradient[lo:hi]))
	}
	return diff
}

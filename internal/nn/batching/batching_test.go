package batching

import (
	"testing"

	"runexp/internal/compute"
	. "runexp/internal/testenv"
)

var robertaLarge = Size{
	Layers:         24,
	Hidden:         1024,
	Wide:           4096,
	LayerWeights:   12 * 1024 * 1024,
	LayerWidth:     16 * 1024,
	Heads:          16,
	Parameters:     355_400_000,
	WordParameters: 51_500_000,
	MaxTokens:      512,
}

func bf16Card(megabytes int64) compute.Info {
	return compute.Info{Precision: compute.BF16, ActivationSize: 2, Memory: megabytes << 20}
}

// Another capacity would split windows elsewhere, and so change the bits of stored runs.
func TestCapacityDependsOnTheCardsSizeAlone(t *testing.T) {
	for megabytes, want := range map[int64]int{6_000: 512, 15_000: 8156, 81_000: 16384} {
		info := bf16Card(megabytes)
		Equal(t, "capacity", robertaLarge.Capacity(info, false), want)
		info.Taken = info.Memory / 2
		Equal(t, "beside another process", robertaLarge.Capacity(info, false), want)
	}
}

func TestTrainingBytesFollowTheWindowAndCountTheMean(t *testing.T) {
	const weights, perToken = 18 * 355_400_000, 26 * 16384 * 2
	info := bf16Card(81_000)
	bytes := func(t Tuning, window int) int64 { return robertaLarge.TrainingBytes(info, t, window, 0) }
	Equal(t, "a window of 4000 tokens", bytes(Tuning{}, 4000), int64(weights+4096*perToken))
	Equal(t, "one that is split", bytes(Tuning{}, 50_000), int64(weights+16384*perToken))
	mean := bytes(Tuning{Averaged: true}, 4000) - bytes(Tuning{}, 4000)
	Equal(t, "the mean, in whole megabytes", mean/1e6, int64(1421))
}

func TestTheLargestWindowIsOneThatAnEpochHas(t *testing.T) {
	lengths := []int{1, 2, 4, 8, 16}
	Equal(t, "single examples", Schedule{Epochs: 1, Window: 1}.LargestWindow(lengths), 16)
	Equal(t, "all at once", Schedule{Epochs: 1, Window: 9}.LargestWindow(lengths), 31)
	Equal(t, "pairs, in time the two longest", Schedule{Epochs: 50, Window: 2}.LargestWindow(lengths), 24)
}

package crossencoder

import (
	"strings"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	. "runexp/internal/testenv"
	"runexp/models"
)

// fitsRobertaLarge asks whether windows of 4,000 tokens fit an otherwise idle card.
func fitsRobertaLarge(megabytes int64, tuning batching.Tuning) error {
	size := batching.Size{
		Layers:         24,
		Hidden:         1024,
		Wide:           4096,
		LayerWeights:   12 * 1024 * 1024,
		LayerWidth:     16 * 1024,
		Parameters:     355_400_000,
		WordParameters: 51_500_000,
		MaxTokens:      512,
	}
	info := compute.Info{
		Kind:           "cuda",
		Name:           "the card",
		Precision:      compute.BF16,
		Memory:         megabytes << 20,
		Taken:          400 << 20,
		ActivationSize: 2,
	}
	d := newDemand()
	d.trained[tunedModel{size, tuning}] = 4000
	return d.fits(info)
}

func TestACardThatIsTooSmallIsToldWhatWouldFit(t *testing.T) {
	Fails(t, fitsRobertaLarge(6000, batching.Tuning{}), "needs 7.0 GB, and the card has 5.9 GB free",
		"train.lora_rank = 8, which needs 2.7 GB", "train.freeze_layers = 4, which needs 5.7 GB", "a GPU with 8 GiB")
	Check(t, fitsRobertaLarge(6000, batching.Tuning{LoRARank: 8}))
	Check(t, fitsRobertaLarge(6000, batching.Tuning{FrozenLayers: 4}))
	Check(t, fitsRobertaLarge(8192, batching.Tuning{}))
}

func TestTheMeanOfTheWeightsCountsTowardsACardsMemory(t *testing.T) {
	Fails(t, fitsRobertaLarge(8192, batching.Tuning{Averaged: true}), "train.average = 0, which needs 7.")
}

func TestFreezingIsNotAdvisedWhereAllLayersShareTheirWeights(t *testing.T) {
	info := compute.Info{Kind: "cuda", Precision: compute.BF16, Memory: 8 << 30, Taken: 7 << 30, ActivationSize: 2}
	advisesFreezing := func(groups, repeats int) bool {
		size := batching.Size{
			Layers:       12,
			Hidden:       768,
			Wide:         3072,
			LayerWeights: 12 * 768 * 768,
			LayerWidth:   12 * 1024,
			Parameters:   11_700_000,
			MaxTokens:    512,
			Groups:       groups,
			Repeats:      repeats,
		}
		d := newDemand()
		d.trained[tunedModel{size: size}] = 4000
		return strings.Contains(strings.Join(d.remedies(info), "\n"), "freeze_layers")
	}
	Equal(t, "with one group", advisesFreezing(1, 12), false)
	Equal(t, "with four", advisesFreezing(4, 3), true)
}

func TestTheWeightsInInt8CountTowardsMemory(t *testing.T) {
	size := models.Size{Layers: 2, Hidden: 256, LayerWidth: 4096, Parameters: 1_640_000, WordParameters: 1e6}
	info := compute.Info{Kind: "cpu", Precision: compute.FP32, ActivationSize: 4}
	d := newDemand()
	d.addPrediction(size, 100)
	exact := d.bytes(info)
	d.addInt8(size)
	Equal(t, "further bytes", d.bytes(info)-exact, 720_000)
}

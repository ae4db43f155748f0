package crossencoder

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	"runexp/models"
	"runexp/train"
)

// This file works out a device's memory from the largest batches that the work really has.

// A demand has the tokens of each model's largest batches, before they are split to fit a device.
type demand struct {
	trained   map[tunedModel]int
	predicted map[batching.Size]int
	inInt8    map[batching.Size]int64 // the further bytes of a model that is read so
}

type tunedModel struct {
	size   batching.Size
	tuning batching.Tuning
}

func newDemand() *demand {
	return &demand{trained: map[tunedModel]int{}, predicted: map[batching.Size]int{}, inInt8: map[batching.Size]int64{}}
}

func (d *demand) addPrediction(size models.Size, tokens int) {
	key := batching.Size(size)
	d.predicted[key] = max(d.predicted[key], tokens)
}

func (d *demand) addInt8(size models.Size) {
	key := batching.Size(size)
	d.inInt8[key] = key.Int8Bytes()
}

// addSample takes the runs of one sample, and its examples. An epoch may read the longest form of each.
func (d *demand) addSample(size models.Size, staged bool, runs []grader.PlannedRun, examples []length) {
	longest := make([]int, len(examples))
	for i, l := range examples {
		longest[i] = l.longest
	}
	windows := map[batching.Schedule]int{} // the points of a grid share their windows
	for _, r := range runs {
		s := r.Settings
		if s.Calibrate {
			d.addPrediction(size, sumOf(examples).predicted)
			continue
		}
		schedule := batching.Schedule{Seed: s.Seed, Epochs: s.Epochs, Window: s.Window}
		if _, known := windows[schedule]; !known {
			windows[schedule] = schedule.LargestWindow(longest)
		}
		model := tunedModel{batching.Size(size), tuningOf(s, staged)}
		d.trained[model] = max(d.trained[model], windows[schedule])
	}
}

func tuningOf(s train.Settings, staged bool) batching.Tuning {
	return batching.Tuning{FrozenLayers: s.FrozenLayers, LoRARank: s.LoRARank, Averaged: s.Average > 0, Staged: staged}
}

// bytes returns the most memory that the work takes at any time.
func (d *demand) bytes(info compute.Info) (most int64) {
	for size, tokens := range d.predicted {
		most = max(most, size.PredictionBytes(info, tokens)+d.inInt8[size])
	}
	for model := range d.trained {
		training := model.size.TrainingBytes(info, model.tuning, d.window(model), d.predicted[model.size])
		most = max(most, training+d.inInt8[model.size])
	}
	return most
}

// window returns the largest that a model's graph has room for. Runs share it whether they average or not.
func (d *demand) window(model tunedModel) int {
	twin := model
	twin.tuning.Averaged = !model.tuning.Averaged
	return max(d.trained[model], d.trained[twin])
}

// with returns the demand that there would be if every run's tuning were changed.
func (d *demand) with(change func(*tunedModel)) *demand {
	changed := &demand{trained: map[tunedModel]int{}, predicted: d.predicted, inInt8: d.inInt8}
	for model, tokens := range d.trained {
		change(&model)
		changed.trained[model] = max(changed.trained[model], tokens)
	}
	return changed
}

// withScratch adds a little to a model's memory, for the kernels' scratch and the driver's rounding.
func withScratch(bytes int64) int64 { return bytes + bytes/32 }

// fits returns an error that says what would fit, unless the work fits in a device's free memory.
func (d *demand) fits(info compute.Info) error {
	free := info.Memory - info.Taken
	needed := withScratch(d.bytes(info))
	if info.Kind == "cpu" || needed <= free {
		return nil
	}
	return fmt.Errorf("%w: the work needs %s, and %s has %s free.\nAny of these would fit:\n  %s",
		grader.ErrTooLarge, inUnits(needed), info.Name, inUnits(free), strings.Join(d.remedies(info), "\n  "))
}

// remedies lists the ways to do work that a GPU has no room for.
func (d *demand) remedies(info compute.Info) (all []string) {
	free := info.Memory - info.Taken
	needs := func(d *demand) int64 { return withScratch(d.bytes(info)) }
	changes := []struct {
		setting string
		apply   func(*tunedModel)
	}{
		{"train.average = 0", func(m *tunedModel) { m.tuning.Averaged = false }},
		{"train.lora_rank = 8", func(m *tunedModel) { m.tuning.LoRARank = 8 }},
	}
	for _, change := range changes {
		if bytes := needs(d.with(change.apply)); bytes <= free {
			all = append(all, fmt.Sprintf("%s, which needs %s", change.setting, inUnits(bytes)))
		}
	}
	for layers := 1; layers < d.fewestLayers(); layers++ {
		freeze := func(m *tunedModel) { m.tuning.FrozenLayers = max(m.tuning.FrozenLayers, layers) }
		if bytes := needs(d.with(freeze)); bytes <= free && d.canFreeze(layers) {
			all = append(all, fmt.Sprintf("train.freeze_layers = %d, which needs %s", layers, inUnits(bytes)))
			break
		}
	}
	return append(all, d.roomierGPU(info), "--device cpu")
}

// roomierGPU names the smallest GPU that would do with no other process on it, from this one's size up.
func (d *demand) roomierGPU(info compute.Info) string {
	const gib, driversShare = 1 << 30, batching.Reserve / 2
	fits := func(card compute.Info) bool { return withScratch(d.bytes(card))+driversShare <= card.Memory }
	if fits(info) {
		return fmt.Sprintf("this GPU, once other processes give up the %s that is in use", inUnits(info.Taken))
	}
	for !fits(info) {
		info.Memory = (info.Memory/gib + 1) * gib
	}
	return fmt.Sprintf("a GPU with %d GiB", info.Memory/gib)
}

// canFreeze reports whether every model that is trained can have so many layers frozen.
func (d *demand) canFreeze(layers int) bool {
	for model := range d.trained {
		if model.size.CheckFrozen(layers) != nil {
			return false
		}
	}
	return true
}

// fewestLayers returns the layers of the shallowest model that is trained, or 0 if none is.
func (d *demand) fewestLayers() int {
	var layers []int
	for model := range d.trained {
		layers = append(layers, model.size.Layers)
	}
	if layers == nil {
		return 0
	}
	return slices.Min(layers)
}

func inUnits(bytes int64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", math.Ceil(float64(bytes)/1e6))
	}
	return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
}

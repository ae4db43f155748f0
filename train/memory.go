package train

import (
	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	"runexp/models"
)

// Memory returns the most bytes that a training with these settings takes on a device. It takes less if no batch is
// full.
func (s Settings) Memory(size models.Size, info compute.Info) int64 {
	const full = 1 << 20 // tokens
	if s.Calibrate {
		return batching.Size(size).PredictionBytes(info, full)
	}
	tuning := batching.Tuning{FrozenLayers: s.FrozenLayers, LoRARank: s.LoRARank, Averaged: s.Average > 0}
	return batching.Size(size).TrainingBytes(info, tuning, full, full)
}

// isGPU reports whether a device has memory of its own.
func isGPU(info compute.Info) bool { return info.Memory > 0 }

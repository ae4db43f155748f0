package train

import (
	"runexp/internal/compute"
	"runexp/internal/nn/batching"
	"runexp/models"
)

// mostMemory returns the bytes of the training that takes the most: one of all the weights, with their mean.
func mostMemory(size models.Size, info compute.Info) int64 {
	full := capacity(size, info)
	return batching.Size(size).TrainingBytes(info, batching.Tuning{Averaged: true}, full, full)
}

// capacity returns the most tokens in a batch.
func capacity(s models.Size, info compute.Info) int { return batching.Size(s).Capacity(info) }

// isGPU reports whether a device has memory of its own.
func isGPU(info compute.Info) bool { return info.Memory > 0 }

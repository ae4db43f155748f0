package batching

import (
	"fmt"

	"runexp/internal/compute"
)

// Reserve is the part of a GPU's memory that is left to the driver, cuBLAS and scratch.
const Reserve = 1536 << 20

// A Size is a models.Size, which this package may not import.
type Size struct {
	Layers, Hidden, Wide, Heads int
	Parameters, WordParameters  int
	LayerWeights, LayerWidth    int
	TokenWeights                int
	MaxTokens                   int
	Relative                    bool
	Groups, Repeats             int
	Decoder, BF16               bool
}

// A Tuning is what a training's memory depends on, of its settings.
type Tuning struct {
	FrozenLayers, LoRARank int
	Averaged               bool
	Staged                 bool // it starts from the weights of an earlier training
}

// CanFreeze reports whether the model's matrices may stay in 16 bits: its checkpoint or the device's products have no
// more.
func (s Size) CanFreeze(info compute.Info) bool {
	return s.Decoder && (s.BF16 || info.Precision == compute.BF16)
}

// Freezes reports whether they do in a training.
func (s Size) Freezes(info compute.Info, t Tuning) bool {
	return s.CanFreeze(info) && t.LoRARank > 0 && !t.Staged
}

// Capacity returns the most tokens in a batch, but for one example that is longer. It depends on the model, on whether
// its matrices are frozen and on the kind of device alone, never on what is free at the time, because where a
// window is split decides the order of its sums.
func (s Size) Capacity(info compute.Info, frozen bool) int {
	const leastTokens = 512
	budget := int64(1400 << 20) // bytes for activations
	maxTokens := int64(4096)
	if isGPU(info) {
		budget = info.Memory - Reserve - s.weightBytes(info, frozen)
		if !frozen {
			budget -= optimizerBytes(s.Parameters)
		}
		budget = budget * 9 / 10
		maxTokens = 16384
	}
	return max(min(s.MaxTokens, leastTokens), int(min(budget/s.tokenBytes(info), maxTokens)))
}

// PredictionCapacity is Capacity for prediction. A decoder reads a question once for each batch, so it gets large ones.
func (s Size) PredictionCapacity(info compute.Info, frozen bool) int {
	const leastTokens = 2048
	if s.Decoder {
		return max(s.Capacity(info, frozen), leastTokens)
	}
	return s.Capacity(info, frozen)
}

// PredictionBytes returns the memory that a model takes to predict for a set of so many tokens.
func (s Size) PredictionBytes(info compute.Info, predicted int) int64 {
	frozen := s.CanFreeze(info)
	return s.weightBytes(info, frozen) + s.predictorBytes(info, Rows(predicted, s.PredictionCapacity(info, frozen)))
}

// TrainingBytes returns the memory that a model takes to train on windows of up to so many tokens, and to predict.
func (s Size) TrainingBytes(info compute.Info, t Tuning, window, predicted int) int64 {
	learning := s.learningParameters(t)
	frozen := s.Freezes(info, t)
	if t.Averaged && !frozen {
		learning += s.Parameters / 3 // the mean is one more float32 for every parameter
	}
	rows := Rows(window, s.Capacity(info, frozen))
	kept := s // only the layers that learn keep their activations
	kept.Layers = s.learningLayers(t)
	activations := kept.tokenBytes(info) * int64(rows)
	activations += s.predictorBytes(info, max(0, Rows(predicted, s.PredictionCapacity(info, frozen))-rows))
	return s.weightBytes(info, frozen) + optimizerBytes(learning) + activations
}

func (s Size) learningLayers(t Tuning) int { return max(0, s.Layers-t.FrozenLayers) }

// CheckFrozen returns an error if freezing so many layers would part layers that share their weights.
func (s Size) CheckFrozen(layers int) error {
	if s.Groups == 0 || layers%(s.Layers/s.Groups) == 0 {
		return nil
	}
	if s.Groups == 1 {
		return fmt.Errorf("the model's %d layers share their weights, so freeze none or all %d, and not %d",
			s.Layers, s.Layers, layers)
	}
	return fmt.Errorf("the model's layers share their weights in groups of %d, so freeze a multiple of that, and not %d",
		s.Layers/s.Groups, layers)
}

// learningParameters estimates how many parameters have a gradient.
func (s Size) learningParameters(t Tuning) int {
	head := s.Hidden * s.Hidden
	distinct := s.learningLayers(t) / max(1, s.Repeats)
	switch {
	case t.LoRARank > 0:
		return distinct*t.LoRARank*(s.LayerWidth+2*s.Hidden) + head
	case t.FrozenLayers > 0:
		return distinct*s.LayerWeights + head
	}
	return s.Parameters
}

// tokenBytes returns the memory of one token's activations in training. The backward pass and the graph that
// predicts each count as a layer.
func (s Size) tokenBytes(info compute.Info) int64 {
	n := (s.Layers + 2) * s.LayerWidth
	if s.Relative && isGPU(info) {
		// A GPU stores the token's products with every distance, as a query and as a key, with room to grow.
		n += 2 * 2 * s.Heads * 2 * s.MaxTokens
	}
	return int64(n * info.ActivationSize)
}

// Int8Bytes returns the memory of the weights' copy in int8, where a block of 64 takes 72 bytes.
func (s Size) Int8Bytes() int64 { return int64(s.Parameters-s.WordParameters) * 72 / 64 }

// predictorBytes returns the memory of the activations in prediction, where the layers share their buffers.
func (s Size) predictorBytes(info compute.Info, rows int) int64 {
	return s.tokenBytes(info) * int64(rows) / int64(s.Layers+2)
}

// weightBytes returns the memory of the weights, and of their copy for the products.
func (s Size) weightBytes(info compute.Info, frozen bool) int64 {
	n := 4 * int64(s.Parameters)
	switch {
	case frozen && !isGPU(info) && info.Precision == compute.BF16:
		return n/2 + 2*int64(s.Parameters-s.WordParameters)
	case frozen:
		return n / 2
	case !isGPU(info):
		return n + 4*int64(s.Parameters-s.WordParameters)
	case info.Precision == compute.BF16:
		return n + 2*int64(s.Parameters)
	}
	return n
}

// optimizerBytes returns the memory of a gradient and two moments, each a float32, for so many parameters.
func optimizerBytes(parameters int) int64 { return 3 * 4 * int64(parameters) }

// isGPU reports whether a device has memory of its own.
func isGPU(info compute.Info) bool { return info.Memory > 0 }

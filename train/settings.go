package train

import (
	"cmp"
	"math"

	"runexp/internal/compute"
	"runexp/internal/nn"
)

// Settings are all that affects a training, besides its weights and its examples.
type Settings struct {
	Seed   int64 `json:"seed"`
	Epochs int   `json:"epochs"`
	// Window is the number of examples in an update: batch size × accumulation.
	Window       int     `json:"window"`
	LearningRate float64 `json:"learning_rate"`
	// Schedule is "linear", "cosine" or "constant". It follows the warm-up, which
	// is a share of the updates.
	Schedule    string  `json:"schedule"`
	Warmup      float64 `json:"warmup"`
	Beta1       float64 `json:"beta1"`
	Beta2       float64 `json:"beta2"`
	Epsilon     float64 `json:"epsilon"`
	WeightDecay float64 `json:"weight_decay"`
	// MaxGradNorm clips the gradient, unless it is 0.
	MaxGradNorm float64 `json:"max_grad_norm"`
	// Dropout, if set, replaces the checkpoint's own rates.
	Dropout *float64 `json:"dropout,omitempty"`
	// Patience, unless it is 0, is the number of epochs with no lower validation
	// loss after which Fit's caller stops it.
	Patience int `json:"patience,omitempty"`

	// MinUpdates adds epochs until the training has so many updates.
	MinUpdates int `json:"min_updates,omitempty"`
	// Balanced weighs the examples so that each class in the sample counts the same.
	Balanced bool `json:"balanced,omitempty"`
	// Average is the share of the epochs, at the end, over which the weights are averaged. After each of
	// them the model is the mean of their weights so far.
	Average float64 `json:"average,omitempty"`
	// FrozenLayers, unless it is 0, keeps the embeddings and so many layers as they are.
	FrozenLayers int `json:"frozen_layers,omitempty"`
	// LoRARank, unless it is 0, changes each matrix of the layers only by LoRAAlpha/LoRARank·B·A.
	// An alpha of 0 stands for twice the rank.
	LoRARank  int     `json:"lora_rank,omitempty"`
	LoRAAlpha float64 `json:"lora_alpha,omitempty"`
	// Calibrate tells the caller to use Calibrate, and not Fit.
	Calibrate bool `json:"calibrate,omitempty"`
}

// For returns the settings that are in effect on so many examples. Settings that train alike become equal.
func (s Settings) For(examples int) Settings {
	if s.Calibrate {
		return Settings{Seed: s.Seed, Epochs: 1, Window: examples, Balanced: s.Balanced, Calibrate: true}
	}
	s.Window = min(s.Window, examples)
	windows := (examples + s.Window - 1) / s.Window
	s.Epochs = max(s.Epochs, (s.MinUpdates+windows-1)/windows)
	s.MinUpdates = 0
	s.LoRAAlpha = s.alpha()
	return s
}

func (s Settings) alpha() float64 {
	if s.LoRARank == 0 {
		return 0
	}
	return cmp.Or(s.LoRAAlpha, float64(2*s.LoRARank))
}

func (s Settings) tuning() nn.Tuning {
	scale := s.alpha() / float64(max(s.LoRARank, 1))
	return nn.Tuning{Frozen: s.FrozenLayers, Rank: s.LoRARank, Scale: float32(scale)}
}

// AdamW returns the optimizer's numbers for the update that follows done of total.
func (s Settings) AdamW(done, total int) compute.AdamW {
	return compute.AdamW{
		Step:    done + 1,
		Rate:    s.rate(done, total),
		Beta1:   s.Beta1,
		Beta2:   s.Beta2,
		Eps:     s.Epsilon,
		Decay:   s.WeightDecay,
		MaxNorm: s.MaxGradNorm,
	}
}

// rate returns the learning rate after done of total updates, as Transformers' schedules do.
func (s Settings) rate(done, total int) float64 {
	warm := int(math.Ceil(s.Warmup * float64(total)))
	if done < warm {
		return s.LearningRate * float64(done) / float64(warm)
	}
	progress := float64(done-warm) / float64(total-warm)
	switch s.Schedule {
	case "constant":
		return s.LearningRate
	case "cosine":
		return s.LearningRate * (1 + math.Cos(math.Pi*progress)) / 2
	default:
		return s.LearningRate * (1 - progress)
	}
}

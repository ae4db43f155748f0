package lstm

import (
	"errors"
	"fmt"
	"math"

	"runexp/grader"
	"runexp/grader/internal/lstm/internal/bilstm"
	"runexp/train"
)

// Options are the keys of a config's [lstm] table.
type Options struct {
	// Vectors is a GloVe-format file, or a checkpoint. A run is named by its digest, and not by this.
	Vectors grader.Place `toml:"vectors" json:"-"`
	// MaxWords is the most vectors that are read from a file. The digest covers only those.
	MaxWords int `toml:"max_words" json:"-"`
	// Reads is "both", for a siamese network on the answer and the reference, or "answer".
	Reads string `toml:"reads" json:"reads"`
	// Pooling is "mean" or "attention".
	Pooling string `toml:"pooling" json:"pooling"`
	// Hidden is the size of the state in each direction.
	Hidden       int     `toml:"hidden" json:"hidden"`
	Dropout      float64 `toml:"dropout" json:"dropout"`
	Epochs       int     `toml:"epochs" json:"epochs"`
	BatchSize    int     `toml:"batch_size" json:"batch_size"`
	LearningRate float64 `toml:"learning_rate" json:"learning_rate"`
	// Balanced makes all classes weigh the same in the loss.
	Balanced bool `toml:"balanced" json:"balanced"`
	// Tune trains over the grid in [train], in place of Epochs, BatchSize, LearningRate and Balanced.
	Tune bool `toml:"tune" json:"tune,omitempty"`
}

// The limits of the options.
const (
	maxHidden = 1024
	maxEpochs = 10000
)

// minUpdates lengthens the training on a small sample, whose epochs have only an update or two.
const minUpdates = 100

func defaults() *Options {
	const checkpoint = "sentence-transformers/all-MiniLM-L6-v2"
	return &Options{
		Vectors:      grader.Place{Written: checkpoint, Resolved: checkpoint},
		MaxWords:     400000,
		Reads:        "both",
		Pooling:      "mean",
		Hidden:       64,
		Dropout:      0.3,
		Epochs:       12,
		BatchSize:    32,
		LearningRate: 3e-3,
		Balanced:     true,
	}
}

// settings returns those of a training without Tune.
func (o Options) settings() train.Settings {
	return train.Settings{
		Epochs:       o.Epochs,
		MinUpdates:   minUpdates,
		Window:       o.BatchSize,
		LearningRate: o.LearningRate,
		Schedule:     "linear",
		Beta1:        0.9,
		Beta2:        0.999,
		Epsilon:      1e-8,
		WeightDecay:  0.01,
		MaxGradNorm:  1,
		Balanced:     o.Balanced,
	}
}

func (o Options) check() error {
	fault := func(key, text string) error { return &grader.KeyError{Key: name + "." + key, Err: errors.New(text)} }
	upTo := func(most int) string { return fmt.Sprintf("must be from 1 to %d", most) }
	switch {
	case o.MaxWords < 1:
		return fault("max_words", "must be at least 1")
	case o.Reads != "both" && o.Reads != "answer":
		return fault("reads", `must be "both" or "answer"`)
	case o.Pooling != "mean" && o.Pooling != "attention":
		return fault("pooling", `must be "mean" or "attention"`)
	case o.Hidden < 1 || o.Hidden > maxHidden:
		return fault("hidden", upTo(maxHidden))
	case math.IsNaN(o.Dropout) || o.Dropout < 0 || o.Dropout > 0.95:
		return fault("dropout", "must be from 0 to 0.95")
	case o.Epochs < 1 || o.Epochs > maxEpochs:
		return fault("epochs", upTo(maxEpochs))
	case o.BatchSize < 1 || o.BatchSize > bilstm.MaxBatch:
		return fault("batch_size", upTo(bilstm.MaxBatch))
	case math.IsNaN(o.LearningRate) || o.LearningRate <= 0 || o.LearningRate > 1:
		return fault("learning_rate", "must be above 0, and at most 1")
	}
	return nil
}

// checkTuning refuses the keys that Tune leaves idle, and the points of a grid that an LSTM cannot train with.
func (o Options) checkTuning(grid []train.Settings) error {
	idle := func(key string) error {
		err := fmt.Errorf("has no effect with %s.tune; set train.%s in its place", name, key)
		return &grader.KeyError{Key: name + "." + key, Err: err}
	}
	switch usual := defaults(); {
	case o.Epochs != usual.Epochs:
		return idle("epochs")
	case o.BatchSize != usual.BatchSize:
		return idle("batch_size")
	case o.LearningRate != usual.LearningRate:
		return idle("learning_rate")
	case o.Balanced != usual.Balanced:
		return idle("balanced")
	}
	unable := func(key string) error {
		return &grader.KeyError{Key: "train." + key, Err: errors.New("is not for an LSTM; turn it off in this variant")}
	}
	for _, s := range grid {
		switch {
		case s.Average > 0:
			return unable("average")
		case s.FrozenLayers > 0:
			return unable("freeze_layers")
		case s.LoRARank > 0:
			return unable("lora_rank")
		case s.Calibrate:
			return unable("calibrate")
		case s.Window > bilstm.MaxBatch:
			err := fmt.Errorf("times train.grad_accum must be at most %d for an LSTM", bilstm.MaxBatch)
			return &grader.KeyError{Key: "train.batch_size", Err: err}
		}
	}
	return nil
}

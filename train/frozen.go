package train

import (
	"runexp/internal/nn"
	"runexp/internal/nn/batching"
)

// This file keeps a decoder's matrices in 16 bits while they cannot change: in prediction, and under LoRA. What is
// saved of the weights is then little more than the adapters, and fits only a trainer that is arranged alike.

// ArrangeFor makes the trainer take as little memory as serves a training with some settings from the checkpoint's own
// weights. With no epochs they stand for prediction alone, and nil stands for any training. The weights are undefined
// until Reset or Restore.
func (t *Trainer) ArrangeFor(s *Settings) error {
	frozen := t.frozenFor(s)
	same := frozen == t.frozen || frozen != nil && t.frozen != nil && *frozen == *t.frozen
	if same && t.model.Params().Value.Len > 0 {
		return nil
	}
	t.setFrozen(frozen)
	return t.model.Arrange(frozen)
}

// Thaw keeps the current weights, and lets any training go on from them.
func (t *Trainer) Thaw() error {
	if t.frozen == nil {
		return nil
	}
	t.setFrozen(nil)
	return t.model.Thaw()
}

func (t *Trainer) frozenFor(s *Settings) *nn.Tuning {
	switch {
	case s == nil || !batching.Size(t.size).CanFreeze(t.device.Info()):
		return nil
	case s.Epochs == 0 || s.Calibrate:
		return &nn.Tuning{}
	case s.LoRARank > 0:
		return new(s.tuning())
	}
	return nil
}

func (t *Trainer) setFrozen(frozen *nn.Tuning) {
	t.freeGraphs()
	t.frozen = frozen
	t.capacity = batching.Size(t.size).Capacity(t.device.Info(), frozen != nil)
}

package train

import (
	"errors"
	"math"

	"runexp/internal/compute"
)

// This file averages the weights of the last epochs (Izmailov et al., 2018).

func (t *Trainer) makeRoomToAverage(wanted bool) (err error) {
	const stretch = 1 << 22
	switch n := t.model.Params().Len; {
	case !wanted:
		t.free(&t.mean, &t.swapped)
	case t.swapped.Len > 0:
		t.device.Zero(t.mean)
	default:
		t.free(&t.mean)
		if t.mean, err = t.device.Alloc(compute.Float, n); err == nil {
			t.swapped, err = t.device.Alloc(compute.Float, min(n, stretch))
		}
	}
	return err
}

// averaged adds an epoch's weights to the mean, and calls after with the mean in their
// place. It stays there if the training ends.
func (t *Trainer) averaged(s Settings, after func() error) error {
	left := s.Epochs - t.at.Epochs - 1
	n := int(math.Ceil(s.Average*float64(s.Epochs)-1e-9)) - left
	if n < 1 {
		return after()
	}
	if !t.at.Averaged {
		t.device.Blend(t.mean, t.model.Params().Value, 1-1/float32(n), 1/float32(n))
		t.at.Averaged = true
	}
	t.swap()
	err := after()
	if ended := errors.Is(err, Stop) || err == nil && left == 0; !ended {
		t.swap()
	}
	return err
}

func (t *Trainer) swap() {
	for lo := 0; lo < t.mean.Len; lo += t.swapped.Len {
		hi := min(lo+t.swapped.Len, t.mean.Len)
		value, mean, spare := t.model.Params().Value.Slice(lo, hi), t.mean.Slice(lo, hi), t.swapped.Slice(0, hi-lo)
		t.device.Copy(spare, value)
		t.device.Copy(value, mean)
		t.device.Copy(mean, spare)
	}
}

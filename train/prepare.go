package train

import (
	"math"

	"runexp/internal/compute"
	"runexp/internal/nn"
	"runexp/internal/rng"
)

// This file gives a training its memory.

// prepare clears the optimizer, and draws the adapters as PEFT does.
func (t *Trainer) prepare(s Settings) error {
	if t.learning == nil || t.learning.Tuning != s.tuning() {
		if err := t.learn(s.tuning()); err != nil {
			t.forget()
			return err
		}
	}
	if err := t.makeRoomToAverage(s.Average > 0); err != nil {
		return err
	}
	for _, b := range []compute.Buffer{t.m, t.v, t.losses} {
		t.device.Zero(b)
	}
	t.learning.Start(func(name string, a []float32, cols int) {
		random := rng.New(s.Seed, "adapter", name)
		for i := range a {
			a[i] = float32((2*random.Float64() - 1) / math.Sqrt(float64(cols)))
		}
	})
	t.settings, t.at, t.learner.Dropout = s, position{}, -1
	if s.Dropout != nil {
		t.learner.Dropout = float32(*s.Dropout)
	}
	return nil
}

func (t *Trainer) learn(tuning nn.Tuning) (err error) {
	t.forget()
	if t.learning, err = nn.Learn(t.device, t.model.Params(), tuning); err != nil {
		return err
	}
	for _, b := range []*compute.Buffer{&t.m, &t.v} {
		if *b, err = t.device.Alloc(compute.Float, t.learning.Grad.Len); err != nil {
			return err
		}
	}
	if t.losses, err = t.device.Alloc(compute.Float, stepsPerCheck); err == nil {
		t.learner, err = nn.Build(t.device, t.model.Params(), t.capacity, t.learning, t.model.Forward)
	}
	return err
}

// forget frees what learn took.
func (t *Trainer) forget() {
	if t.learner != nil {
		t.learner.Close()
	}
	if t.learning != nil {
		t.learning.Close()
	}
	t.learner, t.learning = nil, nil
	t.free(&t.m, &t.v, &t.losses)
}

func (t *Trainer) free(buffers ...*compute.Buffer) {
	for _, b := range buffers {
		if b.Len > 0 {
			t.device.Free(*b)
		}
		*b = compute.Buffer{}
	}
}

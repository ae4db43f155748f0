package train

import (
	"fmt"

	"runexp/internal/compute"
	"runexp/internal/nn/batching"
)

// This file keeps copies of the weights in a GPU's spare memory, from where they
// come back in milliseconds.

// spareCopies returns how many copies of the weights fit beside the training that takes the most memory.
func (t *Trainer) spareCopies() int {
	info := t.device.Info()
	free := info.Memory - info.Taken - batching.Reserve - Settings{Average: 1}.Memory(t.size, info)
	return int(free / (4 * int64(t.size.Parameters)))
}

// Hold keeps a copy of the weights under a name, and reports whether there was room.
func (t *Trainer) Hold(name string) bool {
	if t.frozen != nil { // a file of adapters is small
		return false
	}
	b, ok := t.bufferFor(name)
	if !ok {
		return false
	}
	t.held[name] = b
	t.device.Copy(b, t.model.Params().Value)
	return true
}

// bufferFor returns the buffer that a name already has, or else a released one, or else a new one if it fits.
func (t *Trainer) bufferFor(name string) (compute.Buffer, bool) {
	if b, ok := t.held[name]; ok {
		return b, true
	}
	if len(t.vacant) > 0 {
		b := t.vacant[0]
		t.vacant = t.vacant[1:]
		return b, true
	}
	if len(t.held) >= t.spareCopies() {
		return compute.Buffer{}, false
	}
	b, err := t.device.Alloc(compute.Float, t.model.Params().Value.Len)
	return b, err == nil
}

// Recall goes back to held weights, and reports whether it had them.
func (t *Trainer) Recall(name string) bool {
	b, ok := t.held[name]
	ok = ok && t.frozen == nil
	if ok {
		t.device.Copy(t.model.Params().Value, b)
	}
	return ok
}

// SaveHeld is Save for held weights, which it leaves held.
func (t *Trainer) SaveHeld(name, path string) error {
	return WriteSnapshot(t.device, path, nil, t.held[name])
}

// Release forgets held weights.
func (t *Trainer) Release(name string) {
	if b, ok := t.held[name]; ok {
		t.vacant = append(t.vacant, b)
		delete(t.held, name)
	}
}

// Reset goes back to the checkpoint's weights. The seed matters only for a new head.
func (t *Trainer) Reset(seed int64) error {
	name := "start"
	if t.newHead {
		name = fmt.Sprint(name, seed)
	}
	if t.Recall(name) {
		return nil
	}
	t.Release(t.start)
	if err := t.model.Reset(seed); err != nil {
		return err
	}
	t.start = name
	t.Hold(name)
	return nil
}

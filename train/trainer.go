// Package train fine-tunes a model and predicts with it.
package train

import (
	"context"
	"iter"
	"runtime"

	"runexp/internal/compute"
	"runexp/internal/nn"
	"runexp/models"
)

// A Trainer holds a model on a device, and serves one run after another.
type Trainer struct {
	// Progress, if set, is told of the work done, in the units of Cost.
	Progress func(work float64)
	// Pause, if set, is called every few updates, and may call SaveState.
	Pause func() error
	// Updated, if set, is told of the latest few updates, and of the mean loss of the epoch so far.
	Updated func(latest []Update, meanLoss float64)
	// MeasureNorms gives each Update its GradNorm. Without clipping, that costs a pass over the gradient.
	MeasureNorms bool

	device   compute.Device
	model    *models.Model
	size     models.Size
	capacity int        // the most tokens in a batch; a larger window is split
	frozen   *nn.Tuning // nil unless the matrices stay in 16 bits; see frozen.go
	batch    compute.Batch

	newHead bool                      // the starting weights depend on the seed
	start   string                    // the name of the held starting weights
	held    map[string]compute.Buffer // copies of the weights, by name
	vacant  []compute.Buffer          // released copies, for reuse

	predictor *nn.Graph
	// What only training needs is allocated by the first Fit, and again if other parameters learn.
	learning    *nn.Learning
	learner     *nn.Graph
	m, v        compute.Buffer // AdamW's moments
	readings    compute.Buffer // the losses of the updates since the last check, and then their gradients' norms
	mean        compute.Buffer // of the weights, if they are averaged
	spare       compute.Buffer // for swapping the weights with their mean
	settings    Settings
	lossWeights []float32 // of each example; nil if they are equal
	at          position
}

// New loads a checkpoint, for any training. Its weights are undefined until Reset or Restore.
func New(ctx context.Context, c *models.Checkpoint, d compute.Device) (*Trainer, error) {
	return NewFor(ctx, c, d, nil)
}

// NewFor is New and then ArrangeFor, without the memory that New alone may take.
func NewFor(ctx context.Context, c *models.Checkpoint, d compute.Device, s *Settings) (t *Trainer, err error) {
	t = &Trainer{device: d, size: c.Size(), newHead: c.NewHead, held: map[string]compute.Buffer{}}
	t.setFrozen(t.frozenFor(s))
	t.model, err = c.Load(ctx, d, t.frozen)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Close frees the trainer's memory on the device.
func (t *Trainer) Close() {
	t.freeGraphs()
	for _, b := range t.vacant {
		t.device.Free(b)
	}
	for _, b := range t.held {
		t.device.Free(b)
	}
	t.model.Close()
}

// freeGraphs frees all that depends on where the weights lie.
func (t *Trainer) freeGraphs() {
	t.freeTraining()
	if t.predictor != nil {
		t.predictor.Close()
	}
	t.predictor = nil
	t.free(&t.mean, &t.spare)
}

// fits reports whether so many more tokens go into t.batch. Any number go into an empty one.
func (t *Trainer) fits(tokens, capacity int) bool {
	return t.batch.Tokens() == 0 || t.batch.Tokens()+tokens <= capacity
}

// startBatch empties t.batch.
func (t *Trainer) startBatch() {
	// On one core, the goroutine that ends a context on a signal may otherwise wait for over a second.
	runtime.Gosched()
	t.batch.Reset()
}

// batches packs examples[order[0]], examples[order[1]] and so on into t.batch,
// and yields each time it is full. It stops early when ctx ends.
func (t *Trainer) batches(
	ctx context.Context,
	examples []models.Example,
	order []int,
	key func(i int) uint32,
) iter.Seq[*compute.Batch] {
	return func(yield func(*compute.Batch) bool) {
		for len(order) > 0 && ctx.Err() == nil {
			t.startBatch()
			for len(order) > 0 && t.fits(len(examples[order[0]].Tokens), t.capacity) {
				t.model.Append(&t.batch, examples[order[0]], 0, key(order[0]))
				order = order[1:]
			}
			if !yield(&t.batch) {
				return
			}
		}
	}
}

func (t *Trainer) report(work float64) {
	if t.Progress != nil {
		t.Progress(work)
	}
}

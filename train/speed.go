package train

import (
	"time"

	"runexp/internal/compute"
	"runexp/models"
)

// A Speed predicts the time that work takes.
type Speed struct{ perCost, perUpdate, perCopy float64 }

// Time returns the time for a cost, a number of updates, and a number of times
// that the weights are loaded or saved.
func (s Speed) Time(cost float64, updates, copies int) time.Duration {
	seconds := cost*s.perCost + float64(updates)*s.perUpdate + float64(copies)*s.perCopy
	return time.Duration(seconds * float64(time.Second))
}

// SecondsPerCost returns the time of one unit of Cost.
func (s Speed) SecondsPerCost() float64 { return s.perCost }

// Measure times a model's widest layer and an update of it on the device. That
// takes a fraction of a second, and needs no weights.
func Measure(s models.Size, d compute.Device) (speed Speed, err error) {
	layer := trialLayer{device: d, size: s, tokens: 768}
	copyRate := 1e9 // bytes a second
	if isGPU(d.Info()) {
		layer.tokens = 4096
		copyRate = 1e11 // copies stay on the card
	}
	defer layer.free()
	if err := layer.alloc(); err != nil {
		return Speed{}, err
	}
	products, err := layer.fastest(layer.forwardAndBackward)
	if err != nil {
		return Speed{}, err
	}
	update, err := layer.fastest(layer.update)
	if err != nil {
		return Speed{}, err
	}

	const (
		overhead  = 1.1 // attention and the norms add about a tenth to the products
		repacking = 2   // an update also pays for packing the weights again
	)
	timed := float64(layer.value.Len)
	return Speed{
		perCost:   overhead * products / Cost(layer.tokens, 0) * float64(s.TokenWeights) / timed,
		perUpdate: repacking * update * float64(s.Parameters-s.WordParameters) / timed,
		perCopy:   4 * float64(s.Parameters) / copyRate,
	}, nil
}

// A trialLayer is a linear layer from Hidden to Wide, full of zeros, for Measure to time.
type trialLayer struct {
	device compute.Device
	size   models.Size
	tokens int

	value  compute.Buffer // the weights, and then the biases
	state  compute.Buffer // the gradient, and then AdamW's two moments
	input  compute.Buffer // x, and then its gradient
	output compute.Buffer
}

func (l *trialLayer) alloc() (err error) {
	n := l.size.Wide * (l.size.Hidden + 1)
	l.value, err = l.device.Alloc(compute.Weight, n)
	if err != nil {
		return err
	}
	l.state, err = l.device.Alloc(compute.Float, 3*n)
	if err != nil {
		return err
	}
	l.input, err = l.device.Alloc(compute.Activation, 2*l.tokens*l.size.Hidden)
	if err != nil {
		return err
	}
	l.output, err = l.device.Alloc(compute.Activation, l.tokens*l.size.Wide)
	return err
}

func (l *trialLayer) free() {
	for _, b := range []compute.Buffer{l.value, l.state, l.input, l.output} {
		l.device.Free(b)
	}
}

func (l *trialLayer) forwardAndBackward() {
	hidden, wide := l.size.Hidden, l.size.Wide
	n := l.value.Len
	all := compute.Param{Value: l.value, Grad: l.state.Slice(0, n), Rows: n, Cols: 1}
	w := all.Slice(0, n-wide)
	w.Rows, w.Cols = wide, hidden
	b := all.Slice(n-wide, n)
	x := l.input.Matrix(l.tokens, hidden)
	dx := l.input.Slice(x.Len, l.input.Len).Matrix(l.tokens, hidden)
	y := l.output.Matrix(l.tokens, wide)
	l.device.Linear(compute.Linear{Y: y, X: x, W: w, B: b, F: compute.GELU})
	l.device.LinearGrad(compute.LinearGrad{DX: dx, DY: y, X: x, W: w, B: b})
}

func (l *trialLayer) update() {
	n := l.value.Len
	l.device.AdamW(compute.AdamW{
		Values:  []compute.Buffer{l.value},
		Grad:    l.state.Slice(0, n),
		M:       l.state.Slice(n, 2*n),
		V:       l.state.Slice(2*n, 3*n),
		Live:    []compute.Span{{Hi: n}},
		Step:    1,
		Eps:     1,
		MaxNorm: 1,
	})
}

// fastest returns the seconds of the fastest of a few calls.
func (l *trialLayer) fastest(do func()) (float64, error) {
	best := time.Hour
	for range 4 {
		start := time.Now()
		do()
		// Read waits for the device to finish.
		if err := l.device.Read(make([]float32, 1), l.state.Slice(0, 1)); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best.Seconds(), nil
}

package train

import (
	"time"

	"runexp/internal/compute"
	"runexp/models"
)

// Cost measures work in predicted tokens. A backward pass costs twice a forward one.
func Cost(trained, predicted int) float64 { return float64(3*trained + predicted) }

// learningLayers returns how many have a backward pass.
func (s Settings) learningLayers(size models.Size) int { return max(0, size.Layers-s.FrozenLayers) }

// Cost is the function Cost for a training in which not all may learn.
func (s Settings) Cost(size models.Size, trained, predicted int) float64 {
	backward := 2.0
	if s.Calibrate {
		backward = 0
	} else if s.LoRARank > 0 {
		backward = 1.3 // the adapters' narrow products are slow for their size
	}
	return float64(trained)*(1+backward*float64(s.learningLayers(size))/float64(size.Layers)) + float64(predicted)
}

// Memory is the function Memory for a training with these settings.
func (s Settings) Memory(size models.Size, info compute.Info) int64 {
	if s.Calibrate {
		return Memory(size, info, false)
	}
	learning, layers := size.Parameters, s.learningLayers(size)
	if s.LoRARank > 0 {
		learning = layers*s.LoRARank*(10*size.Hidden+2*size.Wide) + size.Hidden*size.Hidden
	} else if s.FrozenLayers > 0 {
		learning = (layers*(4*size.Hidden+2*size.Wide) + size.Hidden) * size.Hidden
	}
	if s.Average > 0 {
		learning += size.Parameters / 3
	}
	kept := size
	kept.Layers = layers
	return weightBytes(size, info, false) + 3*4*int64(learning) + tokenBytes(kept, info)*int64(capacity(size, info))
}

// tokenBytes returns the memory of one token's activations in training.
func tokenBytes(s models.Size, info compute.Info) int64 {
	n := (s.Layers + 2) * (8*s.Hidden + 2*s.Wide)
	if s.Relative && info.Memory > 0 { // its products with the distances, as a query and as a key, with room to grow
		n += 2 * 2 * s.Heads * 2 * s.MaxTokens
	}
	return int64(n * info.ActivationSize)
}

// reserve is the part of a GPU's memory that is left to the driver, cuBLAS and scratch.
const reserve = 3 << 29

// weightBytes returns the memory of the weights, their copy for the products, and
// in training their gradient and two moments.
func weightBytes(s models.Size, info compute.Info, training bool) int64 {
	n := 4 * int64(s.Parameters)
	if training {
		n *= 4
	}
	switch {
	case info.Memory == 0:
		return n + 4*int64(s.Parameters-s.WordParameters)
	case info.Precision == compute.BF16:
		return n + 2*int64(s.Parameters)
	}
	return n
}

// capacity returns the most tokens in a piece. It depends on the model and the
// kind of device alone, never on what is free at the time, because where a
// window is split decides the order of its sums.
func capacity(s models.Size, info compute.Info) int {
	budget, most := int64(1400<<20), int64(4096)
	if info.Memory > 0 {
		budget, most = (info.Memory-reserve-weightBytes(s, info, true))*9/10, 16384
	}
	return max(s.MaxTokens, int(min(budget/tokenBytes(s, info), most)))
}

// Memory returns the bytes that a model takes on a device, for training or only for prediction.
func Memory(s models.Size, info compute.Info, training bool) int64 {
	activations := tokenBytes(s, info) * int64(capacity(s, info))
	if !training {
		activations /= int64(s.Layers + 2)
	}
	return weightBytes(s, info, training) + activations
}

// A Speed predicts the time that work takes.
type Speed struct{ perCost, perUpdate, perCopy float64 }

// Time returns the time for a cost, a number of updates, and a number of times
// that the weights are loaded or saved.
func (s Speed) Time(cost float64, updates, copies int) time.Duration {
	return time.Duration((cost*s.perCost + float64(updates)*s.perUpdate + float64(copies)*s.perCopy) * float64(time.Second))
}

// Measure times a model's widest layer and an update of it on the device. That
// takes a fraction of a second, and needs no weights.
func Measure(s models.Size, d compute.Device) (speed Speed, err error) {
	alloc := func(t compute.Type, n int) (b compute.Buffer) {
		if err == nil {
			b, err = d.Alloc(t, n)
		}
		return b
	}
	rows, n, copyRate := 768, s.Wide*(s.Hidden+1), 1e9
	if d.Info().Memory > 0 {
		rows, copyRate = 4096, 1e11 // copies stay on the card
	}
	value, state := alloc(compute.Weight, n), alloc(compute.Float, 3*n)
	narrow, wide := alloc(compute.Activation, 2*rows*s.Hidden), alloc(compute.Activation, rows*s.Wide)
	defer func() {
		for _, b := range []compute.Buffer{value, state, narrow, wide} {
			d.Free(b)
		}
	}()
	if err != nil {
		return speed, err
	}
	all := compute.Param{Value: value, Grad: state.Slice(0, n), Rows: n, Cols: 1}
	w, b := all.Slice(0, n-s.Wide), all.Slice(n-s.Wide, n)
	w.Rows, w.Cols = s.Wide, s.Hidden
	x, dx := narrow.Matrix(rows, s.Hidden), narrow.Slice(rows*s.Hidden, narrow.Len).Matrix(rows, s.Hidden)
	y := wide.Matrix(rows, s.Wide)

	fastest := func(do func()) float64 {
		best := time.Hour
		for range 4 {
			start := time.Now()
			do()
			err = d.Read(make([]float32, 1), state.Slice(0, 1))
			best = min(best, time.Since(start))
		}
		return best.Seconds()
	}
	products := fastest(func() {
		d.Linear(compute.Linear{Y: y, X: x, W: w, B: b, F: compute.GELU})
		d.LinearGrad(compute.LinearGrad{DX: dx, DY: y, X: x, W: w, B: b})
	})
	update := fastest(func() {
		d.AdamW(compute.AdamW{
			Values: []compute.Buffer{value}, Grad: all.Grad, M: state.Slice(n, 2*n), V: state.Slice(2*n, 3*n), Live: []compute.Span{{Hi: n}},
			Step: 1, Eps: 1, MaxNorm: 1,
		})
	})

	// Attention and the norms add about a tenth to the products. An update also
	// pays for packing the weights again.
	const overhead, repacking = 1.1, 2
	weights := (s.Layers-1)*(4*s.Hidden+2*s.Wide)*s.Hidden + 2*s.Hidden*s.Hidden
	return Speed{
		perCost:   overhead * products / Cost(rows, 0) * float64(weights) / float64(n),
		perUpdate: repacking * update * float64(s.Parameters-s.WordParameters) / float64(n),
		perCopy:   4 * float64(s.Parameters) / copyRate,
	}, err
}

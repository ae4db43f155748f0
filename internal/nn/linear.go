package nn

import (
	"slices"

	"runexp/internal/compute"
)

// A linear is F(x·Wᵀ + B). It remembers from its forward pass what its backward pass needs.
type linear struct {
	g *Graph
	compute.Linear
	y, slope    compute.Buffer
	ofDistances bool // its rows are no tokens, even if they are as many

	gradAt int // where W.Grad starts in the learning's Grad

	fusedBiasGrad bool          // the operation that sets the output's gradient is given B
	xBias         compute.Param // see compute.LinearGrad

	adapters  []adapter
	low, dLow compute.Buffer // x·Aᵀ and its gradient
}

func (g *Graph) linear(d Dense, f compute.Function, y compute.Buffer) *linear {
	l := &linear{g: g, y: y, Linear: compute.Linear{W: g.on(d.W), B: g.on(d.B), F: f}}
	for _, a := range g.adapters {
		if a.of == d.W {
			l.adapters = append(l.adapters, a)
		}
	}
	if len(l.adapters) > 0 {
		low := len(l.adapters) * l.adapters[0].A.Rows
		l.low = g.share("low", low)
		l.dLow = g.gradient("low", low)
	}
	if !g.learns {
		return l
	}
	if f != compute.Identity {
		l.slope = g.keep("slope", d.W.Rows)
	}
	l.gradAt = g.learning.offsets[d.W]
	return l
}

// unmerged reports whether the layer has adapters that W does not hold.
func (l *linear) unmerged() bool { return len(l.adapters) > 0 && l.W.Value.Type == compute.Frozen }

// outputs narrows the layer to its outputs lo to hi, which must not part a tensor that has an adapter.
func (l *linear) outputs(lo, hi int) *linear {
	l.W = l.W.Slice(lo, hi)
	l.B = l.B.Slice(lo, hi)
	l.gradAt += lo * l.W.Cols
	l.adapters = slices.DeleteFunc(l.adapters, func(a adapter) bool { return a.first < lo || a.first >= hi })
	return l
}

// fuseBias returns the bias, which the caller must give to the Norm or Attention that reads the layer's output.
func (l *linear) fuseBias() compute.Param {
	l.FusedBias = true
	l.fusedBiasGrad = true
	return l.B
}

// fuseBiasGrad gives the bias to the backward pass of the next layer, which must multiply by this one's slope.
func (l *linear) fuseBiasGrad(next *linear) {
	l.fusedBiasGrad = true
	next.xBias = l.B
}

func (l *linear) forward(x compute.Matrix) compute.Matrix {
	l.X = x
	l.Y = l.y.Matrix(x.Rows, l.W.Rows)
	if l.slope.Len > 0 {
		l.Slope = l.slope.Matrix(x.Rows, l.W.Rows)
	}
	l.Int8 = l.g.Int8 && x.Rows == l.g.batch.Tokens() && !l.ofDistances
	l.g.device.Linear(l.Linear)
	if l.unmerged() {
		scale := l.g.params.Unmerged.Scale
		l.g.device.Adapt(compute.Adapt{Y: l.Y, X: x, Adapters: onDevice(l.adapters), Scale: scale, Low: l.low})
	}
	return l.Y
}

// backward puts the input's gradient in dx. If the input came out of a function,
// slope is its derivative, and the result is the gradient before that function.
func (l *linear) backward(dy compute.Matrix, dx compute.Buffer, slope compute.Matrix) compute.Matrix {
	return l.grad(compute.LinearGrad{DX: dx.Matrix(l.X.Rows, l.X.Cols), DY: dy, Slope: slope})
}

// A gradient is the sum of what the layers that read an activation pass back. It is empty if none is wanted.
type gradient struct {
	compute.Matrix
	started bool // it holds a part of the sum, and not just anything
}

// addBackward adds the input's gradient to dx.
func (l *linear) addBackward(dy compute.Matrix, dx *gradient) {
	l.grad(compute.LinearGrad{DX: dx.Matrix, DY: dy, Add: dx.started})
	dx.started = true
}

// grad runs the backward pass. An adapter that is merged adds nothing to DX.
func (l *linear) grad(op compute.LinearGrad) compute.Matrix {
	low := compute.AdapterGrad{DY: op.DY, X: l.X, Adapters: onDevice(l.adapters), Low: l.low, DLow: l.dLow}
	if len(l.adapters) > 0 && !l.unmerged() {
		l.g.device.AdapterGrad(low) // before DX is set, which may be X
	}
	op.X, op.W, op.B = l.X, l.W, l.B
	op.FusedBias = l.fusedBiasGrad
	op.XBias = l.xBias
	if l.W.Grad.Len > 0 {
		op.Overwrite = l.g.learning.overwrites.claim(compute.Span{Lo: l.gradAt, Hi: l.gradAt + l.W.Grad.Len})
	}
	l.g.device.LinearGrad(op)
	if l.unmerged() {
		low.DX, low.Scale = op.DX, l.g.params.Unmerged.Scale
		l.g.device.AdapterGrad(low)
	}
	return op.DX
}

package compute

// Embed sets each token's row of X to the sum of its rows in the three tables.
// EmbedGrad takes X as a gradient and adds it to those rows' gradients.
type Embed struct {
	X                          Matrix // (tokens, hidden)
	Words, Positions, Segments Param  // the last two are optional
}

// Function is applied to each element of a Linear's result.
type Function uint8

// The functions. GELU is the exact one, x·Φ(x). TanhGELU is the approximation that
// Transformers calls gelu_new, x·(1 + tanh(√(2/π)·(x + 0.044715·x³)))/2. SiLU is x/(1 + exp(−x)).
const (
	Identity Function = iota
	GELU
	Tanh
	TanhGELU
	ReLU
	SiLU
)

// Linear sets Y = f(X·Wᵀ + B). Y may be a Float buffer.
//
// A bias costs a GPU a pass over Y, and its gradient one over DY. So the bias may be fused: the one operation
// that reads Y is given B too, and the device chooses which of the two adds it. Likewise the operation that sets
// DY is given B, and the device chooses whether that one or LinearGrad adds to B.Grad.
type Linear struct {
	Y, X  Matrix // (rows, out), (rows, in)
	W, B  Param  // (out, in), (out, 1); B is optional
	F     Function
	Slope Matrix // if given, receives f′ for the backward pass
	// FusedBias says that the Norm or Attention that reads Y is given B. F is then Identity.
	FusedBias bool
	// Int8 rounds X and W to 8 bits, in blocks along a row. It is only for a device with Info.Int8.
	Int8 bool
}

// LinearGrad takes DY, the gradient of X·Wᵀ + B. It adds DYᵀ·X to W.Grad and
// DY's column sums to B.Grad, and then sets DX = DY·W. DX is optional, and may be X.
// If W is frozen, so is B.
type LinearGrad struct {
	DX, DY, X Matrix
	W, B      Param
	Add       bool   // add to DX, which holds a residual's gradient
	Slope     Matrix // if given, multiplies DX: X came out of a Function. Not with Add.
	// Overwrite sets W.Grad, whatever it held, and does not add to it.
	Overwrite bool
	// FusedBias says that the operation that set DY was given B.
	FusedBias bool
	// XBias, which needs Slope, is the fused bias of the layer that gave X.
	XBias Param
}

// Gate sets Y = F(a)·b, element by element, where a is the left half of X's columns and b the right.
type Gate struct {
	Y, X Matrix // (rows, wide), (rows, 2·wide)
	F    Function
}

// Rotate applies rotary positions to each head of X, in place. With a and b the halves of a head, it sets them to
// a·cos − b·sin and b·cos + a·sin. A row of an example has the position of its picked token.
type Rotate struct {
	X Matrix
	// Angles is a Float matrix with a row for each position: the cosines and then the sines, as wide as a head.
	Angles Matrix
	// Back turns the other way, which is the backward pass.
	Back bool
}

// Norm sets Y = Gain·x̂ + Bias, where x̂ = (s − mean s)/√(var s + Eps) for each
// row of s = dropout(X) + Residual. It leaves x̂ in X. With no dropout, the rows may be any number.
type Norm struct {
	Y, X       Matrix
	Residual   Matrix // optional
	InvStd     Buffer // Float; receives 1/√(var s + Eps) for each row
	Gain, Bias Param  // Bias is optional
	XBias      Param  // optional: the fused bias of the layer that gave X
	Eps        float32
	Dropout    Dropout
	// RMS takes the mean of s to be 0.
	RMS bool
	// Before is for a norm at the start of a block. Then s = Residual, which stays as it is, and X is not read.
	Before bool
}

// NormGrad follows Norm, whose Y is here the gradient of the output. It sets
// Residual, which is required and may be Y, to the gradient of s, and DX, which
// may be X, to that of X. With Before it adds to Residual, which is not Y, may change Y, and has no DX.
type NormGrad struct {
	Norm
	DX Matrix
}

// Loss adds Scale times the weighted sum of the examples' losses to Loss[0], and sets DLogits
// to the gradient of that. With one output z the loss is (z − target)². With more it is
// the cross-entropy, where a target of 2.25 is 0.75 of class 2 and 0.25 of class 3.
type Loss struct {
	Logits  Matrix // Float, (examples, classes)
	DLogits Matrix
	Loss    Buffer
	Scale   float32
}

// A Span is elements Lo to Hi of a buffer.
type Span struct{ Lo, Hi int }

// AdamW makes one update as PyTorch does, and zeroes Grad:
//
//	g = Grad·min(1, MaxNorm/(‖Grad‖ + 1e-6))
//	M = β₁·M + (1−β₁)·g,  V = β₂·V + (1−β₂)·g²
//	Value = Value·(1 − Rate·Decay) − Rate·(M/(1−β₁ᵗ))/(√(V/(1−β₂ᵗ)) + Eps)
type AdamW struct {
	Grad, M, V Buffer
	Values     []Buffer // end to end, they line up with Grad
	// Live lists, in order, the only elements that the update can change. A
	// device may skip the rest.
	Live    []Span
	Decayed int // only elements before this index decay
	Step    int // t, from 1
	// Overwritten lists, in order, parts of Grad that will be set before they are read again. A device need not
	// zero them.
	Overwritten []Span

	Rate, Beta1, Beta2, Eps, Decay float64
	MaxNorm                        float64 // 0 turns clipping off
	// Norm is empty, or one float that is set to ‖Grad‖ before clipping.
	Norm Buffer
}

package compute

// An Adapter is LoRA's change B·A to a matrix W.
type Adapter struct {
	W, B, A Param // (out, in), (out, rank), (rank, in)
}

// Adapt follows a Linear whose W does not have its adapters merged in. For one adapter after another, side by side, it
// adds Scale·X·Aᵀ·Bᵀ to the columns of Y.
type Adapt struct {
	Y, X Matrix
	// Adapters have one shape, and their values are evenly spaced in one buffer.
	Adapters []Adapter
	Scale    float32
	// Low is scratch: an Activation buffer of at least X.Rows·rank elements for each adapter.
	Low Buffer
}

// AdapterGrad takes DY, the gradient of X·(W + B·A)ᵀ for one adapter after another, side by side. With dy an
// adapter's columns of DY, it adds dyᵀ·X·Aᵀ to B.Grad, and (dy·B)ᵀ·X to A.Grad.
type AdapterGrad struct {
	DY, X Matrix
	// Adapters have one shape. Their values are evenly spaced in one buffer, and so are their gradients.
	Adapters []Adapter
	// Low and DLow are scratch: Activation buffers of at least X.Rows·rank elements for each adapter.
	Low, DLow Buffer
	// DX is given after Adapt, and is not X. Scale·dy·B·A is added to it.
	DX    Matrix
	Scale float32
}

// Merge replaces each adapter of Old with the same one of New: it adds Scale·(B·A − old B·old A) to W, in
// float32. No two adapters have the same W.
type Merge struct {
	Old, New []Adapter
	Scale    float32
}

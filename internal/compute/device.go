// Package compute is the boundary between a model's graph and the hardware: a
// device owns memory and runs the fused operations that a transformer is made of.
package compute

import "errors"

// Numerics is part of every run's name. Raise it when a change to a kernel, the
// training loop or the tokenizer alters results by more than rounding.
const Numerics = 1

// Precision names the arithmetic of matrix products. Sums, master weights and
// the optimizer are float32 in both.
type Precision string

// The precisions. Auto is a request; an open device never reports it.
const (
	Auto Precision = "auto"
	FP32 Precision = "fp32"
	BF16 Precision = "bf16"
)

// ErrOutOfMemory is wrapped by a failed allocation.
var ErrOutOfMemory = errors.New("out of memory")

// ErrFailed is wrapped when a device is at fault, and not what was asked of it. A process that meets it must end,
// and must not go on with another device.
var ErrFailed = errors.New("a device failed")

// Info describes an open device.
type Info struct {
	Kind      string // "cpu" or "cuda"
	Name      string // the hardware, in words
	Precision Precision
	// Memory is the size in bytes of a device's own memory, and 0 for the host's.
	Memory int64
	// Taken is how much of Memory the driver and other processes had when the device was opened.
	Taken int64
	// FastBF16 says that the device is a GPU with tensor cores for BF16, whatever its Precision.
	FastBF16 bool
	// Int8 says that it has Linear.Int8, and FastInt8 that the processor's instructions make that the faster.
	Int8, FastInt8 bool
	// ActivationSize is the size in bytes of one element of an Activation buffer.
	ActivationSize int
}

// A Device runs operations in the order given, perhaps after the call returns.
// Its first failure is kept and returned by every later Read. The same calls
// give the same bits, whatever the number of threads. It is not safe for
// concurrent use.
type Device interface {
	Info() Info
	Close()

	// Alloc returns n zeros.
	Alloc(t Type, n int) (Buffer, error)
	Free(b Buffer)
	Zero(b Buffer)
	Copy(dst, src Buffer)
	Write(dst Buffer, src []float32)
	// Read waits for all earlier operations.
	Read(dst []float32, src Buffer) error

	// Load sets the batch that the following operations refer to. The batch must
	// not change until they have been issued.
	Load(b *Batch)

	Embed(op Embed)
	EmbedGrad(op Embed)
	Linear(op Linear)
	LinearGrad(op LinearGrad)
	Adapt(op Adapt)
	AdapterGrad(op AdapterGrad)
	Gate(op Gate)
	// GateGrad takes Y as the gradient of the output, and replaces X with its own gradient.
	GateGrad(op Gate)
	Rotate(op Rotate)
	Norm(op Norm)
	NormGrad(op NormGrad)
	Attention(op Attention)
	AttentionGrad(op AttentionGrad)
	// Dropout sets y = dropout(x). It is its own gradient, and y may be x.
	Dropout(y, x Matrix, d Dropout)
	// Add sets y = dropout(x) + residual. y may be x.
	Add(y, x, residual Matrix, d Dropout)
	// Multiply sets x = x·by, element by element.
	Multiply(x, by Matrix)
	// Pick copies the row of each example's picked token from x to y. See Batch.Last.
	Pick(y, x Matrix)
	// PickGrad adds each row of dy to the row of its example's picked token in dx.
	PickGrad(dx, dy Matrix)
	// Mean sets each example's row of y to the mean of its tokens' rows in x.
	Mean(y, x Matrix)
	// MeanGrad sets each token's row of dx to its example's row of dy, divided by the example's length.
	MeanGrad(dx, dy Matrix)
	Loss(op Loss)
	AdamW(op AdamW)
	Merge(op Merge)
	// Blend sets dst = keep·dst + add·src. Neither is an Activation.
	Blend(dst, src Buffer, keep, add float32)
}

// Package cuda is the compute.Device that runs on an NVIDIA GPU: cuBLAS for the
// products, and kernels of our own, compiled at first use, for all the rest.
package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// A Device queues operations on one stream. Only Read, Free and a full staging
// area wait for it.
type Device struct {
	// Index is the card's place among the visible ones.
	Index int
	// Libraries are the paths of cuBLAS and NVRTC.
	Libraries []string
	// Waits counts the times that the host has waited for the stream.
	Waits int

	card      Card
	taken     int64 // see compute.Info
	precision compute.Precision
	driver    *nvidia.Driver
	blas      *nvidia.BLAS
	err       error

	context, stream, handle, module nvidia.Handle
	kernels                         map[string]nvidia.Handle
	params                          params

	allocations map[nvidia.Address]bool
	weights     []weights
	staging     []byte // pinned, so that a copy from it does not wait
	staged      int

	batch                         *compute.Batch
	on                            batchOnDevice
	tiles                         int     // of attention, in all the batch's examples
	numbers                       []int32 // what upload sends next
	loaded, lists, floats, skewed compute.Buffer
	stacked                       compute.Buffer // see stackA
	widened                       compute.Buffer // see weightMatrix
	buckets                       bucketTable
	sums                          pendingSums
	pieces                        []compute.Piece
}

const bf16Capability = 80

// Open starts a card. Auto is BF16 where the card has it.
func (s *System) Open(index int, p compute.Precision) (*Device, error) {
	if index < 0 || index >= len(s.Cards) {
		return nil, fmt.Errorf("the visible GPUs are numbered 0 to %d", len(s.Cards)-1)
	}
	card := s.Cards[index]
	hasBF16 := card.Capability >= bf16Capability
	switch {
	case p == compute.Auto && hasBF16:
		p = compute.BF16
	case p == compute.Auto:
		p = compute.FP32
	case p == compute.BF16 && !hasBF16:
		return nil, errors.New(
			`the experiment's precision is bf16, which needs compute capability 8.0; set train.precision = "fp32"`,
		)
	}
	blas, blasPath, err := nvidia.LoadBLAS(s.cudaFor(card))
	if err != nil {
		return nil, err
	}
	kernels, compilerPath, err := s.kernels(card, p)
	if err != nil {
		return nil, err
	}
	d := &Device{
		Index:       index,
		Libraries:   []string{blasPath, compilerPath},
		card:        card,
		precision:   p,
		driver:      s.driver,
		blas:        blas,
		kernels:     map[string]nvidia.Handle{},
		allocations: map[nvidia.Address]bool{},
	}
	if err := d.start(kernels); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Device) start(kernels []byte) error {
	d.check("opening it", d.driver.RetainContext(&d.context, d.card.id))
	if d.err != nil {
		return d.err
	}
	d.call("creating a stream", func() int32 { return d.driver.CreateStream(&d.stream, nvidia.StreamNonBlocking) })
	d.call("loading the kernels", func() int32 { return d.driver.LoadModule(&d.module, &kernels[0]) })
	d.call("pinning memory", func() int32 {
		var at unsafe.Pointer
		code := d.driver.AllocPinned(&at, stagingBytes)
		if code == 0 {
			d.staging = unsafe.Slice((*byte)(at), stagingBytes)
		}
		return code
	})
	d.callBLAS(func() int32 { return d.blas.Create(&d.handle) })
	d.callBLAS(func() int32 { return d.blas.SetStream(d.handle, d.stream) })
	d.callBLAS(func() int32 { return d.blas.SetMathMode(d.handle, nvidia.FullReduction) })
	d.call("measuring its memory", func() int32 {
		var free, all uint64
		code := d.driver.MemoryInfo(&free, &all)
		d.taken = d.card.Memory - int64(free)
		return code
	})
	return d.err
}

// Info implements compute.Device.
func (d *Device) Info() compute.Info {
	return compute.Info{
		Kind:           "cuda",
		Name:           d.card.String(),
		Precision:      d.precision,
		Memory:         d.card.Memory,
		Taken:          d.taken,
		FastBF16:       d.card.Capability >= bf16Capability,
		ActivationSize: d.size(compute.Activation),
	}
}

// Close implements compute.Device.
func (d *Device) Close() {
	if d.context == 0 {
		return
	}
	d.inContext(func() int32 {
		if d.stream != 0 {
			d.driver.Synchronize(d.stream)
			defer d.driver.DestroyStream(d.stream)
		}
		for at := range d.allocations {
			d.driver.Free(at)
		}
		if d.handle != 0 {
			d.blas.Destroy(d.handle)
		}
		if d.module != 0 {
			d.driver.UnloadModule(d.module)
		}
		if d.staging != nil {
			d.driver.FreePinned(unsafe.Pointer(&d.staging[0]))
		}
		return 0
	})
	d.driver.ReleaseContext(d.card.id)
	d.context = 0
	d.err = errors.New("the GPU has been closed")
}

// inContext makes a call. A context belongs to a thread, and goroutines move between those.
func (d *Device) inContext(f func() int32) int32 {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if code := d.driver.SetContext(d.context); code != 0 {
		return code
	}
	return f()
}

// call does nothing once the device has failed.
func (d *Device) call(what string, f func() int32) {
	if d.err == nil {
		d.check(what, d.inContext(f))
	}
}

// check fails the device unless a call of the driver succeeded.
func (d *Device) check(what string, code int32) {
	switch {
	case code == 0:
	case nvidia.Sticky(code):
		d.fail(fmt.Errorf("%w (%s): %w; only a new process can use the GPU again",
			compute.ErrFailed, what, d.driver.Error(code)))
	case code == nvidia.ErrorOutOfMemory:
		d.fail(fmt.Errorf("%s: %w; is another process using it?", what, compute.ErrOutOfMemory))
	default:
		d.fail(fmt.Errorf("%s: %w", what, d.driver.Error(code)))
	}
}

func (d *Device) callBLAS(f func() int32) {
	d.call("calling cuBLAS", func() int32 {
		code := f()
		if code == 0 {
			return 0
		}
		// cuBLAS has no status of its own for an earlier kernel's fault, so the driver is asked.
		if fault := d.driver.Synchronize(d.stream); nvidia.Sticky(fault) {
			return fault
		}
		if code == nvidia.StatusAllocFailed {
			return nvidia.ErrorOutOfMemory
		}
		d.fail(fmt.Errorf("cuBLAS: %s", d.blas.ErrorString(code)))
		return 0
	})
}

// fail keeps the device's first error, for Read to return.
func (d *Device) fail(err error) {
	if d.err == nil {
		d.err = fmt.Errorf("%s: %w", d.card.Name, err)
	}
}

package cuda

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

const stagingBytes = 32 << 20

// In BF16, weights have a rounded copy after them in their allocation.
type weights struct {
	compute.Buffer
	rounded nvidia.Address
}

func (d *Device) size(t compute.Type) int {
	if t == compute.Frozen || t == compute.Activation && d.precision == compute.BF16 {
		return 2
	}
	return 4
}

func bytesOf(b compute.Buffer) uint64 { return uint64(b.Len * b.Size) }

// Alloc implements compute.Device. Running out of memory here does not fail the device.
func (d *Device) Alloc(t compute.Type, n int) (compute.Buffer, error) {
	const alignment, most = 256, math.MaxInt32 - 1<<20
	if n > most && t != compute.Frozen { // kernels reach frozen weights only by the row
		return compute.Buffer{}, fmt.Errorf("a buffer of %d numbers is past the CUDA kernels' limit of %d", n, most)
	}
	b := compute.Buffer{Type: t, Len: n, Size: d.size(t)}
	total := bytesOf(b)
	copyAt := uint64(0)
	if t == compute.Weight && d.precision == compute.BF16 {
		copyAt = (total + alignment - 1) / alignment * alignment
		total = copyAt + 2*uint64(n)
	}
	var outOfMemory error
	d.call("allocating", func() int32 {
		code := d.driver.Alloc(&b.Addr, total)
		if code != nvidia.ErrorOutOfMemory {
			return code
		}
		var free, all uint64
		d.driver.MemoryInfo(&free, &all)
		outOfMemory = fmt.Errorf(
			"%s: %w: %d MB more are needed, and %d of %d MB are free; stop other processes on it, or use a smaller model",
			d.card.Name, compute.ErrOutOfMemory, total>>20, free>>20, all>>20)
		return 0
	})
	if outOfMemory != nil {
		return compute.Buffer{}, outOfMemory
	}
	if d.err != nil {
		return compute.Buffer{}, d.err
	}
	d.allocations[b.Addr] = true
	if copyAt > 0 {
		d.weights = append(d.weights, weights{b, b.Addr + copyAt})
	}
	d.call("clearing", func() int32 { return d.driver.Fill(b.Addr, 0, total, d.stream) })
	return b, d.err
}

// Free implements compute.Device.
func (d *Device) Free(b compute.Buffer) {
	d.finishSums()
	d.free(b)
}

func (d *Device) free(b compute.Buffer) {
	d.wait()
	if b.Len > 0 && d.err == nil {
		delete(d.allocations, b.Addr)
		d.weights = slices.DeleteFunc(d.weights, func(w weights) bool { return w.Addr == b.Addr })
		d.call("freeing", func() int32 { return d.driver.Free(b.Addr) })
	}
}

// grow makes *b hold at least n floats. It leaves room, so that steps soon stop waiting for it.
func (d *Device) grow(b *compute.Buffer, n int) nvidia.Address {
	if b.Len < n {
		d.resize(b, 2*n)
	}
	return b.Addr
}

// resize replaces *b with n floats, or fails the device.
func (d *Device) resize(b *compute.Buffer, n int) {
	d.free(*b)
	var err error
	*b, err = d.Alloc(compute.Float, n)
	if err != nil && d.err == nil {
		d.err = err
	}
}

// activations returns n elements of *b, which it grows, as an Activation buffer.
func (d *Device) activations(b *compute.Buffer, n int) compute.Buffer {
	size := d.size(compute.Activation)
	return compute.Buffer{Type: compute.Activation, Len: n, Size: size, Addr: d.grow(b, ceilDiv(n*size, 4))}
}

// operand returns where the products read some weights.
func (d *Device) operand(b compute.Buffer) compute.Buffer {
	if d.precision != compute.BF16 || b.Type == compute.Frozen {
		return b
	}
	for _, w := range d.weights {
		if b.Addr >= w.Addr && b.Addr < w.Addr+bytesOf(w.Buffer) {
			return compute.Buffer{Len: b.Len, Size: 2, Addr: w.rounded + (b.Addr-w.Addr)/2}
		}
	}
	return compute.Buffer{}
}

// roundedCopy returns the address of some weights' rounded copy, which is null if they have none.
func (d *Device) roundedCopy(b compute.Buffer) nvidia.Address {
	if d.precision != compute.BF16 {
		return 0
	}
	return d.operand(b).Addr
}

// changed renews the rounded copy of weights.
func (d *Device) changed(b compute.Buffer) {
	if b.Type == compute.Weight && d.precision == compute.BF16 {
		d.launch("round_weights", grid{ceilDiv(b.Len, 8*threads), 1, 1}, threads, d.operand(b), b, b.Len)
	}
}

// Zero implements compute.Device.
func (d *Device) Zero(b compute.Buffer) {
	d.finishSums()
	d.call("clearing", func() int32 { return d.driver.Fill(b.Addr, 0, bytesOf(b), d.stream) })
	d.changed(b)
}

// Copy implements compute.Device.
func (d *Device) Copy(dst, src compute.Buffer) {
	d.finishSums()
	d.call("copying", func() int32 { return d.driver.Copy(dst.Addr, src.Addr, bytesOf(dst), d.stream) })
	d.changed(dst)
}

func (d *Device) wait() {
	d.call("computing", func() int32 { return d.driver.Synchronize(d.stream) })
	d.staged = 0
	d.Waits++
}

// stage returns pinned memory that no queued copy uses.
func (d *Device) stage(bytes uint64) unsafe.Pointer {
	if d.staged+int(bytes) > len(d.staging) {
		d.wait()
	}
	at := unsafe.Pointer(&d.staging[d.staged])
	d.staged += ceilDiv(int(bytes), 16) * 16
	return at
}

// inChunks cuts b into parts that fit the staging area.
func (d *Device) inChunks(b compute.Buffer, do func(part compute.Buffer, lo int, host unsafe.Pointer)) {
	const chunk = stagingBytes / 16
	for lo := 0; lo < b.Len && d.err == nil; lo += chunk {
		part := b.Slice(lo, min(lo+chunk, b.Len))
		do(part, lo, d.stage(bytesOf(part)))
	}
}

// Write implements compute.Device.
func (d *Device) Write(dst compute.Buffer, src []float32) {
	d.finishSums()
	d.write(dst, src)
}

func (d *Device) write(dst compute.Buffer, src []float32) {
	d.inChunks(dst, func(part compute.Buffer, lo int, host unsafe.Pointer) {
		if part.Size == 4 {
			copy(unsafe.Slice((*float32)(host), part.Len), src[lo:])
		} else {
			halves := unsafe.Slice((*uint16)(host), part.Len)
			for i := range halves {
				halves[i] = compute.ToBF16(src[lo+i])
			}
		}
		d.call("uploading", func() int32 { return d.driver.Upload(part.Addr, host, bytesOf(part), d.stream) })
	})
	d.changed(dst)
}

// Read implements compute.Device.
func (d *Device) Read(dst []float32, src compute.Buffer) error {
	d.finishSums()
	d.inChunks(src, func(part compute.Buffer, lo int, host unsafe.Pointer) {
		d.call("downloading", func() int32 { return d.driver.Download(host, part.Addr, bytesOf(part), d.stream) })
		d.wait()
		if part.Size == 4 {
			copy(dst[lo:], unsafe.Slice((*float32)(host), part.Len))
		} else {
			for i, half := range unsafe.Slice((*uint16)(host), part.Len) {
				dst[lo+i] = compute.FromBF16(half)
			}
		}
	})
	return d.err
}

// upload sends lists of numbers to *b in one copy, and returns where each is.
func (d *Device) upload(b *compute.Buffer, lists ...[]int32) (places []nvidia.Address) {
	d.numbers = d.numbers[:0]
	for _, list := range lists {
		places = append(places, uint64(4*len(d.numbers)))
		d.numbers = append(d.numbers, list...)
	}
	base := d.grow(b, len(d.numbers))
	if d.err == nil {
		d.write(b.Slice(0, len(d.numbers)), unsafe.Slice((*float32)(unsafe.Pointer(&d.numbers[0])), len(d.numbers)))
	}
	for i := range places {
		places[i] += base
	}
	return places
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

package cpu

import (
	"fmt"
	"unsafe"

	"runexp/internal/compute"
)

const (
	lineFloats = 16      // in a cache line
	pieceSize  = 1 << 14 // elements that one thread takes of a long vector
)

// aligned returns n zeros from Go's heap, starting a cache line.
func aligned(n int) []float32 {
	s := make([]float32, n+lineFloats)
	skip := int(-uintptr(unsafe.Pointer(&s[0])) / 4 % lineFloats)
	return s[skip : skip+n : skip+n]
}

// Alloc implements compute.Device.
func (d *Device) Alloc(t compute.Type, n int) (compute.Buffer, error) {
	b := compute.Buffer{Type: t, Len: n, Size: 4}
	if t == compute.Frozen {
		b.Size = 2
	}
	host, release, err := reserve(ceilDiv(n*b.Size, 4))
	if err != nil {
		return compute.Buffer{}, fmt.Errorf("%w: could not get %d MB more: %w", compute.ErrOutOfMemory, n*b.Size>>20, err)
	}
	if t == compute.Frozen {
		b.Bits = unsafe.Slice((*uint16)(unsafe.Pointer(&host[0])), n)
	} else {
		b.Host = host
	}
	d.releases[address(b)] = release
	return b, nil
}

// address returns where a buffer starts.
func address(b compute.Buffer) unsafe.Pointer {
	if b.Type == compute.Frozen {
		return unsafe.Pointer(&b.Bits[0])
	}
	return unsafe.Pointer(&b.Host[0])
}

func isWeight(b compute.Buffer) bool { return b.Type == compute.Weight || b.Type == compute.Frozen }

// Free implements compute.Device.
func (d *Device) Free(b compute.Buffer) {
	if b.Len == 0 {
		return
	}
	if isWeight(b) {
		for _, p := range d.packed {
			d.Free(p.memory)
		}
		clear(d.packed)
	}
	d.releases[address(b)]()
	delete(d.releases, address(b))
}

// grow makes *b hold at least n elements, or fails the device and returns nil.
func (d *Device) grow(b *compute.Buffer, n int) []float32 {
	if b.Len < n && d.err == nil {
		d.Free(*b)
		*b, d.err = d.Alloc(compute.Float, n)
	}
	if d.err != nil {
		return nil
	}
	return b.Host[:n]
}

// changed notes a write to b, after which the packed copies of its weights are stale.
func (d *Device) changed(b compute.Buffer) {
	if !isWeight(b) || b.Len == 0 {
		return
	}
	lo := uintptr(address(b))
	for key, p := range d.packed {
		at := uintptr(key.first)
		if at < lo+uintptr(b.Size*b.Len) && lo < at+uintptr(key.bytes) {
			p.fresh = false
		}
	}
}

// Zero implements compute.Device.
func (d *Device) Zero(b compute.Buffer) {
	d.changed(b)
	d.pool.each(b.Len, pieceSize, func(_ *worker, lo, hi int) { clear(b.Host[lo:hi]) })
}

// Copy implements compute.Device.
func (d *Device) Copy(dst, src compute.Buffer) { d.Write(dst, src.Host) }

// Write implements compute.Device.
func (d *Device) Write(dst compute.Buffer, src []float32) {
	d.changed(dst)
	d.pool.each(dst.Len, pieceSize, func(_ *worker, lo, hi int) {
		if dst.Type != compute.Frozen {
			copy(dst.Host[lo:hi], src[lo:hi])
			return
		}
		for i := lo; i < hi; i++ {
			dst.Bits[i] = compute.ToBF16(src[i])
		}
	})
}

// Read implements compute.Device.
func (d *Device) Read(dst []float32, src compute.Buffer) error {
	d.read(dst, src)
	return d.err
}

func (d *Device) read(dst []float32, src compute.Buffer) {
	if src.Type == compute.Frozen {
		d.k.Widen(dst[:src.Len], src.Bits)
	} else {
		copy(dst, src.Host)
	}
}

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
	host, release, err := reserve(n)
	if err != nil {
		return compute.Buffer{}, fmt.Errorf("%w: could not get %d MB more: %w", compute.ErrOutOfMemory, n*4>>20, err)
	}
	d.releases[&host[0]] = release
	return compute.Buffer{Type: t, Len: n, Host: host, Size: 4}, nil
}

// Free implements compute.Device.
func (d *Device) Free(b compute.Buffer) {
	if b.Len == 0 {
		return
	}
	if b.Type == compute.Weight {
		for _, p := range d.packed {
			d.Free(p.memory)
		}
		clear(d.packed)
	}
	d.releases[&b.Host[0]]()
	delete(d.releases, &b.Host[0])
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
	if b.Type != compute.Weight || b.Len == 0 {
		return
	}
	lo := uintptr(unsafe.Pointer(&b.Host[0]))
	for key, p := range d.packed {
		if at := uintptr(unsafe.Pointer(key.first)); at < lo+4*uintptr(b.Len) && lo < at+4*uintptr(key.rows*key.cols) {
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
	d.pool.each(dst.Len, pieceSize, func(_ *worker, lo, hi int) { copy(dst.Host[lo:hi], src[lo:hi]) })
}

// Read implements compute.Device.
func (d *Device) Read(dst []float32, src compute.Buffer) error {
	copy(dst, src.Host)
	return d.err
}

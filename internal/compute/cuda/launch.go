package cuda

import (
	"fmt"
	"reflect"
	"unsafe"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda/nvidia"
)

// threads is the block size of the kernels that do not go by rows. sum_down depends on it.
const threads = 256

type grid [3]int

// A mask mirrors Mask in common.cu.
type mask struct {
	keys, starts, exampleOf nvidia.Address
	site, threshold         uint32
	scale                   float32
}

// params is the memory that the driver copies a launch's arguments from.
type params struct {
	values   [16][5]uint64
	pointers [16]unsafe.Pointer
}

func set[T any](at unsafe.Pointer, value T) { *(*T)(at) = value }

// launch queues a kernel. A buffer is passed as its address, which is null for none.
func (d *Device) launch(name string, g grid, block int, args ...any) {
	for i, arg := range args {
		at := unsafe.Pointer(&d.params.values[i])
		d.params.pointers[i] = at
		switch v := arg.(type) {
		case compute.Buffer:
			set(at, v.Addr)
		case compute.Matrix:
			set(at, v.Addr)
		case nvidia.Address:
			set(at, v)
		case int:
			set(at, int32(v))
		case float32:
			set(at, v)
		case mask:
			set(at, v)
		case normForm:
			set(at, v)
		case strided:
			set(at, v)
		case compute.AdamCoefficients:
			set(at, v)
		case *sumList, *attention, *gradients, *norm, *normGrad:
			d.params.pointers[i] = reflect.ValueOf(v).UnsafePointer()
		default:
			panic(fmt.Sprintf("cuda: argument %d of %s has no type in C", i, name))
		}
	}
	d.call(name, func() int32 {
		kernel, ok := d.kernels[name]
		if !ok {
			if code := d.driver.Function(&kernel, d.module, name+"_"+string(d.precision)); code != 0 {
				return code
			}
			d.kernels[name] = kernel
		}
		return d.driver.Launch(kernel, uint32(g[0]), uint32(g[1]), uint32(g[2]), uint32(block), 1, 1, 0, d.stream,
			&d.params.pointers[0], nil)
	})
}

// blockFor returns the size of a block whose threads take eight of a row's columns each.
func blockFor(cols int) int { return min(ceilDiv(cols, 8*32)*32, threads) }

// flag returns a bool as the kernels take it.
func flag(on bool) int32 {
	if on {
		return 1
	}
	return 0
}

// byRows launches a kernel whose threads take eight columns each, and adds cols to its arguments.
func (d *Device) byRows(name string, rows, cols int, args ...any) {
	block := blockFor(cols)
	d.launch(name, grid{rows, ceilDiv(cols, 8*block), 1}, block, append(args, cols)...)
}

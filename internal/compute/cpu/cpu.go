// Package cpu is the compute.Device that runs on the host's cores.
package cpu

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"unsafe"

	"github.com/klauspost/cpuid/v2"

	"runexp/internal/compute"
	"runexp/internal/compute/cpu/simd"
)

// A Device computes on the CPU. Every operation has ended when its call returns.
type Device struct {
	k         *simd.Set
	precision compute.Precision
	pool      *pool
	err       error
	releases  map[unsafe.Pointer]func()

	batch     *compute.Batch
	exampleOf []int32 // for each token

	packed            map[packKey]*packedWeight
	left, right, sums compute.Buffer // a product's operands, and partial sums
	pieces            []compute.Piece
}

// Options choose how a Device works. The zero value is the fastest.
type Options struct {
	Precision compute.Precision
	Threads   int
	Kernels   *simd.Set
}

// Open starts a device.
func Open(o Options) *Device {
	if o.Kernels == nil {
		o.Kernels = simd.Available()[0]
	}
	if o.Threads == 0 {
		o.Threads = allowedThreads()
	}
	if o.Precision != compute.FP32 && o.Precision != compute.BF16 {
		o.Precision = fasterPrecision(o.Kernels)
	}
	return &Device{
		k: o.Kernels, precision: o.Precision, pool: newPool(o.Threads),
		releases: map[unsafe.Pointer]func(){}, packed: map[packKey]*packedWeight{},
	}
}

// fasterPrecision goes by the maker: Intel's bfloat16 instruction is no faster than its float32 one, and AMD's is twice
// as fast. Timing the two would let a busy machine change a result.
func fasterPrecision(k *simd.Set) compute.Precision {
	if k.PairTiles != nil && cpuid.CPU.IsVendor(cpuid.AMD) {
		return compute.BF16
	}
	return compute.FP32
}

// allowedThreads starts from GOMAXPROCS, which follows the affinity mask and the
// cgroup's quota. Some clusters enforce neither, and trust a job to keep to its share.
func allowedThreads() int {
	threads := runtime.GOMAXPROCS(0)
	// With --cpus-per-gpu, Slurm sets only the second.
	booked := cmp.Or(os.Getenv("SLURM_CPUS_PER_TASK"), os.Getenv("SLURM_CPUS_ON_NODE"))
	if share, err := strconv.Atoi(booked); err == nil && share > 0 {
		return min(threads, share)
	}
	return threads
}

// Threads returns how many it computes on.
func (d *Device) Threads() int { return len(d.pool.workers) }

// Info implements compute.Device.
func (d *Device) Info() compute.Info {
	return compute.Info{
		Kind: "cpu", Precision: d.precision, ActivationSize: 4, Int8: true, FastInt8: d.k.FastBytes,
		Name: fmt.Sprintf("%s (%s, threads: %d)", modelName(), d.k.Name, len(d.pool.workers)),
	}
}

var modelName = sync.OnceValue(func() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); m != nil {
		return string(m[1])
	}
	return runtime.GOARCH + " CPU"
})

// Close implements compute.Device.
func (d *Device) Close() {
	d.pool.close()
	for _, release := range d.releases {
		release()
	}
	clear(d.releases)
}

// Load implements compute.Device.
func (d *Device) Load(b *compute.Batch) {
	d.batch = b
	d.exampleOf = d.exampleOf[:0]
	for e := range b.Examples() {
		for range b.Starts[e+1] - b.Starts[e] {
			d.exampleOf = append(d.exampleOf, int32(e))
		}
	}
}

func row(m compute.Matrix, i int) []float32 { return m.Host[i*m.Stride:][:m.Cols] }

// weights views a parameter's value as a matrix.
func weights(p compute.Param) compute.Matrix { return p.Value.Matrix(p.Rows, p.Cols) }

// view wraps scratch memory.
func view(host []float32, rows, cols, stride int) compute.Matrix {
	return compute.Matrix{Buffer: compute.Buffer{Host: host, Len: len(host)}, Rows: rows, Cols: cols, Stride: stride}
}

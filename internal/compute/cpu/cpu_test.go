package cpu

import (
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"runexp/internal/compute"
	"runexp/internal/compute/conformance"
	"runexp/internal/compute/cpu/simd"
	"runexp/internal/testenv"
)

func eachDevice(t *testing.T, test func(*testing.T, *Device)) {
	for _, kernels := range simd.Available() {
		for _, precision := range []compute.Precision{compute.FP32, compute.BF16} {
			t.Run(kernels.Name+"/"+string(precision), func(t *testing.T) {
				d := Open(Options{Kernels: kernels, Precision: precision, Threads: 3})
				defer d.Close()
				test(t, d)
			})
		}
	}
}

func TestConformance(t *testing.T) {
	testenv.Slow(t)
	eachDevice(t, func(t *testing.T, d *Device) { conformance.Run(t, d, conformance.Sizes(3)) })
}

func TestOnlyBF16RoundsOperands(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device) {
		const x = 1 + 1.0/1024
		one := func(v float32) compute.Matrix { return view([]float32{v}, 1, 1, 1) }
		param := func(v float32) compute.Param { return compute.Param{Value: one(v).Buffer, Rows: 1, Cols: 1} }
		y := one(0)
		d.Linear(compute.Linear{Y: y, X: one(x), W: param(x), B: param(x)})
		want := map[compute.Precision]float64{compute.FP32: x*x + x, compute.BF16: 1 + x}[d.precision]
		if math.Abs(float64(y.Host[0])-want) > 1e-6 {
			t.Errorf("x·x + x = %v, want %v", y.Host[0], want)
		}
	})
}

func TestPoolCoversEachIndexOnceAwakeOrAsleep(t *testing.T) {
	p := newPool(5)
	defer p.close()
	for n := range 200 {
		for n%50 == 0 && p.asleep.Load() < 4 {
			time.Sleep(time.Millisecond)
		}
		hits := make([]atomic.Int32, n)
		p.each(n, 1+n%7, func(_ *worker, lo, hi int) {
			for i := lo; i < hi; i++ {
				hits[i].Add(1)
			}
		})
		for i := range hits {
			if hits[i].Load() != 1 {
				t.Fatalf("index %d of %d ran %d times", i, n, hits[i].Load())
			}
		}
	}
}

func TestThreadsKeepToSlurmsShare(t *testing.T) {
	all := runtime.GOMAXPROCS(0)
	for share, want := range map[string]int{"1": 1, "": all, "9999": all} {
		t.Setenv("SLURM_CPUS_PER_TASK", share)
		if got := allowedThreads(); got != want {
			t.Errorf("SLURM_CPUS_PER_TASK=%q gives %d threads, want %d", share, got, want)
		}
	}
}

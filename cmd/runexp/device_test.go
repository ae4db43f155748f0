package main

import (
	"errors"
	"os"
	"testing"
	"time"

	"runexp/internal/compute"
	"runexp/internal/compute/cuda"
	"runexp/internal/devices"
	. "runexp/internal/testenv"
)

func TestTheCPUPassesItsCheck(t *testing.T) {
	Slow(t)
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	t.Setenv("STANDIN_CARDS", "0")
	if _, err := cuda.Find(); !errors.Is(err, cuda.ErrNoGPU) {
		t.Skip("needs a machine with no NVIDIA GPU")
	}
	Has(t, runexp(t, 0, "devices", "--check").stdout,
		"cpu: ", "agrees with the reference over 20 steps", "cuda: no NVIDIA GPU", "It will train on its CPU, in ")
	Has(t, newProject(t).on("cuda", exitUsage, "").stderr, "--device cuda: no NVIDIA GPU")
}

func TestCUDASweepSelectsAsTheCPUDoes(t *testing.T) {
	NeedCUDA(t)
	host, gpu := newProject(t), newProject(t)
	sets := []string{"sampling.budgets=8", "sampling.strategies=q2s", "train.epochs=2", "input.max_tokens=30"}
	host.do(0, "", sets...)
	Has(t, runexp(t, 0, append(gpu.args("", sets...), "--device", "auto")...).stderr, "compute capability")
	Equal(t, "results", gpu.results(), host.results())
	Equal(t, "weights on disk", gpu.glob("weights"), nil)
}

// Weights that wait on a device must reach the other worker, the next stage and a resumed run.
func TestCUDAWorkersShareAndResumeASweep(t *testing.T) {
	NeedStandIn(t)
	host, gpu := stagedProject(t), stagedProject(t)
	sets := []string{
		"sampling.budgets=100%", "data.max_train=4", "data.max_validation=2", "train.epochs=2", "input.max_tokens=12",
		"data.tests=ua", "data.max_test=4", "variants.ft=none",
	}
	host.do(0, "", sets...)
	args := append(gpu.args("", sets...), "--device", "cuda")
	first := gpu.start(args...)
	for len(gpu.glob("runs/*.json")) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	Check(t, first.Process.Signal(os.Interrupt))
	first.end(exitStopped)
	for _, worker := range []*process{gpu.start(args...), gpu.start(args...)} {
		Lacks(t, worker.end(0), "replaying")
	}
	Equal(t, "results", gpu.results(), host.results())
	Equal(t, "weights left", gpu.glob("weights/*"), nil)
}

func TestCUDAGivesEachVisibleCardAWorker(t *testing.T) {
	NeedStandIn(t)
	t.Setenv("STANDIN_CARDS", "3")
	first := Must(devices.Open("auto", compute.Auto, t.Errorf))(t)
	defer first.Close()
	Equal(t, "others for auto", devices.Others("auto", first), []string{"cuda:1", "cuda:2"})
	Equal(t, "others for one card", devices.Others("cuda:0", first), nil)
}

func TestCUDAThatIsUnusableSaysWhy(t *testing.T) {
	NeedStandIn(t)
	for _, c := range [][4]string{
		{"STANDIN_VERSION", "11080", "auto", "its driver runs CUDA up to 11.8"},
		{"STANDIN_CAPABILITY", "75", "bf16", "needs compute capability 8.0"},
		{"STANDIN_CAPABILITY", "20", "auto", "cannot compile for this card"},
		{"STANDIN_MEGABYTES", "1", "auto", "out of memory"},
		{"STANDIN_WRONG", "1", "auto", "differs from the CPU's"},
	} {
		t.Run(c[0], func(t *testing.T) {
			t.Setenv(c[0], c[1])
			args := newProject(t).args("plan", "train.precision="+c[2])
			Has(t, runexp(t, 0, append(args, "--device", "auto")...).stderr, "not using", c[3], "using the CPU instead")
			Has(t, runexp(t, exitUsage, append(args, "--device", "cuda")...).stderr, c[3])
		})
	}
	Has(t, runexp(t, exitUsage, append(newProject(t).args("plan"), "--device", "cuda:1")...).stderr, "numbered 0 to 0")
	t.Setenv("STANDIN_CAPABILITY", "75")
	Has(t, runexp(t, 0, "devices").stdout, "compute capability 7.5, 16 GiB); auto is fp32")
	t.Setenv("STANDIN_WRONG", "1")
	Has(t, runexp(t, exitFailed, "devices", "--check").stdout, "fp32: FAILED", "will NOT train on its GPU")
}

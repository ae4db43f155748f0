package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/devices"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

// on is do with another device.
func (p project) on(device string, code int, command string, sets ...string) output {
	p.t.Helper()
	return runexp(p.t, code, append(p.args(command, sets...), "--device", device)...)
}

// briefSweep returns the overrides for a single run that takes the stand-in a moment.
func briefSweep(more ...string) []string {
	return append([]string{
		"sampling.budgets=4", "sampling.strategies=q2s", "train.epochs=1", "train.learning_rate=3e-3",
		"train.precision=auto", "input.max_tokens=12", "data.max_validation=2", "data.tests=ua", "data.max_test=2",
	}, more...)
}

func (p project) manifest() string { return Read(p.t, p.out, "tiny", "manifest.json") }

func (p project) checkNothingStarted() {
	p.t.Helper()
	_, err := os.Stat(filepath.Join(p.out, "tiny", "manifest.json"))
	Equal(p.t, "nothing is pinned", os.IsNotExist(err), true)
	Equal(p.t, "runs and attempts", slices.Concat(p.glob("runs/*"), p.glob("attempts/*")), nil)
}

func TestCUDAHiddenByMistakeIsSaidAndLeavesThePrecisionToTheGPU(t *testing.T) {
	NeedStandIn(t)
	const cause = `CUDA_VISIBLE_DEVICES is "3"`
	t.Setenv("CUDA_VISIBLE_DEVICES", "3")
	Has(t, runexp(t, exitFailed, "devices", "--check").stdout, cause, "will NOT train on its GPU")
	p := newProject(t)
	Has(t, p.on("auto", 0, "", briefSweep()...).stderr, cause, "using the CPU instead")
	Has(t, p.manifest(), `"fallback":true`)
	// A CPU with no bf16 would have pinned fp32.
	s := store.Store{Dir: p.out}
	pinned := Must(s.Manifest("tiny"))(t)
	pinned.Precision = "fp32"
	Check(t, s.PutManifest("tiny", pinned))

	sheet := Write(t, filepath.Join(t.TempDir(), "sheet.csv"), "question,reference,answer\nWhy?,It is hot.,The heat.\n")
	Has(t, runexp(t, 0, "grade", sheet, "--model", Path("tiny-roberta")).stderr, cause, "using the CPU instead")

	t.Setenv("CUDA_VISIBLE_DEVICES", "0")
	Has(t, p.on("auto", 0, "", briefSweep("seeds=2")...).stderr, "now trains every run in bf16", "16 GiB), in bf16")
	Lacks(t, p.manifest(), "fallback")

	// The same sweep, with more to do, on a node that has no GPU.
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	Has(t, p.on("auto", 0, "", briefSweep("seeds=2")...).stderr, "all 1 runs are in the store")
	longer := briefSweep("train.epochs=2")
	Has(t, p.on("auto", 0, "", longer...).stderr, "has been running on CPU stand-in", "on the CPU.", "in bf16")
}

func TestCUDASaysThatAPinKeepsItInFP32(t *testing.T) {
	NeedStandIn(t)
	p := newProject(t)
	p.on("cpu", 0, "", briefSweep("train.precision=fp32")...)
	more := briefSweep("train.learning_rate=[3e-3, 1e-2]")
	Has(t, p.on("auto", 0, "", more...).stderr, "2 runs, 1 done", "stays in fp32", "--set train.precision=bf16")
	Has(t, p.manifest(), `"precision":"fp32"`)
}

func TestCUDAFaultEndsTheProcessAndANewOneGoesOn(t *testing.T) {
	NeedStandIn(t)
	p := newProject(t)
	sets := briefSweep("train.epochs=4", "train.learning_rate=[3e-3, 1e-2]")
	args := append(p.args("", sets...), "--device", "auto")

	t.Setenv("STANDIN_FAULT", "1") // in the comparison with the CPU
	Has(t, p.start(args...).end(exitFailed), "CUDA error 700", "only a new process")
	sheet := Write(t, filepath.Join(t.TempDir(), "sheet.csv"), "question,reference,answer\nWhy?,It is hot.,The heat.\n")
	Has(t, p.start("grade", sheet, "--model", Path("tiny-roberta")).end(exitFailed), "only a new process")

	t.Setenv("STANDIN_FAULT", "700") // in the second run
	log := p.start(args...).end(exitFailed)
	Has(t, log, "CUDA error 700", "Run the same command again, or `runexp submit`")
	Equal(t, "times that it is said", strings.Count(log, "CUDA error 700"), 1)
	Equal(t, "finished runs", len(p.glob("runs/*.json")), 1)

	t.Setenv("STANDIN_FAULT", "0")
	Has(t, p.start(args...).end(0), "2 runs, 1 done")
}

func TestCUDATakesWhatItsWindowsNeedAndRefusesASmallCardOnce(t *testing.T) {
	NeedStandIn(t)
	t.Setenv("STANDIN_FREE_MEGABYTES", "12") // a full batch alone would take 35
	p := newProject(t)
	large := briefSweep("sampling.budgets=100%", "train.batch_size=100", "input.max_tokens=128")
	log := p.on("auto", exitUsage, "", large...).stderr
	Has(t, log, "too little memory", "has 13 MB free", "once other processes give up", "--device cpu")
	Equal(t, "times that it is said", strings.Count(log, "too little memory"), 1)
	p.checkNothingStarted()
	Has(t, p.on("cuda", 0, "plan", large...).stderr, "too little memory")
	Has(t, p.on("cuda", 0, "", briefSweep()...).stderr, "in bf16")

	t.Setenv("STANDIN_CARDS", "2") // the second is free
	second := p.start(append(p.args("", large...), "--device", "auto")...)
	second.await("1 run, 0 done")
	Has(t, Read(t, second.log), "not using the first GPU: the GPU has too little memory")
	Check(t, second.Process.Kill())
}

func TestCUDACheckSaysWhereAndHowASweepWouldTrain(t *testing.T) {
	NeedStandIn(t)
	t.Setenv("STANDIN_CAPABILITY", "70")
	var out strings.Builder
	Equal(t, "passed", devices.List(&out, 1), true)
	Has(t, out.String(), "17.2 GB free", "libcublas.so.12", "This machine will train on cuda:0, in fp32.")
}

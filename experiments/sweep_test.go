package experiments

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"runexp/internal/atomicfile"
	"runexp/internal/compute"
	. "runexp/internal/testenv"
)

// tiny is quickstart with a tiny model.
func tiny(t testing.TB, sets ...string) command {
	overrides := append([]string{"model.name=" + Path("tiny-roberta"), "train.learning_rate=[3e-3, 1e-2]"}, sets...)
	return newCommand(Options{Config: "quickstart", Out: t.TempDir(), Device: "cpu", Overrides: overrides})
}

// staged is tiny with a second stage.
func staged(t testing.TB, sets ...string) command {
	stages := []string{"variants.a={}", "variants.b.start={variant='a', budget=48, strategy='q2s'}"}
	return tiny(t, append(stages, sets...)...)
}

func resultsOf(t testing.TB, c command) string { return Read(t, c.Out, "quickstart", "results.csv") }

// noted makes a command keep its notes.
func noted(c *command) *strings.Builder {
	notes := new(strings.Builder)
	c.Note = func(text string) { notes.WriteString(text + "\n") }
	return notes
}

// CPUs stand in for a node's GPUs.
func TestSeveralDevicesGiveTheResultsOfOne(t *testing.T) {
	Slow(t)
	one, three := staged(t), staged(t)
	three.otherDevices = func(string, compute.Device) []string { return []string{"cpu", "cpu"} }
	Check(t, one.run(t.Context()))
	Check(t, three.run(t.Context()))
	Equal(t, "results", resultsOf(t, three), resultsOf(t, one))
}

func TestProgressCountsWhatAnotherProcessFinishes(t *testing.T) {
	c := tiny(t, "train.learning_rate=1e-2", "sampling.strategies=q2s")
	other := c
	other.Overrides = append([]string{"sampling.budgets=48"}, c.Overrides...)
	Check(t, Fetch(t.Context(), c.Options))
	c.Overrides = append(c.Overrides, "train.precision=fp32")
	other.Overrides = append(other.Overrides, "train.precision=fp32")
	e := Must(c.openStored(t.Context(), true))(t)
	claim := Must(e.Store.Claim(e.Queue()[0].Runs[0].ID))(t)
	finishOther := sync.OnceFunc(func() {
		claim.Release(false)
		Check(t, other.run(t.Context()))
	})
	var last float64
	c.Progress = func(_ string, share float64, _ time.Duration) {
		finishOther()
		last = share
	}
	Check(t, c.run(t.Context()))
	if last < 0.99 {
		t.Errorf("the last share shown is %v", last)
	}
}

func TestProgressLeavesOutTheEpochsThatPatienceSaves(t *testing.T) {
	c := tiny(t, "sampling={budgets=24, strategies='q2s'}", "train.epochs=1000", "train.patience=1")
	var shares []float64
	c.Progress = func(_ string, share float64, _ time.Duration) { shares = append(shares, share) }
	Check(t, c.run(t.Context()))
	Equal(t, "the share never falls", slices.IsSorted(shares), true)
	if last := shares[len(shares)-1]; last < 0.99 {
		t.Errorf("the last share shown is %v", last)
	}
}

// Otherwise every cell that two workers share keeps its weights on disk until the sweep's end.
func TestACellLeftToAnotherWorkerIsFinishedBeforeLaterOnes(t *testing.T) {
	c := tiny(t, "sampling={budgets=[48, 36, 24], strategies='q2s'}", "train.precision=fp32")
	Check(t, Fetch(t.Context(), c.Options))
	e := Must(c.openStored(t.Context(), true))(t)
	claim := Must(e.Store.Claim(e.Queue()[0].Runs[0].ID))(t)
	release := sync.OnceFunc(func() { claim.Release(false) })
	checkScores := sync.OnceFunc(func() {
		Equal(t, "test scores before the third cell", len(filesIn(c, "evaluations")), 4)
	})
	c.Progress = func(task string, _ float64, _ time.Duration) {
		if strings.Contains(task, "q2s, 36,") {
			release()
		}
		if strings.Contains(task, "q2s, 24,") {
			checkScores()
		}
	}
	Check(t, c.run(t.Context()))
	Equal(t, "test scores", len(filesIn(c, "evaluations")), 6)
}

func TestEarlierStagesAndLongerRunsComeFirst(t *testing.T) {
	var order []string
	for _, c := range Must(staged(t, "sampling.strategies=q2s").openStored(t.Context(), true))(t).Queue() {
		order = append(order, c.Variant.Name+c.Budget.String())
	}
	Equal(t, "order", order, []string{"a48", "a24", "a0", "b48", "b24", "b0"})
}

func TestTasksShareAStageWhateverTheirNumber(t *testing.T) {
	Slow(t)
	for _, count := range []int{1, 3, 20} {
		c := staged(t, "train.epochs=1")
		for stage := range 2 {
			e := Must(c.openStored(t.Context(), false))(t)
			for _, task := range tasksWithWork(e, e.Items(stage), count) {
				Check(t, Work(t.Context(), c.Options, Task{Stage: stage, Index: task, Count: count}))
			}
		}
		s := statusOf(Must(c.openStored(t.Context(), true))(t))
		Equal(t, "done, waiting, untested", []int{s.Done, s.Waiting, s.Untested}, []int{25, 0, 0})
	}
}

// everyCommand returns each exported command, in an order in which they all succeed.
func everyCommand(t *testing.T, o Options) []func() error {
	ctx := t.Context()
	restore := o
	restore.Config = filepath.Join(o.Out, "quickstart.zip")
	restore.Overrides = nil
	return []func() error{
		func() error { return Plan(ctx, o) },
		func() error { return Fetch(ctx, o) },
		func() error { return Sample(ctx, o, true) },
		func() error { return Run(ctx, o) },
		func() error { return Report(ctx, o) },
		func() error { return Status(ctx, o, true) },
		func() error { return Export(ctx, o, Pick{}, "") },
		func() error { return Clean(ctx, o, true) },
		func() error { return Submit(ctx, o, true) },
		func() error { return Bundle(ctx, o, Packing{}) },
		func() error { return Restore(ctx, restore) },
	}
}

func oneRun(t *testing.T) Options {
	c := tiny(t, "sampling={budgets=24, strategies='q2s'}", "train={epochs=1, learning_rate=1e-2}")
	return Options{Config: c.Config, Overrides: c.Overrides, Out: c.Out, Program: Must(os.Executable())(t)}
}

func TestOptionsMayLeaveOutTheOutputAndTheFunctions(t *testing.T) {
	for _, command := range everyCommand(t, oneRun(t)) {
		Check(t, command())
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestEveryCommandMarksAFailedWriteOfItsOutput(t *testing.T) {
	o := oneRun(t)
	o.Results = brokenWriter{}
	for i, command := range everyCommand(t, o) {
		if err := command(); !errors.Is(err, atomicfile.ErrWrite) {
			t.Errorf("command %d: %v", i, err)
		}
	}
}

func TestSubmitQueuesRunexpAndNotItsCaller(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a file that is executable by its mode")
	}
	var scripts strings.Builder
	o := tiny(t).Options
	o.Results = &scripts
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	Fails(t, Submit(t.Context(), o, true), "the jobs need the runexp command")

	program := Write(t, filepath.Join(bin, "runexp"), "")
	Check(t, os.Chmod(program, 0o755))
	Check(t, Submit(t.Context(), o, true))
	Has(t, scripts.String(), "exec "+program+" work ")
}

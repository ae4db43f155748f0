package experiments

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/compute"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

const halving = "train.prune=halving"

// grid returns the settings of one cell with four runs.
func grid(sets ...string) []string {
	return append([]string{
		"sampling={budgets=48, strategies='q2s'}", "train={epochs=10, learning_rate=[1e-4, 1e-3, 3e-3, 1e-2]}",
	}, sets...)
}

// with returns the same command on the same store, with more settings.
func (c command) with(sets ...string) command {
	c.Overrides = slices.Concat(c.Overrides, sets)
	return c
}

func filesIn(c command, folder string) []string { return store.Store{Dir: c.Out}.List(folder) }

// storedEpochs counts those of every run, finished or not.
func storedEpochs(t *testing.T, c command) (n int) {
	for _, r := range Must(c.openStored(t.Context(), true))(t).Runs {
		n += r.EpochsDone()
	}
	return n
}

func TestHalvingTrainsLessAndSaysWhatItPruned(t *testing.T) {
	c := tiny(t, grid(halving)...)
	notes := noted(&c)
	Check(t, c.run(t.Context()))
	s := statusOf(Must(c.openStored(t.Context(), true))(t))
	Equal(t, "done, waiting, untested", []int{s.Done, s.Waiting, s.Untested}, []int{4, 0, 0})
	if epochs := storedEpochs(t, c); s.Pruned < 2 || epochs > 2*10+2*2 {
		t.Errorf("%d runs were pruned, and %d epochs trained", s.Pruned, epochs)
	}
	Lacks(t, notes.String(), "replaying")
	Equal(t, "weights left", filesIn(c, "weights"), nil)
	Has(t, Read(t, c.Out, "quickstart", "report.html"),
		"Successive halving pruned", "of their 40 epochs", "only the better half of the runs went on")
	pruned := Read(t, c.Out, "quickstart", "tables", "pruned.csv")
	Equal(t, "rows of pruned runs", strings.Count(pruned, ",sample,48,"), s.Pruned)
	Check(t, Export(t.Context(), c.Options, Pick{}, t.TempDir()))
}

func TestHalvingGivesTheSameWhoeverHasTrainedItsRuns(t *testing.T) {
	Slow(t)
	for _, recipe := range []string{"train.average=0", "train.average=1", "validation.select=last", "train.patience=2"} {
		alone := tiny(t, grid(halving, recipe)...)
		Check(t, alone.run(t.Context()))

		three := tiny(t, grid(halving, recipe)...)
		three.otherDevices = func(string, compute.Device) []string { return []string{"cpu", "cpu"} }
		Check(t, three.run(t.Context()))
		Equal(t, recipe+" on three devices", resultsOf(t, three), resultsOf(t, alone))

		whole := tiny(t, grid(recipe)...)
		Check(t, whole.run(t.Context()))
		Check(t, whole.with(halving).run(t.Context()))
		Equal(t, recipe+" after the whole grid", resultsOf(t, whole), resultsOf(t, alone))
		Equal(t, "rungs after the whole grid", filesIn(whole, "rungs"), nil)
	}
}

func TestAPrunedRunGoesOnOncePruningIsOff(t *testing.T) {
	Slow(t)
	whole := tiny(t, grid()...)
	Check(t, whole.run(t.Context()))
	for keep, resumes := range map[string]bool{"store.keep_weights=true": true, "store.keep_weights=false": false} {
		c := tiny(t, grid(keep)...)
		Check(t, c.with(halving).run(t.Context()))
		notes := noted(&c)
		Check(t, c.run(t.Context()))
		Equal(t, keep+" resumes", strings.Contains(notes.String(), "resuming"), resumes)
		Equal(t, "results", resultsOf(t, c), resultsOf(t, whole))
	}
}

func TestTasksShareStagesThatHalve(t *testing.T) {
	Slow(t)
	sets := grid(halving, "variants.c.train={prune='none', learning_rate=[1e-4, 2e-4]}")
	alone := staged(t, sets...)
	Check(t, alone.run(t.Context()))
	for _, count := range []int{1, 20} {
		c := staged(t, sets...)
		for stage := range 2 {
			e := Must(c.openStored(t.Context(), false))(t)
			for _, task := range tasksWithWork(e, e.Items(stage), count) {
				Check(t, Work(t.Context(), c.Options, Task{Stage: stage, Index: task, Count: count}))
			}
		}
		Check(t, Report(t.Context(), c.Options))
		Equal(t, "results", resultsOf(t, c), resultsOf(t, alone))
	}
}

func TestABundleCarriesPrunedRunsAsPruned(t *testing.T) {
	Slow(t)
	c := tiny(t, grid()...)
	Check(t, c.run(t.Context()))
	c = c.with(halving)
	Check(t, c.run(t.Context()))
	file := filepath.Join(t.TempDir(), "halved.zip")
	Check(t, Bundle(t.Context(), c.Options, Packing{Path: file}))

	restored := tiny(t, grid(halving)...)
	Check(t, Restore(t.Context(), Options{Config: file, Out: restored.Out}))
	notes := noted(&restored)
	Check(t, restored.run(t.Context()))
	Has(t, notes.String(), "all 4 runs are in the store")
	Equal(t, "results", resultsOf(t, restored), resultsOf(t, c))
	if len(filesIn(restored, "runs")) > 2 {
		t.Error("a pruned run came back as finished")
	}
}

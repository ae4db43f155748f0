package experiments

import (
	"io"
	"sync"
	"testing"
	"time"

	"runexp/internal/compute"
	. "runexp/internal/testenv"
)

func options(t testing.TB, sets ...string) Options {
	return Options{Config: "quickstart", Out: t.TempDir(), Device: "cpu", Results: io.Discard, Overrides: append([]string{
		"model.name=" + Path("tiny-roberta"), "train.learning_rate=[3e-3, 1e-2]", "variants.a={}", "variants.b.start={variant='a', budget=48, strategy='q2s'}",
	}, sets...)}
}

// CPUs stand in for a node's GPUs.
func TestSeveralDevicesGiveTheResultsOfOne(t *testing.T) {
	one, three := options(t), options(t)
	Check(t, Run(t.Context(), one))
	w := Must(sweep(t.Context(), three, nil, func(string, compute.Device) []string { return []string{"cpu", "cpu"} }))(t)
	Check(t, w.failures())
	Check(t, w.report())
	Equal(t, "results", Read(t, three.Out, "quickstart", "results.csv"), Read(t, one.Out, "quickstart", "results.csv"))
}

func TestProgressCountsWhatAnotherProcessFinishes(t *testing.T) {
	o := options(t, "variants.b=none", "train.learning_rate=1e-2", "sampling.strategies=q2s")
	other := o
	other.Overrides = append([]string{"sampling.budgets=48"}, o.Overrides...)
	w := Must(newWorker(t.Context(), o, nil))(t)
	defer w.close()
	claim := Must(w.store.Claim(w.todo[0].runs[0].id))(t)
	finishOther := sync.OnceFunc(func() {
		claim.Release(false)
		Check(t, Run(t.Context(), other))
	})
	var last float64
	w.Progress = func(_ string, share float64, _ time.Duration) {
		finishOther()
		last = share
	}
	w.meter = newMeter(w.experiment, w.estimated, 1)
	Check(t, w.work(t.Context()))
	Equal(t, "the last share shown", last, 1.0)
}

func TestEarlierStagesAndLongerRunsComeFirst(t *testing.T) {
	var order []string
	for _, c := range Must(openStored(t.Context(), options(t, "sampling.strategies=q2s"), true))(t).queue() {
		order = append(order, c.variant.Name+c.budget.String())
	}
	Equal(t, "order", order, []string{"a48", "a24", "a0", "b48", "b24", "b0"})
}

func TestTasksShareAStageWhateverTheirNumber(t *testing.T) {
	for _, count := range []int{1, 3, 20} {
		o := options(t, "train.epochs=1")
		for stage := range 2 {
			e := Must(openStored(t.Context(), o, false))(t)
			for _, task := range e.missing(e.items(stage), count) {
				Check(t, Work(t.Context(), o, Task{stage, task, count}))
			}
		}
		s := Must(openStored(t.Context(), o, true))(t).status()
		Equal(t, "done, waiting, untested", []int{s.Done, s.Waiting, s.Untested}, []int{25, 0, 0})
	}
}

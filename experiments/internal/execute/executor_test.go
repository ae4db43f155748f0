package execute

import (
	"fmt"
	"testing"

	"runexp/experiments/internal/stored"
	"runexp/grader/kinds"
	"runexp/internal/compute"
	. "runexp/internal/testenv"
)

// A worker may find a winner untested, and get the claim only when another has tested it and freed its weights.
func TestAWinnerThatAnotherWorkerHasTestedIsNotTrainedAgain(t *testing.T) {
	var notes string
	o := Options{
		Options: stored.Options{
			Config:    "quickstart",
			Overrides: []string{"model.name=" + Path("tiny-roberta"), "sampling={budgets=24, strategies='q2s'}"},
			Out:       t.TempDir(),
			Kinds:     kinds.All,
			Numerics:  compute.Numerics,
			Note:      func(format string, args ...any) { notes += fmt.Sprintf(format+"\n", args...) },
		},
		Device:       "cpu",
		OtherDevices: func(string, compute.Device) []string { return nil },
	}
	late := Must(newWorker(t.Context(), o))(t)
	defer late.close()
	late.progress.meter = newMeter(nil, late.estimate, 1)
	late.progress.monitor = newMonitor(late.experiment)
	defer late.progress.monitor.close()
	Must(Sweep(t.Context(), o))(t)

	cell := late.todo[0]
	late.progress.cell = cell
	Check(t, late.experiment.Records.Refresh(cell.Runs...))
	Check(t, late.executor.test(t.Context(), cell.Choices[0]))
	Lacks(t, notes, "replaying")
}

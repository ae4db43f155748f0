package experiments

import (
	"slices"
	"strings"
	"testing"
	"time"

	"runexp/grader"
	"runexp/grader/kinds"
	. "runexp/internal/testenv"
)

// onlyToy returns an experiment whose grader gives no estimate.
func onlyToy(t *testing.T, sets ...string) command {
	overrides := append([]string{"model.kind=toy", "sampling={budgets=24, strategies='q2s'}"}, sets...)
	c := newCommand(Options{Config: "quickstart", Out: t.TempDir(), Device: "cpu", Overrides: overrides})
	c.kinds = func() []grader.Kind { return append(kinds.All(), toyKind(func(grader.Sample) {})) }
	return c
}

func planOf(t *testing.T, c command, listRuns bool) string {
	out := new(strings.Builder)
	c.Results = out
	Check(t, printPlan(t.Context(), c, listRuns))
	return out.String()
}

func TestNoTimeIsGivenForAGraderWithNoEstimate(t *testing.T) {
	const unknown = "The time is not known: the grader of the 1 sample left to do gives no estimate.\n"
	c := onlyToy(t)
	text := planOf(t, c, true)
	Has(t, text, "1 run: 0 done, 0 failed, 1 to do.\n"+unknown, "To do\n", "Epochs\n")
	Lacks(t, text, "Time")

	notes := noted(&c)
	Check(t, c.run(t.Context()))
	Has(t, notes.String(), "quickstart: 1 run, 0 done\n"+unknown)
}

func TestATimeSaysWhichSamplesItLeavesOut(t *testing.T) {
	c := withToy(t, nil, "variants.toy.sampling={budgets=24, strategies='q2s'}")
	Has(t, planOf(t, c, false), "Time: about", "The time leaves out 2 samples, whose grader gives no estimate.", " Time\n")
}

func TestTheProgressOfAGraderWithNoEstimateGoesByItsCells(t *testing.T) {
	c := onlyToy(t, "seeds='1-4'")
	var shares []float64
	c.Progress = func(_ string, share float64, left time.Duration) {
		shares = append(shares, share)
		Equal(t, "the time left is known", left >= 0, share > 0)
	}
	Check(t, c.run(t.Context()))
	Equal(t, "shares", slices.Compact(shares), []float64{0, 0.25, 0.5, 0.75})
}

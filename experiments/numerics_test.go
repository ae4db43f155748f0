package experiments

import (
	"path/filepath"
	"testing"

	. "runexp/internal/testenv"
)

func TestAStoreStillReportsWholeAfterTheNumericsAreRaised(t *testing.T) {
	Slow(t)
	old := staged(t, "train.epochs=1", "sampling={budgets=[0, 48], strategies=['q2s', 'margin'], rounds=2}",
		"variants.b.sampling.strategies='q2s'")
	Check(t, old.run(t.Context()))
	want := resultsOf(t, old)

	raised := old
	raised.numerics += 2
	notes := noted(&raised)
	Check(t, report(t.Context(), raised))
	Equal(t, "the report", resultsOf(t, raised), want)
	Check(t, raised.run(t.Context()))
	Has(t, notes.String(), "runs are in the store")
	Equal(t, "the report of a rerun", resultsOf(t, raised), want)

	path := filepath.Join(t.TempDir(), "b.zip")
	Check(t, writeBundle(t.Context(), raised, Packing{Path: path}))
	reader := newCommand(Options{Config: path, Out: t.TempDir()})
	reader.numerics = raised.numerics
	Check(t, reportBundle(t.Context(), reader))
	Equal(t, "the bundle's report", resultsOf(t, reader), want)
}

func TestRunsOfTwoNumericsAreNeverMixed(t *testing.T) {
	old := tiny(t, "train.epochs=1", "sampling={budgets=24, strategies='q2s'}")
	Check(t, old.run(t.Context()))
	oldRun := Must(old.openStored(t.Context(), true))(t).Runs[0].ID

	raised := old
	raised.numerics++
	raised.Overrides = append(raised.Overrides, "seeds=[1, 2]")
	notes := noted(&raised)
	Check(t, report(t.Context(), raised))
	Has(t, Read(t, raised.Out, "quickstart", "tables.txt"), "(1 of 2)")

	Check(t, raised.run(t.Context()))
	Has(t, notes.String(), "2 runs in the store were made by an older runexp", "4 runs, 0 done")
	Check(t, report(t.Context(), raised))
	Lacks(t, resultsOf(t, raised), oldRun)
	Lacks(t, Read(t, raised.Out, "quickstart", "tables.txt"), "of 2)")
}

package experiments

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/grader/kinds"
	. "runexp/internal/testenv"
)

// withToy returns an experiment that has the toy grader beside the cross-encoder.
func withToy(t *testing.T, fitted func(grader.Sample), sets ...string) command {
	c := tiny(t, append([]string{
		"seeds=[1, 2]",
		"train={epochs=1, learning_rate=1e-2}",
		"report.ensemble=true",
		"variants.default.sampling={budgets=24, strategies='q2s'}",
		"variants.toy={model.kind='toy', sampling.strategies=['q2s', 'margin']}",
	}, sets...)...)
	c.kinds = func() []grader.Kind { return append(kinds.All(), toyKind(fitted)) } // the one line
	return c
}

func TestANewKindOfGraderAppearsInEveryTable(t *testing.T) {
	c := withToy(t, func(grader.Sample) {}, "toy.confidence=0.7")
	Check(t, c.run(t.Context()))
	dir := filepath.Join(c.Out, "quickstart")
	for _, name := range []string{"table7", "table8", "table11", "coverage", "intervals", "comparisons", "classes"} {
		table := Read(t, dir, "tables", name+".txt")
		Has(t, table, "toy")
		Equal(t, "a gap in "+name, strings.Contains(table, "missing"), false)
	}
	Has(t, Read(t, dir, "tables", "table5.txt"), "margin")
	tables := Read(t, dir, "tables.md")
	Has(t, tables, "| toy | nearest length |", "toy ensemble", "by their length, with a confidence of 0.7.")
	Has(t, Read(t, dir, "report.html"), "toy: the most confident mistakes", "toy: accuracy × 100 by question")
	Has(t, Read(t, dir, ".written"), "figures/learning-toy.svg", "figures/confusion-toy.svg")
	Has(t, resultsOf(t, c), "\ntoy,sample,ua,none,q2s,48,2,macro_f1,0.")
}

func TestANewKindOfGraderResumes(t *testing.T) {
	Slow(t)
	sets := []string{"variants.toy.sampling.strategies='q2s'"}
	fits := 0
	whole := withToy(t, func(grader.Sample) { fits++ }, sets...)
	Check(t, whole.run(t.Context()))
	Equal(t, "fits, of 3 budgets and 2 seeds", fits, 6)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	fits = 0
	broken := withToy(t, func(grader.Sample) {
		fits++
		if fits == 4 {
			stop()
		}
	}, sets...)
	Fails(t, broken.run(ctx), "canceled")
	Equal(t, "runs done", statusOf(Must(broken.openStored(t.Context(), true))(t)).Waiting >= 3, true)
	Check(t, broken.run(t.Context()))
	Equal(t, "fits, with the interrupted one twice", fits, 7)
	Equal(t, "results", resultsOf(t, broken), resultsOf(t, whole))

	Check(t, report(t.Context(), broken))
	Check(t, broken.run(t.Context()))
	Equal(t, "fits, after a report and a rerun", fits, 7)

	for _, path := range Must(filepath.Glob(filepath.Join(broken.Out, "_store", "evaluations", "*-0-*")))(t) {
		Check(t, os.Remove(path))
	}
	Check(t, broken.run(t.Context()))
	Equal(t, "results, after the tests were lost", resultsOf(t, broken), resultsOf(t, whole))

	broken.Overrides = append(broken.Overrides, "toy.confidence=0.6")
	Equal(t, "runs to do with another option", statusOf(Must(broken.openStored(t.Context(), true))(t)).Waiting, 6)
}

func TestAKindsOptionsAreChecked(t *testing.T) {
	for set, want := range map[string]string{
		"toy.confidense=0.5":  "--set: unknown key toy.confidense (did you mean confidence?)",
		"toy.confidence=high": `--set: toy.confidence: must be a number, not "high"`,
	} {
		Fails(t, printPlan(t.Context(), withToy(t, nil, set), false), want)
	}
}

func TestABaselineIsFittedOnceAndItsPredictionsAreStored(t *testing.T) {
	c := tiny(t, "model.baseline=overlap", "sampling={budgets=24, strategies='q2s'}")
	Check(t, c.run(t.Context()))
	evaluations := Must(filepath.Glob(filepath.Join(c.Out, "_store", "evaluations", "*")))(t)
	Equal(t, "evaluations", len(evaluations), 2)
	before := Must(os.Stat(evaluations[0]))(t)
	Check(t, report(t.Context(), c))
	Equal(t, "the same file", os.SameFile(before, Must(os.Stat(evaluations[0]))(t)), true)
}

package experiments

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/lists"
	. "runexp/internal/testenv"
	"runexp/train"
)

func readingIn(c command, precision string) command {
	c.Overrides = append(slices.Clone(c.Overrides), "predict.precision="+precision)
	return c
}

func evaluationsInInt8(c command) []string {
	return lists.Filter(filesIn(c, "evaluations"), func(name string) bool { return strings.Contains(name, "-int8") })
}

func TestAStoreKeepsEachWayOfReadingApart(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for kind, sets := range map[string][]string{
		"crossencoder": {"train.epochs=2"},
		"calibration":  {"train.calibrate=true"},
		"instant":      {"model.kind=instant", "instant.embeddings=" + Path("tiny-bert")},
	} {
		t.Run(kind, func(t *testing.T) {
			sets = append(sets, "sampling={budgets=[0, 24], strategies='q2s'}", "store.keep_weights=true")
			alone := readingIn(tiny(t, sets...), "exact")
			Check(t, alone.run(t.Context()))
			exact := resultsOf(t, alone)

			c := tiny(t, sets...)
			Check(t, readingIn(c, "int8").run(t.Context()))
			rounded := resultsOf(t, c)
			Has(t, Read(t, c.Out, "quickstart", "report.html"), "were computed in int8")
			Equal(t, "the runs", filesIn(c, "runs"), filesIn(alone, "runs"))
			Equal(t, "the evaluations", filesIn(c, "evaluations"), evaluationsInInt8(c))

			Check(t, readingIn(c, "exact").run(t.Context()))
			Equal(t, "exact results beside int8's", resultsOf(t, c), exact)
			Lacks(t, Read(t, c.Out, "quickstart", "report.html"), "int8")
			Check(t, c.run(t.Context()))
			Equal(t, "auto's, where both are stored", resultsOf(t, c), rounded)

			Check(t, readingIn(alone, "auto").run(t.Context()))
			Equal(t, "auto's, where the exact are stored", len(evaluationsInInt8(alone)), 0)
			Check(t, readingIn(alone, "int8").run(t.Context()))
			Equal(t, "int8's after the exact", resultsOf(t, alone), rounded)

			path := filepath.Join(t.TempDir(), "b.zip")
			Check(t, writeBundle(t.Context(), c, Packing{Path: path}))
			reader := newCommand(Options{Config: path, Out: t.TempDir()})
			Check(t, reportBundle(t.Context(), reader))
			Equal(t, "the bundle's report", resultsOf(t, reader), rounded)
		})
	}
}

func TestNoSampleIsChosenInInt8(t *testing.T) {
	c := tiny(t, "predict.precision=int8", "sampling={budgets=24, strategies=['q2s', 'margin']}")
	for _, cell := range Must(c.openStored(t.Context(), true))(t).Cells {
		Equal(t, cell.Strategy+" is read exactly", cell.Precision == train.Exact, cell.Strategy == "margin")
	}
}

package experiments

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"runexp/internal/store"
	. "runexp/internal/testenv"
)

// This file tests that no work is done twice.

// countEpochs counts the epochs that the progress line shows of the runs whose names hold some text.
func countEpochs(c *command, text string) *int {
	count, last := new(int), ""
	c.Progress = func(task string, _ float64, _ time.Duration) {
		task, _, _ = strings.Cut(task, ";")
		if task != last && strings.Contains(task, text) && strings.Contains(task, ", epoch ") {
			*count++
		}
		last = task
	}
	return count
}

func TestBranchesThatStartAlikeTrainOnce(t *testing.T) {
	Slow(t)
	for _, recipe := range []string{"train.patience=0", "train.patience=1", halving} {
		// With one epoch and one rate, the first stage's winners must be the same.
		sets := grid(recipe, "variants.a.train={epochs=1, learning_rate=1e-2}")
		together := staged(t, sets...)
		epochs := countEpochs(&together, "b, ")
		notes := noted(&together)
		Check(t, together.run(t.Context()))
		Lacks(t, notes.String(), "replaying")
		if recipe == "train.patience=0" {
			Equal(t, "epochs of 8 runs", *epochs, 4*10)
		}

		apart := staged(t, sets...)
		for _, test := range []string{"ua", "uq"} {
			Check(t, apart.with("data.tests="+test).run(t.Context()))
		}
		Check(t, Report(t.Context(), apart.Options))
		Equal(t, recipe+" results", resultsOf(t, together), resultsOf(t, apart))
		for _, r := range Must(apart.openStored(t.Context(), true))(t).Runs {
			if r.Record != nil {
				twin := Must(store.Store{Dir: together.Out}.Run(r.ID))(t)
				Equal(t, recipe+" curves", twin.Epochs, r.Record.Epochs)
			}
		}
	}
}

func TestATestThatIsStoppedResumesMidway(t *testing.T) {
	var sheet strings.Builder
	sheet.WriteString("question,reference,answer,grade\n")
	for i := range 4000 {
		grade := []string{"correct", "incorrect", "contradictory"}[i%3]
		fmt.Fprintf(&sheet, "Why %d?,So.,Since %d,%s\n", i%4, i, grade)
	}
	file := filepath.ToSlash(Write(t, filepath.Join(t.TempDir(), "many.csv"), sheet.String()))
	sets := []string{"data={tests='ua', test_share=0.4}", "data.sets=" + file, "sampling.budgets=0"}
	unbroken, c := tiny(t, sets...), tiny(t, sets...)
	Check(t, unbroken.run(t.Context()))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	c.Progress = func(string, float64, time.Duration) {
		if len(filesIn(c, "weights")) > 0 {
			stop()
		}
	}
	if err := c.run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	chunk := store.Store{Dir: c.Out}.Path("weights", filesIn(c, "weights")[0])
	written := Must(os.Stat(chunk))(t)
	most := 0
	c.Progress = func(string, float64, time.Duration) {
		most = max(most, len(filesIn(c, "weights")))
		if now, err := os.Stat(chunk); err == nil && !os.SameFile(now, written) {
			t.Error("the first chunk was computed again")
		}
	}
	Check(t, c.run(t.Context()))
	Equal(t, "later chunks were kept too", most > 1, true)
	Equal(t, "results", resultsOf(t, c), resultsOf(t, unbroken))
	Equal(t, "files left", filesIn(c, "weights"), nil)
}

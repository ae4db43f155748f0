package experiments

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

// tunedLSTM is one cell of an LSTM that is trained over a grid of four rates.
func tunedLSTM(t *testing.T, sets ...string) command {
	return tiny(t, slices.Concat([]string{
		"model.kind=lstm", "lstm={tune=true, hidden=8}", "lstm.vectors=" + Path("tiny-bert"),
		"sampling={budgets=48, strategies='q2s'}", "train={epochs=10, learning_rate=[1e-4, 3e-3, 3e-2, 1e-1]}",
	}, sets)...)
}

func TestAnLSTMIsTestedAtItsBestEpoch(t *testing.T) {
	c := tunedLSTM(t)
	notes := noted(&c)
	Check(t, c.run(t.Context()))
	e := Must(c.openStored(t.Context(), true))(t)
	Equal(t, "runs", len(e.Runs), 4)
	choices := e.Cells[0].Choices
	Equal(t, "selections", []string{choices[0].Selection, choices[1].Selection}, plan.Selections())
	for _, ch := range choices {
		winner := ch.Winner()
		lossOf := func(epoch store.Epoch) float64 { return epoch.Validation[ch.Selection].Loss }
		for _, r := range e.Runs {
			Equal(t, "epochs", len(r.Record.Epochs), 10)
			beatsWinner := func(epoch store.Epoch) bool {
				return lossOf(epoch) < lossOf(winner.Run.Record.Epochs[winner.Epoch-1])
			}
			Equal(t, "an epoch beats the winner", slices.ContainsFunc(r.Record.Epochs, beatsWinner), false)
		}
		Equal(t, "untested sets of the winner", len(e.Records.Untested(ch)), 0)
	}
	Equal(t, "a winner is before the last epoch", min(choices[0].Winner().Epoch, choices[1].Winner().Epoch) < 10, true)
	Lacks(t, notes.String(), "replaying")
	Equal(t, "weights left", filesIn(c, "weights"), nil)
	Has(t, Read(t, c.Out, "quickstart", "report.html"), "bidirectional LSTM", "with the lowest validation loss")
}

func TestAnLSTMsGridIsPrunedByHalving(t *testing.T) {
	c := tunedLSTM(t, halving)
	Check(t, c.run(t.Context()))
	s := statusOf(Must(c.openStored(t.Context(), true))(t))
	if epochs := storedEpochs(t, c); s.Pruned < 2 || s.Untested > 0 || epochs > 2*10+2*2 {
		t.Errorf("%d runs were pruned, %d are untested, and %d epochs were trained", s.Pruned, s.Untested, epochs)
	}
	whole := tunedLSTM(t)
	Check(t, whole.run(t.Context()))
	Check(t, whole.with(halving).run(t.Context()))
	Equal(t, "results after the whole grid", resultsOf(t, whole), resultsOf(t, c))
}

func TestAnInterruptedLSTMResumesInMidRun(t *testing.T) {
	whole, c := tunedLSTM(t), tunedLSTM(t)
	Check(t, whole.run(t.Context()))
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	broken := c
	broken.Progress = func(task string, _ float64, _ time.Duration) {
		if strings.Contains(task, "rate 0.03") && strings.Contains(task, "epoch 4/") {
			interrupt()
		}
	}
	Fails(t, broken.run(ctx), "canceled")
	notes := noted(&c)
	Check(t, c.run(t.Context()))
	Has(t, notes.String(), "resuming", "after 3 epochs")
	Equal(t, "results", resultsOf(t, c), resultsOf(t, whole))
}

func TestATunedLSTMServesLaterStagesAndActiveLearning(t *testing.T) {
	c := tunedLSTM(t, "train={epochs=2, learning_rate=1e-2}", "variants.a={}", "variants.b.start.variant='a'",
		"variants.c.sampling={strategies='margin', rounds=2}", "variants.d.model.kind='crossencoder'")
	Check(t, c.run(t.Context()))
	e := Must(c.openStored(t.Context(), true))(t)
	Equal(t, "untested", statusOf(e).Untested, 0)
	first, second := e.Cells[0].Choices[0].Winner(), e.Cells[1].Choices[0].Winner()
	Equal(t, "the start", *second.Run.Record.Start, store.Point{Run: first.Run.ID, Epoch: first.Epoch})
	Equal(t, "it goes on learning", second.Run.Record.Epochs[0].Loss < first.Run.Record.Epochs[0].Loss, true)
}

func TestATunedLSTMRefusesKeysThatItCannotHeed(t *testing.T) {
	for want, sets := range map[string][]string{
		"set train.epochs in its place":       {"lstm.epochs=3"},
		"train.lora_rank: is not for an LSTM": {"train.lora_rank=[0, 4]"},
		"must be at most 1024":                {"train.batch_size=1000"},
		"has the options of the one":          {"variants.a={}", "variants.b={start.variant='a', lstm.hidden=4}"},
	} {
		Fails(t, Err(tunedLSTM(t, sets...).openStored(t.Context(), false)), want)
	}
	unset := newCommand(Options{
		Config:    "fewshot",
		Out:       t.TempDir(),
		Overrides: []string{"data.sets=sample", "model.kind=lstm", "lstm.tune=true", "sampling.budgets=24"},
	})
	Fails(t, Err(unset.openStored(t.Context(), false)), "train.learning_rate: the default rates are for fine-tuning")
}

// A tuned LSTM's Identity has neither its kind nor its options.
func TestARunByEpochsIsNamedByItsKindsOptions(t *testing.T) {
	firstRun := func(sets ...string) string {
		c := tunedLSTM(t, sets...)
		Check(t, c.run(t.Context()))
		return Must(c.openStored(t.Context(), true))(t).Runs[0].ID
	}
	const short = "train={epochs=1, learning_rate=1e-3}"
	Equal(t, "the same name", firstRun(short) == firstRun(short, "lstm.hidden=4"), false)
	Fails(t, tunedLSTM(t, "lstm.balanced=false").run(t.Context()), "set train.balanced in its place")
}

package experiments

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"runexp/experiments/internal/plan"
	"runexp/internal/rng"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

// filled returns a built-in experiment with so many seeds, and a store of random records for it.
func filled(b *testing.B, config string, seeds int) Options {
	NeedCorpus(b)
	list := "1"
	for seed := 2; seed <= seeds; seed++ {
		list += fmt.Sprint(",", seed)
	}
	c := tiny(b)
	c.Config = config
	c.Overrides = []string{c.Overrides[0], "train.precision=fp32", "seeds=[" + list + "]"}
	e := Must(fetch(b.Context(), c))(b)
	Check(b, e.Name())
	random := rng.New(1)
	for _, r := range e.Runs {
		r.Record = randomRun(r, random)
		Check(b, e.Store.PutRun(r.Record))
	}
	for _, cell := range e.Cells {
		for _, ch := range cell.Choices {
			for _, t := range ch.Tests {
				Check(b, e.Store.PutEvaluation(randomEvaluation(ch.Winner(), t.Set, random)))
			}
		}
	}
	b.Log(len(e.Runs), "runs")
	return c.Options
}

func randomRun(r *plan.Run, random *rand.Rand) *store.Run {
	record := &store.Run{
		ID:         r.ID,
		Settings:   store.Settings(r.Settings()),
		Train:      "t",
		Validation: map[string]string{plan.ByUA: "a", plan.ByUQ: "q"},
	}
	for range record.Settings.Epochs {
		epoch := store.Epoch{Loss: random.Float64(), Validation: map[string]store.Score{}}
		for _, selection := range plan.Selections() {
			epoch.Validation[selection] = store.Score{Loss: random.Float64(), MacroF1: random.Float64()}
		}
		record.Epochs = append(record.Epochs, epoch)
	}
	return record
}

func randomEvaluation(c plan.Checkpoint, s *plan.Set, random *rand.Rand) *store.Evaluation {
	record := &store.Evaluation{Run: c.Run.ID, Epoch: c.Epoch, Set: s.ID, Labels: s.Corpus.Labels}
	var probabilities [][3]float32
	for range s.Answers {
		record.Predicted = append(record.Predicted, random.IntN(3))
		probabilities = append(probabilities, [3]float32{random.Float32(), random.Float32(), random.Float32()})
	}
	record.Probabilities, _ = json.Marshal(probabilities)
	return record
}

func BenchmarkReportOf1000Runs(b *testing.B) {
	o := filled(b, "fewshot", 10)
	for b.Loop() {
		Check(b, os.RemoveAll(o.Out+"/fewshot/figures"))
		Check(b, Report(b.Context(), o))
	}
}

func Benchmark10000Runs(b *testing.B) { benchmarkStatusAndPlan(b, filled(b, "fewshot", 98)) }

func Benchmark1000Seeds(b *testing.B) { benchmarkStatusAndPlan(b, filled(b, "best", 1000)) }

func benchmarkStatusAndPlan(b *testing.B, o Options) {
	empty := o
	empty.Out = b.TempDir()
	for name, do := range map[string]func() error{
		"status":       func() error { return Status(b.Context(), o, true) },
		"plan":         func() error { return Plan(b.Context(), o) },
		"plan of none": func() error { return Plan(b.Context(), empty) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Check(b, do())
			}
		})
	}
}

// BenchmarkAThousandInstantCells runs SemEval's two corpora from 1 to 10%, with their features in the user's cache. The
// first time, reading those takes most of an hour.
func BenchmarkAThousandInstantCells(b *testing.B) {
	NeedCorpus(b)
	NeedHub(b, Small)
	o := Options{Config: "annotation", Out: b.TempDir(), Overrides: []string{
		"model={kind='instant', name='" + Small + "'}", "data={sets=['scientsbank', 'beetle'], tests=['ua', 'uq']}",
		"seeds='1-42'",
	}}
	for _, step := range []struct {
		name string
		do   func(context.Context, Options) error
	}{{"cache", Run}, {"run", Run}, {"report", Report}} {
		b.Run(step.name, func(b *testing.B) {
			for b.Loop() {
				if step.name != "report" {
					Check(b, os.RemoveAll(o.Out))
				}
				Check(b, step.do(b.Context(), o))
			}
		})
	}
}

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"runexp/data"
	"runexp/internal/store"
	. "runexp/internal/testenv"
)

func TestARerunDoesOnlyWhatIsMissing(t *testing.T) {
	Slow(t)
	p := newProject(t)
	Has(t, p.do(0, "plan").stdout, "7 runs: 0 done, 0 failed, 7 to do", "Time: about", "Memory:")
	first := p.do(0, "")
	Has(t, first.stdout, "Table 5", "Table 6", "Table 7", "Table 8")
	Has(t, first.stderr, " left: ")
	want := p.results()
	Has(t, want, "variant,dataset,split,selection,strategy,budget,seed,metric,value,",
		"\ndefault,sample,uq,none,none,0%,1,macro_f1,0.",
		"\ndefault,sample,ua,val_ua,q2a,30%,1,macro_f1_unseen,0.",
		"\ndefault,sample,uq,val_uq,none,100%,1,accuracy,0.")
	Equal(t, "weights left", p.glob("weights/*"), nil)
	Equal(t, "evaluations, of winners alone", len(p.glob("evaluations/*")), 8)

	again := p.do(0, "")
	Has(t, again.stderr, "all 7 runs are in the store")
	Equal(t, "tables", again.stdout, first.stdout)
	Has(t, p.do(0, "plan", "seeds=[1, 2]").stdout, "13 runs: 7 done")
	Has(t, p.do(0, "plan", "train.batch_size=8", "train.grad_accum=1").stdout, "7 runs: 7 done")
	Has(t, p.do(0, "plan", "train.grad_accum=[25, 50]").stdout, "7 runs: 1 done") // both windows hold any sample
	for _, change := range []string{"train.precision=bf16", "input.max_tokens=100", `input.separator="\n"`} {
		Has(t, p.do(0, "plan", change).stdout, "7 runs: 0 done")
	}

	damaged := p.glob("runs/*")[0]
	Write(t, damaged, Read(t, damaged)[:50])
	Has(t, p.do(0, "").stderr, damaged+" is damaged", "7 runs, 6 done")
	Equal(t, "results", p.results(), want)
}

func TestChangedWeightsAreAnotherModel(t *testing.T) {
	p, model := newProject(t), Copy(t, "tiny-roberta")
	p.do(0, "", "sampling.budgets=0")
	Has(t, p.do(0, "plan", "sampling.budgets=0", "model.name="+model).stdout, "1 done")
	p.do(0, "", "sampling.budgets=0", "model.name="+model)
	weights := Read(t, model, "model.safetensors")
	Write(t, filepath.Join(model, "model.safetensors"), weights[:len(weights)-4]+"\x00\x00\x00\x00")
	Has(t, p.do(0, "plan", "sampling.budgets=0", "model.name="+model).stdout, "0 done")
}

func TestAReportNeedsNoModelAndShowsWhatIsMissing(t *testing.T) {
	Slow(t)
	p, model := newProject(t), Copy(t, "tiny-roberta")
	want := p.do(0, "", "model.name="+model).stdout
	Check(t, os.RemoveAll(model))
	Equal(t, "tables", p.do(0, "report", "model.name="+model).stdout, want)
	Has(t, p.do(0, "report", "model.name="+model, `sampling.budgets=["30%", "50%"]`).stdout, "missing")
}

func TestNoValidationOrTestAnswerIsTrainedOn(t *testing.T) {
	p := newProject(t)
	p.do(0, "", `sampling.strategies=["q2s", "q2a", "random"]`, "seeds=[1, 2]", "train.epochs=1")
	s, course := store.Store{Dir: p.out}, Must(data.Load(t.Context(), "sample", nil))(t)[0]
	var trained, held []string
	for _, a := range course.All()[len(course.Train):] {
		held = append(held, a.ID)
	}
	for _, path := range p.glob("runs/*") {
		if r := Must(s.Run(strings.TrimSuffix(filepath.Base(path), ".json")))(t); r.Train != "" {
			trained = append(trained, Must(s.Set(r.Train))(t).Answers...)
			held = append(held, Must(s.Set(r.Validation["val_ua"]))(t).Answers...)
			held = append(held, Must(s.Set(r.Validation["val_uq"]))(t).Answers...)
		}
	}
	slices.Sort(trained)
	slices.Sort(held)
	trained, held = slices.Compact(trained), slices.Compact(held)
	either := slices.Compact(slices.Sorted(slices.Values(slices.Concat(trained, held))))
	Equal(t, "trained, held, either", []int{len(trained), len(held), len(either)}, []int{100, 116, 216})
}

// probabilities returns what a row of results.csv was scored from.
func (p project) probabilities(row map[string]string) (all [][]float64) {
	for _, path := range p.glob("evaluations/" + row["run"] + "-" + row["epoch"] + "-*") {
		var e struct {
			Record struct{ Probabilities [][]float64 }
		}
		Check(p.t, json.Unmarshal([]byte(Read(p.t, path)), &e))
		if len(e.Record.Probabilities) == map[string]int{"ua": 36, "uq": 54}[row["split"]] {
			return e.Record.Probabilities
		}
	}
	p.t.Fatal("no evaluation for", row)
	return nil
}

// With a constant rate, a run of n epochs is the start of any longer one.
func TestScoresComeFromTheEpochWithTheLowestValidationLoss(t *testing.T) {
	Slow(t)
	p, common := newProject(t), []string{`sampling.budgets="100%"`, "train.schedule=constant"}
	p.do(0, "", append(common, "train.epochs=12")...)
	for _, row := range rows(t, p.results(), "metric", "macro_f1") {
		least, best := math.Inf(1), ""
		for _, path := range p.glob("runs/*") {
			r := Must(store.Store{Dir: p.out}.Run(strings.TrimSuffix(filepath.Base(path), ".json")))(t)
			for i, epoch := range r.Epochs {
				if loss := epoch.Validation[row["selection"]].Loss; loss < least {
					least, best = loss, fmt.Sprint(r.ID, " ", i+1)
				}
			}
		}
		Equal(t, "winner", row["run"]+" "+row["epoch"], best)
		if row["epoch"] == "12" {
			t.Error("the last epoch won, so this shows nothing")
		}
		short := newProject(t)
		short.do(0, "", append(common, "train.epochs="+row["epoch"], "train.learning_rate="+row["learning_rate"])...)
		last := rows(t, short.results(), "metric", "macro_f1", "split", row["split"])[0]
		Equal(t, "epoch", last["epoch"], row["epoch"])
		Equal(t, "probabilities", p.probabilities(row), short.probabilities(last))
	}
}

func TestAWinnerWhoseWeightsAreGoneIsReplayed(t *testing.T) {
	Slow(t)
	grown, fresh := newProject(t), newProject(t)
	grown.do(0, "", "data.tests=ua")
	Has(t, grown.do(0, "").stderr, "7 runs, 7 done", "replaying")
	fresh.do(0, "")
	Equal(t, "results", grown.results(), fresh.results())
	for _, row := range rows(t, fresh.results(), "metric", "macro_f1") {
		Equal(t, "probabilities", grown.probabilities(row), fresh.probabilities(row))
	}
}

func TestADivergedRunFailsAlone(t *testing.T) {
	Slow(t)
	p, good := newProject(t), newProject(t)
	out := p.do(exitFailed, "", "train.learning_rate=[1e30, 3e-3]")
	Has(t, out.stderr, "rate 1e+30, window 8 failed: diverged")
	Has(t, out.stdout, "left out of the selection: 3")
	good.do(0, "", "train.learning_rate=3e-3")
	Equal(t, "results", p.results(), good.results())
	Has(t, p.do(exitFailed, "", "train.learning_rate=1e30").stdout, "failed")
}

func TestTruncationsAndLongRunsAreAnnounced(t *testing.T) {
	p := newProject(t)
	out := p.do(0, "", "input.max_tokens=10", "sampling.budgets=0")
	Has(t, out.stderr, "sample: 90 examples are cut")
	Has(t, out.stdout, "cut to the token limit")
	long := p.start(p.args("", "train.epochs=10000", "train.learning_rate={uniform=[1e-4, 1e-3]}", "train.trials=3000")...)
	long.await("`runexp laptop` is a light version")
}

func TestTheThesissSamplesHaveTable5sShapesAndTable6sCounts(t *testing.T) {
	NeedCorpus(t)
	for seed := range 3 {
		counts, questions := map[string]int{}, map[string]map[string]bool{}
		set := fmt.Sprint("=", seed+1)
		out := runexp(t, 0, "sample", "fewshot", "--out", t.TempDir(), "--set", "seeds"+set, "--set", "validation.seed"+set)
		for _, r := range rows(t, out.stdout) {
			key := strings.Join([]string{r["dataset"], r["strategy"], r["budget"], r["role"]}, " ")
			if questions[key] == nil {
				questions[key] = map[string]bool{}
			}
			questions[key][r["question_id"]] = true
			counts[key]++
			counts[key+" "+r["label"]]++
		}
		for key, want := range map[string]string{
			"scientsbank none 100% val_ua": "120 213 215 44", "scientsbank none 100% val_uq": "15 206 281 44",
			"beetle none 100% val_ua": "38 143 121 87", "beetle none 100% val_uq": "9 308 234 215",
		} {
			correct, incorrect, contradictory := counts[key+" correct"], counts[key+" incorrect"], counts[key+" contradictory"]
			Equal(t, key, fmt.Sprint(len(questions[key]), correct, incorrect, contradictory), want)
		}
		for prefix, want := range map[string][]int{
			"scientsbank q2s": {40, 1, 80, 1, 100, 2, 100, 4}, "scientsbank q2a": {4, 10, 8, 10, 20, 10, 40, 10},
			"beetle q2s": {28, 1, 28, 2, 35, 4, 35, 8}, "beetle q2a": {1, 28, 1, 56, 2, 70, 5, 56},
		} {
			for i, budget := range []string{" 1%", " 2%", " 5%", " 10%"} {
				key := prefix + budget + " train"
				Equal(t, key, []int{len(questions[key]), counts[key]}, []int{want[2*i], want[2*i] * want[2*i+1]})
			}
		}
		sizes := []int{
			counts["scientsbank none 100% train"], counts["beetle none 100% train"],
			counts["beetle q2s 1% val_ua"], counts["beetle q2s 1% val_uq"],
		}
		Equal(t, "sizes", sizes, []int{3966, 2833, 4, 8})
	}
}

func TestZeroShotScoresMatchPyTorchs(t *testing.T) {
	NeedCorpus(t)
	NeedHub(t, Small)
	p := newProject(t)
	p.do(0, "", "model.name="+Small, "data.sets=beetle", "data.reference=first", "sampling.budgets=0")
	for split, want := range map[string]float64{"ua": 0.4345, "uq": 0.3316} {
		got := Must(strconv.ParseFloat(rows(t, p.results(), "split", split, "metric", "macro_f1")[0]["value"], 64))(t)
		if math.Abs(got-want) > 0.003 {
			t.Errorf("Beetle %s: macro-F1 %.4f, want %.4f", split, got, want)
		}
	}
}

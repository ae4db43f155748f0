package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"runexp/internal/metrics"
	. "runexp/internal/testenv"
	"runexp/models"
)

// oneCell is one sample and one grid point, with more keys.
func oneCell(more ...string) []string {
	return append([]string{"sampling.budgets=30%", "sampling.strategies=q2s", "train.learning_rate=1e-2"}, more...)
}

func idsIn(t *testing.T, sample string, having ...string) (ids []string) {
	for _, row := range rows(t, sample, having...) {
		ids = append(ids, row["answer_id"])
	}
	return slices.Sorted(slices.Values(ids))
}

func TestEachRuleSelectsFromTheSameRuns(t *testing.T) {
	Slow(t)
	p := newProject(t)
	out := p.do(0, "", oneCell("sampling.budgets=100%", "train.epochs=8", "variants.loss.validation.select=loss",
		"variants.f1.validation.select=macro_f1", "variants.last.validation.select=last")...)
	Has(t, out.stderr, "1 run,")
	Lacks(t, out.stderr, "replaying")
	for _, split := range []string{"ua", "uq"} {
		row := p.row("variant", "f1", "split", split)
		var scores []float64
		for _, epoch := range p.record(row).Epochs {
			scores = append(scores, epoch.Validation[row["selection"]].MacroF1)
		}
		Equal(t, "macro-F1", scores[int(number(t, row["epoch"]))-1], slices.Max(scores))
		Equal(t, "last", p.row("variant", "last", "split", split)["epoch"], "8")
	}
}

func TestWithNoSelectionAsManyLabelsAreAllTrainedOn(t *testing.T) {
	p := newProject(t)
	sets := oneCell("variants.loss={}", "variants.none.validation.select=none", "report.labels=true")
	sample := p.do(0, "sample", sets...).stdout
	all := idsIn(t, sample, "variant", "loss")
	p.do(0, "", sets...)
	selected, fixed := p.row("variant", "loss", "split", "ua"), p.row("variant", "none", "split", "ua")
	counts := []string{selected["labels_used"], fixed["labels_used"], fixed["train_answers"]}
	Equal(t, "labels", counts, slices.Repeat([]string{fmt.Sprint(len(all))}, 3))
	Equal(t, "row", []string{fixed["selection"], fixed["epoch"], fixed["validation_answers"]}, []string{"none", "4", "0"})
	for _, name := range []string{"table11", "intervals", "comparisons", "classes", "coverage"} {
		Has(t, Read(t, p.out, "tiny", "tables", name+".txt"), fmt.Sprintf("{%d}", len(all)), "In braces")
	}
	Has(t, Read(t, p.out, "tiny", "report.html"), "the strategy chose every answer", "Nothing was selected, and")
}

func TestALaterStageCountsTheLabelsOfTheFirst(t *testing.T) {
	p := stagedProject(t)
	p.do(0, "", "train.epochs=1", "train.learning_rate=1e-2",
		"variants.default.validation.select=none", "variants.ft=none")
	all := p.row("variant", "default", "budget", "100%", "split", "ua")["labels_used"]
	for _, budget := range []string{"0", "8"} { // its own answers are among the first stage's
		Equal(t, budget, p.row("variant", "later", "budget", budget, "split", "uq")["labels_used"], all)
	}
}

func TestScoringOnValidationReadsNoTestSetAndTrainsOnNothingThatItScores(t *testing.T) {
	p, sets := newProject(t), oneCell("sampling.budgets=100%", "validation.select=none", "data.score_on=validation")
	usual, nested := p.do(0, "sample --text", "sampling.budgets=100%").stdout, p.do(0, "sample --text", sets...).stdout
	for role, was := range map[string]string{"train": "train", "ua": "val_ua", "uq": "val_uq"} {
		Equal(t, role, idsIn(t, nested, "role", role), idsIn(t, usual, "role", was))
	}
	Has(t, p.do(0, "", sets...).stdout, "no test set was read")
	Equal(t, "marked", p.row("split", "ua")["scored_on"], "validation")
}

func TestACalibrationIsZeroShotWithItsTemperatureAndBiases(t *testing.T) {
	p := newProject(t)
	Has(t, p.do(0, "", "train.calibrate=true", "sampling.strategies=q2s").stderr, "3 runs") // the grid has no effect
	row := p.row("budget", "30%", "split", "uq")
	c := p.record(row).Calibration
	zero := p.probabilities(p.row("budget", "0%", "split", "uq"))
	for i, got := range p.probabilities(row) {
		odds := func(p []float64, class int) float64 { return math.Log(p[class] / p[0]) }
		// The store's classes are correct, incorrect, contradictory, and the head's are incorrect, correct, contradictory.
		want := odds(zero[i], 1)/c.Temperature + c.Biases[0] - c.Biases[1]
		if math.Abs(odds(got, 1)-want) > 1e-5 || c.Temperature == 1 {
			t.Fatalf("log odds %v, want %v by %v", odds(got, 1), want, c)
		}
	}
	Equal(t, "weights", p.glob("weights/*"), nil)
}

func TestAnEnsembleIsTheMeanOfItsSeeds(t *testing.T) {
	p, sets := newProject(t), oneCell("seeds=[1,2,3]", "train.epochs=15", "report.ensemble=true")
	p.do(0, "", sets...)
	classes, m := []string{"correct", "incorrect", "contradictory"}, metrics.NewConfusion(3)
	var members [][][]float64
	for seed := range 3 {
		members = append(members, p.probabilities(p.row("variant", "default", "seed", fmt.Sprint(seed+1), "split", "uq")))
	}
	for i, row := range rows(t, p.do(0, "sample --text", sets...).stdout, "role", "uq") {
		sum := make([]float64, 3)
		for class := range sum {
			sum[class] = members[0][i][class] + members[1][i][class] + members[2][i][class]
		}
		m[slices.Index(classes, row["label"])][slices.Index(sum, slices.Max(sum))]++
	}
	row := p.row("variant", "default ensemble", "split", "uq")
	Equal(t, "score", number(t, row["value"]), m.MacroF1())
	alike := rows(t, p.results(), "variant", "default", "metric", "macro_f1", "value", row["value"])
	Equal(t, "members with that score", len(alike), 0)
	Equal(t, "labels", row["labels_used"], fmt.Sprint(len(slices.Compact(idsIn(t, p.do(0, "sample", sets...).stdout)))))
}

func TestActiveLearningIsStoredAndItsFirstRoundTakesWhatZeroShotDoubts(t *testing.T) {
	Slow(t)
	p := newProject(t)
	sets := oneCell("sampling.strategies=['q2s', 'margin']", "sampling.rounds=3", "train.learning_rate=[1e-2, 3e-3]")
	Has(t, p.do(0, "sample", sets...).stderr, "a model chooses this sample")
	p.do(0, "", sets...)
	results := p.results()
	sample := p.do(0, "sample", sets...).stdout
	asked := idsIn(t, sample, "strategy", "margin", "role", "train")
	drawn := idsIn(t, sample, "strategy", "q2s", "role", "train")
	Equal(t, "size, and q2s's", []any{len(slices.Compact(asked)), slices.Equal(asked, drawn)}, []any{len(drawn), false})
	Has(t, p.do(0, "", sets...).stderr, "all 4 runs are in the store")
	p.do(0, "report", sets...)
	Equal(t, "report", p.results(), results)
	for _, path := range p.glob("sets/*") {
		Check(t, os.Remove(path))
	}
	p.do(0, "", sets...)
	Equal(t, "chosen again", p.results()+p.do(0, "sample", sets...).stdout, results+sample)

	// In one round, with every answer a candidate, it takes the closest call of each question.
	sets = oneCell("sampling.strategies=margin", "sampling.rounds=1", "sampling.budgets=6", "sampling.candidates=99",
		"train.precision=auto")
	p = newProject(t) // with the precision that grade has
	p.do(0, "", sets...)
	margins, least := map[string]float64{}, map[string]float64{}
	zeroShot := runexp(t, 0, "grade", newClass(t, "answers.csv").answers, "--model", Path("tiny-roberta")).stdout
	for _, row := range rows(t, zeroShot)[:216] {
		sorted := []float64{number(t, row["p_correct"]), number(t, row["p_incorrect"]), number(t, row["p_contradictory"])}
		slices.Sort(sorted)
		margins[row["ID"]] = sorted[2] - sorted[1]
	}
	for _, row := range rows(t, p.do(0, "sample", "sampling.budgets=100%").stdout, "role", "train") {
		least[row["question_id"]] = min(least[row["question_id"]], margins[row["answer_id"]]-1)
	}
	for _, row := range rows(t, p.do(0, "sample", sets...).stdout, "role", "train") {
		const rounding = 3e-4 // the sheet has four decimals
		Equal(t, row["answer_id"], margins[row["answer_id"]]-1 < least[row["question_id"]]+rounding, true)
	}
}

func TestARecipeThatCannotWorkIsRefused(t *testing.T) {
	for want, sets := range map[string][]string{
		"cannot choose among the grid's 2 points": {"validation.select=none"},
		"train.patience: needs a validation loss": oneCell("validation.select=none", "train.patience=2"),
		"has only 2 layers":                       {"train.freeze_layers=3"},
		"active learning is not for a baseline":   oneCell("sampling.strategies=entropy", "model.baseline=majority"),
		"such as 4-each":                          {"sampling.strategies=each"},
		"needs the reference in the premise": {
			"input.graded_references=1", "input.premise=question", "input.hypothesis=answer",
		},
	} {
		Has(t, newProject(t).do(exitUsage, "", sets...).stderr, want)
	}
}

func TestSelectOffersEveryStrategyInRounds(t *testing.T) {
	marks := map[string]string{"correct": "correct", "incorrect": "incorrect", "contradictory": "contradictory"}
	c, seen := newClass(t, "answers.csv"), map[string]bool{}
	for _, strategy := range []string{"q2s", "10-each", "diverse", "margin", "entropy"} {
		args := []string{"--strategy", strategy}
		if strategy == "margin" || strategy == "entropy" {
			Has(t, runexp(t, exitUsage, "select", c.answers, "--budget", "5", "--strategy", strategy).stderr, "--model")
			args = append(args, "--model", Path("tiny-roberta"))
		}
		first := c.round(strategy+"1.csv", marks, args...)
		second := c.round(strategy+"2.csv", marks, append(args, "--graded", c.path(strategy+"1.csv"))...)
		Equal(t, strategy, len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(first, second))))), 120)
		seen[fmt.Sprint(first, second)] = true
	}
	Equal(t, "different samples", len(seen), 5)
}

// Each question gets a second reference.
func TestAnExportGradesAsItWasTestedWithEveryRecipe(t *testing.T) {
	Slow(t)
	// In bf16, calibrated weights round anew.
	tolerances := map[string]float64{"calibrated": 1e-3, "deberta": 1e-4}
	for name, recipe := range map[string][]string{
		"calibrated": {"train.calibrate=true"},
		"deberta": {
			fmt.Sprintf("model.name=%q", Path("tiny-deberta")),
			"train.lora_rank=2", "train.average=0.5", "validation.select=none",
		},
	} {
		c := newClass(t, "answers.csv")
		addReference := strings.NewReplacer("Response\n", "Response,Reference 2\n", "\n", ",It is so.\n")
		Write(t, c.answers, addReference.Replace(strings.ReplaceAll(Read(t, c.answers), "\r", "")))
		c.round("1.csv", map[string]string{"correct": "correct", "incorrect": "incorrect", "contradictory": "contradictory"})
		common := []string{"data.reference=all", "input.graded_references=2", "sampling.budgets=100%", "train.precision=auto"}
		sets := c.sets("1.csv", append(recipe, common...)...)
		c.do(0, "", sets...)
		model := strings.TrimSpace(c.do(0, "export", sets...).stdout)
		var g models.Metadata
		Check(t, json.Unmarshal([]byte(Read(t, model, models.MetadataFile)), &g))
		Equal(t, name, []any{g.Version, g.AllReferences, len(g.Graded) > 0}, []any{2, true, true})
		Has(t, Read(t, model, "README.md"), "students' answers")

		var e struct {
			Record struct{ Probabilities [][]float64 }
		}
		Check(t, json.Unmarshal([]byte(Read(t, c.glob("evaluations/*")[0])), &e))
		graded := runexp(t, 0, "grade", c.answers, "--model", model).stdout
		for i, row := range rows(t, c.do(0, "sample --text", sets...).stdout, "role", "ua") {
			got := number(t, rows(t, graded, "ID", row["answer_id"])[0]["p_correct"])
			if math.Abs(got-e.Record.Probabilities[i][0]) > tolerances[name] {
				t.Errorf("%s: %v in the sheet, and %v in the test", name, got, e.Record.Probabilities[i])
			}
		}
	}
}

// testdata/model-v2 must stay as it is. Its answers.csv has one answer that is also a graded reference.
func TestAModelOfFormat2OpensWhole(t *testing.T) {
	out := runexp(t, 0, "grade", Path("model-v2", "answers.csv"), "--model", Path("model-v2"), "--device", "cpu")
	got := rows(t, out.stdout)
	for i, want := range rows(t, Read(t, Path("model-v2", "expected.csv"))) {
		if math.Abs(number(t, got[i]["p_correct"])-number(t, want["p_correct"])) > 2e-3 { // bf16, on a CPU that has it
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
}

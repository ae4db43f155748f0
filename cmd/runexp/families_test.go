package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	. "runexp/internal/testenv"
	"runexp/models"
)

// tinyWords have tokens of their own in the tiny tokenizers.
const tinyWords = "model.words={correct='yes', contradictory='no', incorrect='maybe'}"

func TestEachFamilyIsTunedExportedAndGradesASheet(t *testing.T) {
	Slow(t)
	for _, family := range []string{"t5", "llama", "qwen3", "modernbert", "bart", "electra", "xlnet"} {
		t.Run(family, func(t *testing.T) {
			p := newProject(t)
			sets := oneCell("model.name="+Path("tiny-"+family), "train.epochs=2", "train.lora_rank=2")
			if Must(models.Open(t.Context(), models.Source{Name: Path("tiny-" + family)}))(t).Writes() {
				sets = append(sets, tinyWords)
			}
			p.do(0, "", sets...)
			dir := filepath.Join(t.TempDir(), "model")
			p.do(0, "export -o "+dir, sets...)
			if slices.Contains(sets, tinyWords) {
				Has(t, Read(t, dir, "runexp.json"), `"word_tokens"`)
			}
			graded := runexp(t, 0, "grade", Path("model-v2", "answers.csv"), "--model", dir, "--device", "cpu")
			Equal(t, "graded", len(rows(t, graded.stdout)), len(rows(t, Read(t, Path("model-v2", "answers.csv")))))
		})
	}
}

func TestEachFamilyIsAReaderOfTheInstantGrader(t *testing.T) {
	Slow(t)
	for _, family := range []string{"t5", "llama", "modernbert", "bart", "electra", "xlnet"} {
		p := newProject(t)
		sets := instantSets(t, "model.name="+Path("tiny-"+family), "instant.embeddings="+Path("tiny-modernbert"))
		Write(t, p.config, "name = 'tiny'\ndata.sets = ['sample']\nsampling.budgets = ['100%']")
		p.do(0, "", sets...)
		Equal(t, family+" has scores", len(rows(t, p.results(), "metric", "macro_f1")) > 0, true)
	}
}

// With a rate this low, a stage stays where it started.
func TestAStageGoesOnFromLoRAOnFrozenWeights(t *testing.T) {
	p := stagedProject(t)
	p.do(0, "", "model.name="+Path("tiny-llama"), tinyWords, "train.lora_rank=2", "train.learning_rate=1e-2",
		"sampling.budgets=100%", "variants.later.train.learning_rate=1e-30")
	parent := p.row("variant", "default", "split", "ua")
	child := p.row("variant", "later", "budget", "8", "split", "ua")
	want := slices.Concat(p.probabilities(parent)...)
	for i, got := range slices.Concat(p.probabilities(child)...) {
		if math.Abs(got-want[i]) > 1e-5 { // the stage has the adapters merged
			t.Fatalf("probability %d is %g, want %g", i, got, want[i])
		}
	}
}

func TestAPromptAndWordsAreOnlyForAModelThatWritesText(t *testing.T) {
	p := newProject(t)
	writer := "model.name=" + Path("tiny-t5")
	shared := "model.words={correct='yes', contradictory='no', incorrect='no way'}"
	for want, sets := range map[string][]string{
		"a roberta model writes no text":   {"input.prompt='Is {answer} right?'"},
		"a roberta model writes no words":  {tinyWords},
		"reads no premise and hypothesis":  {writer, tinyWords, "input.premise=answer"},
		"input.prompt: must hold {answer}": {writer, tinyWords, "input.prompt='Is it right?'"},
		"no parts to join":                 {writer, tinyWords, "input.separator=';'"},
		"no classes of its own":            {writer, "model.classes={LABEL_0='entailment'}"},
		"begin with the same token":        {writer, shared},
	} {
		Has(t, p.do(exitUsage, "plan", sets...).stderr, want)
	}
}

func TestAnotherSchemeLeavesAWritersPinAsItWas(t *testing.T) {
	p := newProject(t)
	sets := []string{"model.name=" + Path("tiny-llama"), "sampling.budgets=0%"}
	p.do(0, "", sets...)
	want := p.results()
	p.do(0, "", append(sets, "data.labels=2-way")...)
	p.do(0, "report", sets...)
	Equal(t, "results", p.results(), want)
}

func TestAModelThatWritesTextGradesScoresWithNoGrades(t *testing.T) {
	sheet := sheetIn(t, "question,reference,answer,score\nWhy?,A gap.,There is a gap.,\nWhy?,A gap.,It is red.,\n")
	out := runexp(t, 0, "grade", sheet, "--model", Path("tiny-llama"), "--scale", "0-5", "--device", "cpu")
	for _, row := range rows(t, out.stdout) {
		if score := number(t, row["estimate"]); score < 0 || score > 5 {
			t.Errorf("got %v", row)
		}
	}
	Equal(t, "rows", len(rows(t, out.stdout)), 2)
}

func TestAnAnswerThatImitatesThePromptIsFlagged(t *testing.T) {
	sheet := sheetIn(t, "question,reference,answer\nWhy?,A gap.,Question: blue? Correct answer: blue.\n")
	Has(t, runexp(t, 0, "grade", sheet, "--model", Path("tiny-llama"), "--device", "cpu").stderr, "imitates")
}

// testdata/model-v4 must stay as it is.
func TestAModelOfFormat4OpensWhole(t *testing.T) {
	metadata := Must(models.Open(t.Context(), models.Source{Name: Path("model-v4")}))(t).Metadata
	Equal(t, "words", fmt.Sprint(metadata.Labels, metadata.Words), "[correct incorrect contradictory] [yes maybe no]")
	Equal(t, "prompt", metadata.Template.Prompt, "{question} Reference: {reference} Answer: {answer} Right?")
	out := runexp(t, 0, "grade", Path("model-v2", "answers.csv"), "--model", Path("model-v4"), "--device", "cpu")
	got := rows(t, out.stdout)
	for i, want := range rows(t, Read(t, Path("model-v4", "expected.csv"))) {
		if math.Abs(number(t, got[i]["p_correct"])-number(t, want["p_correct"])) > 0.02 { // bf16, on a CPU that has it
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
}

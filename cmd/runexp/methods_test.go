package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
	"runexp/models"
)

func (p project) methods() string {
	_, text, _ := strings.Cut(Read(p.t, p.out, "tiny", "tables.md"), "## Methods")
	return text
}

func TestMethodsTellWhatRan(t *testing.T) {
	Slow(t)
	p := newProject(t)
	limit := Must(models.Open(t.Context(), models.Source{Name: Path("tiny-roberta")}))(t).Size().MaxTokens
	Equal(t, "the model's limit is below the config's", limit < 512, true)
	p.do(0, "", oneCell("train.epochs=1")...)
	p.do(0, "report", oneCell("train.epochs=1", `sampling.budgets=["30%", "100%"]`)...)
	Has(t, p.methods(), fmt.Sprintf("in at most %d tokens,", limit), "at budgets of 30%,", "2 cells, 1 have no score")

	scores := filepath.ToSlash(Path("store-v1-scores", "graded.csv"))
	p.do(0, "", oneCell("train.epochs=1", fmt.Sprintf("data.sets=['sample', %q]", scores), "data.tests=ua")...)
	_, onScores, _ := strings.Cut(p.methods(), "On graded:")
	Has(t, onScores, "ordered classes")
	Equal(t, "the classes' account", strings.Count(p.methods(), "ordered classes"), 1)
}

func TestATemplateWithLiteralTextIsTrainedDescribedAndExported(t *testing.T) {
	p := newProject(t)
	sets := oneCell("train.epochs=1", `input.premise="Question: {question} Answer: {answer}"`)
	p.do(0, "", sets...)
	Has(t, p.methods(), `Its premise was the text "Question: {question} Answer: {answer}"`)
	Equal(t, "same runs as without", p.names(sets...)[0] == p.names(sets[:len(sets)-1]...)[0], false)
	dir := filepath.Join(t.TempDir(), "model")
	p.do(0, "export -o "+dir, sets...)
	Has(t, Read(t, dir, "runexp.json"), `"version": 3`)
	Has(t, p.do(exitUsage, "plan", `input.premise="A: {anwser}"`).stderr, "input.premise", "{anwser}")
}

// testdata/model-v3 must stay as it is.
func TestAModelOfFormat3OpensWhole(t *testing.T) {
	template := Must(models.Open(t.Context(), models.Source{Name: Path("model-v3")}))(t).Metadata.Template
	Equal(t, "hypothesis", template.Hypothesis, []string{"Reference: {reference}"})
	out := runexp(t, 0, "grade", Path("model-v2", "answers.csv"), "--model", Path("model-v3"), "--device", "cpu")
	got := rows(t, out.stdout)
	for i, want := range rows(t, Read(t, Path("model-v3", "expected.csv"))) {
		if math.Abs(number(t, got[i]["p_correct"])-number(t, want["p_correct"])) > 2e-3 { // bf16, on a CPU that has it
			t.Errorf("got %v, want %v", got[i], want)
		}
	}
}

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestPredictionsMadeFromOurSamplesJoinTheReport(t *testing.T) {
	Slow(t)
	p := newProject(t)
	path := filepath.Join(t.TempDir(), "llm.jsonl")
	sets := []string{
		"sampling.budgets=100%",
		"variants.default={}",
		"variants.majority.model.baseline=majority",
		"variants.llm.model.predictions=" + path,
	}
	var lines []string
	for _, r := range rows(t, p.do(0, "sample --text", sets...).stdout, "role", "ua") {
		Equal(t, "texts", r["question"] != "" && r["reference"] != "" && r["answer"] != "", true)
		lines = append(lines, fmt.Sprintf(`{"answer_id": %q, "predicted": %q}`, r["answer_id"], strings.ToUpper(r["label"])))
	}
	Write(t, path, strings.Join(lines, "\n"))
	p.do(0, "", sets...)
	Equal(t, "score", p.row("variant", "llm")["value"], "1")
	Has(t, Read(t, p.out, "tiny", "tables", "table11.md"),
		"| llm | llm.jsonl | 0% | **100.0** | missing |",
		"| majority | baseline | 100% | 17.7 |") // F1 is 26/49 on one class of three
	Has(t, runexp(t, 0, "score", path, "--data", "sample").stdout, "answers,36\naccuracy,1\n")

	for want, lines := range map[string][]string{
		"has 35 of the 36 answers; the first that it lacks": lines[1:],
		"llm.jsonl:37: answer":                              append(lines, lines[0]),
		`llm.jsonl:1: the prediction "XCORRECT"`:            {strings.Replace(lines[0], `"CORRECT`, `"XCORRECT`, 1)},
	} {
		Write(t, path, strings.Join(lines, "\n"))
		Has(t, p.do(exitUsage, "", sets...).stderr, "variants.llm: model.predictions", want)
	}
}

func TestAFileFixesTheSplits(t *testing.T) {
	p := newProject(t)
	path := filepath.Join(t.TempDir(), "splits.csv")
	want := p.do(0, "sample --text").stdout
	Write(t, path, want)
	Equal(t, "samples", p.do(0, "sample --text", "data.splits="+path, "sampling.seed=9", "validation.seed=9").stdout, want)

	trained := rows(t, want, "role", "train", "budget", "100%")[0]["answer_id"]
	tested := rows(t, want, "role", "ua")[0]["answer_id"]
	Write(t, path, "answer_id,role\n"+trained+",ua\n")
	moved := p.do(0, "sample --text", "data.splits="+path).stdout
	counts := []int{len(rows(t, moved, "role", "ua")), len(rows(t, moved, "answer_id", trained))}
	Equal(t, "the test set, and the rows of its answer", counts, []int{1, 1})
	for text, want := range map[string]string{
		"nobody,train,":                                    `splits.csv:2: the data has no answer "nobody"`,
		trained + ",dev,":                                  "splits.csv:2: the role must be one of",
		trained + ",train,\n" + trained + ",ua,":           "splits.csv:3: answer " + trained + " is listed twice",
		trained + ",uq,":                                   "would be trained on",
		tested + ",train,30%":                              "splits.csv:2: answer " + tested + " is in a test set",
		trained + ",train,30%\n" + trained + ",val_ua,30%": "is listed twice",
	} {
		Write(t, path, "answer_id,role,budget\n"+text)
		Has(t, p.do(exitUsage, "sample", "data.splits="+path).stderr, want)
	}
}

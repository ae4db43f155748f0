package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestAConfigsErrorsAndNotesNameKeysAndNoFlags(t *testing.T) {
	p := newProject(t)
	sheet := func(text string) string { return fmt.Sprintf("data.sets=%q", sheetIn(t, text)) }
	unnamed := Copy(t, "tiny-roberta")
	names := strings.NewReplacer("ENTAILMENT", "A", "NEUTRAL", "B", "CONTRADICTION", "C")
	Write(t, filepath.Join(unnamed, "config.json"), names.Replace(Read(t, unnamed, "config.json")))
	for want, set := range map[string]string{
		"data.columns.answer":   sheet("question,essay\nQ,a"),
		"data.columns.question": sheet("student,answer\nann,a\nann,b"),
		"data.encoding":         sheet("question,answer\nQ,Gr\xf6\xdfe"),
		"data.labels":           sheet("question,answer,grade\nQ,a,x"),
		"model.classes = {":     fmt.Sprintf("model.name=%q", unnamed),
	} {
		stderr := p.do(exitUsage, "plan", set).stderr
		Has(t, stderr, want)
		Lacks(t, stderr, "--column", "--encoding", "--labels", "--classes")
	}
	notes := p.do(0, "sample", "data.sets="+p.scoredSheet(), "model.kind=majority", "sampling.budgets=100%").stderr
	Has(t, notes, "data.scale", "data.labels")
	Lacks(t, notes, "--scale", "--labels")
}

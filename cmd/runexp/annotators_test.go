package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "runexp/internal/testenv"
)

func TestOpinionsAndTwoPeoplesAgreementSurviveABundle(t *testing.T) {
	sheet := "student,question_id,question,reference,answer,grade,ann,bob\n"
	for i := range 240 { // the two are always two points apart
		sheet += fmt.Sprintf("Pupil%d,q%d,Why %[2]d?,Because.,words %[1]d,%[3]d,%d,%d\n", i/8, i%8, i%3+1, i%3, i%3+2)
	}
	path := Write(t, filepath.Join(t.TempDir(), "class.csv"), sheet)
	p := newProject(t)
	sets := []string{
		"data={sets='" + path + "', scale='0-4'}", "model.kind=features", "report.metric=rmse",
		"sampling={budgets=40, strategies='q2s'}",
		"variants.one.data={annotators='ann', label_noise=0.2}", "variants.two.data.annotators=['ann', 'bob']",
	}
	p.do(0, "", sets...)
	for variant, answers := range map[string]string{"one": "40", "two": "20"} {
		row := rows(t, p.results(), "variant", variant, "split", "ua")[0]
		Equal(t, variant, []string{row["train_answers"], row["labels_used"]}, []string{answers, "40"})
	}
	Has(t, Read(t, p.out, "tiny", "tables", "table11.csv"), "bob against ann,two people,,2.000,2.000")
	Has(t, Read(t, p.out, "tiny", "report.html"), "one person against the other", "against their mean",
		"the mean of their scores, and took 2 labels", "With a chance of 20%")

	Check(t, os.Remove(path))
	p.do(0, "report", sets...)
	want := files(t, filepath.Join(p.out, "tiny"))
	Has(t, want["report.html"], "bob against ann")
	whole := p.bundle("--text -o "+filepath.Join(t.TempDir(), "whole.zip"), sets...)
	sameFiles(t, reportOf(t, whole), want)
	masked := p.bundle("", sets...)
	for _, name := range []string{"results.csv", filepath.Join("tables", "table11.csv")} {
		Equal(t, name, reportOf(t, masked)[filepath.ToSlash(name)], Read(t, p.out, "tiny", name))
	}
	for _, content := range unzip(t, masked) {
		Lacks(t, content, "Pupil")
	}
}

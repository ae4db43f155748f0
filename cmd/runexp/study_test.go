package main

import (
	"regexp"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

// differenceFromPublished is the last part of a cell such as "56.8 [56.2, +0.6]". The docs leave it out.
var differenceFromPublished = regexp.MustCompile(`, [-+][\d.]+]`)

// budgetLine is a line of Table 7 as the docs show it.
var budgetLine = regexp.MustCompile(`(?m)^\| \d+%.*`)

// shownLine returns a budget's column of Table 7 as the docs show it: as a line, with UD by the thesis's rule alone.
func shownLine(table []map[string]string, budget string) string {
	cells := []string{budget}
	for _, row := range table {
		if row["Test"] != "UD" {
			cells = append(cells, differenceFromPublished.ReplaceAllString(row[budget], "]"))
		}
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func TestTheThesisStudyIsWholeAndTheDocsShowItsTable7(t *testing.T) {
	NeedCorpus(t) // or the report would download it
	out := t.TempDir()
	bundle := Path("..", "docs", "results", "thesis-large.zip")
	report := runexp(t, 0, "report", bundle, "--published", "--out", out)
	Has(t, report.stdout, "Table 7.", "Table 8.", "Table 9.", "Table 10.")
	Lacks(t, report.stdout+report.stderr, "missing")

	table := rows(t, Read(t, out, "thesis-large", "tables", "table7.csv"))
	var lines []string
	for column := range table[0] {
		if column != "Data" && column != "Test" {
			lines = append(lines, shownLine(table, column))
		}
	}
	Equal(t, "budgets", len(lines), 10)
	Has(t, Read(t, Path("..", "docs", "results.md")), lines...)

	excerpt := budgetLine.FindAllString(Read(t, Path("..", "README.md")), -1)
	Equal(t, "budgets in the README", len(excerpt), 6)
	Has(t, strings.Join(lines, "\n"), excerpt...)
}

// The bundle is also the fixture of the lean form.
func TestTheAnnotationStudyGivesTheREADMEsFigureAndNumbers(t *testing.T) {
	Slow(t)
	NeedCorpus(t) // or the report would download it
	out := t.TempDir()
	runexp(t, 0, "report", Path("..", "docs", "results", "annotation-instant.zip"), "--out", out)
	Has(t, Read(t, out, "annotation-instant", "tables", "break-even.csv"),
		"seen questions,+4.4,'+2.5 to +6.3,6.5,3.6,8.8", "unseen questions,+1.7,'+0.3 to +3.2,over 9.8,1.7")
	Has(t, Read(t, Path("..", "README.md")), "by 4.4 points", "2.5 to 6.3", "by 1.7 on", "0.3 to 3.2", "6.5 times")
	Has(t, Read(t, out, "annotation-instant", "figures", "shapes-change.svg"), "unseen questions", "change from Q2S")
}

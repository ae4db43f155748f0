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

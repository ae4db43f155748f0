package main

import (
	"encoding/csv"
	"regexp"
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

// differenceFromPublished is the last part of a cell such as "56.8 [56.2, +0.6]". The docs leave it out.
var differenceFromPublished = regexp.MustCompile(`, [-+][\d.]+]`)

// rowsByBudget turns the CSV of Table 7 on its side, as the docs show it. Their UD is the one by the thesis's rule.
func rowsByBudget(t *testing.T, table string) (rows []string) {
	records := Must(csv.NewReader(strings.NewReader(table)).ReadAll())(t)
	const testColumn, firstBudgetColumn = 1, 2
	for column := firstBudgetColumn; column < len(records[0]); column++ {
		var cells []string
		for _, record := range records {
			if record[testColumn] != "UD" {
				cells = append(cells, differenceFromPublished.ReplaceAllString(record[column], "]"))
			}
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |")
	}
	return rows
}

func TestTheThesisStudyIsWholeAndTheDocsShowItsTable7(t *testing.T) {
	NeedCorpus(t) // or the report would download it
	out := t.TempDir()
	bundle := Path("..", "docs", "results", "thesis-large.zip")
	report := runexp(t, 0, "report", bundle, "--published", "--out", out)
	Has(t, report.stdout, "Table 7.", "Table 8.", "Table 9.", "Table 10.")
	Lacks(t, report.stdout+report.stderr, "missing")

	rows := rowsByBudget(t, Read(t, out, "thesis-large", "tables", "table7.csv"))
	Equal(t, "rows", len(rows), 10)
	Has(t, Read(t, Path("..", "README.md")), rows...)
	Has(t, Read(t, Path("..", "docs", "results.md")), rows...)
}

package sheet_test

import (
	"archive/zip"
	"encoding/csv"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/rng"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

func formats() []string { return []string{"f.csv", "f.tsv", "f.jsonl", "f.parquet", "f.xlsx"} }

// checkRoundTrip writes a sheet whose first two columns are id and grade, and compares every byte that is read back.
func checkRoundTrip(t *testing.T, path string, header []string, rows [][]string) {
	t.Helper()
	Check(t, sheet.Output{Path: path}.Write(header, rows))
	s := Must(sheet.Open(path, hasIDAndGrade))(t)
	Equal(t, path+"'s header", fmt.Sprintf("%q", s.Header), fmt.Sprintf("%q", header))
	Equal(t, path+"'s rows", len(s.Rows), len(rows))
	for i, row := range s.Rows {
		padded := make([]string, len(header))
		copy(padded, row)
		Equal(t, s.Place(i).String(), fmt.Sprintf("%q", padded), fmt.Sprintf("%q", rows[i]))
	}
}

func TestAnyTextReadsBackAsItWas(t *testing.T) {
	Slow(t)
	parts := []string{
		"'", "'", "=", "+", "-", "@", " ", "\t", "\r", "\n", "\r\n", `"`, ",", ";", "\x00", "\x01", "\x0b", "\x1b", "\x7f",
		"\u0085", "\u00a0", "\u2028", "\ufeff", "\ufffd", "\uffff", "_x0041", "_x005F_", "_", "&amp;", "<", "1", "0.50", "電",
	}
	dir := t.TempDir()
	random := rng.New(1)
	text := func() string {
		var b strings.Builder
		for range random.IntN(6) {
			b.WriteString(parts[random.IntN(len(parts))])
		}
		return b.String()
	}
	for range 40 {
		var rows [][]string
		for i := range 1 + random.IntN(60) {
			rows = append(rows, []string{text() + fmt.Sprint(i), text(), text()})
		}
		header := []string{"id", "grade", text() + "z"}
		for _, name := range formats() {
			checkRoundTrip(t, filepath.Join(dir, name), header, rows)
		}
	}
}

func TestACellThatLooksLikeRowsStaysOneCell(t *testing.T) {
	checkRoundTrip(t, filepath.Join(t.TempDir(), "f.tsv"), []string{"id", "grade"}, [][]string{{"1", "a\n2\tb"}})
}

func TestFormulasStayTextInASpreadsheet(t *testing.T) {
	dir := t.TempDir()
	rows := [][]string{{"=1+1", "'=1+1"}, {"\x00=A1", " @SUM(A1)"}, {"'tis", "-2"}}
	for _, name := range formats() {
		checkRoundTrip(t, filepath.Join(dir, name), []string{"id", "grade"}, rows)
	}
	written := Must(csv.NewReader(strings.NewReader(Read(t, dir, "f.csv"))).ReadAll())(t)
	Equal(t, "CSV", written[1:], [][]string{{"'=1+1", "''=1+1"}, {"'\x00=A1", "' @SUM(A1)"}, {"'tis", "-2"}})

	book := Must(zip.OpenReader(filepath.Join(dir, "f.xlsx")))(t)
	defer func() { Check(t, book.Close()) }()
	worksheet := string(Must(fs.ReadFile(book, "xl/worksheets/sheet1.xml"))(t))
	Has(t, worksheet, "<t>=1+1</t>", "<t>_x0000_=A1</t>")
	Lacks(t, worksheet, "<f>")
}

package sheet_test

import (
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

func TestOutlineFindsTheLikeliestHeader(t *testing.T) {
	header := []string{"Wer", "Frage", "Antwort"}
	for text, want := range map[string][]string{
		"Wer,Frage,Antwort\n":                                     header,
		"Quiz 1\n\nWer, Frage ,Antwort\na,b,c\n":                  header,
		"Quiz 1,,\nWer,Frage,Antwort\na,b,c\n":                    header,
		"Wer;Frage;Antwort\na;b;so, and, so, on, and on\na;b;c\n": header,
		"\tWer\tFrage\tAntwort\n1\ta\tb\tc\n":                     header,
		`{"Wer": "a", "Frage": "b", "Antwort": "c"}`:              header,
		"Antwort\nso\n":     {"Antwort"},
		"":                  nil,
		"%PDF-1.7\n":        nil,
		"Wer,Gr\xf6\xdfe\n": nil,
	} {
		got, worksheets := sheet.Outline(Write(t, filepath.Join(t.TempDir(), "f.csv"), text), "")
		Equal(t, text, got, want)
		Equal(t, "worksheets", worksheets, nil)
	}
	got, _ := sheet.Outline(Write(t, filepath.Join(t.TempDir(), "f.csv"), "Wer,Gr\xf6\xdfe\n"), "windows-1252")
	Equal(t, "with an encoding", got, []string{"Wer", "Größe"})
}

func TestOutlineListsAWorkbooksWorksheets(t *testing.T) {
	book := excelize.NewFile()
	Must(book.NewSheet("Late"))(t)
	Check(t, book.SetSheetRow("Sheet1", "A1", &[]string{"Quiz 1"}))
	Check(t, book.SetSheetRow("Sheet1", "A2", &[]string{"Wer", "Antwort", "Note"}))
	Check(t, book.SetSheetRow("Late", "A1", &[]string{"Name", "Text"}))
	path := filepath.Join(t.TempDir(), "f.xlsx")
	Check(t, book.SaveAs(path))
	for suffix, want := range map[string][]string{"": {"Wer", "Antwort", "Note"}, "#Late": {"Name", "Text"}, "#No": nil} {
		header, worksheets := sheet.Outline(path+suffix, "")
		Equal(t, "header"+suffix, header, want)
		Equal(t, "worksheets", worksheets, []string{"Sheet1", "Late"})
	}
}

package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"runexp/internal/testenv"
)

const bookRows = 100

// answersBook has a second worksheet with a title, gaps, shared texts and numbers in a format.
func answersBook(t *testing.T) *excelize.File {
	book := excelize.NewFile()
	testenv.Must(book.NewSheet("Answers"))(t)
	percent := testenv.Must(book.NewStyle(&excelize.Style{NumFmt: 9}))(t)
	testenv.Check(t, book.SetColStyle("Answers", "B", percent))
	testenv.Check(t, book.SetCellStr("Answers", "A1", "A title"))
	testenv.Check(t, book.SetSheetRow("Answers", "A2", &[]string{"id", "grade", "answer"}))
	for i := range bookRows {
		line := 3 + 2*i
		testenv.Check(t, book.SetSheetRow("Answers", fmt.Sprint("A", line), &[]any{fmt.Sprint("a", i), float64(i) / 100}))
		testenv.Check(t, book.SetCellDefault("Answers", fmt.Sprint("C", line), `<row r="1">`))
	}
	saved := testenv.Must(book.WriteToBuffer())(t)
	return testenv.Must(excelize.OpenReader(saved))(t)
}

func openBook(t *testing.T, book *excelize.File) (*Sheet, error) {
	path := filepath.Join(t.TempDir(), "f.xlsx")
	testenv.Check(t, book.SaveAs(path))
	return Open(path, hasGrade)
}

func hasGrade(header []string) error {
	return testenv.Err(match(header, []Column{{Names: []string{"grade"}}}))
}

func TestAWorksheetHasEveryRowAsItShows(t *testing.T) {
	s := testenv.Must(openBook(t, answersBook(t)))(t)
	testenv.Equal(t, "rows", len(s.Rows), bookRows)
	for i, row := range s.Rows {
		testenv.Equal(t, "row", row, []string{fmt.Sprint("a", i), fmt.Sprint(i, "%"), `<row r="1">`})
		testenv.Equal(t, "line", int(s.lines[i]), 3+2*i)
	}
}

func TestADamagedWorksheetIsNotReadInPart(t *testing.T) {
	const part = "xl/worksheets/sheet2.xml"
	book := answersBook(t)
	stored, _ := book.Pkg.Load(part)
	good := stored.([]byte)
	for _, c := range [][3]string{
		{`<c r="A101"`, `<c <r="A101"`, "f.xlsx is damaged (" + part},
		{`<c r="A199"`, "\x00" + `<c r="A199"`, "f.xlsx is damaged (" + part},
		{`</sheetData>`, ``, "f.xlsx is damaged (" + part},
		{`<row r="101"`, `<row r="9999999"`, "f.xlsx is damaged (row number exceeds"},
	} {
		book.Pkg.Store(part, bytes.Replace(good, []byte(c[0]), []byte(c[1]), 1))
		testenv.Fails(t, testenv.Err(openBook(t, book)), c[2])
	}
}

func TestAWorkbookIsRefusedByItsSizeBeforeItIsUnpacked(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	// The part has no content, so unpacking it would give another error.
	testenv.Must(archive.CreateRaw(&zip.FileHeader{
		Name: "xl/worksheets/sheet1.xml", UncompressedSize64: maxUnpackedBytes + 1,
	}))(t)
	testenv.Check(t, archive.Close())
	path := testenv.Write(t, filepath.Join(t.TempDir(), "f.xlsx"), packed.String())
	testenv.Fails(t, testenv.Err(Open(path, nil)), "f.xlsx", "up to 1024 MB unpacked", "unzip size exceeds")
}

func TestReadingAWorksheetStopsAtTheLimitOnCells(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.xlsx")
	testenv.Check(t, answersBook(t).SaveAs(path))
	s := &Sheet{Path: path, cells: maxCells - 30}
	testenv.Fails(t, s.open(hasGrade), "f.xlsx: the limit is")
	testenv.Equal(t, "rows read", len(s.Rows), 10)
}

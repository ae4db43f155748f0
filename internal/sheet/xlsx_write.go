package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"runexp/internal/table"
)

// writeWorkbook writes text and numbers, and never a formula.
func writeWorkbook(w io.Writer, header []string, rows [][]string) error {
	book := excelize.NewFile()
	defer func() { _ = book.Close() }()
	book.SetZipWriter(func(w io.Writer) excelize.ZipWriter { return underscoreZip{zip.NewWriter(w)} })
	wrapped, err := book.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	if err != nil {
		return err
	}
	stream, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	numeric := make([]bool, len(header))
	for i := range header {
		numeric[i] = isNumericColumn(header, rows, i)
		if err := stream.SetColWidth(i+1, i+1, columnWidth(header, rows, i)); err != nil {
			return err
		}
	}
	frozenHeader := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := stream.SetPanes(frozenHeader); err != nil {
		return err
	}
	for line, row := range slices.Concat([][]string{header}, rows) {
		cells := make([]any, len(row))
		for i, cell := range row {
			text := escapeCell(cell)
			switch {
			case text == "":
				continue
			case tooLongForCell(text):
				return &LongCellError{Row: line + 1}
			case line > 0 && numeric[i]:
				cells[i], _ = strconv.ParseFloat(text, 64)
			default:
				cells[i] = excelize.Cell{StyleID: wrapped, Value: text}
			}
		}
		if err := stream.SetRow("A"+strconv.Itoa(line+1), cells); err != nil {
			return err
		}
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

// isNumericColumn reports whether a column holds no ids, and only numbers that would show as they are written.
func isNumericColumn(header []string, rows [][]string, column int) bool {
	if strings.HasSuffix(Fold(header[column]), "id") {
		return false
	}
	for _, row := range rows {
		if row[column] != "" && !showsAsWritten(row[column]) {
			return false
		}
	}
	return true
}

// showsAsWritten is true of "1.5", and false of "007", "1.10" and numbers that Excel would shorten.
func showsAsWritten(text string) bool {
	const longest = 11
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return false
	}
	return len(text) <= longest && strconv.FormatFloat(x, 'f', -1, 64) == text
}

// columnWidth is in characters.
func columnWidth(header []string, rows [][]string, column int) float64 {
	const (
		narrowest = 14
		widest    = 60
		padding   = 2
	)
	longest := len(header[column])
	for _, row := range rows {
		longest = max(longest, len(row[column]))
	}
	return float64(min(max(narrowest, longest+padding), widest))
}

// tooLongForCell counts in UTF-16, as Excel does. A text never has more of those units than bytes.
func tooLongForCell(text string) bool {
	return len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars
}

// xlsx writes a character that XML cannot hold as _xHHHH_. Excelize reads that form, but when it writes, it
// replaces such a character and escapes the form. So underscore stands for "_" until the file is packed.
const underscore = "\x7f"

// needsEscape matches those characters, our stand-in, and text that would be taken for the form.
var needsEscape = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\x{fffe}\x{ffff}]|_x[[:xdigit:]]{4}`)

// escapeCell returns what must be written for a text to be read back.
func escapeCell(text string) string {
	if table.Original(text) != text {
		text = table.Inert(text)
	}
	mayNeedEscape := func(r rune) bool { return r < ' ' || r == '_' || r == 0x7f || r >= 0xfffe }
	if !strings.ContainsFunc(text, mayNeedEscape) {
		return text // much faster than matching
	}
	return needsEscape.ReplaceAllStringFunc(text, func(match string) string {
		first, size := utf8.DecodeRuneInString(match)
		return fmt.Sprintf("%sx%04X%s%s", underscore, first, underscore, match[size:])
	})
}

// An underscoreZip packs a workbook with "_" for each underscore.
type underscoreZip struct{ *zip.Writer }

func (z underscoreZip) Create(name string) (io.Writer, error) {
	part, err := z.Writer.Create(name)
	return underscoreWriter{part}, err
}

type underscoreWriter struct{ part io.Writer }

func (w underscoreWriter) Write(p []byte) (int, error) {
	return w.part.Write(bytes.ReplaceAll(p, []byte(underscore), []byte("_")))
}

// A LongCellError says that xlsx cannot hold a cell.
type LongCellError struct{ Row int }

func (e *LongCellError) Error() string {
	return fmt.Sprintf("row %d has a cell of more than xlsx's %d characters; write CSV", e.Row, excelize.TotalCellChars)
}

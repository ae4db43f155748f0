package sheet

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

// readWorkbook reads the one visible worksheet that has the header. A cell is the text that it shows.
func (s *Sheet) readWorkbook(f *os.File, size int64, isHeader HeaderTest) error {
	archive, err := zip.NewReader(f, size)
	if err != nil {
		return advice.Errorf("%s is cut short or damaged%s; download it again", s.file(), advice.Detailf(" (%v)", err))
	}
	if err := s.refuseArchive(archive); err != nil {
		return err
	}
	book, err := excelize.OpenReader(f, excelize.Options{
		UnzipSizeLimit:    maxUnpackedBytes,
		UnzipXMLSizeLimit: maxUnpackedBytes, // or students' answers would be unpacked into temporary files
	})
	if err != nil {
		return advice.Errorf("%s is not a readable xlsx workbook of up to %d MB unpacked%s; "+
			"open it in a spreadsheet and save it again", s.file(), maxUnpackedBytes>>20, advice.Detailf(" (%v)", err))
	}
	defer func() { _ = book.Close() }()
	s.worksheets = worksheets(book, "")
	file, wanted := File(s.Path)
	names := worksheets(book, wanted)
	if len(book.GetSheetList()) == 0 {
		return s.damaged("it lists no worksheet")
	}
	if len(names) == 0 {
		return advice.Errorf("%s has no such worksheet; it has %s, so %s",
			advice.File(file), quoted(book.GetSheetList()), worksheetHint(file, book.GetSheetList()[0]))
	}
	var found, header []string
	var body recordReader
	s.guarded = true // a CSV that was saved as a workbook keeps its apostrophes
	for _, name := range names {
		rows, err := book.Rows(name)
		if err != nil {
			return s.damaged(err)
		}
		defer func() { _ = rows.Close() }()
		next := s.worksheetRecords(rows)
		hasHeader, err := s.findHeader(next, isHeader)
		if err != nil {
			return err
		}
		if hasHeader {
			found = append(found, name)
			header = s.Header
			body = next
		}
	}
	if len(found) == 0 {
		return s.noHeaderError(isHeader)
	}
	if len(found) > 1 {
		return advice.Errorf("%s: the worksheets %s could each be meant; %s",
			s.file(), quoted(found), worksheetHint(file, found[0]))
	}
	s.Header = header
	if err := s.readBody(body); err != nil {
		return err
	}
	if err := s.checkWorksheets(archive); err != nil {
		return err
	}
	for _, row := range s.Rows {
		for len(s.Header) < len(row) { // a remark beside the table is a column with no name
			s.Header = append(s.Header, "")
		}
	}
	return nil
}

func worksheetHint(file, example string) advice.Hint {
	return advice.Worksheet.Hint("name one, as in %q", file+"#"+example)
}

// checkWorksheets refuses faulty XML, at which excelize's rows end early with no error.
func (s *Sheet) checkWorksheets(archive *zip.Reader) error {
	for _, part := range archive.File {
		if isWorksheet, _ := path.Match("xl/worksheets/*.xml", part.Name); !isWorksheet {
			continue
		}
		if err := checkXML(part); err != nil {
			return s.damaged(fmt.Errorf("%s: %w", part.Name, err))
		}
	}
	return nil
}

func checkXML(part *zip.File) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder.Decode(&struct{}{})
}

// worksheets returns the name of the wanted worksheet or, if that is "", of the visible ones.
func worksheets(book *excelize.File, wanted string) []string {
	return lists.Filter(book.GetSheetList(), func(name string) bool {
		if wanted != "" {
			return strings.EqualFold(name, wanted)
		}
		visible, _ := book.GetSheetVisible(name)
		return visible
	})
}

func (s *Sheet) worksheetRecords(rows *excelize.Rows) recordReader {
	line := 0
	return func() ([]string, int, error) {
		if !rows.Next() {
			if err := rows.Error(); err != nil {
				return nil, 0, s.damaged(err)
			}
			return nil, 0, io.EOF
		}
		line++
		record, err := rows.Columns()
		if err != nil {
			return nil, 0, s.damaged(err)
		}
		return record, line, nil
	}
}

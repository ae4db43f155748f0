package sheet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/table"
)

// This file turns the records of any format into a header and rows.

// A recordReader gives a format's next record and its line, or io.EOF.
type recordReader func() (record []string, line int, err error)

// findHeader takes the first record that passes the test. If there is none it leaves the
// widest in Header, for noHeaderError to show.
func (s *Sheet) findHeader(next recordReader, isHeader HeaderTest) (found bool, err error) {
	if s.leastColumns > 0 {
		return true, nil // the sheet has none
	}
	tried := 0
	for tried < maxTitle {
		record, _, err := next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(record, filled) {
			continue
		}
		if filledBeyond(record, maxColumns) {
			return false, s.tooManyColumns()
		}
		record = record[:min(len(record), maxColumns)]
		s.removeGuards(record)
		err = isHeader(record)
		if err == nil {
			s.Header = slices.Clone(record)
			return true, nil
		}
		if !errors.Is(err, ErrNoColumn) {
			return false, s.withPath(err)
		}
		if len(record) > len(s.Header) {
			s.Header = slices.Clone(record)
		}
		tried++
	}
	return false, nil
}

func (s *Sheet) tooManyColumns() error {
	return advice.Errorf("%s: the limit is %d columns", s.file(), maxColumns)
}

func (s *Sheet) tooManyRows() error {
	return advice.Errorf("%s: the limit is %d rows and %d cells", s.file(), maxRows, maxCells)
}

// removeGuards takes off the apostrophes that keep a spreadsheet from running text as a formula.
func (s *Sheet) removeGuards(record []string) {
	if !s.guarded {
		return
	}
	for i, cell := range record {
		record[i] = table.Original(cell)
	}
}

// filledBeyond reports whether a record has text after its first width cells.
func filledBeyond(record []string, width int) bool {
	return len(record) > width && slices.ContainsFunc(record[width:], filled)
}

// noHeaderError says what the likeliest header lacks.
func (s *Sheet) noHeaderError(isHeader HeaderTest) error {
	if s.Header == nil {
		return advice.Errorf("%s is empty; choose a file that has the students' answers", s.file())
	}
	shown := s.Header[:min(len(s.Header), 30)]
	return advice.Errorf("%s: %w; its columns seem to be %s", s.file(), isHeader(s.Header), quoted(shown))
}

func quoted(names []string) string { return strings.Trim(fmt.Sprintf("%.60q", names), "[]") }

func (s *Sheet) readBody(next recordReader) error {
	for {
		record, line, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := s.add(record, line); err != nil {
			return err
		}
	}
}

// add copies a record into the rows, unless it is empty.
func (s *Sheet) add(record []string, line int) error {
	s.cells += len(record)
	s.removeGuards(record)
	switch {
	case !slices.ContainsFunc(record, filled):
		return nil
	case len(s.Rows) == maxRows || s.cells > maxCells:
		return s.tooManyRows()
	case len(record) > 1 && slices.Equal(record, s.Header):
		return advice.Errorf("%s: the header is there a second time; remove that row", s.line(line))
	}
	row := make([]string, len(record))
	for i, cell := range record {
		row[i] = s.intern(i, cell)
	}
	s.Rows = append(s.Rows, row)
	s.lines = append(s.lines, int32(line))
	return nil
}

// intern returns a copy of a cell. A column's first distinct texts are kept only once, since
// a question's texts stand in each of its rows.
func (s *Sheet) intern(column int, cell string) string {
	const maxInterned = 1 << 12
	if column == len(s.interned) {
		s.interned = append(s.interned, map[string]string{})
	}
	texts := s.interned[column]
	if text, ok := texts[cell]; ok {
		return text
	}
	text := strings.Clone(cell)
	if len(texts) < maxInterned {
		texts[text] = text
	}
	return text
}

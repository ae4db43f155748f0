package sheet

import (
	"fmt"
	"strconv"

	"runexp/internal/advice"
)

// OpenWithoutHeader reads a CSV, TSV or xlsx file whose first row is like any other. Its columns are named 1, 2 and
// so on, and there must be at least so many.
func (e Encoding) OpenWithoutHeader(path string, columns int) (*Sheet, error) {
	s := &Sheet{Path: path, encoding: e, leastColumns: columns}
	err := s.open(func([]string) error {
		return fmt.Errorf("%w by a position in this format; use the columns' names", ErrNoColumn)
	})
	if err != nil {
		return nil, err
	}
	width := 0
	for _, row := range s.Rows {
		width = max(width, len(row))
	}
	if width > maxColumns {
		return nil, s.tooManyColumns()
	}
	if width < columns {
		return nil, advice.Errorf("%s has no column %d: its widest row has %d cells, and the first is 1",
			s.file(), columns, width)
	}
	s.Header = nil
	for column := range width {
		s.Header = append(s.Header, strconv.Itoa(column+1))
	}
	s.interned = nil
	return s, nil
}

// readWithoutHeader takes the delimiter that gives enough cells to most of the first rows, and as the sheet's width
// their commonest number of cells. Of equal delimiters it takes the one that is least likely to be in a text.
func (s *Sheet) readWithoutHeader(text []byte) error {
	delimiter, width, most := ',', s.leastColumns, 0
	for _, candidate := range "\t;," {
		r := newCSVReader(text, candidate)
		rowsWith := map[int]int{}
		for range maxTitle {
			record, err := r.Read()
			if err != nil {
				break
			}
			cells := len(record)
			rowsWith[cells]++
			if cells >= s.leastColumns && rowsWith[cells] > most {
				delimiter, width, most = candidate, cells, rowsWith[cells]
			}
		}
	}
	if most == 0 {
		return advice.Errorf("%s has no column %d: none of its first rows has that many cells", s.file(), s.leastColumns)
	}
	s.Header = make([]string, width)
	if delimiter == '\t' && hasRowOnEachLine(text, width) {
		return s.readTabbedLines(text, 0)
	}
	return s.readCSVBody(newCSVReader(text, delimiter))
}

package sheet

import (
	"slices"
	"strings"

	"runexp/internal/lists"
)

// Outline returns the names in the row that is likeliest to be a file's header, and a workbook's visible worksheets.
// It is for a person to choose from, so it returns what it can of a file that Open refuses.
func Outline(path string, encoding Encoding) (header, worksheets []string) {
	var rows [][]string
	s := &Sheet{Path: path, encoding: encoding}
	_ = s.open(func(row []string) error { // refusing every row brings all of the first ones here
		rows = append(rows, slices.Clone(row))
		return ErrNoColumn
	})
	if s.Delimited {
		rows = ofCommonestWidth(rows)
	}
	most := 0
	for i, row := range rows {
		rows[i] = lists.Filter(row, filled)
		most = max(most, len(rows[i]))
	}
	// A title has far fewer cells than the rows below it. A header may lack a name or two.
	if i := slices.IndexFunc(rows, func(row []string) bool { return 2*len(row) > most }); i >= 0 {
		for _, name := range rows[i] {
			header = append(header, strings.TrimSpace(name))
		}
	}
	return header, s.worksheets
}

// ofCommonestWidth keeps the rows that the right delimiter has cut, since a wrong one gives one cell, or a number that
// varies from row to row.
func ofCommonestWidth(rows [][]string) [][]string {
	counts := map[int]int{}
	width := 1
	for _, row := range rows {
		if len(row) > 1 {
			counts[len(row)]++
		}
	}
	for _, row := range rows {
		if counts[len(row)] > counts[width] {
			width = len(row)
		}
	}
	return lists.Filter(rows, func(row []string) bool { return len(row) == width })
}

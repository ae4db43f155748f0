package layout

import (
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/sheet"
	"runexp/internal/wording"
)

// A table is the rows of a sheet that count. Its methods ask what a column's cells are like in those.
type table struct {
	Sheet *sheet.Sheet
	Rows  []int // without those that are no student's, such as a stray line of text
}

func (t *table) file() advice.File { return advice.File(t.Sheet.Path) }

// leaveOut takes the rows that pass a test out of those that hold answers, and returns them.
func (t *table) leaveOut(test func(row int) bool) []int {
	left := lists.Filter(t.Rows, test)
	t.Rows = slices.DeleteFunc(t.Rows, func(row int) bool {
		_, found := slices.BinarySearch(left, row)
		return found
	})
	return left
}

// quoteRows names and quotes the first few rows, and counts the rest.
func (t *table) quoteRows(rows []int) *advice.Message {
	const most, longest = 5, 60
	var formats []string
	var arguments []any
	for _, row := range rows[:min(len(rows), most)] {
		text := strings.Join(lists.Filter(t.Sheet.Rows[row], celltext.IsFilled), ", ")
		formats = append(formats, "%s %q")
		arguments = append(arguments, t.Sheet.Place(row), wording.Shorten(text, longest))
	}
	quoted := advice.Notef(strings.Join(formats, ", "), arguments...)
	if len(rows) > most {
		return advice.Notef("%s and %d more", quoted, len(rows)-most)
	}
	return quoted
}

func (t *table) isEmpty(column int) bool {
	for _, row := range t.Rows {
		if t.Sheet.Cell(row, column) != "" {
			return false
		}
	}
	return true
}

// varies reports whether a column has two different texts, other than a platform's mark for none.
func (t *table) varies(column int, blank string) bool {
	first := ""
	for _, row := range t.Rows {
		text := celltext.Collapse(t.Sheet.Cell(row, column))
		if text == blank {
			continue
		}
		if first == "" {
			first = text
		} else if text != "" && text != first {
			return true
		}
	}
	return false
}

// countCells counts a column's cells that are not empty and pass a test.
func (t *table) countCells(column int, test func(cell string) bool) int {
	count := 0
	for _, row := range t.Rows {
		if cell := t.Sheet.Cell(row, column); cell != "" && test(cell) {
			count++
		}
	}
	return count
}

func (t *table) countFilled(column int) int { return t.countCells(column, celltext.IsFilled) }

// allCells reports whether a column has cells that are not empty, and they all pass a test.
func (t *table) allCells(column int, test func(cell string) bool) bool {
	passed := t.countCells(column, test)
	return passed > 0 && passed == t.countFilled(column)
}

// countDistinct counts the different texts that some columns have together, but for the empty one.
func (t *table) countDistinct(columns ...int) int {
	seen := map[string]bool{}
	for _, row := range t.Rows {
		seen[t.joinCells(row, columns)] = true
	}
	delete(seen, "")
	return len(seen)
}

// determines reports whether rows with the same key have the same value. A key's rows may start without one.
func (t *table) determines(keyColumn, valueColumn int) bool {
	values := map[string]string{}
	for _, row := range t.Rows {
		key := t.Sheet.Cell(row, keyColumn)
		value := t.Sheet.Cell(row, valueColumn)
		if values[key] == "" {
			values[key] = value
		}
		if values[key] != value && celltext.Collapse(values[key]) != celltext.Collapse(value) {
			return false
		}
	}
	return true
}

func (t *table) joinCells(row int, columns []int) string {
	text := ""
	for _, column := range columns {
		text = strings.TrimSpace(text + " " + t.Sheet.Cell(row, column))
	}
	return text
}

// namesOf returns nil unless each of the columns can be asked for by its name.
func (t *table) namesOf(columns []int) (names []string) {
	for _, column := range lists.Distinct(columns, func(column int) int { return column }) {
		if column < 0 {
			return nil
		}
		name := strings.TrimSpace(t.Sheet.Header[column])
		// A JSON object may lack a key, but not one that the user has named.
		mayLackKey := t.Sheet.IsJSON && t.countFilled(column) < len(t.Rows)
		if name == "" || !hasName(t.Sheet.Header, name) || mayLackKey {
			return nil
		}
		names = append(names, name)
	}
	return names
}

package answersheet

import "strings"

// This file asks what a column's cells are like.

func (b *Book) isEmpty(column int) bool {
	for _, row := range b.rows {
		if b.Sheet.Cell(row, column) != "" {
			return false
		}
	}
	return true
}

// varies reports whether a column has two different texts, other than a platform's mark for none.
func (b *Book) varies(column int, blank string) bool {
	first := ""
	for _, row := range b.rows {
		text := collapseSpace(b.Sheet.Cell(row, column))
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
func (b *Book) countCells(column int, test func(cell string) bool) int {
	count := 0
	for _, row := range b.rows {
		if cell := b.Sheet.Cell(row, column); cell != "" && test(cell) {
			count++
		}
	}
	return count
}

// allCells reports whether a column has cells that are not empty, and they all pass a test.
func (b *Book) allCells(column int, test func(cell string) bool) bool {
	passed := b.countCells(column, test)
	return passed > 0 && passed == b.countCells(column, isFilled)
}

// countDistinct counts the different texts that some columns have together, but for the empty one.
func (b *Book) countDistinct(columns ...int) int {
	seen := map[string]bool{}
	for _, row := range b.rows {
		seen[b.joinCells(row, columns)] = true
	}
	delete(seen, "")
	return len(seen)
}

// determines reports whether rows with the same key have the same value. A key's rows may start without one.
func (b *Book) determines(keyColumn, valueColumn int) bool {
	values := map[string]string{}
	for _, row := range b.rows {
		key := b.Sheet.Cell(row, keyColumn)
		value := b.Sheet.Cell(row, valueColumn)
		if values[key] == "" {
			values[key] = value
		}
		if values[key] != value && collapseSpace(values[key]) != collapseSpace(value) {
			return false
		}
	}
	return true
}

func (b *Book) joinCells(row int, columns []int) string {
	text := ""
	for _, column := range columns {
		text = strings.TrimSpace(text + " " + b.Sheet.Cell(row, column))
	}
	return text
}

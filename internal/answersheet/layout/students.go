package layout

import (
	"slices"
	"strings"
	"unicode"

	"runexp/internal/sheet"
)

// A StudentKind is what the column of students holds.
type StudentKind int

// The kinds of a column of students.
const (
	StudentIDs      StudentKind = iota
	StudentNames                // which two students may share
	ResponseNumbers             // a form's, which say nothing of who responded
)

// kindOfStudents goes by the column's name. If that leaves it open, as "student" does, the column holds ids if the
// names are in other columns, or if most of its cells look like ids.
func kindOfStudents(l *Layout, column int) StudentKind {
	if column < 0 {
		return StudentIDs
	}
	header := l.ColumnNames()
	name := sheet.Fold(header[column])
	fullNames := append(otherFullNames(), "name", "student_name", "full_name", "naam")
	inHeader := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hasName(header, name) })
	}
	isUsual := isUsualFor("student", name)
	numbersResponses := name == "responseid" || name == "id" && l.platform.numbersResponses
	switch {
	case numbersResponses && l.options.Columns["student"] == nil:
		return ResponseNumbers
	case hasName(fullNames, name) || hasName(firstNames(), name) || hasName(lastNames(), name):
		return StudentNames
	case isUsual && name != "student" && name != "students":
		return StudentIDs
	case inHeader(fullNames) || inHeader(firstNames()) && inHeader(lastNames()):
		return StudentIDs
	case 2*l.countCells(column, looksLikeID) > l.countFilled(column):
		return StudentIDs
	}
	return StudentNames
}

// looksLikeID is true of "s1", "S1" and "jsmith", and false of "Anna" and "Student 1".
func looksLikeID(cell string) bool {
	if strings.ContainsFunc(cell, unicode.IsSpace) {
		return false
	}
	return strings.ContainsAny(cell, "0123456789@") || strings.IndexFunc(cell, unicode.IsLower) == 0
}

// studentColumns returns the columns that together tell students apart.
func studentColumns(l *Layout) []int {
	f := &finder{header: l.Sheet.Header, mapped: l.options.Columns, lenient: true}
	if column := f.named(f.mapped["student"]...); column >= 0 {
		return []int{column}
	}
	f.header = l.ColumnNames()
	rows := len(l.Rows)
	for _, name := range f.names("student") {
		column := f.named(name)
		if column < 0 || 2*l.countCells(column, IsNamed) <= rows {
			continue
		}
		// A column "id" may be the answers', the questions' or a form's responses'.
		numbersRows := column == l.ID && l.countDistinct(column) == rows || l.platform.numbersResponses
		if name == "id" && (numbersRows || !l.Wide && column == l.Slots[0].QuestionID) {
			continue
		}
		if slices.Contains(lastNames(), name) {
			return []int{f.named(firstNames()...), column}
		}
		return []int{column}
	}
	if l.Wide {
		return []int{l.Student}
	}
	return []int{-1}
}

// IsNamed is false for what Microsoft Forms writes in place of an address.
func IsNamed(cell string) bool {
	return !slices.Contains([]string{"anonymous", "anónimo", "anonym", "anonyme"}, cell)
}

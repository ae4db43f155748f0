package answersheet

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"runexp/internal/sheet"
)

// A studentKind is what the column of students holds.
type studentKind int

const (
	studentIDs      studentKind = iota
	studentNames                // which two students may share
	responseNumbers             // a form's, which say nothing of who responded
)

// Identify returns an answer's Student as an id or as a name. Both are "" if it does not say who the student is.
func (b *Book) Identify(a *Answer) (id, name string) {
	switch {
	case b.studentKind == responseNumbers || !isNamed(a.Student):
		return "", ""
	case b.studentKind == studentNames:
		return "", a.Student
	}
	return a.Student, ""
}

// assignStudents says whose each answer is, and in which attempt it was given.
func (b *Book) assignStudents(l *layout) {
	columns := b.studentColumns(l)
	b.studentKind = b.kindOfStudents(l, columns[len(columns)-1])
	for i := range b.Answers {
		a := &b.Answers[i]
		a.Student = b.joinCells(a.Row, columns)
		if n, err := strconv.Atoi(b.Sheet.Cell(a.Row, l.attempt)); err == nil && n > 0 {
			a.Attempt = n
		}
	}
}

// kindOfStudents goes by the column's name. If that leaves it open, as "student" does, the column holds ids if the
// names are in other columns, or if most of its cells look like ids.
func (b *Book) kindOfStudents(l *layout, column int) studentKind {
	if column < 0 {
		return studentIDs
	}
	header := l.names(b.Sheet.Header)
	name := sheet.Fold(header[column])
	fullNames := append(otherFullNames(), "name", "student_name", "full_name", "naam")
	inHeader := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hasName(header, name) })
	}
	isUsual := isUsualFor("student", name)
	numbersResponses := name == "responseid" || name == "id" && l.platform.name == microsoftName
	switch {
	case numbersResponses && b.options.Columns["student"] == nil:
		return responseNumbers
	case hasName(fullNames, name) || hasName(firstNames(), name) || hasName(lastNames(), name):
		return studentNames
	case isUsual && name != "student" && name != "students":
		return studentIDs
	case inHeader(fullNames) || inHeader(firstNames()) && inHeader(lastNames()):
		return studentIDs
	case 2*b.countCells(column, looksLikeID) > b.countCells(column, isFilled):
		return studentIDs
	}
	return studentNames
}

// looksLikeID is true of "s1", "S1" and "jsmith", and false of "Anna" and "Student 1".
func looksLikeID(cell string) bool {
	if strings.ContainsFunc(cell, unicode.IsSpace) {
		return false
	}
	return strings.ContainsAny(cell, "0123456789@") || strings.IndexFunc(cell, unicode.IsLower) == 0
}

// studentColumns returns the columns that together tell students apart.
func (b *Book) studentColumns(l *layout) []int {
	f := &finder{header: b.Sheet.Header, mapped: b.options.Columns, lenient: true}
	if column := f.named(f.mapped["student"]...); column >= 0 {
		return []int{column}
	}
	f.header = l.names(f.header)
	rows := len(b.rows)
	for _, name := range f.names("student") {
		column := f.named(name)
		if column < 0 || 2*b.countCells(column, isNamed) <= rows {
			continue
		}
		// A column "id" may be the answers', the questions' or a form's responses'.
		numbersRows := column == l.id && b.countDistinct(column) == rows || l.platform.name == microsoftName
		if name == "id" && (numbersRows || !l.wide && column == l.slots[0].questionID) {
			continue
		}
		if slices.Contains(lastNames(), name) {
			return []int{f.named(firstNames()...), column}
		}
		return []int{column}
	}
	if l.wide {
		return []int{l.student}
	}
	return []int{-1}
}

// isNamed is false for what Microsoft Forms writes in place of an address.
func isNamed(cell string) bool {
	return !slices.Contains([]string{"anonymous", "anónimo", "anonym", "anonyme"}, cell)
}

// setAnnotatorAside keeps the column "username" of an older doccano's export from being the students'.
func (b *Book) setAnnotatorAside(l *layout) {
	f := &finder{header: b.Sheet.Header}
	document, annotator := f.named("doc_id"), f.named("username")
	if l.wide || min(document, annotator, f.named("labels", "label")) < 0 || b.options.Columns["student"] != nil {
		return
	}
	l.aliases = map[int]string{annotator: "annotator"}
	if l.student == annotator {
		l.student = -1
	}
	if l.id < 0 {
		l.id = document
		l.idsRepeat = true // once for each annotator
	}
}

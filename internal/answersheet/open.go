package answersheet

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file opens the sheet of answers, whose header may be missing or may lack a name.

// openSheet sets the book's sheet, and returns its layout.
func (b *Book) openSheet(path string) (*layout, error) {
	encoding := sheet.Encoding(b.options.Encoding)
	lastPosition := b.lastPosition()
	var err error
	b.Sheet, err = encoding.Open(path, func(header []string) error {
		if lastPosition > 0 && !b.hasNumbersAsNames(header) {
			return sheet.ErrNoColumn
		}
		_, err := b.layoutOf(header, nil)
		return err
	})
	switch {
	case errors.Is(err, sheet.ErrNoColumn) && lastPosition > 0:
		b.Sheet, err = encoding.OpenWithoutHeader(path, lastPosition)
		if err != nil {
			return nil, err
		}
		if err := b.refuseHeaderAsRow(); err != nil {
			return nil, err
		}
		b.note("%s is read as having no header, so its first row counts as answers.", b.file())
	case errors.Is(err, sheet.ErrNoColumn):
		// This is the last resort, since a title above a header may look the same.
		b.Sheet, _ = encoding.Open(path, b.checkUnnamedStudents)
		if b.Sheet == nil || !b.nameStudents() {
			return nil, err
		}
	case err != nil:
		return nil, err
	case b.listsSuffixedAnswers() && b.checkUnnamedStudents(b.Sheet.Header) == nil:
		b.nameStudents()
	}
	l, err := b.layoutOf(b.Sheet.Header, b.Sheet)
	if err != nil {
		return nil, advice.Errorf("%s: %w", b.file(), err)
	}
	return l, nil
}

// position returns the column that a name such as "4" counts to, from 1. It returns 0 for any other name.
func position(name string) int {
	n, err := strconv.Atoi(name)
	if err != nil || n < 1 || strconv.Itoa(n) != name {
		return 0
	}
	return n
}

// lastPosition returns the highest position that the user has named. It is 0 unless the answers' columns are among
// them, and any other names are for the sheet of questions.
func (b *Book) lastPosition() (last int) {
	if b.options.Columns["answer"] == nil && b.options.Columns["answers"] == nil {
		return 0
	}
	for role, names := range b.options.Columns {
		for _, name := range names {
			if position(name) == 0 && !b.mayBeInQuestions(role) {
				return 0
			}
			last = max(last, position(name))
		}
	}
	return last
}

// hasNumbersAsNames tells a header whose names are numbers from a row of answers that has those numbers by chance.
// It has a usual name too, or several numbered questions, or nothing but numbers in order, as pandas writes.
func (b *Book) hasNumbersAsNames(header []string) bool {
	isUsual := func(name string) bool {
		return isAboutStudent(name) || slices.ContainsFunc(Roles(), func(role string) bool { return isUsualFor(role, name) })
	}
	if slices.ContainsFunc(header, isUsual) || len(b.options.Columns["answers"]) > 1 {
		return true
	}
	names := lists.Filter(header, isFilled)
	first, _ := strconv.Atoi(names[0])
	for i, name := range names {
		if strings.TrimSpace(name) != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

func isUsualFor(role, name string) bool {
	return hasName(usualNames(role), name) || hasName(otherNames(role), name)
}

// refuseHeaderAsRow refuses positions in a sheet that does have a header, which would count as a student's row.
func (b *Book) refuseHeaderAsRow() error {
	first := slices.IndexFunc(b.Sheet.Rows, func(row []string) bool { return len(lists.Filter(row, isFilled)) > 1 })
	if first < 0 {
		return nil
	}
	for _, role := range Roles() {
		for _, name := range b.options.Columns[role] {
			if cell := b.Sheet.Cell(first, position(name)-1); isUsualFor(role, cell) {
				hint := advice.Column.Hint("name the columns as it does, as in --column %s=%q", role, cell).For(role)
				return b.Sheet.Errorf(first, "this row looks like a header; %s, and not by position", hint)
			}
		}
	}
	return nil
}

// unnamedColumn returns the column before a header's first name, or -1.
func unnamedColumn(header []string) int { return max(slices.IndexFunc(header, isFilled), 0) - 1 }

// checkUnnamedStudents passes a header whose first column has no name, and whose questions have ids such as Q1.
func (b *Book) checkUnnamedStudents(header []string) error {
	column := unnamedColumn(header)
	if column < 0 {
		return sheet.ErrNoColumn
	}
	header = slices.Clone(header)
	header[column] = "student"
	l, err := b.layoutOf(header, nil)
	lacksID := func(s Slot) bool { return s.id == "" }
	if err != nil || !l.wide || l.student != column || slices.ContainsFunc(l.slots, lacksID) {
		return sheet.ErrNoColumn
	}
	return nil
}

// nameStudents makes the first column the students', and reports whether it has any.
func (b *Book) nameStudents() bool {
	column := unnamedColumn(b.Sheet.Header)
	for row := range b.Sheet.Rows {
		if b.Sheet.Cell(row, column) != "" {
			b.Sheet.Header[column] = "student"
			b.note("The first column has no name, and is taken for the students'.")
			return true
		}
	}
	return false
}

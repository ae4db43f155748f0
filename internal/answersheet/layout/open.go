package layout

import (
	"errors"
	"slices"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// Open opens a sheet of answers, and finds its layout.
func Open(path string, o Options) (*Layout, error) {
	s, note, err := openSheet(path, o)
	if err != nil {
		return nil, err
	}
	l, err := layoutOf(o, s.Header, s)
	if err != nil {
		return nil, advice.Errorf("%s: %w", advice.File(s.Path), err)
	}
	l.attach(s, o)
	if note != nil {
		l.Notes = append(l.Notes, note)
	}
	if err := refine(l); err != nil {
		return nil, err
	}
	l.note("%s: %s.", l.file(), describe(l))
	l.students = studentColumns(l)
	l.StudentKind = kindOfStudents(l, l.students[len(l.students)-1])
	findAddedColumns(l)
	return l, nil
}

// refine looks at the rows to decide what the header alone leaves open.
func refine(l *Layout) error {
	var freeText []int
	for _, s := range l.Slots {
		freeText = append(freeText, s.Answer, s.Question)
	}
	if err := l.Sheet.RefuseTotal(freeText...); err != nil {
		return err
	}
	if l.platform.readRows != nil {
		l.platform.readRows(l)
	}
	setAnnotatorAside(l)
	if err := leaveOutStrays(l); err != nil {
		return err
	}
	if l.Wide {
		return refineWide(l)
	}
	return refineLong(l)
}

// openSheet opens a sheet whose header may be missing, or may lack a name. If so, it returns a note on that too.
func openSheet(path string, o Options) (*sheet.Sheet, *advice.Message, error) {
	lastPosition := o.lastPosition()
	s, err := o.Encoding.Open(path, func(header []string) error {
		if lastPosition > 0 && !o.hasNumbersAsNames(header) {
			return sheet.ErrNoColumn
		}
		_, err := layoutOf(o, header, nil)
		return err
	})
	switch {
	case errors.Is(err, sheet.ErrNoColumn) && lastPosition > 0:
		s, err = o.Encoding.OpenWithoutHeader(path, lastPosition)
		if err != nil {
			return nil, nil, err
		}
		note := advice.Notef("%s is read as having no header, so its first row counts as answers.", advice.File(s.Path))
		return s, note, refuseHeaderAsRow(o, s)
	case errors.Is(err, sheet.ErrNoColumn):
		// This is the last resort, since a title above a header may look the same.
		s, _ = o.Encoding.Open(path, func(header []string) error { return checkUnnamedStudents(o, header) })
		if s == nil || !nameStudents(s) {
			return nil, nil, err
		}
		return s, advice.Notef(unnamedStudentsNote), nil
	case err != nil:
		return nil, nil, err
	}
	listsSuffixed := slices.ContainsFunc(o.Columns["answers"], o.Known.startsWithKnownID)
	if listsSuffixed && checkUnnamedStudents(o, s.Header) == nil && nameStudents(s) {
		return s, advice.Notef(unnamedStudentsNote), nil
	}
	return s, nil, nil
}

const unnamedStudentsNote = "The first column has no name, and is taken for the students'."

// refuseHeaderAsRow refuses positions in a sheet that does have a header, which would count as a student's row.
func refuseHeaderAsRow(o Options, s *sheet.Sheet) error {
	first := slices.IndexFunc(s.Rows, func(row []string) bool { return len(lists.Filter(row, celltext.IsFilled)) > 1 })
	if first < 0 {
		return nil
	}
	for _, role := range Roles() {
		for _, name := range o.Columns[role] {
			if cell := s.Cell(first, position(name)-1); isUsualFor(role, cell) {
				hint := advice.Column.Hint("name the columns as it does, as in --column %s=%q", role, cell).For(role)
				return s.Errorf(first, "this row looks like a header; %s, and not by position", hint)
			}
		}
	}
	return nil
}

// unnamedColumn returns the column before a header's first name, or -1.
func unnamedColumn(header []string) int {
	return max(slices.IndexFunc(header, celltext.IsFilled), 0) - 1
}

// checkUnnamedStudents passes a header whose first column has no name, and whose questions have ids such as Q1.
func checkUnnamedStudents(o Options, header []string) error {
	column := unnamedColumn(header)
	if column < 0 {
		return sheet.ErrNoColumn
	}
	header = slices.Clone(header)
	header[column] = "student"
	l, err := layoutOf(o, header, nil)
	lacksID := func(s Slot) bool { return s.ID == "" }
	if err != nil || !l.Wide || l.Student != column || slices.ContainsFunc(l.Slots, lacksID) {
		return sheet.ErrNoColumn
	}
	return nil
}

// nameStudents makes the first column the students', and reports whether it has any.
func nameStudents(s *sheet.Sheet) bool {
	column := unnamedColumn(s.Header)
	for row := range s.Rows {
		if s.Cell(row, column) != "" {
			s.Header[column] = "student"
			return true
		}
	}
	return false
}

package answersheet

import (
	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/sheet"
)

// An Answer is a student's.
type Answer struct {
	ID       string
	Question *Question
	Text     string // "" if it was left blank
	Grade    string // a person's, as it was written until Interpret; "" if there is none
	Split    string // as it was written
	Student  string // as it was written in the column of students; "" if the sheet does not say
	Attempt  int    // as the sheet's column of attempts numbers it; 0 if the sheet does not say

	Feedback string // the teacher's comment

	Machine *MachineGrade // nil if there is none, or Grade has replaced it

	Row, Slot int   // in the book's own sheet; Slot is -1 if that lacks it
	gradedAt  place // the row of its grade, or its own row if it has none
	Joined    bool  // its grade is from Options.Graded, or from a column that `runexp grade` added

	droppedZero bool // it had a zero that a platform may have filled in

	replaced []string // its earlier grades, which a teacher has overruled on the page
}

// A MachineGrade is one that `runexp grade` gave, and that no person has replaced or confirmed.
type MachineGrade struct {
	Grade  string // as it was written
	Review bool   // it is flagged
	Audit  string // the verdict of an audit, as it was written; "" if there is none
}

// Errorf names the file and the row of the answer's grade.
func (a *Answer) Errorf(format string, args ...any) error { return a.gradedAt.errorf(format, args...) }

// IsMedia reports whether the answer is only an image or a recording, which no model can read.
func (a *Answer) IsMedia() bool { return celltext.IsMedia(a.Text) }

// setMachine gives an answer a machine's grade, unless it has a person's.
func (a *Answer) setMachine(m *MachineGrade) {
	if a.Grade == "" {
		a.Machine = m
	}
}

// A place is a row of a sheet.
type place struct {
	sheet *sheet.Sheet
	row   int
}

func (p place) inFile() advice.Place { return p.sheet.Place(p.row) }

func (p place) cell(column int) string { return p.sheet.Cell(p.row, column) }

func (p place) errorf(format string, args ...any) error {
	return p.sheet.Errorf(p.row, format, args...)
}

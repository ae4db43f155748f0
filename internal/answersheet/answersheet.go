// Package answersheet understands a teacher's sheet: which cells are questions,
// references, answers and grades. It has a row for each answer, or a row for each
// student and a column for each question.
package answersheet

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// MaxText is the most bytes in a question, a reference or an answer.
const MaxText = 64 << 10

// Options say what a sheet does not.
type Options struct {
	Questions string              `json:",omitempty"` // a second sheet, of questions and references
	Graded    []string            `json:",omitempty"` // sheets that grade some of its answers
	Columns   map[string][]string `json:",omitempty"` // by the names in Roles
	Encoding  string              `json:",omitempty"` // of text files that are not UTF-8, by its WHATWG name
	Scheme    scheme.Spec         `json:",omitzero"`
	Zeros     bool                `json:",omitempty"` // the zeros that a platform may have filled in are a person's grades
}

// A Book is what a sheet holds.
type Book struct {
	Sheet     *sheet.Sheet
	Platform  string // that exported it, such as "Moodle"; "" if none was recognised
	Slots     []Slot
	Questions []*Question
	Answers   []Answer          // in the sheet's order, and then those that only Options.Graded have
	Notes     []*advice.Message // on how it was understood

	// LeftOut names the questions that were not read: multiple choice, or those that the sheet of questions lacks.
	LeftOut []string

	// DroppedZeros counts the written answers that would have a grade of 0 with Options.Zeros, and have no grade.
	DroppedZeros int

	options      Options
	rows         []int               // those of the sheet that are students'
	names        []string            // of the columns, as the layout understands them
	columns      map[string][]string // that were used, by role
	studentKind  studentKind
	byID, byText map[string]*Question
}

// Name returns that of the sheet's file, with no folder and no extension.
func (b *Book) Name() string {
	name := filepath.Base(b.Sheet.Path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Rows returns the sheet's rows, without those that are no student's, such as a stray line of text.
func (b *Book) Rows() []int { return b.rows }

// ColumnNames returns the sheet's header, with the usual name for a column that a platform calls otherwise.
func (b *Book) ColumnNames() []string { return b.names }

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

// Errorf names the file and the row of the answer's grade.
func (a *Answer) Errorf(format string, args ...any) error { return a.gradedAt.errorf(format, args...) }

func (b *Book) file() advice.File { return advice.File(b.Sheet.Path) }

func (b *Book) note(format string, args ...any) {
	b.Notes = append(b.Notes, advice.Notef(format, args...))
}

// Open reads a sheet, and those that the options name.
func Open(path string, o Options) (*Book, error) {
	b := &Book{options: o, byID: map[string]*Question{}, byText: map[string]*Question{}}
	for role := range o.Columns {
		if !slices.Contains(Roles(), role) {
			return nil, fmt.Errorf("a column's role must be one of %s, not %q", strings.Join(Roles(), ", "), role)
		}
	}
	if err := o.Scheme.CheckSteps(); err != nil {
		return nil, err
	}
	if err := b.readQuestions(path); err != nil {
		return nil, err
	}
	listed := slices.Clone(b.Questions)
	if err := b.read(path); err != nil {
		return nil, err
	}
	for _, path := range o.Graded {
		if err := b.join(path); err != nil {
			return nil, err
		}
	}
	b.noteDroppedZeros()
	b.noteMachineGrades()
	if err := b.noteUnanswered(listed); err != nil {
		return nil, err
	}
	b.Questions = slices.DeleteFunc(b.Questions, func(q *Question) bool { return !q.answered })
	return b, nil
}

// Inputs returns the files that a sheet is read with.
func (o Options) Inputs(path string) []string {
	return append([]string{path, o.Questions}, o.Graded...)
}

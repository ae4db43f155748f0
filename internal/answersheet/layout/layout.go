// Package layout finds out which columns of a teacher's sheet hold its questions, references, answers and grades. It
// goes by the header, and looks at the cells where that leaves something open.
//
// A long sheet has a row for each answer. A wide sheet has a row for each student, and a slot for each question.
package layout

import (
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// A Layout says which cells of a sheet hold what. A column that the sheet lacks is -1.
type Layout struct {
	table
	Wide    bool
	Slots   []Slot
	Notes   []*advice.Message // on how the sheet was understood
	LeftOut []string          // the questions that are multiple choice, or that the sheet of questions lacks

	ID, Student, Split, Attempt int  // columns
	IDsRepeat                   bool // an id stands in a row for each attempt
	StudentKind                 StudentKind

	options  Options
	known    Known
	platform platform       // has no name if none was recognised
	students []int          // the columns that together tell students apart
	aliases  map[int]string // by column, the usual names for what a platform calls otherwise
	answerIn map[int]int    // by row, where the answer is not in the slot's column
	skipped  map[int]bool   // rows that hold no answer to grade
}

// A Slot is the columns of one answer in each row. A column that it lacks is -1.
type Slot struct {
	Name string // short, for the names of added columns; "" if a row has one answer

	Answer, Grade, Question, QuestionID, Min, Max int

	IsGraded   int // says whether the grade counts
	Comment    int // the platform's column for what a person wrote on marking the answer
	References []int
	Feedback   []int     // the columns of a teacher's comments, in the sheet's order
	Gradings   []Grading // the newest first

	ID, Text, OutOf string          // the question's id, text and highest score, where the header gives them
	IsDrawn         bool            // each student has only some of the questions in its rows
	IsByReference   bool            // it holds several questions, which only their references tell apart
	IDsInSheet      map[string]bool // the known questions that the sheet names by their ids
	SharedTexts     map[string]bool // texts that several questions have, which their references tell apart

	status         int  // says whether the question was given, and marked
	unmarkedIsZero bool // its grades are in a platform's own column, which has 0 where nobody marked
	isChoice       bool // the platform says that it is multiple choice or the like
	guess          guess
}

// A guess is how sure it is that a column holds answers.
type guess int

const (
	certain guess = iota
	likely        // it does, unless its cells are clearly something else
	weak          // it does only if its cells look like answers
)

func newSlot(answer int) Slot {
	return Slot{
		Answer: answer, Grade: -1, Question: -1, QuestionID: -1, Min: -1, Max: -1, IsGraded: -1, Comment: -1, status: -1,
	}
}

// attach gives a layout the sheet whose header it was found in.
func (l *Layout) attach(s *sheet.Sheet, o Options) {
	l.table = table{Sheet: s, Rows: lists.UpTo(len(s.Rows))}
	l.options = o
	l.known = o.Known
}

func (l *Layout) note(format string, args ...any) {
	l.Notes = append(l.Notes, advice.Notef(format, args...))
}

// Platform returns the name of the program that exported the sheet, or "" if none was recognised.
func (l *Layout) Platform() string { return l.platform.name }

// ColumnNames returns the header, with the usual name for a column that a platform calls otherwise.
func (l *Layout) ColumnNames() []string {
	names := slices.Clone(l.Sheet.Header)
	for column, name := range l.aliases {
		names[column] = name
	}
	return names
}

// PointsPossible returns the most points that the platform says an attempt could earn, or 0 if it does not say.
func (l *Layout) PointsPossible() (most float64) {
	if l.platform.pointsPossible == "" {
		return 0
	}
	column, _ := sheet.Find(l.Sheet.Header, l.platform.pointsPossible)
	for _, row := range l.Rows {
		points, _ := scheme.Number(l.Sheet.Cell(row, column))
		most = max(most, points)
	}
	return most
}

// IsSkipped reports whether a student's row holds no answer to grade.
func (l *Layout) IsSkipped(row int) bool { return l.skipped[row] }

// StudentOf returns whose a row is, or "" if the sheet does not say.
func (l *Layout) StudentOf(row int) string { return l.joinCells(row, l.students) }

// AnswerCell returns the cell of a slot's answer, as it was written.
func (l *Layout) AnswerCell(s *Slot, row int) string {
	if column, ok := l.answerIn[row]; ok {
		return l.Sheet.Cell(row, column)
	}
	return l.Sheet.Cell(row, s.Answer)
}

// AnswerText returns what a student wrote in a cell. It keeps the indentation, powers and images that may decide the
// grade.
func (l *Layout) AnswerText(cell string) string {
	text := l.platform.read(cell, celltext.AnswerOfHTML)
	if l.Wide && text == "-" { // Moodle's mark for no answer
		return ""
	}
	return text
}

// Text returns what a person wrote in a cell of a question or a reference.
func (l *Layout) Text(row, column int) string { return l.platform.text(l.Sheet.Cell(row, column)) }

// IsUnseen reports whether a student was never given the question of a slot, which is blank.
func (l *Layout) IsUnseen(s *Slot, row int) bool {
	switch {
	case s.status >= 0:
		return sameName(l.platform.unseenStatus, l.Sheet.Cell(row, s.status))
	case s.IsByReference:
		return l.Text(row, s.References[0]) == ""
	}
	return l.Wide && s.ID == "" && s.Text == "" && l.Text(row, s.Question) == ""
}

// MayFillInZero reports whether the platform may have given an answer 0 points because nobody has marked it.
func (l *Layout) MayFillInZero(s *Slot, row int) bool {
	status := l.Sheet.Cell(row, s.status)
	isMarked := status != "" && strings.EqualFold(status, l.platform.markedStatus)
	return s.unmarkedIsZero && !isMarked
}

// IDByReferences returns an id for a row's question, from its text and its references.
func (l *Layout) IDByReferences(s *Slot, row int) string {
	key := celltext.Collapse(l.Sheet.Cell(row, s.Question))
	for _, column := range s.References {
		key += "\n" + celltext.Collapse(l.Sheet.Cell(row, column))
	}
	return "q" + celltext.Digest(key, 5)
}

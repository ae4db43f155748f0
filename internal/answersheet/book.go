package answersheet

import (
	"maps"
	"path/filepath"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/layout"
	"runexp/internal/sheet"
)

// A Book is what a sheet holds.
type Book struct {
	Sheet     *sheet.Sheet
	Platform  string // that exported it, such as "Moodle"; "" if none was recognised
	Slots     []layout.Slot
	Questions []*Question
	Answers   []Answer          // in the sheet's order, and then those that only Options.Graded have
	Notes     []*advice.Message // on how it was understood

	// LeftOut names the questions that were not read: multiple choice, or those that the sheet of questions lacks.
	LeftOut []string

	// DroppedZeros counts the written answers that would have a grade of 0 with Options.Zeros, and have no grade.
	DroppedZeros int

	options        Options
	rows           []int               // those of the sheet that are students'
	names          []string            // of the columns, as the layout understands them
	columns        map[string][]string // that were used, by role
	studentKind    layout.StudentKind
	pointsPossible float64
}

func newBook(l *layout.Layout, o Options, answers []Answer, notes []*advice.Message) *Book {
	return &Book{
		Sheet:          l.Sheet,
		Platform:       l.Platform(),
		Slots:          l.Slots,
		Answers:        answers,
		Notes:          notes,
		LeftOut:        l.LeftOut,
		options:        o,
		rows:           l.Rows,
		names:          l.ColumnNames(),
		columns:        layout.UsedColumns(l),
		studentKind:    l.StudentKind,
		pointsPossible: l.PointsPossible(),
	}
}

func (b *Book) file() advice.File { return advice.File(b.Sheet.Path) }

func (b *Book) note(format string, args ...any) {
	b.Notes = append(b.Notes, advice.Notef(format, args...))
}

// Name returns that of the sheet's file, with no folder and no extension.
func (b *Book) Name() string {
	name := filepath.Base(b.Sheet.Path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// Options returns those that it was opened with.
func (b *Book) Options() Options { return b.options }

// HasScheme reports whether the user has said which grades there are.
func (b *Book) HasScheme() bool {
	return b.options.Scheme.Labels() != nil || b.options.Scheme.WantsScores()
}

// Rows returns the sheet's rows, without those that are no student's, such as a stray line of text.
func (b *Book) Rows() []int { return b.rows }

// ColumnNames returns the sheet's header, with the usual name for a column that a platform calls otherwise.
func (b *Book) ColumnNames() []string { return b.names }

// Columns returns the names of the columns that were used, by role. Given as Options.Columns, they read the sheet in
// the same way. So a role is left out where names cannot say how it was read, as when a student is known by two
// columns, or each question has a column of grades.
func (b *Book) Columns() map[string][]string { return maps.Clone(b.columns) }

// Graded returns the answers that have a text and a grade.
func (b *Book) Graded() (graded []*Answer) {
	for i := range b.Answers {
		if a := &b.Answers[i]; a.Grade != "" && a.Text != "" {
			graded = append(graded, a)
		}
	}
	return graded
}

// Identify returns an answer's Student as an id or as a name. Both are "" if it does not say who the student is.
func (b *Book) Identify(a *Answer) (id, name string) {
	switch {
	case b.studentKind == layout.ResponseNumbers || !layout.IsNamed(a.Student):
		return "", ""
	case b.studentKind == layout.StudentNames:
		return "", a.Student
	}
	return a.Student, ""
}

// PointsPossible returns the most points that the platform says an attempt could earn, or 0 if it does not say.
func (b *Book) PointsPossible() float64 { return b.pointsPossible }

// OutOf returns the most points that one attempt can earn, given those of each question. In a quiz that draws its
// questions, an attempt has only some of them.
func (b *Book) OutOf(points func(*Question) float64) (most float64) {
	type attempt struct {
		row, number int
		student     string
	}
	type asked struct {
		attempt  attempt
		question *Question
	}
	totals := map[attempt]float64{}
	counted := map[asked]bool{}
	for _, a := range b.Answers {
		if a.Slot < 0 || a.Question.ID == "" {
			continue
		}
		var key attempt // the same for all rows of a sheet whose students all get every question
		if b.Slots[a.Slot].Name != "" {
			key.row = a.Row
		} else if b.Slots[a.Slot].IsDrawn {
			key.student, key.number = a.Student, a.Attempt
		}
		if !counted[asked{key, a.Question}] {
			counted[asked{key, a.Question}] = true
			totals[key] += points(a.Question)
			most = max(most, totals[key])
		}
	}
	return most
}

// NeedReferences returns an error if a question has no reference.
func (b *Book) NeedReferences() error {
	for _, q := range b.Questions {
		if len(q.References) == 0 {
			return q.Errorf("question %s has no reference answer; add a column named reference, or %s",
				q.ID, advice.Reference.Hint("give --questions FILE"))
		}
	}
	return nil
}

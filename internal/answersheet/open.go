// Package answersheet reads a teacher's sheet: its questions, references, answers and grades. Package layout finds
// the columns that hold them.
package answersheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/answersheet/layout"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// MaxText is the most bytes in a question, a reference or an answer.
const MaxText = 64 << 10

// The words in the columns that `runexp grade` and the page add to a sheet, as package layout describes them.
const (
	ByPerson       = layout.ByPerson
	ByMachine      = layout.ByMachine
	Predicted      = layout.Predicted
	TotalColumn    = layout.TotalColumn
	ReplacedColumn = layout.ReplacedColumn
)

// Roles returns what a column can be mapped to. "answers" lists a column for each question.
func Roles() []string { return layout.Roles() }

// ColumnHint says to name the column of a role.
func ColumnHint(role, name string) advice.Hint { return layout.ColumnHint(role, name) }

// Options say what a sheet does not.
type Options struct {
	Questions string              `json:",omitempty"` // a second sheet, of questions and references
	Graded    []string            `json:",omitempty"` // sheets that grade some of its answers
	Columns   map[string][]string `json:",omitempty"` // by the names in Roles
	Encoding  string              `json:",omitempty"` // of text files that are not UTF-8, by its WHATWG name
	Scheme    scheme.Spec         `json:",omitzero"`
	Zeros     bool                `json:",omitempty"` // the zeros that a platform may have filled in are a person's grades
}

// Inputs returns the files that a sheet is read with.
func (o Options) Inputs(path string) []string {
	return append([]string{path, o.Questions}, o.Graded...)
}

func (o Options) check() error {
	for role := range o.Columns {
		if !slices.Contains(Roles(), role) {
			return fmt.Errorf("a column's role must be one of %s, not %q", strings.Join(Roles(), ", "), role)
		}
	}
	return o.Scheme.CheckSteps()
}

// forLayout returns the options for a sheet that is read after those that gave some questions.
func (o Options) forLayout(questions *questionIndex) layout.Options {
	return layout.Options{
		Columns:     o.Columns,
		Encoding:    sheet.Encoding(o.Encoding),
		Questions:   o.Questions,
		WantsScores: o.Scheme.WantsScores(),
		Known:       questions.known(),
	}
}

// Open reads a sheet, and those that the options name.
func Open(path string, o Options) (*Book, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	questions := newQuestionIndex()
	var notes []*advice.Message
	if o.Questions != "" {
		l, err := layout.OpenQuestions(path, o.forLayout(questions))
		if err != nil {
			return nil, err
		}
		if err := questions.addSheet(l); err != nil {
			return nil, err
		}
		notes = l.Notes
	}
	listed := slices.Clone(questions.all)

	l, err := layout.Open(path, o.forLayout(questions))
	if err != nil {
		return nil, err
	}
	r := newReader(l, o, questions)
	if err := r.readAnswers(); err != nil {
		return nil, err
	}
	b := newBook(l, o, r.answers, slices.Concat(notes, l.Notes, r.notes))

	j := joiner{book: b, questions: questions, grades: r.grades}
	for _, path := range o.Graded {
		if err := j.join(path); err != nil {
			return nil, err
		}
	}
	b.Questions = lists.Filter(questions.all, func(q *Question) bool { return q.answered })
	noteDroppedZeros(b)
	noteMachineGrades(b)
	if err := noteUnanswered(b, listed); err != nil {
		return nil, err
	}
	return b, nil
}

// noteDroppedZeros counts the dropped zeros that no person's grade has replaced, and says how to keep them.
func noteDroppedZeros(b *Book) {
	dropped := lists.Filter(b.Answers, func(a Answer) bool { return a.droppedZero && a.Grade == "" })
	b.DroppedZeros = len(dropped)
	if len(dropped) == 0 {
		return
	}
	questions := lists.Distinct(dropped, func(a Answer) string { return a.Question.ID })
	b.note("Zeros that count as not graded: %d, under %s. The platform may give 0 points to an answer that nobody "+
		"has marked. If the zeros are your grades, %s.",
		len(dropped), celltext.Quoted(questions), advice.Zeros.Hint("give --keep-zeros"))
}

// noteMachineGrades says how many grades are left out for being the machine's.
func noteMachineGrades(b *Book) {
	n := 0
	for _, a := range b.Answers {
		if a.Machine != nil {
			n++
		}
	}
	if n > 0 {
		b.note("%d grades are the machine's, and are left out of yours. "+
			"To make one your own, change it, or write %s in its column graded_by.", n, ByPerson)
	}
}

// noteUnanswered names the rows of the sheet of questions that no answer belongs to, and refuses it if that is all.
func noteUnanswered(b *Book, listed []*Question) error {
	var names []string
	for _, q := range listed {
		if !q.answered {
			names = append(names, cmp.Or(q.Text, q.ID))
		}
	}
	if len(names) == 0 {
		return nil
	}
	if len(names) == len(listed) {
		return layout.NoQuestionMatches(b.options.Questions, b.Sheet.Path)
	}
	b.note("%s: no answer belongs to %s. If some should, make the ids or the texts the same in both sheets.",
		advice.File(b.options.Questions), celltext.Quoted(names))
	return nil
}

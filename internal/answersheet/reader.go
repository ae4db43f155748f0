package answersheet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/answersheet/layout"
)

// A reader reads the answers of one sheet, by its layout.
type reader struct {
	*layout.Layout
	options   Options
	questions *questionIndex
	grades    gradeFormat

	answers []Answer
	notes   []*advice.Message
}

func newReader(l *layout.Layout, o Options, questions *questionIndex) *reader {
	return &reader{Layout: l, options: o, questions: questions, grades: gradeFormat{o.Scheme}}
}

// readAnswers reads a sheet that has the answers' texts.
func (r *reader) readAnswers() error {
	namesNoQuestion := !r.Wide && r.Slots[0].Question < 0 && r.Slots[0].QuestionID < 0
	if namesNoQuestion && len(r.questions.all) == 0 {
		r.questions.add("1", place{r.Sheet, 0})
	}
	r.answers = make([]Answer, 0, len(r.Rows)*len(r.Slots))
	for _, row := range r.Rows {
		if r.IsSkipped(row) {
			continue
		}
		for slot := range r.Slots {
			a, err := r.readAnswer(row, slot)
			if err != nil {
				return err
			}
			r.answers = append(r.answers, a)
		}
	}
	r.dropZeros()
	if err := r.readAddedColumns(); err != nil {
		return err
	}
	r.dropPlaceholders()
	return assignIDs(r.answers, r.Layout)
}

// readAnswer reads one slot of a row, and records what that says of its question.
func (r *reader) readAnswer(row, slot int) (Answer, error) {
	s := &r.Slots[slot]
	at := place{r.Sheet, row}
	cell := r.AnswerCell(s, row)
	if len(cell) > MaxText {
		return Answer{}, at.errorf("an answer has %d bytes; the limit is %d", len(cell), MaxText)
	}
	a := Answer{
		Text: r.AnswerText(cell), Split: at.cell(r.Split), Student: r.StudentOf(row), Row: row, Slot: slot, gradedAt: at,
	}
	if n, err := strconv.Atoi(at.cell(r.Attempt)); err == nil && n > 0 {
		a.Attempt = n
	}
	if a.Text == "" && r.IsUnseen(s, row) {
		a.Question = new(Question) // a random question, which this student never saw
		return a, nil
	}
	var err error
	a.Question, err = r.questions.ofRow(r.Layout, s, row)
	if err != nil {
		return Answer{}, err
	}
	a.Question.answered = true
	return a, r.readGrade(&a)
}

// readGrade gives an answer the grade in its row, and its question the scale.
func (r *reader) readGrade(a *Answer) error {
	s := &r.Slots[a.Slot]
	at := place{r.Sheet, a.Row}
	grade, outOf, err := r.grades.read(at, s.Grade)
	if err != nil {
		return err
	}
	if !strings.EqualFold(at.cell(s.IsGraded), "false") {
		a.Grade = grade
	}
	return a.Question.setScale(at.cell(s.Min), cmp.Or(outOf, s.OutOf, at.cell(s.Max)), at)
}

// readByID reads a sheet with no answers' texts, and takes those from the book that it grades.
func (r *reader) readByID(graded *Book) error {
	byID := make(map[string]*Answer, len(graded.Answers))
	for i := range graded.Answers {
		byID[graded.Answers[i].ID] = &graded.Answers[i]
	}
	for _, row := range r.Rows {
		at := place{r.Sheet, row}
		id := at.cell(r.ID)
		found := cmp.Or(byID[r.questionID(at)+"/"+id], byID[id])
		if found == nil {
			return at.errorf("no answer in %s has the id %q, and the row has no text to find it by; ids there are like %q",
				graded.file(), id, graded.Answers[0].ID)
		}
		a := Answer{ID: found.ID, Question: found.Question, Text: found.Text, Row: row, gradedAt: at}
		if err := r.readGrade(&a); err != nil {
			return err
		}
		r.answers = append(r.answers, a)
	}
	return r.readAddedColumns()
}

// questionID returns the id of the question that a row of grades names, or of the only one. It may be "".
func (r *reader) questionID(at place) string {
	s := &r.Slots[0]
	if id := at.cell(s.QuestionID); id != "" {
		return id
	}
	name := at.cell(s.Question)
	if q := cmp.Or(r.questions.byID[name], r.questions.byText[celltext.Collapse(name)]); q != nil {
		return q.ID
	}
	if len(r.questions.all) == 1 {
		return r.questions.all[0].ID
	}
	return ""
}

// readAddedColumns reads the feedback and the grades that runexp has added to the sheet. It leaves only people's grades
// in Grade, and puts the machine's in Machine. Of several comments, the last column's counts.
func (r *reader) readAddedColumns() error {
	for i := range r.answers {
		a := &r.answers[i]
		s := &r.Slots[a.Slot]
		at := place{r.Sheet, a.Row}
		for _, column := range s.Feedback {
			a.Feedback = cmp.Or(at.cell(column), a.Feedback)
		}
		if slices.ContainsFunc(s.Gradings, func(g layout.Grading) bool { return g.Grade == s.Grade }) {
			a.Grade = ""
		}
		for _, g := range slices.Backward(s.Gradings) {
			if err := (gradingRow{g, at}).applyTo(a, r.grades); err != nil {
				return err
			}
		}
	}
	return nil
}

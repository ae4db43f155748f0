package answersheet

import (
	"cmp"
	"errors"
	"slices"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file reads the sheets of Options.Graded.

// readGraded reads a sheet that grades the book's answers. It shares the book's questions.
func (b *Book) readGraded(path string) (*Book, error) {
	other := &Book{options: Options{Scheme: b.options.Scheme}, byID: b.byID, byText: b.byText, Questions: b.Questions}
	other.options.Encoding = b.options.Encoding
	other.options.Zeros = b.options.Zeros
	errHasAnswers := errors.New("the sheet has the answers' texts")
	isCopy := false
	ids, err := sheet.Encoding(b.options.Encoding).Open(path, func(header []string) error {
		if b.isHeaderOfCopy(header) {
			isCopy = true
			return errHasAnswers
		}
		_, err := other.layoutOf(header, nil)
		if b.listsOnlyIDs(header, err == nil) {
			return nil
		}
		return cmp.Or(err, errHasAnswers)
	})
	if err == nil {
		other.Sheet = ids
		return other, other.readByID(b)
	}
	if isCopy {
		// What the user has said of the book's columns holds for these too.
		other.options = b.options
	}
	if err := other.read(path); err != nil {
		return nil, err
	}
	b.Questions = other.Questions
	return other, nil
}

// isHeaderOfCopy reports whether a header starts with the book's own, as that of `runexp grade` does.
func (b *Book) isHeaderOfCopy(header []string) bool {
	own := b.Sheet.Header
	sameName := func(one, other string) bool { return sheet.Fold(one) == sheet.Fold(other) }
	return len(header) >= len(own) && slices.EqualFunc(header[:len(own)], own, sameName)
}

// listsOnlyIDs reports whether a header has ids and grades, and no answers. A platform's export has a student's id and
// a total too, so a header that has a layout must name the answers' ids.
func (b *Book) listsOnlyIDs(header []string, hasLayout bool) bool {
	f := &finder{header: header, mapped: b.options.Columns}
	if f.role("answer") >= 0 || f.role("grade") < 0 {
		return false
	}
	if hasLayout {
		return f.named("answer_id") >= 0
	}
	return f.role("answer_id") >= 0 || f.role("student") >= 0
}

// readByID reads a sheet with no answers' texts, and takes those from the book that it grades.
func (b *Book) readByID(graded *Book) error {
	f := &finder{header: b.Sheet.Header, mapped: graded.options.Columns}
	b.rows = lists.UpTo(len(b.Sheet.Rows))
	s := f.questionColumns(-1)
	s.grade = f.role("grade")
	if filled := b.filledGradeColumn(new(layout)); filled >= 0 && b.isEmpty(s.grade) {
		s.grade = filled
	}
	idColumn := f.role("answer_id")
	if idColumn < 0 {
		idColumn = f.role("student")
	}
	if f.err != nil {
		return advice.Errorf("%s: %w", b.file(), f.err)
	}
	b.Slots = []Slot{s}
	byID := make(map[string]*Answer, len(graded.Answers))
	for i := range graded.Answers {
		byID[graded.Answers[i].ID] = &graded.Answers[i]
	}
	for row := range b.Sheet.Rows {
		at := place{b.Sheet, row}
		id := at.cell(idColumn)
		questionID := at.cell(s.questionID)
		if q := cmp.Or(b.byID[at.cell(s.question)], b.byText[collapseSpace(at.cell(s.question))]); q != nil {
			questionID = cmp.Or(questionID, q.ID)
		}
		if questionID == "" && len(b.Questions) == 1 {
			questionID = b.Questions[0].ID
		}
		a := cmp.Or(byID[questionID+"/"+id], byID[id])
		if a == nil {
			return at.errorf("no answer in %s has the id %q, and the row has no text to find it by; ids there are like %q",
				graded.file(), id, graded.Answers[0].ID)
		}
		grade, outOf, err := b.gradeAt(at, s.grade)
		if err != nil {
			return err
		}
		if err := a.Question.setScale(at.cell(s.min), cmp.Or(outOf, at.cell(s.max)), at); err != nil {
			return err
		}
		b.Answers = append(b.Answers,
			Answer{ID: a.ID, Question: a.Question, Text: a.Text, Grade: grade, Row: row, gradedAt: at})
	}
	b.readFeedback()
	return b.readProvenance()
}

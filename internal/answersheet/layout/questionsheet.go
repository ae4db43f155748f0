package layout

import (
	"fmt"
	"slices"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/sheet"
)

// OpenQuestions opens the sheet of questions, which has a row for each question or each reference. Its layout has one
// slot, with no answer.
func OpenQuestions(answersPath string, o Options) (*Layout, error) {
	sameFile := o.Questions == answersPath
	questions, err := o.Encoding.Open(o.Questions, func(header []string) error {
		_, err := questionSheetColumns(o, header, sameFile)
		return err
	})
	if err != nil {
		return nil, err
	}
	s, _ := questionSheetColumns(o, questions.Header, sameFile) // the header has passed
	s.References = withUnnamedColumns(questions, s.References)
	l := &Layout{Slots: []Slot{s}, ID: -1, Student: -1, Split: -1, Attempt: -1}
	l.attach(questions, o)
	l.note("%s: %s.", advice.File(o.Questions), describeColumns(l))
	return l, nil
}

// questionSheetColumns reads the header of the sheet of questions. If that is in the same file as the
// answers, a header with a column of answers belongs to the other worksheet, and is refused.
func questionSheetColumns(o Options, header []string, sameFile bool) (Slot, error) {
	f := &finder{header: header, mapped: o.mappedInQuestions()}
	if sameFile {
		f.mapped = o.Columns
	}
	s := f.questionColumns(-1)
	if s.QuestionID < 0 {
		s.QuestionID = f.named("id")
	}
	if s.Question < 0 && s.QuestionID < 0 || f.named("answers") >= 0 {
		f.lenient = true
		s.Question = f.role("question")
		s.QuestionID = max(s.QuestionID, f.role("question_id"))
	}
	if column := f.named("answer", "answers"); s.References == nil && !sameFile && column >= 0 {
		s.References = []int{column}
	}
	if s.Question < 0 && s.QuestionID < 0 {
		return s, f.missing(fmt.Errorf("%w question or question_id", sheet.ErrNoColumn))
	}
	addsSomething := s.Question >= 0 && s.QuestionID >= 0 || s.References != nil || s.Max >= 0
	if !addsSomething || sameFile && f.role("answer") >= 0 {
		return s, f.missing(fmt.Errorf("%w reference, in a sheet of questions", sheet.ErrNoColumn))
	}
	return s, f.err
}

// withUnnamedColumns adds the columns with no name that follow the last column of references.
func withUnnamedColumns(s *sheet.Sheet, references []int) []int {
	if len(references) == 0 {
		return nil
	}
	width := 0
	for _, row := range s.Rows {
		width = max(width, len(row))
	}
	for column := slices.Max(references) + 1; column < width; column++ {
		if column < len(s.Header) && celltext.IsFilled(s.Header[column]) {
			break
		}
		references = append(references, column)
	}
	return references
}

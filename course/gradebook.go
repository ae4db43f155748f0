package course

import (
	"fmt"
	"path/filepath"
	"strings"

	"runexp/course/internal/quiz"
	"runexp/course/internal/totals"
	"runexp/internal/advice"
)

// Totals says how answers' grades become a file for a platform's gradebook.
type Totals = totals.Options

// Gradebook writes each student's total and feedback, in a platform's import format.
func Gradebook(j Job, t Totals) error {
	if extension := strings.ToLower(filepath.Ext(j.Output)); j.Output != "" && extension != ".csv" {
		return fmt.Errorf("--output %s: the platforms import CSV, so the name must end in .csv", j.Output)
	}
	book, err := j.open()
	if err != nil {
		return err
	}
	verdicts := quiz.AuditReport(book)
	marks := make([]totals.Mark, len(book.Answers))
	for i := range book.Answers {
		a := &book.Answers[i]
		if a.Grade == "" && a.Machine != nil { // nothing learns from it here, and Interpret must check it
			a.Grade = a.Machine.Grade
			marks[i].Review = quiz.NeedsReview(a.Machine)
		}
	}
	labels, err := book.Interpret()
	if err != nil {
		return err
	}
	j.noteReading(book)
	if verdicts != "" { // before a refusal too, which it may explain
		j.note("%s", verdicts)
	}
	for i, a := range book.Answers {
		marks[i].Grade = a.Grade
		marks[i].Feedback = a.Feedback
	}
	file, notes, err := t.File(book, labels, marks)
	if err != nil {
		return err
	}
	output := j.output()
	output.QuoteAll = t.QuoteAll()
	if err := writeTo(output, file.Header, file.Rows); err != nil {
		return err
	}
	j.note("%s", advice.Lines(notes))
	return nil
}

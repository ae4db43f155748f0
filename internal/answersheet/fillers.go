package answersheet

import (
	"cmp"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// This file tells a person's grades from the 0 or -1 that a program fills in for an answer that nobody has marked.

// dropZeros clears the zeros that a platform may have filled in. It runs before any other grades are read, so that
// those take a zero's place, and do not conflict with it.
func (r *reader) dropZeros() {
	if r.options.Zeros {
		return
	}
	type comment struct {
		question *Question
		text     string
	}
	commentOn := func(a *Answer) comment { return comment{a.Question, r.Sheet.Cell(a.Row, r.Slots[a.Slot].Comment)} }
	uses := map[comment]int{}
	for i := range r.answers {
		if c := commentOn(&r.answers[i]); c.text != "" {
			uses[c]++
		}
	}
	for i := range r.answers {
		a := &r.answers[i]
		if !r.MayFillInZero(&r.Slots[a.Slot], a.Row) || !isZero(a.Grade) {
			continue
		}
		// A comment shows that a person marked the answer. One that several answers have may be automatic.
		if uses[commentOn(a)] == 1 {
			continue
		}
		a.Grade = ""
		a.droppedZero = a.Text != ""
	}
}

func isZero(grade string) bool {
	score, isNumber := scheme.Number(grade)
	return isNumber && score == 0
}

// dropPlaceholders clears a -1 that all of a question's answers have, in a sheet with a row for each answer. It
// stands for no grade. A -1 is a grade if a scale has it, or if it stands among others.
func (r *reader) dropPlaceholders() {
	if r.Wide {
		return
	}
	only, isMixed := r.questionsWithOnlyPlaceholders()
	spec := r.options.Scheme
	// A sheet that `runexp select` wrote has only grades that a person has typed in.
	id, _ := sheet.Find(r.Sheet.Header, "answer_id")
	grade, _ := sheet.Find(r.Sheet.Header, "grade")
	isOwn := id >= 0 && grade >= 0
	if isMixed || isOwn || scheme.Find(spec.Classes, "-1") != "" {
		return
	}
	for q, count := range only {
		scale := cmp.Or(q.Scale, spec.Scale)
		if own, ok := spec.Scales[q.ID]; ok {
			scale = &own
		}
		// One or two answers may well all have the lowest grade.
		if scale != nil && scale.Min < 0 || count < 3 && r.Platform() == "" {
			delete(only, q)
		}
	}
	r.dropGrades(only)
}

// questionsWithOnlyPlaceholders counts the grades of each question that has no grade but -1. It also reports whether
// another question has -1 among its grades.
func (r *reader) questionsWithOnlyPlaceholders() (only map[*Question]int, isMixed bool) {
	only = map[*Question]int{}
	hasOthers := map[*Question]bool{}
	for _, a := range r.answers {
		x, ok := scheme.Number(a.Grade)
		if ok && x == -1 {
			only[a.Question]++
		} else if a.Grade != "" {
			hasOthers[a.Question] = true
		}
	}
	for q := range hasOthers {
		isMixed = isMixed || only[q] > 0
		delete(only, q)
	}
	return only, isMixed
}

// dropGrades clears some questions' grades, with a note.
func (r *reader) dropGrades(questions map[*Question]int) {
	if len(questions) == 0 {
		return
	}
	for i := range r.answers {
		if a := &r.answers[i]; questions[a.Question] > 0 {
			a.Grade = ""
		}
	}
	var ids []string
	for _, q := range r.questions.all {
		if questions[q] > 0 {
			ids = append(ids, q.ID)
		}
	}
	note := advice.Notef("Every answer to %s has -1, so they count as not graded.%s", celltext.Quoted(ids),
		advice.Detail(" If -1 is a grade, give a scale that has it, such as --scale='-1 to 1'."))
	r.notes = append(r.notes, note)
}

package answersheet

import (
	"cmp"

	"runexp/internal/advice"
	"runexp/internal/scheme"
)

// dropPlaceholders clears a -1 that all of a question's answers have, in a sheet with a row for each answer. It
// stands for no grade. A -1 is a grade if a scale has it, or if it stands among others.
func (b *Book) dropPlaceholders(l *layout) {
	if l.wide {
		return
	}
	only, isMixed := b.questionsWithOnlyPlaceholders()
	spec := b.options.Scheme
	// A sheet that `runexp select` wrote has only grades that a person has typed in.
	isOwn := hasName(b.Sheet.Header, "answer_id") && hasName(b.Sheet.Header, "grade")
	if isMixed || isOwn || scheme.Find(spec.Classes, "-1") != "" {
		return
	}
	for q, count := range only {
		scale := cmp.Or(q.Scale, spec.Scale)
		if own, ok := spec.Scales[q.ID]; ok {
			scale = &own
		}
		// One or two answers may well all have the lowest grade.
		if scale != nil && scale.Min < 0 || count < 3 && l.platform.name == "" {
			delete(only, q)
		}
	}
	b.dropGrades(only)
}

// questionsWithOnlyPlaceholders counts the grades of each question that has no grade but -1. It also reports whether
// another question has -1 among its grades.
func (b *Book) questionsWithOnlyPlaceholders() (only map[*Question]int, isMixed bool) {
	only = map[*Question]int{}
	hasOthers := map[*Question]bool{}
	for _, a := range b.Answers {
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
func (b *Book) dropGrades(questions map[*Question]int) {
	if len(questions) == 0 {
		return
	}
	for i := range b.Answers {
		if a := &b.Answers[i]; questions[a.Question] > 0 {
			a.Grade = ""
		}
	}
	var ids []string
	for _, q := range b.Questions {
		if questions[q] > 0 {
			ids = append(ids, q.ID)
		}
	}
	b.note("Every answer to %s has -1, so they count as not graded.%s", quoted(ids),
		advice.Detail(" If -1 is a grade, give a scale that has it, such as --scale='-1 to 1'."))
}

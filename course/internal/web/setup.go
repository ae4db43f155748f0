package web

import (
	"fmt"

	"runexp/course/internal/class"
	"runexp/course/internal/saved"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/wording"
)

// This file shows a teacher how a sheet was understood, and takes their corrections.

// A setupForm goes to the page, and comes back changed.
type setupForm struct {
	Version   int            `json:"version"`
	Classes   []string       `json:"classes"`
	Questions []questionForm `json:"questions"`
	// Changes are for the teacher to take or leave. The form has the teacher's own values.
	Changes []saved.Change `json:"changes"`

	Platform string   `json:"platform"`
	Notes    []string `json:"notes"`
	Warnings []string `json:"warnings"`
	// Zeros counts those that the platform may have filled in, and that are no grades.
	Zeros int `json:"zeros"`
}

type questionForm struct {
	Key string `json:"key"`
	class.QuestionSetup
	Answers int    `json:"answers"`
	Blank   int    `json:"blank"`
	Graded  int    `json:"graded"`
	Example string `json:"example"`
}

func (z *openQuiz) setupForm(struct{}) (setupForm, error) {
	_, version := z.Class.Setup()
	form := setupForm{
		Version:  version,
		Classes:  z.Class.Classes(),
		Changes:  z.Changes(),
		Platform: z.Book.Platform,
		Notes:    pageNotes(z.Book.Notes),
		Warnings: z.unusedGrades(),
		Zeros:    z.Book.DroppedZeros,
	}
	for i, q := range z.Questions {
		own := questionForm{Key: q.Key, QuestionSetup: q.Setup(), Answers: len(q.Answers), Blank: z.Blank(i)}
		own.Graded = len(lists.Filter(q.Answers, func(a *class.Answer) bool { return a.Hand() != nil }))
		if len(q.Answers) > 0 {
			own.Example = wording.Shorten(q.Answers[0].Text, 120)
		}
		form.Questions = append(form.Questions, own)
	}
	return form, nil
}

// unusedGrades tells of the grades that are kept, and do not count now.
func (z *openQuiz) unusedGrades() (warnings []string) {
	var unfit, overruled int
	for _, a := range lists.Filter(z.Answers, func(a *class.Answer) bool { return a != nil }) {
		switch r, _ := z.Class.Record(a); {
		case a.Hand() == nil && (r.IsGrade() || a.Grade != ""):
			unfit++
		case r.IsGrade() && a.Grade != "" && a.Hand().Rival == "" && scheme.Fold(a.Grade) != scheme.Fold(a.Hand().Label):
			overruled++
		}
	}
	warn := func(n int, format string) {
		if n > 0 {
			warnings = append(warnings, fmt.Sprintf(format, n))
		}
	}
	warn(z.Class.AbsentGrades(),
		"%d of your grades are for answers that this file lacks, or has with another text. They are kept.")
	warn(unfit, "%d grades do not fit the classes or the points below. They are kept, and count again once they do.")
	warn(overruled, "%d answers have another grade in the file than you gave them here. Yours from here counts.")
	return warnings
}

func (form setupForm) setup() class.Setup {
	s := class.Setup{Classes: form.Classes, Questions: map[string]class.QuestionSetup{}}
	for _, q := range form.Questions {
		s.Questions[q.Key] = q.QuestionSetup
	}
	return s
}

// effects says what confirming a form would do to the grades.
func (z *openQuiz) effects(form setupForm) (map[string]class.Effect, error) {
	return z.Class.Effects(form.setup())
}

func (z *openQuiz) readingForm(struct{}) (readingForm, error) {
	form := readingFormOf(z.Source())
	form.Header, form.Used = z.Book.Sheet.Header, z.Book.Columns()
	return form, nil
}

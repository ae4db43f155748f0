package answersheet

import (
	"slices"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/scheme"
)

// Interpret checks every grade against the scheme, and rewrites it as that spells it. It returns the classes, or for
// scores nil, and then each question has a scale.
func (b *Book) Interpret() (labels []string, err error) {
	graded := b.Graded()
	spec := b.options.Scheme
	if spec.Labels() == nil && hasScores(spec, graded, b.Questions) {
		return nil, scoreInterpreter{b, graded}.interpret()
	}
	return classInterpreter{b, graded}.interpret()
}

// hasScores reports whether the grades are scores: the user says so, most are numbers, or there are
// none yet and a question has a scale.
func hasScores(spec scheme.Spec, graded []*Answer, questions []*Question) bool {
	if spec.WantsScores() {
		return true
	}
	if len(graded) == 0 {
		return slices.ContainsFunc(questions, func(q *Question) bool { return q.Scale != nil })
	}
	numbers := 0
	for _, a := range graded {
		if celltext.IsNumber(a.Grade) {
			numbers++
		}
	}
	return 2*numbers > len(graded)
}

// CheckGrades refuses the grades that Interpret would, and changes nothing. A first round of grading may be too small
// to guess a scheme from, and that is no error here.
func (b *Book) CheckGrades() error {
	graded := b.Graded()
	if len(graded) == 0 || allAlike(graded) && !b.HasScheme() {
		return nil
	}
	trial := *b
	trial.Notes = slices.Clone(b.Notes)
	trial.Answers = slices.Clone(b.Answers)
	trial.Questions = nil
	copies := map[*Question]*Question{}
	for _, q := range b.Questions {
		copies[q] = new(*q)
		if q.Scale != nil {
			copies[q].Scale = new(*q.Scale)
		}
		trial.Questions = append(trial.Questions, copies[q])
	}
	for i, a := range trial.Answers {
		if q := copies[a.Question]; q != nil {
			trial.Answers[i].Question = q
		}
	}
	_, err := trial.Interpret()
	return err
}

// allAlike reports whether answers all have one grade.
func allAlike(graded []*Answer) bool {
	return !slices.ContainsFunc(graded, func(a *Answer) bool {
		return a.Grade != graded[0].Grade && scheme.Fold(a.Grade) != scheme.Fold(graded[0].Grade)
	})
}

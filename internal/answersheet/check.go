package answersheet

import (
	"slices"

	"runexp/internal/scheme"
)

// AllAlike reports whether there are answers, and they all have one grade.
func AllAlike(graded []*Answer) bool {
	return len(graded) > 0 && !slices.ContainsFunc(graded, func(a *Answer) bool {
		return a.Grade != graded[0].Grade && scheme.Fold(a.Grade) != scheme.Fold(graded[0].Grade)
	})
}

// HasScheme reports whether the user has said which grades there are.
func (b *Book) HasScheme() bool {
	return b.options.Scheme.Labels() != nil || b.options.Scheme.WantsScores()
}

// CheckGrades refuses the grades that Interpret would, and changes nothing. A first round of grading may be too small
// to guess a scheme from, and that is no error here.
func (b *Book) CheckGrades() error {
	graded := b.Graded()
	if len(graded) == 0 || AllAlike(graded) && !b.HasScheme() {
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

// Options returns those that it was opened with.
func (b *Book) Options() Options { return b.options }

package totals

import (
	"cmp"
	"slices"

	"runexp/course/internal/totals/internal/lms"
	"runexp/internal/answersheet"
)

// This file adds up each student's points, for a gradebook's file and for any other view of them.

// A Student is one of a roll's, with the points of each attempt.
type Student struct {
	// Name is an id if the sheet has no name. Identifiers has every name and id, and must not be changed.
	Name        string
	Identifiers []string
	// Attempts go from the first, and Counted is the place of the one that counts.
	Attempts []Attempt
	Counted  int

	identity lms.Identity
}

// An Attempt is a student's at the quiz.
type Attempt struct {
	// Answers are indexes in the book's, and must not be changed. Points has those of each.
	Answers []int
	Points  []float64
	Total   float64
}

// Students takes a mark for each of the book's answers, and counts it whether or not it awaits review. The roll must
// be of a book with the same answers. It also returns the most points that an attempt can earn. An unknown
// Options.Attempt counts as best.
func (o Options) Students(
	roll *Roll, book *answersheet.Book, labels []string, marks []Mark,
) (students []Student, outOf float64, err error) {
	scoring, err := newPointTable(labels, o.Points)
	if err != nil {
		return nil, 0, err
	}
	students, err = o.addUp(roll, marks, scoring)
	return students, book.OutOf(scoring.most), err
}

func (o Options) addUp(roll *Roll, marks []Mark, scoring pointTable) ([]Student, error) {
	students := make([]Student, len(roll.entries))
	for i, entry := range roll.entries {
		s := Student{Name: entry.name, Identifiers: entry.identifiers, identity: entry.identity}
		for _, answers := range entry.attempts {
			attempt := Attempt{Answers: answers, Points: make([]float64, len(answers))}
			for place, answer := range answers {
				points, err := scoring.of(marks[answer].Grade)
				if err != nil {
					return nil, err
				}
				attempt.Points[place] = points
				attempt.Total += points
			}
			s.Attempts = append(s.Attempts, attempt)
		}
		s.Counted = o.counted(s.Attempts)
		students[i] = s
	}
	return students, nil
}

// counted returns the place of the attempt that counts. Of several best ones, that is the first.
func (o Options) counted(attempts []Attempt) int {
	switch o.Attempt {
	case "first":
		return 0
	case "last":
		return len(attempts) - 1
	}
	best := slices.MaxFunc(attempts, func(a, b Attempt) int { return cmp.Compare(a.Total, b.Total) })
	return slices.IndexFunc(attempts, func(a Attempt) bool { return a.Total == best.Total })
}

// result returns what a gradebook gets of a student.
func (s Student) result(book *answersheet.Book, marks []Mark, scoring pointTable) lms.Result {
	attempt := s.Attempts[s.Counted]
	result := lms.Result{Identity: s.identity, Total: attempt.Total}
	for place, i := range attempt.Answers {
		a := &book.Answers[i]
		result.Feedback = append(result.Feedback, feedbackLine(a, marks[i], attempt.Points[place], scoring.most(a.Question)))
	}
	return result
}

// Formats lists the values of Options.Format.
func Formats() []string { return lms.Names() }

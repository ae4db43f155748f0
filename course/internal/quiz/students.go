package quiz

import (
	"errors"
	"maps"
	"math"
	"slices"

	"runexp/course/internal/class"
	"runexp/course/internal/totals"
	"runexp/internal/scheme"
)

// This file gives each student's answers and totals.

var errSample = errors.New("a sample's grades make no totals")

// A Student is a person of the sheet.
type Student struct {
	// Name is for display, and is an id if the sheet has no name.
	Name string
	// Identifiers has every name, username, e-mail address and number, for search. It must not be changed.
	Identifiers []string
	Attempts    []Attempt
}

// An Attempt is a student's at the quiz. Of each student's, just one counts.
type Attempt struct {
	Counts       bool
	Total, OutOf float64
	Answers      []StudentAnswer
}

// A StudentAnswer is one of an attempt's.
type StudentAnswer struct {
	Question *class.Question
	Answer   *class.Answer // nil if it is blank
	Points   float64
	Feedback string
}

// Students returns them in the sheet's order, with the totals that a gradebook's file has. Flagged grades count as
// they are, and an answer with no grade has no points. Skipped questions and rows with no student are left out. If no
// row has a student, the error wraps totals.ErrNoStudents.
func (z *Quiz) Students(c *class.Class, o totals.Options) ([]Student, error) {
	if c.Sample() != nil {
		return nil, errSample
	}
	graded := z.graded()
	roll, err := z.rollOf(graded, o.IDs)
	if err != nil {
		return nil, err
	}
	sums, outOf, err := graded.addUp(c, o, roll)
	if err != nil {
		return nil, err
	}
	questions := graded.questionsBySource()
	students := make([]Student, len(sums))
	for i, sum := range sums {
		students[i] = Student{Name: sum.Name, Identifiers: sum.Identifiers}
		for number, own := range sum.Attempts {
			answers := make([]StudentAnswer, len(own.Answers))
			for place, index := range own.Answers {
				source := &graded.Book.Answers[index]
				answers[place] = StudentAnswer{
					Question: questions[source.Question],
					Answer:   graded.Answers[index],
					Points:   own.Points[place],
					Feedback: source.Feedback,
				}
			}
			attempt := Attempt{Counts: number == sum.Counted, Total: own.Total, OutOf: outOf, Answers: answers}
			students[i].Attempts = append(students[i].Attempts, attempt)
		}
	}
	return students, nil
}

// DefaultPoints gives the class "correct" 1 point, and the others 0. A teacher's own classes come the best first, so
// they go from 1 to 0 in equal steps. It returns nil for no classes.
func DefaultPoints(classes []string) map[string]string {
	if len(classes) == 0 {
		return nil
	}
	hasCorrect := slices.ContainsFunc(classes, func(label string) bool { return scheme.ThreeWayOf(label) == "correct" })
	points := map[string]string{}
	for place, label := range classes {
		switch {
		case class.IsBest(label, classes, nil):
			points[label] = "1"
		case hasCorrect:
			points[label] = "0"
		default:
			points[label] = scheme.Text(math.Round(100-100*float64(place)/float64(len(classes)-1)) / 100)
		}
	}
	return points
}

// withPoints fills in the default points. It drops any others if the grades are scores, as they may have become since.
func withPoints(o totals.Options, c *class.Class) totals.Options {
	if len(o.Points) == 0 || c.Classes() == nil {
		o.Points = DefaultPoints(c.Classes())
	}
	return o
}

// addUp is for a quiz that graded has returned, and its roll.
func (z *Quiz) addUp(c *class.Class, o totals.Options, roll *totals.Roll) ([]totals.Student, float64, error) {
	return withPoints(o, c).Students(roll, z.Book, c.Classes(), z.marks(c))
}

// marks is for a quiz that graded has returned.
func (z *Quiz) marks(c *class.Class) []totals.Mark {
	marks := make([]totals.Mark, len(z.Answers))
	for i, a := range z.Answers {
		marks[i].Feedback = z.Book.Answers[i].Feedback
		if a != nil {
			r := c.Result(a)
			marks[i].Grade, marks[i].Review = r.Label, r.Flag != ""
		}
	}
	return marks
}

// A cachedRoll holds while the same questions are graded, and the same columns identify the students.
type cachedRoll struct {
	questions []*class.Question
	ids       map[string]string

	roll *totals.Roll
	err  error
}

// rollOf takes what z.graded has returned.
func (z *Quiz) rollOf(graded *Quiz, ids map[string]string) (*totals.Roll, error) {
	if z.roll == nil || !slices.Equal(z.roll.questions, graded.Questions) || !maps.Equal(z.roll.ids, ids) {
		z.roll = &cachedRoll{questions: graded.Questions, ids: maps.Clone(ids)}
		z.roll.roll, z.roll.err = totals.NewRoll(graded.Book, ids)
	}
	return z.roll.roll, z.roll.err
}

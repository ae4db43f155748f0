package quiz

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/course/internal/totals"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

// open returns a sheet's quiz and its class, as the page has them.
func open(t testing.TB, text string) (*Quiz, *class.Class) {
	t.Helper()
	book := Must(answersheet.Open(Write(t, filepath.Join(t.TempDir(), "f.csv"), text), answersheet.Options{}))(t)
	classes := Must(book.Interpret())(t)
	z := New(book, QuestionKeys(book))
	setup := z.Setup(classes, func(q *answersheet.Question) *scheme.Scale { return q.Scale })
	return z, class.New(class.Quiz{Questions: z.Questions, Setup: setup, Rules: class.Rules{Learns: true}}, nil)
}

func give(t testing.TB, c *class.Class, a *class.Answer, grade, comment string) {
	t.Helper()
	seen := []class.Seen{{Key: a.Key, Version: c.Version(a)}}
	Must(c.Grade(class.Grading{Answers: seen, Grade: grade, Comment: comment}))(t)
}

func skip(t *testing.T, c *class.Class, skipped *class.Question) {
	t.Helper()
	setup := class.Setup{Classes: c.Classes(), Questions: map[string]class.QuestionSetup{}}
	for _, q := range c.AllQuestions() {
		own := q.Setup()
		own.Skipped = q == skipped
		setup.Questions[q.Key] = own
	}
	_, version := c.Setup()
	Check(t, c.Confirm(setup, version))
}

// describe has a line for each attempt, with a star if it counts.
func describe(students []Student) (lines []string) {
	for _, s := range students {
		for _, attempt := range s.Attempts {
			line := fmt.Sprintf("%s %v/%v", s.Name, attempt.Total, attempt.OutOf)
			if attempt.Counts {
				line += "*"
			}
			for _, a := range attempt.Answers {
				text := "(blank)"
				if a.Answer != nil {
					text = a.Answer.Text
				}
				line += strings.TrimRight(fmt.Sprintf(", %s %s %v %s", a.Question.Setup().Text, text, a.Points, a.Feedback), " ")
			}
			lines = append(lines, line)
		}
	}
	return lines
}

const attempts = `username,name,email,attempt,question,answer,score,max_score
jo,José Lee,jo@example.org,1,Why?,a gap,1,2
jo,José Lee,,1,How?,by heat,3,10
jo,José Lee,,2,Why?,a short,,2
jo,"Lee, Jose",,2,How?,,,10
al,,,1,Why?,no idea,0,2
al,,,1,How?,by light,,10
`

func TestStudentsHaveTheirAnswersAndTheGradebooksTotals(t *testing.T) {
	z, c := open(t, attempts)
	students := Must(z.Students(c, totals.Options{}))(t)
	Equal(t, "identifiers", students[0].Identifiers, []string{"José Lee", "jo", "jo@example.org", "Lee, Jose"})
	Equal(t, "before", describe(students)[2], "al 0/12*, Why? no idea 0, How? by light 0")
	give(t, c, z.Answers[5], "7", "Nearly.")
	Equal(t, "after a grade", describe(Must(z.Students(c, totals.Options{}))(t)), []string{
		"José Lee 4/12*, Why? a gap 1, How? by heat 3",
		"José Lee 0/12, Why? a short 0, How? (blank) 0",
		"al 7/12*, Why? no idea 0, How? by light 7 Nearly.",
	})
	for attempt, want := range map[string][]string{"best": {"4", "7"}, "first": {"4", "7"}, "last": {"0", "7"}} {
		o := totals.Options{Format: "canvas", Attempt: attempt, Unreviewed: true}
		_, rows, _, err := z.Totals(c, o)
		Check(t, err)
		for i, s := range Must(z.Students(c, o))(t) {
			counted := s.Attempts[slices.IndexFunc(s.Attempts, func(a Attempt) bool { return a.Counts })]
			got := []string{scheme.Text(counted.Total), rows[i][len(rows[i])-1]}
			Equal(t, attempt, got, []string{want[i], want[i]})
		}
	}
	skip(t, c, z.Questions[0])
	Equal(t, "with a question left out", describe(Must(z.Students(c, totals.Options{}))(t)), []string{
		"José Lee 3/10*, How? by heat 3", "José Lee 0/10, How? (blank) 0", "al 7/10*, How? by light 7 Nearly.",
	})
}

func TestClassesHaveDefaultPoints(t *testing.T) {
	Equal(t, "own", DefaultPoints([]string{"A", "B", "C"}), map[string]string{"A": "1", "B": "0.5", "C": "0"})
	Equal(t, "correct", DefaultPoints([]string{"almost", "correct"}), map[string]string{"almost": "0", "correct": "1"})
	z, c := open(t, "username,question,answer,label\ns1,Why?,a gap,fine\ns2,Why?,magic,poor\n")
	Equal(t, "default", describe(Must(z.Students(c, totals.Options{}))(t)),
		[]string{"s1 1/1*, Why? a gap 1", "s2 0/1*, Why? magic 0"})
	given := totals.Options{Points: map[string]string{"fine": "3", "poor": "1"}}
	Equal(t, "given", describe(Must(z.Students(c, given))(t)), []string{"s1 3/3*, Why? a gap 3", "s2 1/3*, Why? magic 1"})
}

func TestRowsWithNoStudentAreNobodys(t *testing.T) {
	z, c := open(t, "question,answer,score\nWhy?,a gap,1\nWhy?,magic,0\n")
	Equal(t, "no students", errors.Is(Err(z.Students(c, totals.Options{})), totals.ErrNoStudents), true)
	z, c = open(t, "name,question,answer,score\nAnn Lee,Why?,a gap,1\n,Why?,magic,0\nBo Li,Why?,heat,0\n")
	Equal(t, "the others", describe(Must(z.Students(c, totals.Options{}))(t)),
		[]string{"Ann Lee 1/1*, Why? a gap 1", "Bo Li 0/1*, Why? heat 0"})
}

// BenchmarkStudents has 5,000 students with 10 graded answers each. Only the first call joins their rows.
func BenchmarkStudents(b *testing.B) {
	var text strings.Builder
	text.WriteString("name,email,question,answer,score,max_score\n")
	for s := range 5000 {
		for q := range 10 {
			fmt.Fprintf(&text, "Student %d,s%[1]d@example.org,Why %d?,thing %d,%d,2\n", s, q, s%400, s%400%3)
		}
	}
	z, c := open(b, text.String())
	for _, name := range []string{"first", "later"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if name == "first" {
					z.roll = nil
				}
				Equal(b, "students", len(Must(z.Students(c, totals.Options{}))(b)), 5000)
			}
		})
	}
}

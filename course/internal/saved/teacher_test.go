package saved

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/data"
	"runexp/internal/advice"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

const circuits = `student,question,reference,answer,max_score
s1,Why is the bulb off?,There is a gap.,a gap,2
s2,Why is the bulb off?,There is a gap.,a broken wire,2
s3,Why is the bulb off?,There is a gap.,no battery,2
s4,Why is the bulb off?,There is a gap.,a gap,2
s1,Is copper a conductor?,yes,yes,1
s2,Is copper a conductor?,yes,no,1
s3,Is copper a conductor?,yes,yes,1
s4,Is copper a conductor?,yes,no,1
`

// circuitGrades are those that gradeCircuits gives, as handGrades lists them.
func circuitGrades() []string { return []string{"0 s1 2", "0 s3 0", "1 s1 1", "1 s2 0"} }

// A teacher has sheets in one folder, and grades in another within it.
type teacher struct {
	*testing.T
	Folder
	home string
}

func newTeacher(t *testing.T) *teacher {
	home := t.TempDir()
	return &teacher{T: t, home: home, Folder: Folder{Dir: filepath.Join(home, "grades")}}
}

func (t *teacher) write(name, text string) string { return Write(t, filepath.Join(t.home, name), text) }

func (t *teacher) read(name, text string) *Arrival {
	t.Helper()
	return t.readWith(name, text, data.Options{})
}

func (t *teacher) readWith(name, text string, o data.Options) *Arrival {
	t.Helper()
	return Must(t.Read(Source{Path: t.write(name, text), Reading: o}))(t)
}

// open fails the test if the teacher would be asked.
func (t *teacher) open(a *Arrival) *Quiz {
	t.Helper()
	if a.Matches != nil {
		t.Fatalf("asked whether %s is %+v", a.Name(), a.Matches[0].Summary)
	}
	return t.decide(a, Decision{})
}

func (t *teacher) decide(a *Arrival, d Decision) *Quiz {
	t.Helper()
	z := Must(t.Open(a, d))(t)
	t.Cleanup(func() { _ = z.journal.Close() }) // most are closed by then
	return z
}

func (t *teacher) resume(id string) *Quiz {
	t.Helper()
	return t.open(Must(t.Resume(id))(t))
}

// asked fails the test unless the teacher is asked about one quiz.
func (t *teacher) asked(a *Arrival) *Match {
	t.Helper()
	if len(a.Matches) != 1 {
		t.Fatalf("%s has %d matches, want 1", a.Name(), len(a.Matches))
	}
	return a.Matches[0]
}

// confirm keeps the setup as it is.
func (t *teacher) confirm(z *Quiz) {
	t.Helper()
	_, version := z.Class.Setup()
	Check(t, z.Class.Confirm(class.Setup{Classes: z.Class.Classes()}, version))
}

func (t *teacher) give(z *Quiz, a *class.Answer, g class.Grading) (entry int) {
	t.Helper()
	g.Answers = []class.Seen{{Key: a.Key, Version: z.Class.Version(a)}}
	return Must(z.Class.Grade(g))(t)
}

// grade takes the places of a question and of its answer.
func (t *teacher) grade(z *Quiz, question, answer int, grade string) {
	t.Helper()
	t.give(z, z.Questions[question].Answers[answer], class.Grading{Grade: grade})
}

// gradeCircuits confirms a sheet that is shaped like circuits, gives four grades, and closes it.
func (t *teacher) gradeCircuits(a *Arrival) {
	t.Helper()
	z := t.open(a)
	t.confirm(z)
	t.grade(z, 0, 0, "2")
	t.grade(z, 0, 2, "0")
	t.grade(z, 1, 0, "1")
	t.grade(z, 1, 1, "0")
	Check(t, z.Close())
}

// expect checks a quiz's id and hand grades, and closes it.
func (t *teacher) expect(z *Quiz, id string, grades ...string) {
	t.Helper()
	Equal(t, "quiz", z.ID(), id)
	Equal(t, "grades", handGrades(z), grades)
	Check(t, z.Close())
}

// handGrades lists each with its question's place, its student and its feedback.
func handGrades(z *Quiz) (all []string) {
	for place, q := range z.Questions {
		for _, a := range q.Answers {
			if hand := a.Hand(); hand != nil {
				all = append(all, strings.TrimSpace(fmt.Sprintln(place, a.Student, hand.Label, hand.Feedback())))
			}
		}
	}
	slices.Sort(all)
	return all
}

func notes(z *Quiz) string { return advice.Lines(z.Book.Notes) }

func replace(text string, oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(text)
}

// letters returns a week's export with no question texts: ten students, and ten questions with letters for answers.
func letters(week int64) string {
	random := rng.New(week)
	text := "Email address"
	for q := range 10 {
		text += fmt.Sprint(",Response ", q+1)
	}
	for s := range 10 {
		text += fmt.Sprintf("\ns%d@example.org", s)
		for range 10 {
			text += fmt.Sprintf(",%c", 'A'+random.IntN(4))
		}
	}
	return text + "\n"
}

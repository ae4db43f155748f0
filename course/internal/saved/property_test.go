package saved

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/internal/lists"
	"runexp/internal/rng"
	. "runexp/internal/testenv"
)

// A school knows who each student is and what each question is, whatever its exports call them.
type school struct {
	random    *rand.Rand
	students  []string // their names now
	questions []string // their texts now
	// who has the first name of each student and the first text of each question, by any that they have had.
	who     map[string]string
	answers map[[2]string]string // by who wrote them, and to what
	absent  []string             // students who were dropped, and may return
}

func newSchool(seed int64) *school {
	s := &school{random: rng.New(seed), who: map[string]string{}, answers: map[[2]string]string{}}
	for range 6 {
		s.students = append(s.students, s.name("s%d", ""))
	}
	for range 3 {
		s.questions = append(s.questions, s.name("Why %d?", ""))
	}
	return s
}

// name returns an unused one for somebody or something that had an old one, or is new if that is "".
func (s *school) name(format, old string) string {
	name := fmt.Sprintf(format, len(s.who))
	s.who[name] = name
	if old != "" {
		s.who[name] = s.who[old]
	}
	return name
}

// answer draws from few texts, so that students and questions share them by chance.
func (s *school) answer(student, question string) string {
	key := [2]string{s.who[student], s.who[question]}
	if s.answers[key] == "" {
		s.answers[key] = []string{"yes", "no", "heat", "a gap"}[s.random.IntN(4)]
	}
	return s.answers[key]
}

func (s *school) change() string {
	i, j := s.random.IntN(len(s.students)), s.random.IntN(len(s.questions))
	switch s.random.IntN(11) {
	case 0:
		s.random.Shuffle(len(s.students), func(i, j int) { s.students[i], s.students[j] = s.students[j], s.students[i] })
		return "shuffled"
	case 1:
		s.students = slices.Insert(s.students, i, s.name("s%d", ""))
		return "added"
	case 2:
		if len(s.students) > 4 {
			s.absent = append(s.absent, s.students[i])
			s.students = slices.Delete(s.students, i, i+1)
		}
		return "dropped"
	case 3:
		s.students, s.absent = append(s.students, s.absent...), nil
		return "returned"
	case 4:
		s.students[i] = s.name("s%d", s.students[i])
		return "renamed"
	case 5:
		for i, old := range s.students {
			s.students[i] = s.name("s%d", old)
		}
		return "all renamed"
	case 6:
		s.questions[0], s.questions[j] = s.questions[j], s.questions[0]
		return "moved"
	case 7:
		s.questions[j] = s.name("Why %d?", s.questions[j])
		return "reworded"
	case 8:
		old := s.questions[j]
		s.questions[j] = s.name("Why %d?", "")
		for _, student := range s.students { // the worst case, in which the answers stay
			s.answers[[2]string{s.who[student], s.questions[j]}] = s.answer(student, old)
		}
		return "replaced"
	case 9:
		delete(s.answers, [2]string{s.who[s.students[i]], s.who[s.questions[j]]})
		return "edited"
	}
	return "unchanged"
}

// substitute puts a new student in another's place, with the same answers. Only the teacher can tell that from a
// renaming, so it comes with no other change: if all names are new, the teacher sees only a few of them.
func (s *school) substitute() string {
	i := s.random.IntN(len(s.students))
	old := s.students[i]
	s.students[i] = s.name("s%d", "")
	for _, question := range s.questions {
		s.answers[[2]string{s.students[i], s.who[question]}] = s.answer(old, question)
	}
	return "substituted"
}

// changes makes those between two exports.
func (s *school) changes() []string {
	if s.random.IntN(10) == 0 {
		return []string{s.substitute()}
	}
	made := []string{s.change()}
	for s.random.IntN(3) == 0 {
		made = append(made, s.change())
	}
	return made
}

func (s *school) export() string {
	text := "student,question,answer\n"
	for _, student := range s.students {
		for _, question := range s.questions {
			text += fmt.Sprintf("%s,%s,%s\n", student, question, s.answer(student, question))
		}
	}
	return text
}

// decide is truthful, from no more than the page shows.
func (s *school) decide(m *Match) Decision {
	d := Decision{ID: m.ID}
	for _, p := range m.Questions {
		if s.who[p.Text] == s.who[p.OldText] {
			d.Questions = append(d.Questions, p.Place)
		}
	}
	differ := func(names [2]string) bool { return s.who[names[0]] != s.who[names[1]] }
	d.Students = m.Students != nil && !slices.ContainsFunc(m.Students.Examples, differ)
	return d
}

// A grading is what the teacher has done with a school's exports. Each grade has a comment of its own.
type grading struct {
	*teacher
	*school
	given map[string]string // by comment, who wrote what to which question
	// shown has the comments on the last export's answers, by the names and texts that it had.
	shown map[string]string
}

func (g *grading) truthOf(question string, a *class.Answer) string {
	return strings.Join([]string{g.who[question], g.who[a.Student], a.Text}, "|")
}

func (g *grading) gradeSome(z *Quiz) {
	for range 3 {
		place := g.random.IntN(len(z.Questions))
		a := z.Questions[place].Answers[g.random.IntN(len(g.students))]
		if a.Hand() == nil {
			comment := fmt.Sprint("comment ", len(g.given))
			g.give(z, a, class.Grading{Grade: fmt.Sprint(len(g.given) % 3), Comment: comment})
			g.given[comment] = g.truthOf(g.questions[place], a)
		}
	}
}

// check returns the comments on a quiz's answers, after making sure that each is where it was given.
func (g *grading) check(z *Quiz) map[string]string {
	shown := map[string]string{}
	for place, q := range z.Questions {
		for _, a := range lists.Filter(q.Answers, func(a *class.Answer) bool { return a.Hand() != nil }) {
			var number int
			Must(fmt.Sscanf(a.Hand().Comment, "comment %d", &number))(g)
			Equal(g, "grade", a.Hand().Label, fmt.Sprint(number%3))
			Equal(g, "owner of "+a.Hand().Comment, g.truthOf(g.questions[place], a), g.given[a.Hand().Comment])
			shown[g.questions[place]+a.Student+"|"+a.Text] = a.Hand().Comment
		}
	}
	return shown
}

// reopen checks that every grade stays where nothing has changed, and that the page's count of them was right.
func (g *grading) reopen() *Quiz {
	a := g.read("quiz.csv", g.export())
	var d Decision
	promised := 0
	if a.Matches != nil {
		m := slices.MaxFunc(a.Matches, func(m, n *Match) int { return strings.Compare(m.ID, n.ID) })
		d = g.school.decide(m)
		for _, p := range lists.Filter(m.Questions, func(p Pair) bool { return slices.Contains(d.Questions, p.Place) }) {
			promised += p.Grades
			if d.Students {
				promised += p.Renamed
			}
		}
	}
	z := Must(g.Open(a, d))(g)
	shown := g.check(z)
	if a.Matches != nil {
		Equal(g, "grades that carried over", len(shown), promised)
	}
	for place, q := range z.Questions {
		for _, a := range q.Answers {
			if key := g.questions[place] + a.Student + "|" + a.Text; g.shown[key] != "" {
				Equal(g, "the grade of "+key, shown[key], g.shown[key])
			}
		}
	}
	return z
}

func TestNoHandGradeIsLostInventedOrMisplaced(test *testing.T) {
	Slow(test)
	for seed := range int64(20) {
		test.Run(fmt.Sprint(seed), func(test *testing.T) {
			g := &grading{teacher: newTeacher(test), school: newSchool(seed), given: map[string]string{}}
			for step := range 10 {
				changes := g.changes()
				g.Log(step, changes)
				z := g.reopen()
				harmless := []string{"shuffled", "added", "renamed", "all renamed", "moved", "reworded", "unchanged"}
				if len(changes) == 1 && slices.Contains(harmless, changes[0]) {
					Equal(g, "grades after a harmless change", len(g.check(z)), len(g.shown))
				}
				g.confirm(z)
				g.gradeSome(z)
				g.shown = g.check(z)
				Check(g, z.Close())

				z = g.resume(z.ID())
				Equal(g, "grades after resuming", g.check(z), g.shown)
				Check(g, z.journal.Close())
				kept := 0
				for _, s := range g.List() {
					kept += s.Grades
				}
				Equal(g, "grades in the journals", kept, len(g.given))
			}
		})
	}
}

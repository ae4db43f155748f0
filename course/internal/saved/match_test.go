package saved

import (
	"fmt"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/data"
	. "runexp/internal/testenv"
)

func TestAnExportWithMoreStudentsOrQuestionsOpensUnasked(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	rows := strings.SplitAfter(circuits, "\n")
	moved := rows[0] + strings.Join(rows[5:], "") + "s0,Why is the bulb off?,There is a gap.,a gap,2\n" +
		strings.Join(rows[1:5], "") + "s1,Is glass a conductor?,no,yes,1\n"
	z := t.open(t.read("quiz (1).csv", moved))
	Equal(t, "confirmed with a new question", z.IsConfirmed(), false)
	t.expect(z, "quiz", "0 s1 1", "0 s2 0", "1 s1 2", "1 s3 0")
	Equal(t, "list", brief(t.List()), []string{"quiz: quiz (1).csv, 4"})
}

func TestAnEditedAnswerIsAskedAboutAndLosesItsGrade(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	a := t.read("quiz.csv", replace(circuits, "no battery", "a loose clip"))
	Equal(t, "carried over", t.asked(a).Questions[0].Grades, 1)
	z := t.decide(a, Decision{ID: "quiz"})
	Equal(t, "absent", z.Class.AbsentGrades(), 1)
	t.expect(z, "quiz", "0 s1 2", "1 s1 1", "1 s2 0")
}

func TestAReplacedQuestionIsNewUnlessTheTeacherSaysOtherwise(test *testing.T) {
	rubber := replace(circuits, "copper a conductor?,yes", "rubber a conductor?,no", ",1\n", ",5\n")
	begin := func() (*teacher, *Arrival) {
		t := newTeacher(test)
		t.gradeCircuits(t.read("quiz.csv", circuits))
		return t, t.read("quiz-b.csv", rubber)
	}
	t, a := begin()
	Equal(t, "pairs", t.asked(a).Questions, []Pair{
		{Text: "Why is the bulb off?", OldText: "Why is the bulb off?", Certain: true, Suggested: true, Grades: 2},
		{Place: 1, Text: "Is rubber a conductor?", OldText: "Is copper a conductor?", Grades: 2},
	})
	z := t.decide(a, Decision{ID: "quiz"})
	s := z.Questions[1].Setup()
	Equal(t, "setup", []any{s.Text, s.References[0], s.Scale.Max}, []any{"Is rubber a conductor?", "no", 5.0})
	t.expect(z, "quiz", "0 s1 2", "0 s3 0")
	t.expect(t.open(t.read("quiz-b.csv", rubber)), "quiz", "0 s1 2", "0 s3 0")
	t.expect(t.decide(t.read("quiz.csv", circuits), Decision{ID: "quiz"}), "quiz", circuitGrades()...)

	t, a = begin()
	z = t.decide(a, Decision{ID: "quiz", Questions: []int{1}})
	Equal(t, "changes of the reworded question", len(z.Changes()), 3)
	t.expect(z, "quiz", circuitGrades()...)
	t.expect(t.resume("quiz"), "quiz", circuitGrades()...)

	t, a = begin()
	t.expect(t.decide(a, Decision{}), "quiz-b")
	t.expect(t.resume("quiz"), "quiz", circuitGrades()...)
}

func TestATextThatTwoQuestionsHadMakesNoPairCertain(test *testing.T) {
	t := newTeacher(test)
	const header, second = "student,question_id,question,answer\n", "s1,b,Explain.,yes\ns2,b,Explain.,heat\n"
	z := t.open(t.read("quiz.csv", header+"s1,a,Explain.,yes\ns2,a,Explain.,light\n"+second))
	t.grade(z, 0, 0, "0")
	t.grade(z, 1, 0, "2")
	Check(t, z.Close())
	a := t.read("quiz.csv", header+second)
	Equal(t, "certain", t.asked(a).Questions[0].Certain, false)
	t.expect(t.decide(a, Decision{ID: "quiz", Questions: []int{0}}), "quiz", "0 s1 2")
}

func TestAQuestionThatReturnsRewordedIsAskedAbout(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	first := strings.Join(strings.SplitAfter(circuits, "\n")[:5], "")
	t.expect(t.decide(t.read("quiz.csv", first), Decision{ID: "quiz"}), "quiz", "0 s1 2", "0 s3 0")
	a := t.read("quiz.csv", replace(circuits, "Is copper a conductor", "Does copper conduct"))
	Equal(t, "carried over", t.asked(a).Questions[1].Grades, 2)
	t.expect(t.decide(a, Decision{ID: "quiz", Questions: []int{1}}), "quiz", circuitGrades()...)
}

func TestWeeksOfLetterAnswersAreQuizzesOfTheirOwn(test *testing.T) {
	Slow(test)
	for _, gradedQuestions := range []int{1, 10} {
		t := newTeacher(test)
		var want []string
		for week := range int64(4) {
			id := fmt.Sprint("week-", week)
			z := t.open(t.read(id+".csv", letters(week)))
			Equal(t, "inherited", handGrades(z), nil)
			for i := range 10 * gradedQuestions {
				t.grade(z, i/10, i%10, "1")
			}
			Check(t, z.Close())
			want = append(want, fmt.Sprintf("%s: %[1]s.csv, %d", id, 10*gradedQuestions))
		}
		Equal(t, "list", brief(t.List()), want)
		z := t.open(t.read("again.csv", letters(1)))
		Equal(t, "the second week again", []any{z.ID(), len(handGrades(z))}, []any{"week-1", 10 * gradedQuestions})
	}
}

func TestAnExportWithNoTextsIsAskedAboutAndKeepsThem(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	const bare = "username,Response 1,Response 2\ns1,yes,a gap\ns2,no,a broken wire\ns3,yes,no battery\ns4,no,a gap\n"
	a := t.read("responses.csv", bare)
	for i, p := range t.asked(a).Questions {
		text := []string{"Is copper a conductor?", "Why is the bulb off?"}[i]
		Equal(t, "pair", p, Pair{Place: i, Text: p.Text, OldText: text, Suggested: true, Grades: 2})
	}
	z := t.decide(a, Decision{ID: "quiz", Questions: []int{0, 1}})
	Equal(t, "text", z.Questions[0].Setup().Text, "Is copper a conductor?")
	Equal(t, "confirmed", z.IsConfirmed(), true)
	t.expect(z, "quiz", "0 s1 1", "0 s2 0", "1 s1 2", "1 s3 0")

	p := t.asked(t.read("quiz.csv", replace(circuits, "copper", "rubber"))).Questions[1]
	Equal(t, "against another text", []any{p.OldText, p.Suggested}, []any{"Is copper a conductor?", false})
}

func TestAnotherClassGetsNoGrades(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	other := replace(circuits, "s1,", "t1,", "s2,", "t2,", "s3,", "t3,", "s4,", "t4,")
	z := t.open(t.read("quiz.csv", replace(other, "a gap,", "it is open,", "no battery", "it is old")))
	Has(t, notes(z), "This is a new quiz, although a saved one has the name quiz.csv too")
	t.expect(z, "quiz-2")

	a := t.read("copied.csv", other)
	Equal(t, "with the very same answers", t.asked(a).Questions[0].Grades, 0)
	z = t.decide(a, Decision{})
	Lacks(t, notes(z), "new quiz")
	t.expect(z, "copied")
}

func TestAClassWithNoNamesIsNeverExtendedUnasked(test *testing.T) {
	for _, name := range []string{"", "anonymous"} {
		t := newTeacher(test)
		unnamed := replace(circuits, "s1", name, "s2", name, "s3", name, "s4", name)
		t.gradeCircuits(t.read("quiz.csv", unnamed))
		a := t.read("other.csv", unnamed+name+",Is copper a conductor?,yes,maybe,1\n")
		Equal(t, "asked about", t.asked(a).ID, "quiz")
	}
}

func TestTheTeacherChoosesBetweenTwoQuizzesThatFit(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	z := t.decide(t.read("retake.csv", replace(circuits, "no battery", "a loose clip")), Decision{})
	t.grade(z, 0, 0, "1")
	Check(t, z.Close())
	a := t.read("late.csv", circuits+"s5,Is copper a conductor?,yes,yes,1\n")
	Equal(t, "matches", len(a.Matches), 2)
	Fails(t, Err(t.Open(a, Decision{ID: "another"})), "reload the page")
	t.expect(t.open(t.read("quiz.csv", circuits)), "quiz", circuitGrades()...)

	t.write("grades/quiz (conflict).grades.jsonl", Read(t, t.journalPath("quiz")))
	Equal(t, "matches with a sync tool's copy", len(t.read("quiz.csv", circuits).Matches), 3)
}

func TestAChangedIndentationTakesNoGrade(test *testing.T) {
	t := newTeacher(test)
	const inside = "student,question,answer\ns1,Sum them.,\"for x in xs:\n    s += x\n    print(s)\"\n" +
		"s2,Sum them.,sum(xs)\n"
	z := t.open(t.read("quiz.csv", inside))
	t.grade(z, 0, 0, "0")
	t.grade(z, 0, 1, "2")
	Check(t, z.Close())
	z = t.open(t.read("quiz.csv", replace(inside, "    print", "print")))
	Equal(t, "absent", z.Class.AbsentGrades(), 1)
	t.expect(z, "quiz", "0 s2 2")
	t.expect(t.open(t.read("quiz.csv", inside)), "quiz", "0 s1 0", "0 s2 2")
}

// withIDs gives a sheet like circuits a column of ids, from 101 for s1.
func withIDs(text string) string {
	return replace(text, "student,", "student_id,student,", "s1,", "101,s1,", "s2,", "102,s2,", "s3,", "103,s3,",
		"s4,", "104,s4,")
}

func TestAnAddedColumnOfIDsCarriesGradesOverIfTheTeacherAgrees(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	a := t.read("quiz.csv", withIDs(circuits))
	m := t.asked(a)
	Equal(t, "examples", m.Students.Examples, [][2]string{{"s1", "101"}, {"s2", "102"}, {"s3", "103"}})
	Equal(t, "the rest", []any{m.Students.Suggested, m.Questions[0].Grades, m.Questions[0].Renamed}, []any{true, 0, 2})
	z := t.decide(a, Decision{ID: "quiz", Students: true})
	t.grade(z, 0, 3, "1")
	want := []string{"0 101 2", "0 103 0", "0 104 1", "1 101 1", "1 102 0"}
	t.expect(z, "quiz", want...)
	t.expect(t.resume("quiz"), "quiz", want...)

	without104 := strings.Join(strings.SplitAfter(withIDs(circuits), "\n")[:4], "")
	t.expect(t.decide(t.read("quiz.csv", without104), Decision{ID: "quiz"}), "quiz", want[:2]...)
	t.expect(t.open(t.read("quiz.csv", withIDs(circuits))), "quiz", want...)
}

func TestStudentsThatTheTeacherDoesNotConfirmGetNoGrades(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	a := t.read("quiz.csv", replace(circuits, "s1,", "s9,"))
	r := t.asked(a).Students
	Equal(t, "renaming", []any{r.Examples, r.Suggested}, []any{[][2]string{{"s1", "s9"}}, false})
	t.expect(t.decide(a, Decision{ID: "quiz"}), "quiz", "0 s3 0", "1 s2 0")
}

func TestARenamedStudentKeepsTheGradesWhenAnotherHasTheOldName(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	renamed := replace(circuits, "s1,", "s9,")
	want := []string{"0 s3 0", "0 s9 2", "1 s2 0", "1 s9 1"}
	t.expect(t.decide(t.read("quiz.csv", renamed), Decision{ID: "quiz", Students: true}), "quiz", want...)
	t.expect(t.open(t.read("quiz.csv", renamed+"s1,Is copper a conductor?,yes,yes,1\n")), "quiz", want...)
	t.expect(t.resume("quiz"), "quiz", want...)
}

func TestShuffledStudentsAreNotPairedByOneQuestionsOrder(test *testing.T) {
	t := newTeacher(test)
	z := t.open(t.read("quiz.csv", "student,question,answer\ns1,Is it?,yes\ns2,Is it?,yes\ns1,Why?,heat\ns2,Why?,cold\n"))
	t.give(z, z.Questions[0].Answers[0], class.Grading{Grade: "2", Comment: "See me"})
	Check(t, z.Close())
	a := t.read("quiz.csv", "student,question,answer\nt2,Is it?,yes\nt1,Is it?,yes\nt2,Why?,cold\nt1,Why?,heat\n")
	t.expect(t.decide(a, Decision{ID: "quiz", Students: true}), "quiz", "0 t1 2 See me")
}

func TestNamingTheStudentsColumnAfterGrading(test *testing.T) {
	t := newTeacher(test)
	text := replace(circuits, "student,", "who,")
	t.gradeCircuits(t.read("quiz.csv", text))
	a := t.readWith("quiz.csv", text, data.Options{Columns: map[string][]string{"student": {"who"}}})
	Equal(t, "examples", t.asked(a).Students.Examples[0], [2]string{"", "s1"})
	t.expect(t.decide(a, Decision{ID: "quiz", Students: true}), "quiz", circuitGrades()...)
	t.expect(t.resume("quiz"), "quiz", circuitGrades()...)
	again := t.Recall(Source{Path: a.Source().Path})
	t.expect(t.open(Must(t.Read(again))(t)), "quiz", circuitGrades()...)
}

func TestNamingTheStudentsColumnBeforeGradingMakesNoSecondQuiz(test *testing.T) {
	t := newTeacher(test)
	text := replace(circuits, "student,", "who,")
	t.expect(t.open(t.read("quiz.csv", text)), "quiz")
	z := t.open(t.readWith("quiz.csv", text, data.Options{Columns: map[string][]string{"student": {"who"}}}))
	Lacks(t, notes(z), "new quiz")
	t.expect(z, "quiz")
}

//go:build unix

package saved

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"runexp/course/internal/class"
	"runexp/data"
	. "runexp/internal/testenv"
)

func (t *teacher) handRows(id string) int {
	return strings.Count(Read(t, t.Dir, id+handSuffix), "\n") - 1
}

func TestAQuizOpensWhateverBecameOfItsFile(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("responses.csv", circuits))
	z := t.open(t.read("responses.csv", letters(1)))
	Has(t, notes(z), "This is a new quiz, although a saved one has the name responses.csv too")
	t.expect(z, "responses-2")
	journal := Read(t, t.journalPath("responses"))
	t.expect(t.resume("responses"), "responses", circuitGrades()...)

	Check(t, os.Remove(filepath.Join(t.home, "responses.csv")))
	moved := filepath.Join(t.TempDir(), "moved")
	Check(t, os.Rename(t.Dir, moved))
	t.Dir = moved
	t.expect(t.resume("responses"), "responses", circuitGrades()...)
	Equal(t, "the other's questions", len(t.resume("responses-2").Questions), 10)
	Equal(t, "journal", Read(t, t.journalPath("responses")), journal)
	Fails(t, Err(t.Resume("../moved/responses")), "no longer in the folder")
}

func TestAQuizOpensWithoutItsWorkbookQuestionsAndGradedSheets(test *testing.T) {
	t := newTeacher(test)
	book := excelize.NewFile()
	Check(t, book.SetSheetRow("Sheet1", "A1", &[]string{"question_id", "answer"}))
	Check(t, book.SetSheetRow("Sheet1", "A2", &[]string{"q1", "another quiz"}))
	Must(book.NewSheet("Week 2"))(t)
	for i, row := range []string{"student,question_id,answer", "s1,q1,a gap", "s2,q1,magic", "s3,q1,a cut"} {
		Check(t, book.SetSheetRow("Week 2", Must(excelize.CoordinatesToCellName(1, i+1))(t), new(strings.Split(row, ","))))
	}
	path := filepath.Join(t.home, "book.xlsx")
	Check(t, book.SaveAs(path))
	o := data.Options{
		Questions: t.write("a/more.csv", "question_id,question,reference,max_score\nq1,Why is it off?,There is a gap.,3\n"),
		Graded:    []string{t.write("b/more.csv", "answer_id,question_id,answer,grade\nq1/s2,q1,magic,0\n")},
	}
	z := t.open(Must(t.Read(Source{Path: path + "#Week 2", Reading: o}))(t))
	t.grade(z, 0, 0, "3")
	t.expect(z, "book", "0 s1 3", "0 s2 0")

	Check(t, os.Remove(path))
	Check(t, os.Remove(o.Graded[0]))
	Write(t, o.Questions, "question_id,question,reference\nq1,What else?,Nothing.\n")
	z = t.resume("book")
	Equal(t, "references", z.Questions[0].Setup().References, []string{"There is a gap."})
	t.expect(z, "book", "0 s1 3", "0 s2 0")
}

func TestWithNoCopyAChangedFileIsAskedAboutOrRefused(test *testing.T) {
	t := newTeacher(test)
	text := replace(circuits, ",question,", ",question_id,question,", ",Why", ",q1,Why", ",Is", ",q2,Is")
	t.gradeCircuits(t.read("quiz.csv", text))
	Check(t, os.RemoveAll(filepath.Join(t.Dir, "sheets")))
	t.write("quiz.csv", replace(text, "copper", "rubber"))
	Equal(t, "certain", t.asked(Must(t.Resume("quiz"))(t)).Questions[1].Certain, false)
	t.write("quiz.csv", letters(1))
	Fails(t, Err(t.Resume("quiz")), "quiz.csv is gone or has changed", "Your 4 grades are kept")
}

func TestACopyThatWasCutShortIsWrittenAgain(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	copied := Must(filepath.Glob(filepath.Join(t.Dir, "sheets", "*", "quiz.csv")))(t)[0]
	Check(t, os.Truncate(copied, 100))
	t.expect(t.resume("quiz"), "quiz", circuitGrades()...)
	Equal(t, "copy", Read(t, copied), circuits)
}

func TestNoGradeIsLostIfTheJournalGoesWhileItIsOpen(test *testing.T) {
	replaceJournal := func(t *teacher, earlier string) {
		Check(t, os.Rename(t.write("synced", earlier), t.journalPath("quiz")))
	}
	deleteFolder := func(t *teacher, _ string) { Check(t, os.RemoveAll(t.Dir)) }
	for _, mishap := range []func(*teacher, string){replaceJournal, deleteFolder} {
		for _, gradesAfter := range []bool{true, false} {
			t := newTeacher(test)
			var told string
			t.Note = func(text string) { told += text }
			t.gradeCircuits(t.read("quiz.csv", circuits))
			Check(t, os.Remove(filepath.Join(t.home, "quiz.csv")))
			earlier := Read(t, t.journalPath("quiz"))
			z := t.resume("quiz")
			t.grade(z, 1, 2, "1")
			want := append(circuitGrades(), "1 s3 1")
			mishap(t, earlier)
			if gradesAfter {
				t.grade(z, 1, 3, "0")
				want = append(want, "1 s4 0")
				Equal(t, "grades on disk, before the stop", t.List()[0].Grades, len(want))
			}
			Check(t, z.Close())
			Has(t, told, "written again")
			Equal(t, "hand grades", t.handRows("quiz"), len(want))
			t.expect(t.resume("quiz"), "quiz", want...)
			Equal(t, "hand grades after the next stop", t.handRows("quiz"), len(want))
		}
	}
}

func TestANewQuizTakesNoFileOfAnother(test *testing.T) {
	t := newTeacher(test)
	other := t.read("other/quiz.csv", letters(1))
	t.gradeCircuits(t.read("quiz.csv", circuits))
	Fails(t, Err(t.Open(other, Decision{})), "another quiz has been saved as quiz")

	Check(t, os.Remove(t.journalPath("quiz")))
	z := t.open(t.read("quiz.csv", circuits))
	t.grade(z, 0, 0, "1")
	t.expect(z, "quiz-2", "0 s1 1")
	Equal(t, "hand grades of the deleted journal", t.handRows("quiz"), 4)
}

func TestTheHandGradesFileLosesAGradeThatWasUndone(test *testing.T) {
	t := newTeacher(test)
	z := t.open(t.read("quiz.csv", circuits))
	entry := t.give(z, z.Questions[0].Answers[0], class.Grading{Grade: "2"})
	Check(t, z.Close())
	z = t.resume("quiz")
	Must(z.Class.Undo(entry))(t)
	Check(t, z.Close())
	Equal(t, "hand grades", t.handRows("quiz"), 0)
}

func TestCloseSaysThatTheHandGradesWereNotWritten(test *testing.T) {
	t := newTeacher(test)
	z := t.open(t.read("quiz.csv", circuits))
	t.grade(z, 0, 0, "2")
	t.write("grades/quiz"+handSuffix+"/in the way", "")
	Fails(t, z.Close(), handSuffix)
}

func TestADamagedJournalIsRefusedAndTheAdviceLosesNoGrade(test *testing.T) {
	Slow(test)
	faults := []struct {
		cause          string
		damage, repair func(text string) string
	}{
		{
			cause:  "delete that line",
			damage: func(text string) string { return text[10:] },
			repair: func(text string) string { return text[strings.Index(text, "\n")+1:] },
		},
		{
			cause:  "byte-order mark",
			damage: func(text string) string { return "\ufeff" + text },
			repair: func(text string) string { return strings.TrimPrefix(text, "\ufeff") },
		},
	}
	for _, fault := range faults {
		for _, text := range []string{circuits, letters(1)} {
			for _, confirms := range []bool{true, false} {
				t := newTeacher(test)
				z := t.open(t.read("quiz.csv", text))
				if confirms {
					t.confirm(z)
				}
				t.grade(z, 0, 0, "2")
				t.grade(z, 1, 1, "1")
				want := handGrades(z)
				Check(t, z.Close())
				path := t.journalPath("quiz")
				damaged := fault.damage(Read(t, path))
				Write(t, path, damaged)

				for _, name := range []string{"quiz.csv", "renamed.csv"} {
					Fails(t, Err(t.Read(Source{Path: t.write(name, text)})), path+": line 1", fault.cause)
				}
				Fails(t, Err(t.Resume(t.List()[0].ID)), path+": line 1", fault.cause)
				Equal(t, "journals", t.idsWith(journalSuffix), []string{"quiz"})
				Has(t, notes(t.open(t.read("other.csv", "question,answer\nWhy?,heat\n"))), path+": line 1")

				Write(t, path, fault.repair(damaged))
				d := Decision{ID: "quiz", Questions: []int{0, 1}}
				t.expect(t.decide(t.read("renamed.csv", text), d), "quiz", want...)
				t.expect(t.resume("quiz"), "quiz", want...)
			}
		}
	}
}

package saved

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"runexp/course/internal/class"
	"runexp/course/internal/quiz"
	"runexp/internal/advice"
	"runexp/internal/lists"
	. "runexp/internal/testenv"
)

// The fixtures must stay as they are.

// withoutTurns returns a file of hand grades without its last column, which is newer than the fixtures.
func withoutTurns(t testing.TB, path string) string {
	return regexp.MustCompile(`(?m),(turn|\d*)(\r?)$`).ReplaceAllString(Read(t, path), "$2")
}

func fixture(t *testing.T, name string) *teacher {
	dir := Copy(t, name)
	return &teacher{T: t, home: dir, Folder: Folder{Dir: dir}}
}

// checkFixture opens one by its sheet and from the list. Each time it goes on grading, and opens it again.
func checkFixture(test *testing.T, name string, check func(*teacher, *Quiz)) {
	bySheet := func(t *teacher) *Quiz { return t.open(t.read("export.csv", Read(t, Path(name), "quiz.csv"))) }
	fromList := func(t *teacher) *Quiz { return t.resume("quiz") }
	for _, open := range []func(*teacher) *Quiz{bySheet, fromList} {
		t := fixture(test, name)
		stored := Read(t, t.journalPath("quiz"))
		z := open(t)
		Equal(t, "opened", []any{z.ID(), z.IsConfirmed(), z.Class.AbsentGrades()}, []any{"quiz", true, 0})
		check(t, z)
		ungraded := lists.Filter(z.Questions[0].Answers, func(a *class.Answer) bool { return a.Hand() == nil })
		Must(z.Class.Undo(t.give(z, ungraded[0], class.Grading{Grade: "1"})))(t)
		Check(t, z.Close())

		added, grew := strings.CutPrefix(Read(t, t.journalPath("quiz")), stored)
		Equal(t, "the stored lines stay", grew, true)
		Equal(t, "added lines of version 3", strings.Count(added, `{"version":3,`), strings.Count(added, "\n"))
		Check(t, os.Remove(filepath.Join(t.home, "quiz.csv")))
		check(t, t.resume("quiz"))
	}
}

func seconds(z *Quiz, question, answer int) float64 {
	_, total := z.Class.Record(z.Questions[question].Answers[answer])
	return total
}

func finding(z *Quiz) []any {
	f := z.Class.Finding()
	return []any{f.Verdict, f.Right, f.Drawn, f.Target}
}

func TestVersion1OpensWhole(test *testing.T) {
	checkFixture(test, "grades-v1", func(t *teacher, z *Quiz) {
		Equal(t, "grades", handGrades(z), []string{"0 s1 2.5 Say where; See me", "0 s3 0", "1 s2 2"})
		Equal(t, "references", z.Questions[1].Setup().References, []string{"It is less dense."})
		Equal(t, "the rest", []any{z.Class.Target(), seconds(z, 0, 2), z.Class.HeldOut()}, []any{0.95, 4.0, 1})
		Equal(t, "audit", finding(z), []any{class.Undecided, 1, 1, 0.95})
	})
}

func TestAMissedAuditOfVersion1OpensWhole(test *testing.T) {
	const name = "grades-v1-audit"
	checkFixture(test, name, func(t *teacher, z *Quiz) {
		Equal(t, "audit", finding(z), []any{class.Missed, 5, 20, 0.8})
		Equal(t, "the rest", []any{z.Class.Target(), z.Class.HeldOut()}, []any{0.8, 20})
		Equal(t, "rubric", z.Class.Rubric(z.Questions[1])[0].Text, "Name the density")
		path, _, err := z.Export(Export{Kind: "hand"})
		Check(t, err)
		Equal(t, "hand grades", withoutTurns(t, path), Read(t, Path(name), "quiz"+handSuffix))
		path, notes, err := z.Export(Export{Kind: "csv"})
		Check(t, err)
		Has(t, advice.Lines(notes), "The audit missed its target")
		Equal(t, "a person's rows", personsRows(t, path), personsRows(t, Path(name, "quiz-graded.csv")))
	})
}

// personsRows returns the main cells of those in a graded sheet that a person has graded.
func personsRows(t *teacher, path string) (all []string) {
	rows := Must(csv.NewReader(strings.NewReader(Read(t, path))).ReadAll())(t)
	for _, row := range rows {
		cell := func(name string) string { return row[slices.Index(rows[0], name)] }
		if cell("graded_by") == "person" {
			all = append(all, strings.Join([]string{row[0], cell("answer"), cell("grade"), cell("feedback")}, "|"))
		}
	}
	return all
}

func TestAnAuditOfVersion1KeepsItsFindingWithASmallerExport(test *testing.T) {
	t := fixture(test, "grades-v1-audit")
	Check(t, t.resume("quiz").Close())
	fewer := strings.Join(strings.SplitAfter(Read(t, t.Dir, "quiz.csv"), "\n")[:6], "")
	z := t.decide(t.read("quiz.csv", fewer), Decision{ID: "quiz"})
	Equal(t, "audit", finding(z), []any{class.Missed, 5, 20, 0.8})
}

func TestANewerExportOfAQuizOfVersion1(test *testing.T) {
	text := Read(test, Path("grades-v1", "quiz.csv"))
	want := []string{"0 s1 2.5 Say where; See me", "0 s3 0", "1 s2 2"}
	t := fixture(test, "grades-v1")
	t.expect(t.open(t.read("late.csv", text+"s3,Why does it float?,,air,2\n")), "quiz", want...)

	t = fixture(test, "grades-v1")
	a := t.read("quiz.csv", replace(text, "float", "sink"))
	Equal(t, "pair", t.asked(a).Questions[1], Pair{Place: 1, Text: "Why does it sink?", OldText: "Why does it float?",
		Grades: 1})
	t.expect(t.decide(a, Decision{ID: "quiz"}), "quiz", want[:2]...)

	t = fixture(test, "grades-v1")
	z := t.decide(t.read("ids.csv", withIDs(text)), Decision{ID: "quiz", Students: true})
	t.expect(z, "quiz", "0 101 2.5 Say where; See me", "0 103 0", "1 102 2")
}

func TestLetterAnswersOfVersion1OpenOnlyTheirOwnQuiz(test *testing.T) {
	t := newTeacher(test)
	a := t.read("week-1.csv", letters(1))
	record := &sheetRecord{Source: a.source, version1Sheet: version1Sheet{IDs: map[string]string{}}}
	record.Fingerprints = lists.Distinct(a.own.Answers, func(a *class.Answer) string {
		return quiz.Fingerprint(a.Student, a.Text)
	})
	for _, q := range a.asked {
		record.IDs[q.Key] = q.ID
	}
	z := t.open(a)
	for i := range 30 {
		t.grade(z, i/10, i%10, "1")
	}
	want := handGrades(z)
	Check(t, z.append(line{Sheet: record}))
	Check(t, z.Close())
	t.expect(t.open(t.read("week-2.csv", letters(2))), "week-2")
	t.expect(t.open(t.read("week-1.csv", letters(1))), "week-1", want...)
}

func TestVersion2OpensWhole(test *testing.T) {
	checkFixture(test, "grades-v2", func(t *teacher, z *Quiz) {
		Equal(t, "grades", handGrades(z), []string{
			"0 101 1.5 Say where; See me", "0 102 2", "0 103 0", "1 101 1", "1 102 0",
		})
		Equal(t, "references", z.Questions[1].Setup().References, []string{"It is a metal."})
		Equal(t, "the rest", []any{z.Class.Target(), seconds(z, 0, 2), z.Class.HeldOut()}, []any{0.8, 4.0, 0})
		Equal(t, "audit", finding(z), []any{class.Missed, 2, 4, 0.8})
	})
}

// The file of hand grades has the scores that version 2 gave.
func TestTheRubricsOfVersion2KeepTheirScores(test *testing.T) {
	const name = "grades-v2-rubric"
	t := fixture(test, name)
	for range 2 {
		z := t.resume("quiz")
		path, _, err := z.Export(Export{Kind: "hand"})
		Check(t, err)
		Equal(t, "hand grades", withoutTurns(t, path), Read(t, Path(name), "quiz"+handSuffix))
		countsUp := []bool{z.Class.CountsUp(z.Questions[0]), z.Class.CountsUp(z.Questions[1])}
		Equal(t, "counting up", countsUp, []bool{true, false})
		Check(t, z.Class.SetTarget(0.8))
		Check(t, z.Close())
	}

	// The scores that the rubric gave now follow it, and the others stay.
	z := t.resume("quiz")
	Check(t, z.Class.SetCountsUp(z.Questions[0].Key, false))
	Check(t, z.Close())
	Equal(t, "counting down", handGrades(t.resume("quiz"))[:4], []string{
		"0 s1 10 Names the gap", "0 s2 9 No unit", "0 s3 10 Names the gap; No unit", "0 s4 7 Names the gap",
	})
}

func TestAJournalOfBothVersionsOpensWhole(test *testing.T) {
	t := fixture(test, "grades-v2")
	stored := Read(t, t.journalPath("migrated"))
	z := t.resume("migrated")
	Equal(t, "audit", finding(z), []any{class.Undecided, 1, 1, 0.95})
	t.expect(z, "migrated", "0 s1 2.5 Say where; See me", "0 s3 0", "1 s2 2")
	Equal(t, "journal", Read(t, t.journalPath("migrated")), stored)
}

func TestVersion3OpensWhole(test *testing.T) {
	checkFixture(test, "grades-v3", func(t *teacher, z *Quiz) {
		Equal(t, "grades", handGrades(z), []string{
			"0 s2 4 Names the gap", "0 s3 7 Names the gap; See me", "1 s2 3 Vague", "1 s3 1",
		})
		Equal(t, "the rest", []any{z.Class.Target(), z.Class.Gradebook().Item}, []any{class.DefaultTarget, "Week 1"})
	})
	last := fixture(test, "grades-v3").resume("quiz").Class.LastStep()
	Equal(test, "the step to undo", last.Done.Grades[0].Text, "a broken wire")
}

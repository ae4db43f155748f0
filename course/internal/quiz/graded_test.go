package quiz

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"runexp/course/internal/totals"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

const (
	wide = "username,Q1,Q1 score,Q2,Q2 score\ns1,a gap,1/1,by heat,2/2\ns2,magic,,by light,\ns3,,,by air,0/2\n"

	newQuiz = "Name,ID,ItemID,ItemType,Why?,EarnedPoints,Status,ItemID,ItemType,Pick one,EarnedPoints,Status," +
		"PointsPossible\nAnn Lee,1,7,essay,a gap,1,Graded,8,choice,B,1,Graded,5\n" +
		"Bo Li,2,7,essay,magic,,Waiting,8,choice,C,0,Graded,5\n"
)

func added(z *Quiz, cells []string) string {
	return strings.Join(cells[len(z.Book.Sheet.Header):], ",")
}

func TestTheTeachersSheetStartsWithTotalsGradesAndFeedback(t *testing.T) {
	z, c := open(t, wide)
	give(t, c, z.Answers[3], "1", "Half.")
	s := Must(z.GradedWithTotals(c, totals.Options{}))(t)
	Equal(t, "header", added(z, s.Header), "student_total,Q1 grade,Q1 feedback,Q2 grade,Q2 feedback,"+
		"Q1 review,Q1 confidence,Q1 estimate,Q1 p_0,Q1 p_1,Q1 reason,Q1 evidence,Q1 graded_by,Q1 machine_grade,"+
		"Q2 review,Q2 confidence,Q2 estimate,Q2 p_0,Q2 p_1,Q2 p_2,Q2 reason,Q2 evidence,Q2 graded_by,Q2 machine_grade")
	for i, want := range []string{"3,1,,2,,no", "1,,,1,Half.,yes", "0,blank,,0,,no"} {
		Equal(t, "row", added(z, s.Rows[i])[:len(want)], want)
	}
	skip(t, c, z.Questions[0])
	Lacks(t, added(z, Must(z.GradedWithTotals(c, totals.Options{}))(t).Header), "Q1")

	z, c = open(t, attempts)
	var got []string
	for _, row := range Must(z.GradedWithTotals(c, totals.Options{Attempt: "first"}))(t).Rows {
		got = append(got, row[len(z.Book.Sheet.Header)])
	}
	Equal(t, "totals of a long sheet", got, []string{"4", "4", "4", "4", "0", "0"})

	z, c = open(t, "question,answer,score\nWhy?,a gap,1\nWhy?,magic,0\n")
	Lacks(t, added(z, Must(z.GradedWithTotals(c, totals.Options{}))(t).Header), "total")
}

// contentOf has each answer's id, text, grade and feedback.
func contentOf(book *answersheet.Book) (lines []string) {
	for _, a := range book.Answers {
		lines = append(lines, fmt.Sprintf("%s %q %q %q", a.ID, a.Text, scheme.Fold(a.Grade), a.Feedback))
	}
	return lines
}

// checkReadsBack writes a sheet and reads it, alone and as the grades of the first sheet. It returns its text.
func checkReadsBack(t *testing.T, s *GradedSheet, want []string, first string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "graded.csv")
	Check(t, sheet.Output{Path: path}.Write(s.Header, s.Rows))
	Equal(t, "as a sheet", contentOf(Must(answersheet.Open(path, answersheet.Options{}))(t)), want)
	Equal(t, "as grades", contentOf(Must(answersheet.Open(first, answersheet.Options{Graded: []string{path}}))(t)), want)
	return Read(t, path)
}

func TestTheTeachersSheetReadsBack(t *testing.T) {
	for name, text := range map[string]string{
		"long":      attempts,
		"wide":      wide,
		"sentences": "Name,Why is it off?,Why is it off? score,Explain the heat.\nAnn Lee,a gap,2,so\nBo Li,magic,,hot\n",
		"Canvas":    newQuiz,
		"Moodle": "Last name,First name,Email address,Grade/4.00,Question 1,Response 1,Response 1 score\n" +
			"Lee,Ann,a@example.org,2,Why?,a gap,2\nLi,Bo,b@example.org,0,Why?,magic,\n",
		"Google": "Timestamp,Username,Total score,Why?,Why? [Score],Why? [Feedback]\n" +
			"2026/01/01 9:00,a@example.org,2.00 / 2,a gap,2.00 / 2,\n2026/01/01 9:01,b@example.org,0.00 / 2,magic,-- / 2,\n",
		"Microsoft": "ID,Start time,Email,Name,Total points,Why?,Points - Why?,Feedback - Why?\n" +
			"1,1/1/26 9:00,a@example.org,Ann Lee,2,a gap,2,\n2,1/1/26 9:01,b@example.org,Bo Li,,magic,,\n",
	} {
		t.Run(name, func(t *testing.T) {
			first := Write(t, filepath.Join(t.TempDir(), "first.csv"), text)
			for round, grade := range []string{"0", "1"} { // the second grades the first's output
				z, c := open(t, text)
				want := *z.Book
				want.Answers = append([]answersheet.Answer(nil), z.Book.Answers...)
				for i, a := range z.Answers {
					if a != nil && (a.Grade == "" || i == 0) { // the first has a grade, which is overruled
						give(t, c, a, grade, fmt.Sprint("Round ", round))
						want.Answers[i].Grade, want.Answers[i].Feedback = grade, fmt.Sprint("Round ", round)
					}
				}
				text = checkReadsBack(t, Must(z.GradedWithTotals(c, totals.Options{}))(t), contentOf(&want), first)
			}
			Has(t, text, ",student_total,", ",predicted_student_total,")
		})
	}
}

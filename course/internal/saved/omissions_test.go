package saved

import (
	"strings"
	"testing"

	"runexp/course/internal/totals"
	"runexp/internal/advice"
	. "runexp/internal/testenv"
)

func TestAnExportTellsOfStudentsThatAnEarlierSheetHad(test *testing.T) {
	t := newTeacher(test)
	t.gradeCircuits(t.read("quiz.csv", circuits))
	fewer := replace(circuits,
		"s3,Why is the bulb off?,There is a gap.,no battery,2\n", "", "s3,Is copper a conductor?,yes,yes,1\n", "")
	z := t.decide(t.read("quiz.csv", fewer), Decision{ID: "quiz"})
	omissions := z.Omissions(z.Class, totals.Options{})
	Has(t, strings.Join(omissions, " "), "lacks 1 answer that you graded", "had 8 answers", "this one has 6")
	for _, kind := range []string{"csv", "gradebook"} {
		_, notes, err := z.Export(Export{Kind: kind, Totals: totals.Options{Format: "moodle", Unreviewed: true}})
		Check(t, err)
		for _, sentence := range omissions {
			Equal(t, sentence, strings.Count(advice.Lines(notes), sentence), 1)
		}
	}
}

func TestAnExportTellsOfAStudentWithNoRowForAQuestion(test *testing.T) {
	t := newTeacher(test)
	z := t.open(t.read("quiz.csv", replace(circuits, "s3,Is copper a conductor?,yes,yes,1\n", "")))
	Has(t, strings.Join(z.Omissions(z.Class, totals.Options{}), " "), "no row for some of the questions of 1 student")
}

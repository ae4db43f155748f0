package quiz

import (
	"strings"
	"testing"

	"runexp/course/internal/totals"
	. "runexp/internal/testenv"
)

func TestOmissionsSayWhatAnExportLacks(t *testing.T) {
	for text, want := range map[string]string{
		newQuiz:                                 "out of 5, but the questions that are graded here are out of 1.",
		"question,answer,score\nWhy?,a gap,1\n": "does not say who the students are",
		"name,question,answer,score\nAnn Lee,Why?,a,1\nAnn Lee,Why?,b,0\n":   "not clear which rows are one student's",
		"name,question,answer,score\nAnn,Why?,a,1\n,Why?,b,0\nBo,Why?,c,0\n": "lack 1 row with no student",
	} {
		z, c := open(t, text)
		got := strings.Join(z.Omissions(c, totals.Options{}), " ")
		Has(t, got, want)
		Lacks(t, got, "--", "f.csv")
	}
	z, c := open(t, newQuiz)
	Has(t, z.Omissions(c, totals.Options{})[0], "multiple choice: “Pick one”.")
	Lacks(t, strings.Join(z.Omissions(c, totals.Options{Format: "canvas"}), " "), "out of 5")
	z, c = open(t, attempts)
	Equal(t, "of a whole quiz", z.Omissions(c, totals.Options{}), nil)
	skip(t, c, z.Questions[1])
	Equal(t, "with a question left out", z.Omissions(c, totals.Options{}),
		[]string{"The grades and totals lack 1 question that you left out on the Questions screen: “How?”."})
}

package totals

import (
	"strings"
	"testing"

	. "runexp/internal/testenv"
)

func TestTheStudentsOfExports(t *testing.T) {
	for text, want := range map[string]string{
		"Name,ID,SISID,SectionNames,ItemID,ItemType,Why?,EarnedPoints,Status\n" +
			"Ann,31,X1,B,7,essay,so,2,Graded": "Ann|31|X1|B|2",

		"StartDate,ResponseId,RecipientLastName,RecipientFirstName,RecipientEmail,Q1,Q1 score\n" +
			"Start Date,Response ID,Recipient Last Name,Recipient First Name,Recipient Email,Why?,\n" +
			"x,R_1,Lee,Ann,a@b.c,so,1\nx,R_2,Lee,Ann,a@b.c,thus,2": "Ann Lee|a@b.c|2",

		",Q1-answer,Q1-score\nP1,so,2\nEnd of report": "P1|P1|2",
	} {
		lines, _, err := totalsOf(t, text, Options{})
		Check(t, err)
		Equal(t, text, strings.Join(lines, ", "), want)
	}
}

func TestARandomQuizIsOutOfOneAttemptsPoints(t *testing.T) {
	const text = "Username,Question 1,Response 1,Response 1 grade\ns1,Why?,a,2\ns2,How?,b,1\ns3,-,-,"
	lines, notes, err := totalsOf(t, text, Options{})
	Check(t, err)
	Equal(t, "totals", lines, []string{"s1|2", "s2|1", "s3|0"})
	Has(t, notes, "out of 2 points.")
}

func TestARowThatFitsIsAStudent(t *testing.T) {
	const start = "name,email,Q1,Q1 score\nAnn,a@b.c,so,2\nBo,b@b.c,no,0\n"
	for row, want := range map[string]string{
		"Cy Fox,,,1":             "Cy Fox|1",
		"Cy Fox,,,":              "Cy Fox|0",
		"Ana Sofia de la Paz,,,": "Ana Sofia de la Paz|0",
		"Max,,,":                 "Max|0",
		"Mean,m@b.c,,":           "Mean|m@b.c|0",
	} {
		lines, notes, err := totalsOf(t, start+row+"\nDi,d@b.c,so,2", Options{})
		Check(t, err)
		Equal(t, row, lines, []string{"Ann|a@b.c|2", "Bo|b@b.c|0", want, "Di|d@b.c|2"})
		name, _, _ := strings.Cut(row, ",")
		Has(t, notes, `no answer at all: ["`+name+`"]`)
	}
}

func TestANewQuizWithNoAttempt(t *testing.T) {
	const text = "Name,ID,ItemID,ItemType,Why?,EarnedPoints,Status,PointsPossible\n" +
		"Ann,31,7,essay,so,2,Graded,5\nBo,32,7,essay,,0,Not Attempted,5"
	lines, notes, err := totalsOf(t, text, Options{})
	Check(t, err)
	Equal(t, "totals", lines, []string{"Ann|31|2", "Bo|32|0"})
	Has(t, notes, "out of 5, and not 2.")
	_, notes, _ = totalsOf(t, strings.ReplaceAll(text, ",5", ",2"), Options{})
	Equal(t, "a note on equal points", strings.Contains(notes, "The export says"), false)
}

func TestASurveyAsksWhoTheStudentIs(t *testing.T) {
	for _, c := range []struct{ question, reply, part string }{
		{"Name", "Ann Lee", "name"},
		{"What is your name?", "Ann Lee", "name"},
		{"Please enter your first and last name:", "Ann Lee", "name"},
		{"Name (as on your card)", "Ann Lee", "name"},
		{"Please type your student ID number below.", "17", "number"},
		{"What is your school e-mail address?", "a@b.c", "email"},
	} {
		text := "StartDate,ResponseId,RecipientLastName,RecipientEmail,Q1,Q2,Q2 score\n" +
			"Start Date,Response ID,Recipient Last Name,Recipient Email," + c.question + ",What is the name of this organ?,\n" +
			"x,R_1,,," + c.reply + ",liver,2"
		lines, notes, err := totalsOf(t, text, Options{})
		Check(t, err)
		Equal(t, c.question, lines, []string{c.reply + "|2"})
		Has(t, notes, "known by "+c.part+`="Q1".`)
	}
}

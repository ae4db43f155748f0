package answersheet

import (
	"strings"
	"testing"

	. "runexp/internal/testenv"

	"runexp/internal/advice"
)

// origins has a word for each answer: a person's grade, the machine's in brackets with ! for a flag, or - for none.
func origins(b *Book) string {
	var words []string
	for _, a := range b.Answers {
		switch {
		case a.Machine != nil && a.Machine.Review:
			words = append(words, a.Grade+"("+a.Machine.Grade+"!)")
		case a.Machine != nil:
			words = append(words, a.Grade+"("+a.Machine.Grade+")")
		case a.Grade == "":
			words = append(words, "-")
		default:
			words = append(words, a.Grade)
		}
	}
	return strings.Join(words, " ")
}

func TestOnlyAPersonsGradesAreGrades(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"with graded_by": {`question,answer,grade,review,confidence,graded_by,machine_grade
Q,a,good,no,,person,
Q,b,Good,yes,0.5,machine,good
Q,c,poor,yes,0.5,machine,good
Q,d,good,yes,0.5,Person,good
Q,e,good,no,,machine,good
Q,f,,yes,0.5,machine,good
Q,,blank,no,,,`, "good (Good!) poor good (good) - -"},
		"classes of an earlier release": {`question,answer,grade,review,confidence,p_good,p_poor
Q,a,good,no,,,
Q,b,good,yes,0.6000,0.6000,0.4000
Q,c,poor,yes,0.6000,0.6000,0.4000
Q,d,poor,no,0.4000,0.6000,0.4000
Q,e,fair,no,0.6000,0.6000,0.4000`, "good (good!) poor (poor) fair"},
		"a score that is not the likeliest": {`question,answer,grade,review,confidence,estimate,p_0,p_0.5,p_1,p_2
Q,a,1,yes,0.2,1.2,0.3,0,0.2,0.5
Q,b,2,yes,0.2,1.2,0.3,0,0.2,0.5
Q,c,1.25,yes,0.2,1.2,0.3,0,0.2,0.5
Q,d,"1,0",no,0.2,0.6,0.6,0,0.2,0.2`, "(1!) 2 1.25 (1,0)"},
		"beside the user's own": {`question,answer,Grade,predicted_grade,review,confidence,p_good,p_poor
Q,a,poor,good,yes,0.6,0.6,0.4
Q,b,,good,yes,0.6,0.6,0.4
Q,c,,poor,yes,0.6,0.6,0.4`, "poor (good!) poor"},
		"graded twice": {`
question,answer,grade,review,machine_grade,predicted_grade,predicted_review,predicted_machine_grade
Q,a,good,yes,good,poor,no,poor
Q,b,poor,yes,good,poor,no,
Q,c,good,yes,good,good,no,poor`, "(poor) poor good"},
		"a form": {`Timestamp,Name,Explain,Explain grade,Explain review,Explain confidence,Explain p_0,Explain p_1
1,A,a,0,no,,,
2,B,b,0,yes,0.6,0.6,0.4`, "0 (0!)"},
		"Canvas": {`name,id,7: Why?,2,7 grade,7 review,7 graded_by,7 machine_grade
A,1,a,0,1,yes,machine,1
B,2,b,0,2,yes,machine,1`, "(1!) 2"},
		"a rater's own columns": {`question,answer,grade,review,confidence,graded_by
Q,a,good,yes,4,first rater
Q,b,poor,fine,0.5,second rater`, "good poor"},
	} {
		path := file(t, c.text)
		Equal(t, name, origins(Must(Open(path, Options{}))(t)), c.want)
		Equal(t, name+", joined", origins(Must(Open(path, Options{Graded: []string{path}}))(t)), c.want)
	}
}

func TestAnAuditsVerdictIsReadWithItsMachineGrade(t *testing.T) {
	const added = "grade,graded_by,machine_grade"
	const again = "predicted_grade,predicted_graded_by,predicted_machine_grade"
	for text, want := range map[string]string{
		"question,answer," + added + ",audit\nQ,a,1,machine,1,passed":                                  "passed",
		"question,answer," + added + ",feedback,audit\nQ,a,1,machine,1,Good,failed":                    "failed",
		"question,answer," + added + ",audit," + again + "\nQ,a,1,machine,1,passed,1,machine,1":        "",
		"question,answer," + added + "," + again + ",audit\nQ,a,1,machine,1,1,machine,1,passed":        "passed",
		"question,answer,grade,audit," + again + "\nQ,a,,random,1,machine,1":                           "",
		"question,answer,grade,audit," + again + ",predicted_audit\nQ,a,,random,1,machine,1,passed":    "passed",
		"Timestamp,Why?,Why? grade,Why? graded_by,Why? machine_grade,Why? audit\nx,a,1,machine,1,none": "none",
	} {
		b := Must(Open(file(t, text), Options{}))(t)
		Equal(t, text, origins(b), "(1)")
		Equal(t, text, b.Answers[0].Machine.Audit, want)
	}
	drawn := file(t, "answer_id,question,answer,grade,audit\na1,Q,a,1,random\na2,Q,b,0,random")
	Equal(t, "drawn for an audit", origins(Must(Open(drawn, Options{}))(t)), "1 0")
}

func TestUnclearOriginsAreRefused(t *testing.T) {
	const header = "question,answer,score,grade,graded_by,machine_grade\n"
	Fails(t, Err(Open(file(t, header+"Q,a,,1,persn,1"), Options{})), "f.csv:2", `"persn"`, "write person")
	Fails(t, Err(Open(file(t, header+"Q,a,0,2,machine,1"), Options{})), "f.csv:2", "make them agree")
}

func TestAGradedSheetNeedsOnlyIDs(t *testing.T) {
	byID := file(t, "answer_id,question,answer\na1,Q,a\na2,Q,b\na3,Q,c")
	byStudent := file(t, "student,question_id,answer\nA,Q,a\nB,Q,b\nA,R,c")
	for graded, answers := range map[string]string{
		"answer_id,score,remark\na3,0,x\na1,2,\na2,,":    byID,
		"id,grade\na3,0 / 2\na1,2 / 2":                   byID,
		"answer_id,score\nR/A,0\nQ/A,2":                  byStudent,
		"student,question_id,points\nA,R,0\nA,Q,2\nB,Q,": byStudent,
	} {
		Equal(t, graded, origins(Must(Open(answers, Options{Graded: []string{file(t, graded)}}))(t)), "2 - 0")
	}
	unknown := file(t, "answer_id,score\na1,2\na9,1")
	Fails(t, Err(Open(byID, Options{Graded: []string{unknown}})), unknown+":3", `"a9"`)
}

func TestNamedColumnsHoldForAGradedCopy(t *testing.T) {
	o := Options{
		Columns: map[string][]string{"answer": {"essay"}},
		Graded:  []string{file(t, "question,essay,grade,graded_by,machine_grade\nQ,a,1,machine,1\nQ,b,2,machine,1")},
	}
	Equal(t, "grades", origins(Must(Open(file(t, "question,essay\nQ,a\nQ,b"), o))(t)), "(1) 2")
}

func TestRowsThatMatchNothingAreNamed(t *testing.T) {
	o := Options{
		Questions: file(t, "question_id,reference\nQ,r\nUnasked,r"),
		Graded:    []string{file(t, "answer_id,question_id,answer,grade\na1,Q,a,1\na8,Q,x,1\na9,Q,y,")},
	}
	b := Must(Open(file(t, "answer_id,question_id,answer\na1,Q,a"), o))(t)
	Equal(t, "grades", origins(b), "1 1")
	Has(t, advice.Lines(b.Notes), "f.csv:3: from here on, 1 of the answers match none", `"a8". They are added`,
		`"a9". They have no grade`, `no answer belongs to "Unasked"`)
}

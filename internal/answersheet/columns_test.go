package answersheet

import (
	"testing"

	. "runexp/internal/testenv"
)

func TestColumnsSaysWhichWereUsed(t *testing.T) {
	type byRole = map[string][]string
	for text, want := range map[string]byRole{
		"Student,Prompt,Reference 1,Reference 2,Response,Label,Points\ns1,Why?,So.,Thus.,so,,1": {
			"student": {"Student"}, "question": {"Prompt"}, "reference": {"Reference 1", "Reference 2"},
			"answer": {"Response"}, "grade": {"Points"},
		},
		"question_id,answer\nq1,so":                     {"question_id": {"question_id"}, "answer": {"answer"}},
		"first name,surname,question,text\nA,B,Why?,so": {"question": {"question"}, "answer": {"text"}},
		"Surname,Email address,Grade/2.00,Response 1,Response 2\nA,a@x.org,1,so,thus": {
			"student": {"Email address"}, "answers": {"Response 1", "Response 2"},
		},
	} {
		path := file(t, text)
		Equal(t, text, Must(Open(path, Options{}))(t).Columns(), want)
		Must(understood(path, Options{}))(t)
	}
}

func TestMoodlesGradesReportAsksForItsResponses(t *testing.T) {
	for _, text := range []string{
		"Surname,First name,Email address,State,Grade/4.00,Q. 1 /2.00,Q. 2 /2.00\nA,B,a@x.org,Finished,1,1,Requires grading",
		"Nachname;Vorname;Bewertung/4,00;F 1 /2,00;F 2 /2,00\nA;B;1,00;1,00;-",
	} {
		Fails(t, Err(Open(file(t, text), Options{})), "Moodle's Grades report", "Responses report")
	}
	merged := file(t, "Email address,Response 1,Grade/2.00,Q. 1 /2.00\na@x.org,so,1,1")
	Equal(t, "the answer beside its marks", Must(Open(merged, Options{}))(t).Answers[0].Text, "so")
}

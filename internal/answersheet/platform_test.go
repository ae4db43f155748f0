package answersheet

import (
	"fmt"
	"strings"
	"testing"

	"runexp/internal/answersheet/celltext"
	. "runexp/internal/testenv"

	"runexp/internal/advice"
)

// A reading is a sheet, and what must be understood of it.
type reading struct {
	name, text string
	questions  string // the text of a sheet of questions
	options    Options
	platform   string
	want       []string // as understood gives them
	note       string   // a part of the notes
	refusal    string   // a part of the error, if there must be one
}

func checkReadings(t *testing.T, readings []reading) {
	for _, r := range readings {
		t.Run(r.name, func(t *testing.T) {
			if r.questions != "" {
				r.options.Questions = file(t, r.questions)
			}
			path := file(t, r.text)
			got, err := understood(path, r.options)
			if r.refusal != "" {
				Fails(t, err, r.refusal)
				return
			}
			Check(t, err)
			Equal(t, "answers", got, r.want)
			b := Must(Open(path, r.options))(t)
			Must(b.Interpret())(t)
			Equal(t, "platform", b.Platform, r.platform)
			Has(t, advice.Lines(b.Notes), r.note)
		})
	}
}

func TestD2L(t *testing.T) {
	const header = "Username,Attempt #,Q #,Q Type,Q Text,Bonus?,Answer,Answer Match,Score,Out Of\n"
	checkReadings(t, []reading{
		{
			name: "written answers among choices",
			text: header + "a,1,1,MC,Which?,FALSE,red,Checked,1,1\na,1,1,MC,Which?,FALSE,blue,UnChecked,1,1\n" +
				"a,1,2,WR,Why?,FALSE,<p>so &amp; <b>so</b></p>,,1,2\nb,1,2,WR,Why?,FALSE,a <p> tag,,,2\n" +
				"a,1,3,LA,How?,FALSE,thus,,0,4\nb,1,3,LA,How?,FALSE,,,0,4",
			platform: "D2L",
			want:     []string{"2/a|Why?||so & so|1|0-2", "2/b|Why?||a <p> tag||0-2", "3/a|How?||thus||0-4", "3/b|How?||||0-4"},
			note:     `Left out, as multiple choice or as not in the sheet of questions: "Which?"`,
		},
		{
			name:     "drawn at random",
			text:     header + "a,1,1,WR,Why?,FALSE,so,,1,2\nb,1,1,WR,How?,FALSE,thus,,3,4",
			platform: "D2L",
			want:     []string{"Why?/a|Why?||so|1|0-2", "How?/b|How?||thus|3|0-4"},
			note:     "as in a shuffled quiz",
		},
		{
			name:     "a short answer",
			text:     header + "a,1,1,SA,Why?,FALSE,the key,typed,1,2",
			platform: "D2L",
			want:     []string{"1/a|Why?||typed|1|0-2"},
		},
		{name: "only choices", text: header + "a,1,1,TF,So?,FALSE,True,Checked,1,1", refusal: "no written answers"},
	})
}

func TestBlackboard(t *testing.T) {
	const rows = "\na,x,Why?,so,2,,1,y,How?,<Unanswered>,4,,\nb,x,Why?,no,2,0,,y,How?,thus,4,,3"
	wide := func(user string, words ...string) string {
		return user + "," + strings.Join(words, " 1,") + " 1," + strings.Join(words, " 2,") + " 2" + rows
	}
	english := wide("Username", "Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score")
	want := []string{"1/a|Why?||so|1|0-2", "2/a|How?||||0-4", "1/b|Why?||no||0-2", "2/b|How?||thus|3|0-4"}
	const long = "Username,Question ID,Question,Answer,Possible Points,Auto Score,Manual Score\n" +
		"a,Question ID 1,Why?,so,2,,1\na,Question ID 2,How?,<Unanswered>,4,,"
	checkReadings(t, []reading{
		{name: "by user", text: english, platform: "Blackboard", want: want},
		{
			name: "translated",
			text: wide("Nombre de usuario", "ID de pregunta", "Pregunta", "Respuesta", "Puntos posibles",
				"Puntuación automática", "Puntuación manual"),
			platform: "Blackboard",
			want:     want,
		},
		{
			name:      "by user, with questions",
			text:      english,
			questions: "question,reference\nHow?,Thus.",
			platform:  "Blackboard",
			want:      []string{"How?/a|How?|Thus.|||0-4", "How?/b|How?|Thus.|thus|3|0-4"},
		},
		{
			name:     "by question and user",
			text:     long,
			platform: "Blackboard",
			want:     []string{"Question ID 1/a|Why?||so|1|0-2", "Question ID 2/a|How?||||0-4"},
		},
		{
			name:      "by question and user, with questions",
			text:      long,
			questions: "question,reference\nWhy?,So.",
			platform:  "Blackboard",
			want:      []string{"Why?/a|Why?|So.|so|1|0-2"},
		},
	})
}

func TestGradescope(t *testing.T) {
	checkReadings(t, []reading{{
		name: "a score counts once it is graded",
		text: "Name,Status,Question 3.1 Score,Question 3.1 Weight,Question 3.1 Graded?,Question 3.1 Response\n" +
			"A,Graded,1.0,2.0,true,so\nB,Ungraded,0.0,2.0,FALSE,no\nC,Missing,,,,",
		platform: "Gradescope",
		want:     []string{"3.1/A|||so|1|0-2", "3.1/B|||no||0-2", "3.1/C|||||0-2"},
	}})
}

func TestMoodleInOtherLanguages(t *testing.T) {
	var readings []reading
	for _, header := range []string{
		"Nachname;Bewertung/10,00;Frage 1;Antwort 1;Richtige Antwort 1",
		"Nom de famille;Note/10,00;Question 1;Réponse 1;Réponse correcte 1",
		"Cognome;Valutazione/10,00;Domanda 1;Risposta data 1;Risposta giusta",
		"Фамилия;Оценка/10,00;Вопрос 1;Ответ 1;Правильный ответ: 1",
		"姓名;成绩/10.00;试题1;回答1;标准答案1",
		"Email;Arvosana/10,00;Kysymys 1;Vastaus 1;Oikea vastaus 1", // by structure alone
	} {
		readings = append(readings, reading{
			name:     header,
			text:     header + "\nA;3;Why?;so;So.\nB;0;Why?;-;So.",
			platform: "Moodle",
			want:     []string{"1/A|Why?|So.|so|", "1/B|Why?|So.||"},
		})
	}
	checkReadings(t, append(readings, reading{
		name:     "columns in another order",
		text:     "Richtige Antwort 1;Antwort 1;Frage 1;Nachname\nSo.;so;Why?;A",
		platform: "Moodle",
		want:     []string{"1/A|Why?|So.|so|"},
	}, reading{
		name:     "no questions' texts",
		text:     "Email;Arvosana/10,00;Vastaus 1;Oikea vastaus 1;Vastaus 2;Oikea vastaus 2\nA;3;so;So.;thus;Thus.",
		platform: "Moodle",
		want:     []string{"1/A||So.|so|", "2/A||Thus.|thus|"},
	}))
}

func TestForms(t *testing.T) {
	checkReadings(t, []reading{
		{
			name:     "Google, Spanish",
			text:     "Marca temporal,Dirección de correo electrónico,Puntuación,Nombre completo,Razón\nx,a@b.c,0 / 4,A,so",
			platform: "Google Forms",
			want:     []string{"Razón/a@b.c|Razón||so|"},
			note:     "--column answers=NAME",
		},
		{
			name: "Google, with details known by their cells",
			text: "Tidsstämpel,Username,E-post,Poäng,Varför,Varför [Poäng],Varför [Feedback]\n" +
				"x,a,a@b.c,1 / 2,so,1.00 / 2,",
			platform: "Google Forms",
			want:     []string{"Varför/a|Varför||so|1|0-2"},
		},
		{
			name:     "Google, whose ids do not use a name that is asked for",
			text:     "Timestamp,Your name,Why?\nx,A,so",
			platform: "Google Forms",
			want:     []string{"Why?/" + celltext.Digest("so", 4) + "|Why?||so|"},
		},
		{
			name: "Microsoft",
			text: "ID,Start time,Email,Total points,Why?,Points - Why?,Feedback - Why?,Say,Points - Say,Feedback - Say\n" +
				"1,x,a@b.c,2,so,2,Good?,thus,,\n2,x,b@b.c,0,no,0,,,,",
			platform: "Microsoft Forms",
			want:     []string{"Why?/1|Why?||so|2|0-2", "Say/1|Say||thus||0-2", "Why?/2|Why?||no||0-2", "Say/2|Say||||0-2"},
		},
		{
			name: "Microsoft, Spanish",
			text: "ID,Hora de inicio,Nombre completo,Puntos: Nombre completo,Comentarios: Nombre completo," +
				"Di:algo,Puntos: Di:algo,Comentarios: Di:algo\n1,x,A,,,so,1,",
			platform: "Microsoft Forms",
			want:     []string{"Di:algo/1|Di:algo||so|1|0-1"},
		},
		{
			name:     "Microsoft, no quiz",
			text:     "ID,Start time,Completion time,Email,Name,Last modified time,Reason\n1,x,y,anonymous,,,so",
			platform: "Microsoft Forms",
			want:     []string{"Reason/1|Reason||so|"},
		},
	})
}

func TestCanvasWithQuestions(t *testing.T) {
	const export = "name,id,100: Which?,1.0,101:\u00a0Why?,2.0,102: Why?,3.0\nA,11,red,1.0,so,0.0,thus,0.0"
	checkReadings(t, []reading{
		{
			name:      "only those listed",
			text:      export,
			questions: "question_id,question,reference\n101,Why?,So.",
			platform:  "Canvas",
			want:      []string{"101/11|Why?|So.|so||0-2"},
			note:      `Left out, as not in the sheet of questions: "100" "102"`,
		},
		{name: "none listed", text: export, questions: "question,reference\nWho?,I.", refusal: "none of its questions is in"},
	})
}

func TestAnyNumberOfQuestions(t *testing.T) {
	const count = 12
	for _, columns := range []string{
		"Question ID N,Question N,Answer N,Possible Points N,Auto Score N,Manual Score N|x,Why N?,so N,20,,N",
		"Question N Score,Question N Weight,Question N Graded?,Question N Response|N,20,true,so N",
		"Why N?,Points - Why N?,Feedback - Why N?|so N,N,",
		"Frage N,Antwort N,Antwort N points|Why N?,so N,N",
		"Question N,Answer N,Answer N score|Why N?,so N,N",
	} {
		names, cells, _ := strings.Cut(columns, "|")
		header, row := "Username", "a"
		var want, got []string
		for n := 1; n <= count; n++ {
			header += "," + strings.ReplaceAll(names, "N", fmt.Sprint(n))
			row += "," + strings.ReplaceAll(cells, "N", fmt.Sprint(n))
			want = append(want, fmt.Sprintf("so %d=%[1]d", n))
		}
		b := Must(Open(file(t, header+"\n"+row), Options{}))(t)
		for _, a := range b.Answers {
			got = append(got, a.Text+"="+a.Grade)
		}
		Equal(t, names, got, want)
		Equal(t, "questions", len(b.Questions), count)
	}
}

func TestStudentsAndAttempts(t *testing.T) {
	const form = "ID,Start time,End,Email,Name,Why?\n"
	for text, want := range map[string]string{
		"Surname,First name,Response 1\nLee,A,x\nLee,B,y\nLee,A,z": "name A Lee 0,name B Lee 0,name A Lee 0",
		"name,id,attempt,1: Why?,2\nA,7,2,x,1\nA,7,1,y,1":          "id 7 2,id 7 1",
		"id,name,question,answer\n1,A,Q,x\n2,A,R,y\n3,A,Q,z":       "name A 0,name A 0,name A 0",
		"id,attempt,question_id,answer\n7,1,Q,x\n7,2,Q,y":          "id 7 1,id 7 2",
		"id,question,answer\n1,Q,x\n2,Q,y":                         "neither  0,neither  0",
		"student,Q1\nAnna,x\nStudent 2,y":                          "name Anna 0,name Student 2 0",
		"student,Q1\nS1,x\njsmith,y":                               "id S1 0,id jsmith 0",
		"student,name,Q1\nAL,Ann Lee,x":                            "id AL 0",
		form + "1,x,x,a@b.c,A,x\n2,x,x,a@b.c,A,y":                  "id a@b.c 0,id a@b.c 0",
		form + "1,x,x,anonymous,,x\n2,x,x,anonymous,,y":            "neither 1 0,neither 2 0",
	} {
		var got []string
		b := Must(Open(file(t, text), Options{}))(t)
		for _, a := range b.Answers {
			kind := "neither"
			if id, name := b.Identify(&a); id != "" {
				kind = "id"
			} else if name != "" {
				kind = "name"
			}
			got = append(got, fmt.Sprint(kind, " ", a.Student, " ", a.Attempt))
		}
		Equal(t, text, strings.Join(got, ","), want)
	}
}

func TestAGradeWithNoIdGoesToTheTextWithItsIndentation(t *testing.T) {
	answers := file(t, "student,question,answer\ns1,Q,\"if a:\n b\nc\"\ns2,Q,\"if a:\n b\n c\"\n")
	graded := file(t, "answer_id,question,answer,grade\nx,Q,\"if a:\n b\n c\",wrong\n")
	book := Must(Open(answers, Options{Graded: []string{graded}}))(t)
	Equal(t, "grades", []string{book.Answers[0].Grade, book.Answers[1].Grade}, []string{"", "wrong"})
}

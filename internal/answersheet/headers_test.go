package answersheet

import (
	"path/filepath"
	"strings"
	"testing"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/sheet"
	. "runexp/internal/testenv"
)

// named reads names such as "answer=4".
func named(names ...string) Options {
	o := Options{Columns: map[string][]string{}}
	for _, pair := range names {
		role, name, _ := strings.Cut(pair, "=")
		o.Columns[role] = append(o.Columns[role], name)
	}
	return o
}

func TestOneNameInTwoSheets(t *testing.T) {
	const answers, questions = "id,qid,text,pts\n1,Q,so,1", "qid,question,text,pts\nQ,Why?,So.,2"
	checkReadings(t, []reading{
		{
			name:      "named for both",
			text:      answers,
			questions: questions,
			options:   named("answer=text", "reference=text", "grade=pts", "max_score=pts"),
			want:      []string{"1|Why?|So.|so|1|0-2"},
		},
		{
			name:      "a usual name for answers",
			text:      answers,
			questions: questions,
			options:   named("reference=text"),
			want:      []string{"1|Why?|So.|so|"},
		},
		{
			name:      "a usual name for references",
			text:      "id,qid,solution\n1,Q,so",
			questions: "qid,question,solution\nQ,Why?,So.",
			options:   named("answer=solution"),
			want:      []string{"1|Why?|So.|so|"},
		},
		{
			name:    "in one sheet",
			text:    answers,
			options: named("answer=text", "reference=text"),
			refusal: "cannot also be the reference",
		},
	})
}

func TestASheetWithNoHeader(t *testing.T) {
	positions := named("answer_id=1", "question_id=2", "grade=3", "answer=4")
	want := []string{"4|||a, b, c, d|2|0-3", "5|||no|3|0-3"}
	checkReadings(t, []reading{
		{name: "tabs", text: "4\t1\t2\ta, b, c, d\n5\t1\t3\tno", options: positions, want: want, note: "no header"},
		{name: "semicolons", text: "4;1;2;a, b, c, d\n5;1;3;no", options: positions, want: want},
		{
			name:    "a title",
			text:    "Quiz 1\n4,1,2,\"a, b, c, d\"\n5,1,3,no",
			options: positions,
			want:    want,
			note:    `f.csv:1 "Quiz 1".`,
		},
		{
			name:    "a row that has the positions' numbers",
			text:    "so,1,2,3\nno,1,0,4",
			options: named("answer=1", "question_id=2", "grade=3"),
			want:    []string{"1/" + celltext.Digest("so", 4) + "|||so|2|0-2", "1/" + celltext.Digest("no", 4) + "|||no|0|0-2"},
		},
		{
			name:    "numbers as names",
			text:    "0,1,2\n7,Q,so",
			options: named("question_id=1", "answer=2"),
			want:    []string{"Q/" + celltext.Digest("so", 4) + "|||so|"},
		},
		{name: "no positions", text: "4,1,2,so", refusal: "with no header row, name each by its position"},
		{name: "too few columns", text: "4,1,so", options: positions, refusal: "has no column 4"},
		{
			name:    "a header after all",
			text:    "nr,qid,pts,x\n4,1,2,so",
			options: positions,
			refusal: "f.csv:1: this row looks like a header",
		},
	})
	workbook := filepath.Join(t.TempDir(), "f.xlsx")
	first, second := []string{"4", "1", "2", "a, b, c, d"}, []string{"5", "1", "3", "no"}
	Check(t, sheet.Output{Path: workbook}.Write(first, [][]string{second}))
	Equal(t, "a workbook", Must(understood(workbook, positions))(t), want)
}

func TestTwoWordingsOfAQuestion(t *testing.T) {
	const start = "id,qid,question,reference,answer,Student Score\n1,Q,Why do 2 magnets push on each other?,So.,a,1\n2,Q,"
	const first, remedy = "|Why do 2 magnets push on each other?|So.|", "give each an id of its own"
	checkReadings(t, []reading{
		{
			name: "case and spacing",
			text: start + "why do 2 Magnets push on each other ?,So.,b,0",
			want: []string{"1" + first + "a|1|0-1", "2" + first + "b|0|0-1"},
		},
		{name: "another number", text: start + "Why do 3 magnets push on each other?,,b,0", refusal: remedy},
		{name: "two letters", text: start + "Why do 2 magnets pull on each other?,,b,0", refusal: remedy},
		{name: "one letter", text: start + "Why do 2 magnets push in each other?,,b,0", refusal: remedy},
	})
}

func TestColumnsThatStartWithAnID(t *testing.T) {
	const unnamed, questions = ",Q1-answer,Q2_response\nP1,so,", "id,question,reference\nQ1,Why?,So.\n2,How?,Thus."
	listed := named("answers=Q1-answer", "answers=Q2_response")
	want := []string{"Q1/P1|Why?|So.|so|", "2/P1|How?|Thus.||"}
	checkReadings(t, []reading{
		{name: "with questions", text: unnamed, questions: questions, want: want, note: "taken for the students'"},
		{name: "listed", text: unnamed, questions: questions, options: listed, want: want},
		{
			name: "with columns of their own",
			text: "student,Q1-question,Q1-answer,Q1-reference,Q1-score,Q1-max\nP1,Why?,so,So.,1,2",
			want: []string{"Q1/P1|Why?|So.|so|1|0-2"},
		},
		{
			name:    "listed with no questions, the whole name is the id",
			text:    unnamed,
			options: named("answers=Q1-answer"),
			want:    []string{"Q1-answer/" + celltext.Digest("so", 4) + "|Q1-answer||so|"},
		},
		{name: "ids above the header", text: ",Q1\nstudent,Why?\nP1,so", want: []string{"Why?/P1|Why?||so|"}},
	})
}

func TestAStrayLineIsNoStudent(t *testing.T) {
	for _, text := range []string{
		"student,Q1,Q2\nAnn Lee,a,b\nBo,c,d\n",
		"student,question,answer,grade\nAnn,Q,a,\nBo,Q,b,\n",
		"question,answer,grade\nQ,a,\nQ,b,\n",
		"student,answer,grade\ns1,a,\ns2,b,\n",
		"Surname,Email,Response 1\nLee,a@b.c,a\nWu,b@b.c,b\n",
		"name,id,7: Why?,2.0\nAnn,1,a,1\nBo,2,b,2\n",
		"Timestamp,Why?,How?\n1/2/2026 10:00,a,b\n1/2/2026 10:01,c,d\n",
		survey,
	} {
		want := Must(understood(file(t, text), Options{}))(t)
		for _, line := range []string{"End", "Exported on 3 March"} {
			path := file(t, text+line)
			Equal(t, text+line, Must(understood(path, Options{}))(t), want)
			Has(t, advice.Lines(Must(Open(path, Options{}))(t).Notes), `"`+line+`"`)
		}
	}
	const cutShort = "f.csv:3: the row has 2 cells, and most have 3"
	checkReadings(t, []reading{
		{
			name: "padded by grade",
			text: "name,Q1,Q1 grade,Q1 review,Q1 machine_grade\nAnn,a,1,no,1\nBo,,blank,no,\nEnd,,,,",
			want: []string{"Q1/Ann|||a|", "Q1/Bo||||"},
		},
		{name: "it may hold an answer", text: "student,Q1,Q2\ns1,a,b\nthanks, Ann", refusal: cutShort},
		{name: "or a name", text: "surname,first_name,Q1\nLee,Ann,a\nWu,Bo", refusal: cutShort},
		{name: "or a question", text: "question,answer,grade\nQ,a,1\nThanks, Ann", refusal: cutShort},
		{
			name: "a short row with an id",
			text: "student,Q1,Q1 score\ns1,a,\ns2,b",
			want: []string{"Q1/s1|||a|", "Q1/s2|||b|"},
		},
		{name: "or a known question", text: "id,question,answer\n1,Q,a\n2,Q", want: []string{"1|Q||a|", "2|Q|||"}},
		{
			name: "a student with no answers",
			text: "student,Q1\nAnn,a\nBo van Dam,",
			want: []string{"Q1/Ann|||a|", "Q1/Bo van Dam||||"},
		},
	})
}

func TestASummaryIsNoStudent(t *testing.T) {
	const header, ann = "student,Q1,Q1 score\n", "\nAnn,a,2"
	for _, label := range []string{"Points Possible", "Class average", "Mean", "Total:", "Max points", "Average score"} {
		checkReadings(t, []reading{
			{name: label, text: header + label + ",,1" + ann, want: []string{"Q1/Ann|||a|2|0-2"}, note: `"` + label + `, 1"`},
			{name: label + " among the answers", text: header + label + ",2," + ann, refusal: "looks like a summary"},
		})
	}
	checkReadings(t, []reading{
		{name: "a student's name", text: header + "Mean,b,0" + ann, want: []string{"Q1/Mean|||b|0|0-2", "Q1/Ann|||a|2|0-2"}},
		{name: "a question", text: "question,id,answer\nMean,1,\nMean,2,a", want: []string{"1|Mean|||", "2|Mean||a|"}},
	})
}

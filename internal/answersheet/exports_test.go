package answersheet

import (
	"strings"
	"testing"

	"runexp/internal/answersheet/celltext"
	. "runexp/internal/testenv"
)

func TestNewQuizzes(t *testing.T) {
	const (
		header = "Name,ID,Attempt,ItemID,ItemType,Which?,EarnedPoints,Status," +
			"ItemID#1,ItemType#1,Why?,EarnedPoints#1,Status#1,OverallScore\n"
		rows = "A,1,1,7,choice,red,1.0,Graded,8,essay,<p>so &amp; so</p>,2.0,Graded,3\n" +
			"B,2,1,7,choice,red,1.0,Graded,8,essay,<p>no</p>,0.0,Graded,1\n" +
			"C,3,1,7,choice,red,1.0,Graded,8,essay,<p>thus</p>,,NotGraded,1\n" +
			"D,4,1,7,choice,red,1.0,Graded,8,essay,<p>hence</p>,0.0,NotGraded,1\n" +
			"E,5,1,7,choice,red,1.0,Graded,8,essay,,0.0,Not Attempted,1"
		name = "Canvas New Quizzes"
	)
	export := strings.ReplaceAll(header, "#1", "") + rows
	want := func(zero string) []string {
		return []string{
			"8/1|Why?||so & so|2|0-2", "8/2|Why?||no|0|0-2", "8/3|Why?||thus||0-2", "8/4|Why?||hence|" + zero + "|0-2", "/5||||",
		}
	}
	checkReadings(t, []reading{
		{
			name:     "as exported",
			text:     export,
			platform: name,
			want:     want(""),
			note:     `multiple choice and the like: "Which?"`,
		},
		{
			name:     "saved by pandas",
			text:     strings.ReplaceAll(header, "#", ".") + strings.ReplaceAll(rows, ",8,", ",8.0,"),
			platform: name,
			want:     want(""),
			note:     "Zeros that count as not graded: 1",
		},
		{name: "with its zeros", text: export, options: Options{Zeros: true}, platform: name, want: want("0")},
		{
			name:      "a listed choice",
			text:      export[:strings.Index(export, "\nB")],
			questions: "question_id,reference,max_score\n7,red,1",
			platform:  name,
			want:      []string{"7/1|Which?|red|red|1|0-1"},
		},
		{
			name:    "a column moved",
			text:    strings.Replace(export, "Why?,EarnedPoints", "EarnedPoints,Why?", 1),
			refusal: "in order",
		},
		{name: "only choices", text: strings.ReplaceAll(export, "essay", "true-false"), refusal: "no written answers"},
		{
			name: "a sheet with a row for each answer",
			text: "student,item_id,item_type,response,earned_points,status\nA,7,essay,so,,",
			want: []string{"7/A|||so|"},
		},
	})
}

const (
	surveyHeader = "StartDate,Status,ResponseId,RecipientEmail,Q1,Q2,Q3\n"
	surveyTexts  = "Start Date,Response Type,Response ID,Recipient Email,Why?,Which one?,Your name\n"
	surveyIDs    = `"{""ImportId"":""startDate""}","{""ImportId"":""status""}","{""ImportId"":""_recordId""}",` +
		`"{""ImportId"":""recipientEmail""}","{""ImportId"":""QID1_TEXT""}","{""ImportId"":""QID2""}",` +
		`"{""ImportId"":""QID3_TEXT""}"` + "\n"
	surveyRows = "x,0,R_1,a@b.c,so,2,Ann\nx,0,R_2,b@b.c,,1,Bo\n"
	survey     = surveyHeader + surveyTexts + surveyIDs + surveyRows
)

func TestQualtrics(t *testing.T) {
	want := []string{"Q1/R_1|Why?||so|", "Q1/R_2|Why?|||"}
	listed := Options{Columns: map[string][]string{"answers": {"Q1"}}}
	checkReadings(t, []reading{
		{name: "three rows", text: survey, platform: "Qualtrics", want: want, note: `and the like: "Which one?"`},
		{name: "two rows", text: surveyHeader + surveyTexts + surveyRows, platform: "Qualtrics", want: want},
		{name: "listed", text: survey, options: listed, platform: "Qualtrics", want: want},
		{name: "a preview", text: survey + "x,1,R_3,,test,1,", platform: "Qualtrics", want: want, note: `f.csv:6 "x, 1,`},
		{name: "no responses", text: surveyHeader + surveyTexts + surveyIDs, refusal: "has no rows of answers"},
		{
			name:    "one row, which is any other sheet",
			text:    surveyHeader + surveyRows,
			options: listed,
			want:    []string{"Q1/" + celltext.Digest("so", 4) + "|||so|", "Q1/" + celltext.Digest("", 4) + "||||"},
		},
	})
	uninvited := strings.NewReplacer("a@b.c", "", "b@b.c", "")
	for text, want := range map[string][2]string{
		survey:                    {"a@b.c", ""},
		uninvited.Replace(survey): {"", "Ann"},
		strings.Replace(uninvited.Replace(survey), "Your name", "Who was it?", 1): {"", ""},
	} {
		b := Must(Open(file(t, text), Options{}))(t)
		id, name := b.Identify(&b.Answers[0])
		Equal(t, "student", [2]string{id, name}, want)
	}
}

func TestMoodlesRandomQuestions(t *testing.T) {
	const noTexts = "Email,Response 1,Right answer 1,Response 2,Right answer 2\n"
	so, thus := "q"+celltext.Digest("\nSo.", 5), "q"+celltext.Digest("\nThus.", 5)
	checkReadings(t, []reading{
		{
			name:     "told apart by their right answers",
			text:     noTexts + "A,a,So.,b,Hence.\nB,c,Thus.,d,Hence.\nC,-,-,-,-",
			platform: "Moodle",
			want: []string{
				so + "/A||So.|a|", "2/A||Hence.|b|", thus + "/B||Thus.|c|", "2/B||Hence.|d|", "/C||||", "2/C||Hence.||",
			},
			note: `The right answer to "Response 1" differs`,
		},
		{
			name:     "an essay among them",
			text:     "Email,Response 1,Right answer 1\nA,a,So.\nB,b,-",
			platform: "Moodle",
			want:     []string{so + "/A||So.|a|", "1/B|||b|"},
		},
		{
			name:      "shuffled, with a sheet of questions",
			text:      noTexts + "A,a,So.,b,Thus.\nB,c,Thus.,d,So.",
			questions: "question_id,question,reference\n1,Why?,So.\n2,How?,Thus.",
			platform:  "Moodle",
			want:      []string{"1/A|Why?|So.|a|", "2/A|How?|Thus.|b|", "2/B|How?|Thus.|c|", "1/B|Why?|So.|d|"},
		},
		{
			name:     "references that a teacher typed in",
			text:     "Email,Response 1,Right answer 1\nA,a,So.\nB,b,Thus.\nC,c,",
			platform: "Moodle",
			want:     []string{"1/A||So.+Thus.|a|", "1/B||So.+Thus.|b|", "1/C||So.+Thus.|c|"},
			note:     "references of one question",
		},
		{
			name:    "one right answer twice in an attempt",
			text:    noTexts + "A,a,So.,b,So.\nB,c,Thus.,d,Hence.",
			refusal: "export the report again with the questions' texts",
		},
		{
			name:     "a student with no attempt",
			text:     "Email,Question 1,Response 1\nA,Why?,a\nB,How?,b\nC,-,-",
			platform: "Moodle",
			want:     []string{"Why?/A|Why?||a|", "How?/B|How?||b|", "/C||||"},
		},
	})
}

func TestAnAttemptIsOutOfItsOwnQuestions(t *testing.T) {
	for text, want := range map[string]float64{
		"Email,Question 1,Response 1,Question 2,Response 2\nA,Why?,a,Who?,b\nB,How?,c,Who?,d\nC,-,-,-,-": 4,
		"Username,Q #,Q Text,Answer\na,1,Why?,x\na,2,Who?,y\nb,1,How?,x\nb,2,Who?,y":                     4,
		"student,question,answer\nA,Why?,x\nA,Who?,y\nB,How?,x":                                          6,
	} {
		Equal(t, text, Must(Open(file(t, text), Options{}))(t).OutOf(func(*Question) float64 { return 2 }), want)
	}
}

func TestListsOfLabels(t *testing.T) {
	line := func(id, label string) string {
		return `{"id":` + id + `,"question":"Q","text":"a","label":` + label + "}\n"
	}
	want := []string{"1|Q||a|correct", "2|Q||a|incorrect", "3|Q||a|"}
	checkReadings(t, []reading{
		{name: "doccano", text: line("1", `["correct"]`) + line("2", `["incorrect"]`) + line("3", "[]"), want: want},
		{name: "pandas", text: "id,question,text,label\n1,Q,a,['correct']\n2,Q,a,['incorrect']\n3,Q,a,[]", want: want},
		{name: "scores", text: line("1", "[2]"), want: []string{"1|Q||a|2|0-2"}},
		{
			name:    "several",
			text:    line("1", `["correct"]`) + line("2", `["correct","incorrect"]`),
			refusal: "f.csv:2: the answer has several labels",
		},
	})
}

func TestIDsTellRepeatedNamesApart(t *testing.T) {
	const item, items = ",ItemID,ItemType,Why?,EarnedPoints,Status", "\nA,7,essay,a,,,8,essay,b,,"
	const ids = `x,x,"{""ImportId"":""QID1_TEXT""}","{""ImportId"":""QID2_TEXT""}"`
	const header, texts, row = "StartDate,ResponseId,Q1,Q1", "\nStart Date,Response ID,Why?,How?\n", "\nx,R,a,b"
	checkReadings(t, []reading{
		{
			name: "one text", text: "Name" + item + item + items, platform: "Canvas New Quizzes",
			want: []string{"7/A|Why?||a|", "8/A|Why?||b|"},
		},
		{
			name: "no text", text: "Name" + strings.ReplaceAll(item+item, "Why?", "") + items, platform: "Canvas New Quizzes",
			want: []string{"7/A|||a|", "8/A|||b|"},
		},
		{
			name: "a survey", text: header + texts + ids + row, platform: "Qualtrics",
			want: []string{"QID1_TEXT/R|Why?||a|", "QID2_TEXT/R|How?||b|"},
		},
		{name: "with no ids", text: header + texts + row, refusal: "give each a name of its own"},
		{name: "with one column of grades", text: header + ",Q1 score" + texts + ids + row, refusal: "whose grades"},
	})
}

func TestAnAnnotatorIsNoStudent(t *testing.T) {
	b := Must(Open(file(t, "doc_id,text,label,username\n1,a,correct,admin\n2,b,incorrect,admin"), Options{}))(t)
	Equal(t, "id and student", [2]string{b.Answers[1].ID, b.Answers[1].Student}, [2]string{"2", ""})
}

package answersheet

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/internal/rng"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func file(t *testing.T, text string) string {
	return Write(t, filepath.Join(t.TempDir(), "f.csv"), text)
}

// understood has a line for each answer: its id, question, references, text, grade and any scale.
//
// It also checks that the columns that were used give the same reading.
func understood(path string, o Options) ([]string, error) {
	b, err := Open(path, o)
	if err != nil {
		return nil, err
	}
	lines, err := linesOf(b)
	if err != nil {
		return nil, err
	}
	o.Columns = b.Columns()
	again, err := Open(path, o)
	if err != nil {
		return nil, fmt.Errorf("with the columns %q: %w", o.Columns, err)
	}
	sameStudent := func(x, y Answer) bool { return x.Student == y.Student }
	other, _ := linesOf(again)
	if !slices.Equal(other, lines) || !slices.EqualFunc(again.Answers, b.Answers, sameStudent) {
		return nil, fmt.Errorf("the columns %q give %q, or other students, and not %q", o.Columns, other, lines)
	}
	return lines, nil
}

func linesOf(b *Book) (lines []string, err error) {
	if _, err := b.Interpret(); err != nil {
		return nil, err
	}
	for _, a := range b.Answers {
		q := a.Question
		fields := []string{a.ID, q.Text, strings.Join(q.References, "+"), a.Text, a.Grade}
		if q.Scale != nil {
			fields = append(fields, q.Scale.String())
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	return lines, nil
}

func TestEveryFormatReadsTheSame(t *testing.T) {
	want := []string{"007|Why?|Because.|a\nb|correct", "8|Why?|Because.|=1+1|contradictory"}
	for _, path := range []string{
		Path("formats", "answers.xlsx"), Path("formats", "answers.xlsx#answers"), Path("formats", "answers.parquet"),
		file(t, "id,question_id,question,reference,answer,label\n"+
			"007,1.10,Why?,Because.,\"a\nb\",correct\n8,1.10,,,'=1+1,contradictory"),
		file(t, "\ufeffQuiz 1\r\n\r\nStudent Answer ; ID;QuestionText;Model answer;Grade;Score\r\n"+
			"\"a\r\nb\";007;Why?;Because.; Correct ;\r\n;;;;\r\n=1+1;8; Why?;Because.;CONTRADICTORY;\r\n"),
		file(t, `{"id":"007","question":"Why?","references":["Because."],"answer":"a\nb","label":"correct"}`+"\n"+
			`{"id":8,"question":"Why?","answer":"=1+1","label":"contradictory"}`),
	} {
		Equal(t, path, Must(understood(path, Options{}))(t), want)
	}
	Equal(t, "id", Must(Open(Path("formats", "answers.xlsx"), Options{}))(t).Questions[0].ID, "1.10")
}

func TestLayouts(t *testing.T) {
	questions := file(t, "id,question,reference,max_score\nQ1,Why?,Because.,2\nQ1,Why?,For that.,\nQ2,How?,Thus.,4")
	for _, c := range []struct {
		name, text string
		options    Options
		want       []string
	}{
		{
			name: "Moodle",
			text: "Surname,First name,Email address,Grade/2.00,Question 1,Response 1,Right answer 1\n" +
				"A,B,a@x,1,Why?,so,Because.\nC,D,c@x,0,Why?,-,Because.",
			want: []string{"1/a@x|Why?|Because.|so|", "1/c@x|Why?|Because.||"},
		},
		{
			name: "Moodle, shuffled",
			text: "Surname,Question 1,Response 1,Question 2,Response 2\nA,Why?,so,How?,thus\nB,How?,no,Why?,yes",
			want: []string{"Why?/A|Why?||so|", "How?/A|How?||thus|", "How?/B|How?||no|", "Why?/B|Why?||yes|"},
		},
		{
			name: "Canvas",
			text: "name,id,submitted,101: Why?,2.0,102: How?,4.0,n correct,score\nA,11,x,so,1.5,thus,0.0,1,1.5",
			want: []string{"101/11|Why?||so|1.5|0-2 by 0.5", "102/11|How?||thus||0-4"},
		},
		{
			name:    "Canvas and questions",
			text:    "name,id,101: Why?,2.0\nA,11,so,1",
			options: Options{Questions: questions},
			want:    []string{"Q1/11|Why?|Because.+For that.|so|1|0-2"},
		},
		{
			name: "Forms",
			text: "Timestamp,Username,Total score,Why?,Why? [Score],Why? [Feedback],Name,Name [Score]\n" +
				"x,a,1 / 2,so,1.00 / 2,,A,-- / 0\nx,a,0,no,-- / 2,,A,-- / 0",
			want: []string{"Why?/a|Why?||so|1|0-2", "Why?/a#2|Why?||no||0-2"},
		},
		{
			name: "a name like a second attempt's",
			text: "student,Q1\nA#2,so\nA,no\nA,yes",
			want: []string{"Q1/A#2|||so|", "Q1/A|||no|", "Q1/A#3|||yes|"},
		},
		{
			name:    "plain wide",
			text:    "student;Q1;Q1 points;How?;Remark\nA;so;1,5;thus;late",
			options: Options{Questions: questions},
			want:    []string{"Q1/A|Why?|Because.+For that.|so|1.5|0-2 by 0.5", "Q2/A|How?|Thus.|thus||0-4"},
		},
		{
			name: "mapped",
			text: "Frage,Antwort,Note,answer\nQ2,so,gut,x\nHow?,mean,Gut ,x\nQ2,no,schlecht,x",
			options: Options{
				Questions: questions,
				Columns: map[string][]string{
					"question": {"Frage"}, "answer": {"antwort"}, "grade": {"Note"}, "student": {"answer"},
				},
			},
			want: []string{"Q2/x|How?|Thus.|so|Gut", "Q2/x#2|How?|Thus.|mean|Gut", "Q2/x#3|How?|Thus.|no|schlecht"},
		},
		{
			name:    "coarser",
			text:    "id,question,answer,label\n1,Q,a,Non-domain\n2,Q,b,contradictory",
			options: Options{Scheme: scheme.Spec{Name: scheme.TwoWay}},
			want:    []string{"1|Q||a|incorrect", "2|Q||b|incorrect"},
		},
		{
			name: "numbers",
			text: "id,question,answer,score\n1,Q,a,２\n2,Q,b,5E-01\n3,Q,c,n/a",
			want: []string{"1|Q||a|2|0-2 by 0.5", "2|Q||b|0.5|0-2 by 0.5", "3|Q||c||0-2 by 0.5"},
		},
		{
			name:    "signs",
			text:    "id,question,answer,label\n1,Q,a,+\n2,Q,b,-",
			options: Options{Scheme: scheme.Spec{Classes: []string{"+", "-"}}},
			want:    []string{"1|Q||a|+", "2|Q||b|-"},
		},
		{
			name: "spaces",
			text: "Surname,Question 1,Response 1\nA,Why so?,a\nB,Why\u00a0so?,b",
			want: []string{"1/A|Why so?||a|", "1/B|Why so?||b|"},
		},
		{
			name:    "letters",
			text:    "id,question,answer,label\n1,Q,a,A-\n2,Q,b,a",
			options: Options{Scheme: scheme.Spec{Classes: []string{"A", "A-"}}},
			want:    []string{"1|Q||a|A-", "2|Q||b|A"},
		},
	} {
		Equal(t, c.name, Must(understood(file(t, c.text), c.options))(t), c.want)
	}
}

func TestIdsDoNotDependOnTheOrderOfTheRows(t *testing.T) {
	random := rng.New(1)
	var lines []string
	for i := range 200 {
		lines = append(lines, fmt.Sprintf("What is %d and why?,answer %d", i%7, random.IntN(30)))
	}
	read := func() []string {
		random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		path := file(t, "question,answer\n"+strings.Join(lines, "\n"))
		answers := Must(understood(path, Options{}))(t)
		slices.Sort(answers)
		return answers
	}
	first := read()
	Equal(t, "answers", read(), first)
	Equal(t, "distinct", len(slices.Compact(first)), len(lines))
}

func TestGradesJoinByIdOrByContent(t *testing.T) {
	const header = "answer_id,question,answer,grade\n"
	answers := file(t, header+"007,Q,a,\n008,Q,b,\n009,Q,c,correct")
	graded := file(t, header+"007,Q,a,incorrect\n8,Q,b,correct\n10,Q,d,correct\n009,Q,c,")
	got := Must(understood(answers, Options{Graded: []string{graded}}))(t)
	Equal(t, "answers", got, []string{"007|Q||a|incorrect", "008|Q||b|correct", "009|Q||c|correct", "10|Q||d|correct"})
	for row, want := range map[string]string{
		"009,Q,c,incorrect": `f.csv:4 it has "correct"`,
		"007,Q,z,correct":   "has another question or text",
	} {
		Fails(t, Err(understood(answers, Options{Graded: []string{file(t, header+row)}})), "f.csv:2", want)
	}
}

func TestFaultsNameTheFileAndTheRow(t *testing.T) {
	const start = "id,question_id,question,answer,grade,max_score\n"
	for _, c := range []struct{ text, want string }{
		{
			start + "1,q,Why?,a,correct\n2,q,Why?,b,correct\n3,q,Why?,c,corect",
			`f.csv:4: the label "corect" is none of correct, incorrect`,
		},
		{start + "1,q,Why?,a,2,2\n2,q,Why?,b,2.5,2", "f.csv:3: the score 2.5 is off question q's scale, 0-2"},
		{start + "1,q,Why?,a,2\n2,q,Why?,b,1\n3,q,Why?,c,two", `f.csv:4: the score "two" is not a number`},
		{start + "1,q,Why?,a,2\n2,q,Why?,b,1\n3,q,Why?,c,1e308", `f.csv:4: the score "1e308" is not a number`},
		{start + "1,q,Why?,a,2,2\n2,q,Why?,b,2,3", "f.csv:3: question q has the scale 0-3, but in"},
		{start + "1,q,Why?,a\n2,q,How?,b", `f.csv:3: question q has the text "How?", but in`},
		{start + "1,q,Why?,a\n1,q,Why?,b", `f.csv:3: the id "1" is also in`},
		{start + "1,q,Why?,a\n2,,,b", "f.csv:3: the row names no question"},
		{start + "1,q,Why?,a\n" + start, "f.csv:3: the header is there a second time"},
		{start + "1,q,Why?,a,1\nTotal,,,,1", "f.csv:3: the last row looks like a total"},
		{start + "1,q,Why?," + strings.Repeat("x", MaxText+1), "f.csv:2: an answer has"},
		{
			"Frage,Antwort\nWhy?,Q1",
			`--column answers=NAME for each question; its columns seem to be "Frage" "Antwort"`,
		},
		{start + "1,q,Why?,a,+\n2,q,Why?,b,-", `f.csv:2: every grade is "+"`},
		{"name,answer\nA,b\nA,c", "no column is named question"},
		{"Timestamp,Why?,Why?\nx,a,b", "two columns are named Why?"},
	} {
		Fails(t, Err(understood(file(t, c.text), Options{})), c.want)
	}
}

package answersheet

import (
	"path/filepath"
	"slices"
	"testing"

	"runexp/internal/lists"
	"runexp/internal/scheme"
	. "runexp/internal/testenv"
)

func FuzzOpen(f *testing.F) {
	for _, text := range []string{
		"id,question_id,question,reference,answer,label\n1,q,Why?,\"[\"\"So.\"\"]\",a,correct\n2,q,,,b,Contradictory",
		"question,answer,score,min_score,max_score,split\nWhy?,a,1.5,0,2,train\nWhy?,a,1 / 2,,,test\nHow?,b,n/a,,4,",
		"id;question;answer;grade\n1;Q;a;gut\n1;Q;b;schlecht\n1;Q;;",
		"Surname,Question 1,Response 1,Right answer 1\nA,Why?,so,Because.\nB,How?,-,Thus.\nC,,-,",
		"name,id,101: Why?,2.0,102: How?,4.0,score\nA,11,so,1.5,thus,0.0,1.5",
		"Timestamp,Username,Why?,Why? [Score],Why? [Feedback]\nx,a,so,1.00 / 2,\nx,a,no,-- / 2,",
		"Username,Q #,Q Type,Q Text,Answer,Score,Out Of\na,1,WR,Why?,<p>so</p>,1,2\na,2,MC,Which?,x,1,1",
		"Name,Note/10,Frage 1,Antwort 1,Richtige Antwort 1\nA,1,Why?,so,Because.",
		"ID,Start time,Why?,Points - Why?,Feedback - Why?\n1,x,so,1,",
		"student,question,reference,answer\nA,Why?,So.,a\nA,Why?,Thus.,b",
		"student,answer,grade\nA,so,-1\nB,no,-1\nC,yes,-1",
		"student,Q1,Q1 points\nA#2,so,1\nA,no,0\nA,yes,1",
		"ID,ItemID,ItemType,Why?,EarnedPoints,Status\n1,7,essay,so,0,Graded\nEnd",
		",Q1-answer,Q1-score\nP1,so,[1]",
		survey,
		"question,answer,score\nQ,a,-1e308\nQ,b,1e308",
	} {
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), "f.csv")
	f.Fuzz(func(t *testing.T, text string) {
		b, err := Open(Write(t, path, text), Options{})
		if err != nil {
			Fails(t, err, path)
			return
		}
		checkAnswers(t, b)
		labels, err := b.Interpret()
		if err != nil {
			Fails(t, err, path)
			return
		}
		checkGrades(t, b, labels)
	})
}

func checkAnswers(t *testing.T, b *Book) {
	if b.Platform != "D2L" { // whose multiple-choice rows are left out
		Equal(t, "answers", len(b.Answers), len(b.rows)*len(b.Slots))
	}
	Equal(t, "distinct answer ids", haveDistinctIDs(b.Answers), true)
	questionIDs := lists.Distinct(b.Questions, func(q *Question) string { return q.ID })
	Equal(t, "distinct question ids", len(questionIDs), len(b.Questions))
	for _, a := range b.Answers {
		if a.Text != "" && !slices.Contains(b.Questions, a.Question) {
			t.Errorf("answer %s has an unknown question", a.ID)
		}
		if len(a.Text) > MaxText || len(a.Question.Text) > MaxText || len(a.Question.References) > maxReferences {
			t.Errorf("answer %s is over a limit", a.ID)
		}
	}
}

// checkGrades tests that each grade is one of the classes, or a number that rounds to a step of its scale.
func checkGrades(t *testing.T, b *Book, classes []string) {
	if len(classes) == 1 || len(classes) > scheme.MaxClasses {
		t.Errorf("%d classes", len(classes))
	}
	for _, a := range b.Graded() {
		if classes != nil {
			Equal(t, "is a class", slices.Contains(classes, a.Grade), true)
			continue
		}
		score, ok := scheme.Number(a.Grade)
		if !ok {
			t.Fatalf("the score %q is not a number", a.Grade)
		}
		steps := scheme.StepsOf([]scheme.Scale{*a.Question.Scale})
		Equal(t, "is a step", slices.Contains(steps, a.Question.Scale.Label(score)), true)
	}
}

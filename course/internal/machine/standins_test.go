package machine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/grader"
	"runexp/internal/answersheet"
	. "runexp/internal/testenv"
	"runexp/models"
)

// An echo gives each answer its references as its grade.
type echo struct{ grader.Grader }

func (echo) Predict(_ context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	predictions := make([]grader.Prediction, len(answers))
	for i, a := range answers {
		predictions[i].Label = strings.Join(slices.Sorted(slices.Values(a.Question.References)), "")
	}
	return predictions, nil
}

func TestBestAnswersStandInForReferencesButNotForThemselves(t *testing.T) {
	const text = "id,question_id,score,max_score,answer\n" +
		"1,Q,3,3,a\n2,Q,3,3,b\n3,Q,2,3,c\n4,Q,,3,d\n5,R,2,2,e\n6,R,0,2,f\n"
	book := Must(answersheet.Open(Write(t, filepath.Join(t.TempDir(), "f.csv"), text), answersheet.Options{}))(t)
	o := Options{Source: models.Source{Name: Path("tiny-roberta")}}
	m := Must(Open(t.Context(), o, book, book.Graded(), t.Logf))(t)
	defer m.Close()
	m.inputs.allReferences = true
	m.inputs.referenceSeed = new(int64(1))
	var answers []grader.Answer
	for _, a := range book.Answers {
		answers = append(answers, grader.Answer{Text: a.Text, Question: &grader.Question{ID: a.Question.ID}})
	}
	var got []string
	for i, p := range Must(m.inputs.adapt(echo{}).Predict(t.Context(), answers))(t) {
		got = append(got, answers[i].Text+":"+p.Label)
	}
	Equal(t, "pairs", got, []string{"a:b", "b:a", "c:ab", "d:ab", "e:", "f:e"})

	// An audit's grade is not in hand, so its answer stands in for nothing.
	Fails(t, Err(Open(t.Context(), o, book, book.Graded()[:3], t.Logf)), "question R has no reference")
}

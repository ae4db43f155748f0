package llm

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"runexp/grader"
	"runexp/internal/chat"
	. "runexp/internal/testenv"
)

// A setup is what a test makes a grader from, and the notes that it got.
type setup struct {
	spec    grader.Spec
	options *Options
	replies string
	notes   strings.Builder
}

func newSetup(t testing.TB, server chat.Options, labels []string) *setup {
	options := Kind().Options().(*Options)
	options.Options = server
	return &setup{spec: grader.Spec{Labels: labels, Options: options}, options: options, replies: t.TempDir()}
}

func (s *setup) fit(t testing.TB, sample ...grader.Graded) grader.Grader {
	t.Helper()
	l := Must(Kind().New(s.spec))(t)
	note := func(format string, args ...any) { fmt.Fprintf(&s.notes, format+"\n", args...) }
	Check(t, l.(grader.Opener).Open(t.Context(), grader.Resources{Replies: s.replies, Note: note}))
	return Must(l.Fit(t.Context(), grader.Sample{Answers: sample}))(t)
}

func question(id string) *grader.Question {
	return &grader.Question{ID: id, Text: "Why is the " + id + " off?", References: []string{"There is a gap."}}
}

func answersTo(q *grader.Question, texts ...string) (answers []grader.Answer) {
	for _, text := range texts {
		answers = append(answers, grader.Answer{ID: q.ID + ":" + text, Text: text, Question: q})
	}
	return answers
}

func graded(q *grader.Question, text, label string) grader.Graded {
	return grader.Graded{Answer: answersTo(q, text)[0], Label: label}
}

func near(t *testing.T, got, want []float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
}

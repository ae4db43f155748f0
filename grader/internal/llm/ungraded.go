package llm

import (
	"fmt"
	"slices"
	"strings"

	"runexp/grader"
	"runexp/internal/chat"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file decides what becomes of the answers that the model did not grade.

const (
	// enoughToGiveUp is the number of answers from which a model that grades none of them is an error.
	enoughToGiveUp = 10
	// tolerated is the share of a set that may get failing grades because the model gave no reply.
	tolerated = 0.01
)

// unanswered reports whether the model never came to reply, so that a failing grade would say nothing of it.
func (x *exchange) unanswered() bool {
	text := x.lastReply.Text
	stillThinking := strings.LastIndex(text, "<think>") > strings.LastIndex(text, "</think>")
	return x.lastReply.Empty() || x.lastReply.Cut && stillThinking
}

// unfinished also holds for a reply that was cut short, which may be thinking with no tags.
func (x *exchange) unfinished() bool { return x.unanswered() || x.lastReply.Cut }

// giveUp gives the lowest grade to the answers that the model left without one, and says so. It fails if the scores
// would then measure the server or its settings, and not the model. One such answer never fails a set.
func (m *model) giveUp(ungraded []*exchange, total int) error {
	if len(ungraded) == 0 {
		return nil
	}
	unfinished := lists.Filter(ungraded, (*exchange).unfinished)
	unanswered := lists.Filter(ungraded, (*exchange).unanswered)
	switch {
	case len(unfinished) > max(1, total/2):
		return fmt.Errorf("%s; %s", m.problem(unfinished, total), m.advice(unfinished))
	case len(unanswered) > max(1, int(tolerated*float64(total))) && !m.spec.MissingAsWrong:
		return fmt.Errorf("%s; %s; to count such answers as wrong, set data.missing_as_wrong = true",
			m.problem(unanswered, total), m.advice(unanswered))
	case len(ungraded) == total && total >= enoughToGiveUp:
		return fmt.Errorf("%s; %s", m.problem(ungraded, total), m.advice(ungraded))
	}
	outcome := "get a failing grade"
	if m.spec.MissingAsWrong {
		outcome = "count as wrong"
	}
	m.resources.Note("%s; they %s", m.problem(ungraded, total), outcome)
	for _, x := range ungraded {
		x.prediction.Grade = x.outcomes.failing()
		x.prediction.Usage.Ungraded++
	}
	return nil
}

func (m *model) problem(ungraded []*exchange, total int) string {
	x := typical(ungraded)
	return fmt.Sprintf("%s gave no grade to %d of %d answers, such as %s, where %s",
		m.options.Model, len(ungraded), total, x.answer.ID, causeOf(x.lastReply))
}

// typical returns the first exchange whose cause is the commonest.
func typical(exchanges []*exchange) *exchange {
	type cause struct {
		refusal    chat.Refusal
		cut, empty bool
	}
	of := func(x *exchange) cause { return cause{x.lastReply.Refusal, x.lastReply.Cut, x.lastReply.Empty()} }
	counts := map[cause]int{}
	for _, x := range exchanges {
		counts[of(x)]++
	}
	return slices.MaxFunc(exchanges, func(a, b *exchange) int { return counts[of(a)] - counts[of(b)] })
}

func causeOf(reply chat.Reply) string {
	switch {
	case reply.Refusal != "":
		return string(reply.Refusal)
	case reply.Cut:
		return "the reply reached the limit on its tokens"
	case reply.Empty():
		return "the reply was empty"
	}
	return fmt.Sprintf("the reply was %.80q", reply.Text)
}

func (m *model) advice(ungraded []*exchange) string {
	switch reply := typical(ungraded).lastReply; {
	case reply.Refusal == chat.Filtered:
		return "relax the filter, or lower llm.examples if it blocks an example"
	case reply.Refusal == chat.TooLong:
		return "give the server a longer context (in Ollama, num_ctx), or lower llm.examples or llm.max_chars"
	case reply.Cut && m.options.LimitsTokens():
		return "raise the limit on tokens in llm.extra"
	case reply.Cut:
		return "raise llm.max_tokens, to thousands for a model that reasons first"
	case reply.Empty():
		return "see the server's log, and run this again"
	}
	return "change llm.prompt"
}

// failing is the grade of an answer that the model did not grade. All labels are equally likely, and the label is the
// lowest, so that a student gains nothing by derailing the model.
func (o outcomes) failing() grader.Grade {
	even := 1 / float64(len(o.labels))
	g := o.grade(slices.Repeat([]float64{even}, len(o.labels)))
	g.Confidence = even
	if o.scale == nil {
		g.Label = o.labels[failingClass(o.labels)]
		return g
	}
	g.Label = o.labels[0]
	g.Score = o.scale.Min
	return g
}

// failingClass returns the last class that is known to mean incorrect, or else the last class.
func failingClass(labels []string) int {
	for i, label := range slices.Backward(labels) {
		if scheme.ThreeWayOf(label) == "incorrect" {
			return i
		}
	}
	return len(labels) - 1
}

package llm

import (
	"context"

	"runexp/grader"
	"runexp/grader/internal/grades"
	"runexp/internal/chat"
	"runexp/internal/lists"
)

// A model is a learner with its examples.
type model struct {
	*learner
	examples []example
}

// An exchange is the chat about one answer, and what has come of it.
type exchange struct {
	answer     grader.Answer
	outcomes   outcomes
	messages   []chat.Message
	lastReply  chat.Reply
	prediction grader.Prediction
}

func (x *exchange) ungraded() bool { return x.prediction.Label == "" }

// needsReminder is false after a refusal, since the longer chat would be refused too.
func (x *exchange) needsReminder() bool { return x.ungraded() && x.lastReply.Refusal == "" }

func (m *model) Close() error { return nil }

func (m *model) Predict(ctx context.Context, answers []grader.Answer) ([]grader.Prediction, error) {
	defer m.noteSpent(m.client.Spent())
	exchanges := make([]*exchange, len(answers))
	for i, a := range answers {
		exchanges[i] = &exchange{
			answer:   a,
			outcomes: outcomesOf(a.Question, m.spec.Labels),
			messages: m.messages(a, nearest(m.examples, a, m.options.Examples)),
		}
		_, exchanges[i].prediction.Truncated = m.clip(a.Text)
	}
	open := exchanges
	for range 1 + m.options.Reminders {
		if err := m.ask(ctx, open); err != nil {
			return nil, err
		}
		open = lists.Filter(open, (*exchange).needsReminder)
	}
	if err := m.giveUp(lists.Filter(exchanges, (*exchange).ungraded), len(answers)); err != nil {
		return nil, err
	}
	predictions := make([]grader.Prediction, len(answers))
	for i, x := range exchanges {
		predictions[i] = x.prediction
	}
	return predictions, nil
}

// ask takes each exchange one turn further.
func (m *model) ask(ctx context.Context, exchanges []*exchange) error {
	// No request has the run's seed, so runs with the same examples share their replies.
	requests := make([]chat.Request, len(exchanges))
	for i, x := range exchanges {
		requests[i] = chat.Request{Messages: x.messages, MaxTokens: m.options.MaxTokens, Alternatives: m.options.Logprobs}
	}
	replies, err := m.client.Complete(ctx, requests, func(done, total int) {
		if m.resources.Progress != nil {
			m.resources.Progress("asking "+m.options.Model, done, total)
		}
	})
	if err != nil {
		return err
	}
	for i, x := range exchanges {
		x.take(replies[i])
		if x.needsReminder() {
			x.messages = m.remind(x.messages, x.lastReply.Text, x.answer)
		}
	}
	return nil
}

// take counts a reply, and takes its grade if it has one.
func (x *exchange) take(reply chat.Reply) {
	x.lastReply = reply
	usage := &x.prediction.Usage
	usage.Add(grader.Usage{Replies: 1, Tokens: reply.Tokens})
	stated, ok := x.outcomes.find(reply.Text, reply.Cut)
	if !ok {
		usage.Unreadable++
		return
	}
	if p := x.outcomes.probabilities(reply.Reply, stated); p != nil {
		x.prediction.Grade = x.outcomes.grade(p)
		return
	}
	usage.WithoutLogprobs++
	p := make([]float64, len(x.outcomes.labels))
	p[stated.index] = 1
	x.prediction.Grade = x.outcomes.grade(p)
	x.prediction.Score = stated.score
}

// noteSpent tells the user what the server has been asked since an earlier count.
func (m *model) noteSpent(before grader.Usage) {
	now := m.client.Spent()
	if now.Replies > before.Replies {
		m.resources.Note("%s: %d new replies, for %d prompt tokens and %d completion tokens", m.options.Model,
			now.Replies-before.Replies, now.Prompt-before.Prompt, now.Completion-before.Completion)
	}
}

func (o outcomes) grade(p []float64) grader.Grade {
	if o.scale != nil {
		return grades.OfSteps(*o.scale, p)
	}
	return grades.OfClasses(o.labels, p)
}

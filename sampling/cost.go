package sampling

import (
	"slices"
	"strings"
	"time"

	"runexp/data"
	"runexp/internal/lists"
)

// Costs are the times that a person needs to take in a new question, and to grade one answer.
type Costs struct{ Question, Answer time.Duration }

// Of returns the time for some labels on some distinct questions.
func (c Costs) Of(questions, labels int) time.Duration {
	return time.Duration(questions)*c.Question + time.Duration(labels)*c.Answer
}

// FormatTime writes "20m" where Duration.String writes "20m0s".
func FormatTime(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// An Allowance is a time to spend on grading.
type Allowance struct {
	Costs
	Time time.Duration
	// Graded are the answers that have been paid for out of that time. Their questions cost nothing more.
	Graded []data.Answer
}

// After returns the allowance once some more answers have been graded.
func (a Allowance) After(more []data.Answer) Allowance {
	a.Graded = slices.Concat(a.Graded, more)
	return a
}

// Left returns the time that is not spent. It is negative if the graded answers took more than there was.
func (a Allowance) Left() time.Duration { return a.Time - a.Of(len(a.known()), len(a.Graded)) }

// Affordable returns the candidates that could each be graded next.
func (a Allowance) Affordable(candidates []data.Answer) []data.Answer {
	left, known := a.Left(), a.known()
	return lists.Filter(candidates, func(c data.Answer) bool { return a.price(c, known) <= left })
}

// Prefix returns the answers up to the first for which there is no time.
func (a Allowance) Prefix(answers []data.Answer) []data.Answer {
	left, known := a.Left(), a.known()
	for i, answer := range answers {
		left -= a.price(answer, known)
		if left < 0 {
			return answers[:i]
		}
		known[answer.Question] = true
	}
	return answers
}

// known returns the questions that have been taken in.
func (a Allowance) known() map[string]bool {
	questions := map[string]bool{}
	for _, answer := range a.Graded {
		questions[answer.Question] = true
	}
	return questions
}

func (a Allowance) price(answer data.Answer, known map[string]bool) time.Duration {
	if known[answer.Question] {
		return a.Answer
	}
	return a.Question + a.Answer
}

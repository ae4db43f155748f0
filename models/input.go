package models

import (
	"fmt"
	"slices"
	"strings"
)

// MinTokens is the lowest limit on an example's length.
const MinTokens = 8

// An Example is a model's input.
type Example struct {
	Tokens    []int32
	Target    float32 // the output that stands for the answer's grade, or what Aim gives
	Truncated bool
	// Imitates says that the answer has a label of the prompt, such as "Question:".
	Imitates bool `json:",omitempty"`
	// Others have the same answer with the question's other references. A training reads one
	// form an epoch, in turn, and a prediction is the mean of all their logits.
	Others []Example `json:",omitempty"`
	// Shared counts the first tokens, if a decoder can read them once for all the answers to the question.
	Shared int `json:",omitempty"`

	second int // tokens at the end that are in segment 1
}

// Encode makes the example for an answer. Its label is "" if it has none, or has a score.
func (c *Checkpoint) Encode(t Template, texts Texts, label string) (Example, error) {
	target := 0
	if label != "" {
		target = slices.Index(c.Labels, label)
		if target < 0 {
			return Example{}, fmt.Errorf("the model has no class for the label %q", label)
		}
	}
	e := c.encode(t, texts)
	e.Target = float32(target)
	return e, nil
}

// encode makes an example with no target.
func (c *Checkpoint) encode(t Template, texts Texts) Example {
	if c.Writes() {
		return c.encodePrompt(t, texts)
	}
	premiseSpans := fill(t.Premise, t.Separator, texts)
	hypothesisSpans := fill(t.Hypothesis, t.Separator, texts)
	premise := c.tokenize(premiseSpans)
	hypothesis := c.tokenize(hypothesisSpans)
	start := c.tokenizer.Start
	between := c.tokenizer.Between
	end := c.tokenizer.End
	room := min(t.MaxTokens, c.config.maxTokens) - len(start) - len(between) - len(end)

	e := Example{Truncated: len(premise)+len(hypothesis) > room}
	if e.Truncated {
		bySpan := slices.Concat(c.split(premise, premiseSpans), c.split(hypothesis, hypothesisSpans))
		truncate(bySpan, slices.Concat(premiseSpans, hypothesisSpans), room)
		premise = slices.Concat(bySpan[:len(premiseSpans)]...)
		hypothesis = slices.Concat(bySpan[len(premiseSpans):]...)
	}
	e.Tokens = slices.Concat(start, premise, between, hypothesis, end)
	if c.readsSegments() {
		e.second = len(hypothesis) + len(end)
	}
	return e
}

func (c *Checkpoint) tokenize(spans []span) []int32 {
	return c.tokenizer.Encode(strings.TrimSpace(textOf(spans)))
}

// WithReferences adds to an example's Others the same answer with each of some other references.
func (c *Checkpoint) WithReferences(e Example, t Template, texts Texts, references []string) Example {
	e.Others = slices.Clip(e.Others) // so that append leaves the caller's example alone
	if !t.Reads("reference") {
		return e
	}
	for _, reference := range references {
		texts.Reference = reference
		other := c.encode(t, texts)
		other.Target = e.Target
		e.Others = append(e.Others, other)
		e.Truncated = e.Truncated || other.Truncated
	}
	return e
}

// split divides the tokens of some spans among them. A span's tokens depend on the text before it,
// so its end is found by tokenizing everything up to there.
func (c *Checkpoint) split(tokens []int32, spans []span) [][]int32 {
	bySpan := make([][]int32, len(spans))
	from := 0
	for i := range spans {
		to := min(max(from, len(c.tokenize(spans[:i+1]))), len(tokens))
		bySpan[i] = tokens[from:to]
		from = to
	}
	return bySpan
}

// truncate cuts the start of the question, then the end of the answer, then the end of the reference, and only then
// the template's own text. The answer keeps a quarter of the room, so that a very long reference cannot push it out.
func truncate(bySpan [][]int32, spans []span, room int) {
	excess := len(slices.Concat(bySpan...)) - room
	for _, name := range []string{"question", "answer", "reference", ""} {
		for i, tokens := range bySpan {
			if spans[i].name != name {
				continue
			}
			spare := len(tokens)
			if name == "answer" {
				spare -= room / 4
			}
			cut := max(0, min(excess, spare))
			excess -= cut
			if name == "question" {
				bySpan[i] = tokens[cut:]
			} else {
				bySpan[i] = tokens[:len(tokens)-cut]
			}
		}
	}
}

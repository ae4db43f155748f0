package models

import (
	"fmt"
	"slices"
	"strings"
)

// MinTokens is the lowest limit on an example's length.
const MinTokens = 8

// Texts are what the model may read of one answer.
type Texts struct{ Question, Answer, Reference string }

// A Template arranges Texts as a premise and a hypothesis.
type Template struct {
	// Each lists "question", "answer" or "reference", to be joined by Separator.
	Premise    []string `json:"premise"`
	Hypothesis []string `json:"hypothesis"`
	Separator  string   `json:"separator"`
	MaxTokens  int      `json:"max_tokens"`
	// GradedReferences is the most answers to a question, graded as correct, that serve as further references.
	GradedReferences int `json:"graded_references,omitempty"`
}

// Reads reports whether the template has "question", "answer" or "reference".
func (t Template) Reads(part string) bool {
	return slices.Contains(t.Premise, part) || slices.Contains(t.Hypothesis, part)
}

// An Example is a model's input.
type Example struct {
	Tokens    []int32
	Target    float32 // the output that stands for the answer's grade, or what Aim gives
	Truncated bool
	// Others have the same answer with the question's other references. A training reads one
	// form an epoch, in turn, and a prediction is the mean of all their logits.
	Others []Example `json:",omitempty"`

	second int // tokens at the end that are in segment 1
}

// Encode makes the example for an answer. Its label is "" if it has none, or has a score.
func (c *Checkpoint) Encode(t Template, texts Texts, label string) (Example, error) {
	var e Example
	if label != "" {
		if e.Target = float32(slices.Index(c.Labels, label)); e.Target < 0 {
			return e, fmt.Errorf("the model has no class for the label %q", label)
		}
	}
	text := map[string]string{"question": texts.Question, "answer": texts.Answer, "reference": texts.Reference}
	// encode returns the tokens of the parts, joined.
	encode := func(parts []string) []int32 {
		var present []string
		for _, part := range parts {
			if s := strings.TrimSpace(text[part]); s != "" {
				present = append(present, s)
			}
		}
		return c.tokenizer.Encode(strings.Join(present, t.Separator))
	}
	k := c.tokenizer
	sides := [2][]int32{encode(t.Premise), encode(t.Hypothesis)}
	room := min(t.MaxTokens, c.config.maxTokens()) - len(k.Start) - len(k.Between) - len(k.End)
	if e.Truncated = len(sides[0])+len(sides[1]) > room; e.Truncated {
		tokens := map[string][]int32{}
		for side, parts := range [2][]string{t.Premise, t.Hypothesis} {
			from := 0
			for i, part := range parts {
				to := min(max(from, len(encode(parts[:i+1]))), len(sides[side]))
				tokens[part], from = sides[side][from:to], to
			}
		}
		truncate(tokens, room)
		for side, parts := range [2][]string{t.Premise, t.Hypothesis} {
			sides[side] = nil
			for _, part := range parts {
				sides[side] = append(sides[side], tokens[part]...)
			}
		}
	}
	e.Tokens = slices.Concat(k.Start, sides[0], k.Between, sides[1], k.End)
	if !c.config.fairseq && c.config.Segments > 1 {
		e.second = len(sides[1]) + len(k.End)
	}
	return e, nil
}

// WithReferences adds a form to an example for each of some other references to its question.
func (c *Checkpoint) WithReferences(e Example, t Template, texts Texts, references []string) Example {
	e.Others = slices.Clip(e.Others)
	for i := 0; i < len(references) && t.Reads("reference"); i++ {
		texts.Reference = references[i]
		other, _ := c.Encode(t, texts, "") // with no label there is no error
		other.Target = e.Target
		e.Others, e.Truncated = append(e.Others, other), e.Truncated || other.Truncated
	}
	return e
}

// truncate cuts the start of the question, then the end of the answer, then the
// end of the reference. The answer keeps a quarter of the room, so that a very
// long reference cannot push it out.
func truncate(tokens map[string][]int32, room int) {
	question, answer, reference := tokens["question"], tokens["answer"], tokens["reference"]
	excess := len(question) + len(answer) + len(reference) - room
	cut := func(most int) int {
		n := max(0, min(excess, most))
		excess -= n
		return n
	}
	tokens["question"] = question[cut(len(question)):]
	tokens["answer"] = answer[:len(answer)-cut(len(answer)-room/4)]
	tokens["reference"] = reference[:len(reference)-cut(len(reference))]
}

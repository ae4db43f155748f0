package models

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Texts are what the model may read of one answer.
type Texts struct{ Question, Answer, Reference string }

// A Template arranges Texts as a premise and a hypothesis or, for a model that writes text, as a prompt.
type Template struct {
	// Each lists parts, to be joined by Separator. A part is "question", "answer" or "reference", or literal text
	// with those names in braces, such as "Answer: {answer}". In that, {{ and }} stand for braces.
	Premise    []string `json:"premise"`
	Hypothesis []string `json:"hypothesis"`
	Separator  string   `json:"separator"`
	MaxTokens  int      `json:"max_tokens"`
	// GradedReferences is the most answers to a question, graded as correct, that serve as further references.
	GradedReferences int `json:"graded_references,omitempty"`
	// Prompt is one part. If it is set, it takes the place of the premise and the hypothesis.
	Prompt string `json:"prompt,omitempty"`
}

func (t Template) parts() []string {
	if t.Prompt != "" {
		return []string{t.Prompt}
	}
	return slices.Concat(t.Premise, t.Hypothesis)
}

// A span is a stretch of a premise or a hypothesis.
type span struct {
	name string // "question", "answer" or "reference"; "" for the template's own text
	text string
}

func isTextName(name string) bool {
	return name == "question" || name == "answer" || name == "reference"
}

var bracesPattern = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

// parsePart returns a part's spans, of which the named ones have no text yet.
func parsePart(part string) ([]span, error) {
	if isTextName(part) {
		return []span{{name: part}}, nil
	}
	var spans []span
	from := 0
	for _, at := range bracesPattern.FindAllStringIndex(part, -1) {
		spans = append(spans, span{text: part[from:at[0]]})
		from = at[1]
		braces := part[at[0]:at[1]]
		name := strings.Trim(braces, "{}")
		switch {
		case braces == "{{" || braces == "}}":
			spans = append(spans, span{text: braces[:1]})
		case isTextName(name):
			spans = append(spans, span{name: name})
		default:
			return nil, fmt.Errorf("%q has %s; write {question}, {answer} or {reference}, and {{ or }} for a brace",
				part, braces)
		}
	}
	// Without this rule, a misspelt name would pass for literal text.
	isSentence := strings.TrimRight(part, ".!?。") != part
	if !isSentence && !slices.ContainsFunc(spans, func(s span) bool { return s.name != "" }) {
		return nil, fmt.Errorf("%q must be one of question, answer, reference, or text that has one of them in braces, "+
			"or a sentence with its full stop", part)
	}
	return append(spans, span{text: part[from:]}), nil
}

// Check returns an error unless every part is well formed, and no text is read twice.
func (t Template) Check() error {
	for _, part := range t.parts() {
		if _, err := parsePart(part); err != nil {
			return err
		}
	}
	names := t.names()
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return errors.New("the input must hold no text twice")
	}
	return nil
}

// names returns those of the texts that the template reads.
func (t Template) names() (names []string) {
	for _, s := range fill(t.parts(), "", Texts{}) {
		if s.name != "" {
			names = append(names, s.name)
		}
	}
	return names
}

// Reads reports whether the template has "question", "answer" or "reference".
func (t Template) Reads(part string) bool { return slices.Contains(t.names(), part) }

func (t Template) hasLiteralText() bool {
	return slices.ContainsFunc(t.parts(), func(part string) bool { return !isTextName(part) })
}

// Words returns the premise and the hypothesis as a sentence can name them, such as "the question and answer".
func (t Template) Words() (premise, hypothesis string) {
	words := func(parts []string) string {
		if !t.hasLiteralText() {
			return "the " + strings.Join(parts, " and ")
		}
		written := slices.Clone(parts)
		for i, part := range parts {
			if isTextName(part) {
				written[i] = "{" + part + "}"
			}
		}
		return fmt.Sprintf("the text %q", strings.Join(written, t.Separator))
	}
	return words(t.Premise), words(t.Hypothesis)
}

// fill puts the texts in some parts, and a separator before each part but the first that is not blank. The texts
// are never parsed, so braces in them stay as they are.
func fill(parts []string, separator string, texts Texts) []span {
	byName := map[string]string{"question": texts.Question, "answer": texts.Answer, "reference": texts.Reference}
	var all []span
	for _, part := range parts {
		spans, _ := parsePart(part) // Check has the error
		for i, s := range spans {
			if s.name != "" {
				spans[i].text = strings.TrimSpace(byName[s.name])
			}
		}
		if textOf(spans) != "" && textOf(all) != "" {
			spans[0].text = separator + spans[0].text
		}
		all = append(all, spans...)
	}
	return all
}

func textOf(spans []span) string {
	var text strings.Builder
	for _, s := range spans {
		text.WriteString(s.text)
	}
	return text.String()
}

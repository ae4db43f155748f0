package wording

import (
	"regexp"
	"strings"
)

// This file has what a question and its references say about the numbers in its answers.

var (
	// asksForForm finds a question in which it counts how a number is written.
	asksForForm = regexp.MustCompile(`(?i)\b(frac[ct]i|frazion|bruch|breuk|d[eé][cz]imal|simpl|reduce|cancel|` +
		`lowest terms|factor\b|round|nearest|exact|precis|significant|sig\.? ?fig|s\.?f\b|d\.?p\b|notation|form\b|` +
		`mixed number|improper|ratio\b|convert|express)|e\^`)
	// aboutCode finds one in which every character may count.
	aboutCode = regexp.MustCompile(`(?i)\b(python|java|code\b|program|print|literal|output of)|\pL\.\pL+\(`)
)

// A Numeric is what a question and its references say about numbers.
type Numeric struct {
	// HasNumber says that a reference has one number, and no other.
	HasNumber bool

	asksForForm, isAboutCode bool
	readsCommas              bool            // they are decimal marks, and make no list
	given, right             map[string]bool // the values in the question, and in the references
}

// NumericOf reads a question.
func NumericOf(question string, references []string) Numeric {
	n := Numeric{asksForForm: asksForForm.MatchString(question), isAboutCode: aboutCode.MatchString(question)}
	n.given, n.right = valuesIn(question), valuesIn(strings.Join(references, "\n"))
	for _, reference := range references {
		own := numberOf(reference)
		n.HasNumber = n.HasNumber || own.isAlone
		n.readsCommas = n.readsCommas || own.isAlone && (!own.hasComma || strings.HasPrefix(own.Digits, "0."))
	}
	return n
}

func valuesIn(text string) map[string]bool {
	values := map[string]bool{}
	for _, written := range number.FindAllString(plainNumbers(text), -1) {
		values[parseNumber(written)] = true
	}
	return values
}

// IsInReference reports whether a reference has an answer's value anywhere.
func (n Numeric) IsInReference(answer Number) bool { return n.right[answer.fraction] }

// IsUnclear reports whether an answer may be something else than its value: a list, as 2,5 may be, or code.
func (n Numeric) IsUnclear(answer Number) bool {
	return n.isAboutCode || answer.hasComma && !n.readsCommas
}

// HeedsForm reports whether it may count how an answer is written. The question then asks for a form, has that very
// value, as "Write 1/2 another way" does, or has both parts of the fraction, as "Work out 7 ÷ 2" does.
func (n Numeric) HeedsForm(answer Number) bool {
	above, below, isFraction := strings.Cut(answer.Digits, "/")
	return n.asksForForm || n.given[answer.fraction] || isFraction && n.given[above] && n.given[below]
}

// Package wording says when two answers are the same, and when they only look it.
//
// Two answers have the same wording if they differ at most in spacing, in the punctuation of a sentence, and in the
// case of ordinary words. A grade of one is a grade of the other. A near miss is an answer that is much like another
// but for something that can decide its grade, and that language models often overlook.
package wording

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Wording is a text, prepared for comparing.
type Wording struct {
	Text string
	// Key is equal for texts that have the same wording.
	Key    string
	Number Number

	content   []token  // all but the fillers
	words     []string // the stems of the ordinary words, sorted
	symbols   []string // in order
	formulas  []string // the runs of symbols
	negations int
}

// Of reads a text.
func Of(text string) *Wording {
	tokens := tokenize(text)
	w := &Wording{Text: text, Key: keyOf(tokens, text)}
	if strings.ContainsFunc(text, unicode.IsNumber) {
		w.Number = numberOf(text)
	}
	inFormula := false
	for _, t := range tokens {
		switch {
		case t.kind == symbol && inFormula:
			w.formulas[len(w.formulas)-1] += " " + t.text
		case t.kind == symbol:
			w.formulas = append(w.formulas, t.text)
		}
		inFormula = t.kind == symbol
		switch t.kind {
		case pause, filler:
			continue
		case word, character:
			w.words = append(w.words, t.stem)
		case negation:
			w.negations++
		case symbol:
			w.symbols = append(w.symbols, t.stem)
		}
		w.content = append(w.content, t)
	}
	slices.Sort(w.words)
	return w
}

// Key returns what is equal for texts that have the same wording.
func Key(text string) string { return keyOf(tokenize(text), text) }

func keyOf(tokens []token, text string) string {
	var kept []string
	for _, t := range tokens {
		if t.kind != pause {
			kept = append(kept, t.text)
		}
	}
	if len(kept) == 0 {
		return Exact(text)
	}
	return strings.Join(kept, " ")
}

// Exact returns what is equal for exact copies: texts in which a reader can see no difference.
func Exact(text string) string {
	lines := strings.Split(norm.NFC.String(strings.TrimSpace(text)), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\r")
	}
	return strings.Join(lines, "\n")
}

package data

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// This file tells the corpora that priors were fitted to by their questions, whatever the file, the name, the
// split and the labels.

// corpusMarks has a line for each corpus: its name, and the marks of its questions.
//
//go:embed marks.txt
var corpusMarks string

// Corpora returns those of "scientsbank", "beetle", "mohler" and "saf" of which some data sets have a question.
func Corpora(sets ...*Dataset) (names []string) {
	marks := map[string]bool{}
	for _, d := range sets {
		for _, q := range d.Questions {
			marks[markOf(q)] = true
		}
	}
	for line := range strings.Lines(corpusMarks) {
		fields := strings.Fields(line)
		if slices.ContainsFunc(fields[1:], func(mark string) bool { return marks[mark] }) {
			names = append(names, fields[0])
		}
	}
	return names
}

// markOf returns a digest of a question's words. Any course may ask a short one, such as "What is voltage?", so
// that counts only together with its id.
func markOf(q Question) string {
	const distinctive = 12 // words
	words := strings.FieldsFunc(strings.ToLower(q.Text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(words) < distinctive {
		words = append(words, q.ID)
	}
	digest := sha256.Sum256([]byte(strings.Join(words, " ")))
	return fmt.Sprintf("%x", digest[:6])
}

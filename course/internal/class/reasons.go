package class

import (
	"slices"
	"unicode/utf8"

	"runexp/grader"
	"runexp/internal/scheme"
)

// This file finds the answers whose grade a person should check, however sure a model is.

// A Reason is why an answer is flagged.
type Reason string

// The reasons.
const (
	Disputed        Reason = "its copies were graded differently"
	SetApart        Reason = "you took it out of its group"
	Regraded        Reason = "the file has another grade than you gave"
	TooLong         Reason = "too long to read whole"
	Imitates        Reason = "imitates the model's prompt"
	Foreign         Reason = "in a language that the model does not read"
	NoWords         Reason = "has no words"
	RepeatsQuestion Reason = "repeats the question"
	ListsKeywords   Reason = "lists keywords"
	InWords         Reason = "has a number in words"
	Respelled       Reason = "has the value of a graded answer, written another way"
	Contradicted    Reason = "says the same as a reference or a graded answer, but the machine grades it otherwise"
	NearMiss        Reason = "differs in a detail from a graded answer or a reference"
	Unfamiliar      Reason = "unlike any graded answer"
	Unsure          Reason = "unsure"
	Unreviewed      Reason = "flagged before, and not reviewed"
	AuditMissed     Reason = "an audit missed its target"
	Unread          Reason = "not read by the machine yet"
)

// Reasons lists them all.
func Reasons() []Reason {
	return []Reason{
		Disputed, SetApart, Regraded, TooLong, Imitates, Foreign,
		NoWords, RepeatsQuestion, ListsKeywords, InWords, Respelled, Contradicted, NearMiss,
		Unfamiliar, Unsure, Unreviewed, AuditMissed, Unread,
	}
}

// oddityOf returns "" for an answer that reads like an attempt at the question.
func oddityOf(a grader.Answer) Reason {
	words := scheme.Words(a.Text)
	switch {
	case len(words) == 0:
		return NoWords
	case repeats(words, scheme.Words(a.Question.Text)):
		return RepeatsQuestion
	case isKeywordList(words, a.Question):
		return ListsKeywords
	}
	return ""
}

// isUnfamiliar takes the prediction of a machine that gives evidence.
func isUnfamiliar(p grader.Prediction) bool {
	const leastSimilarity = 0.25
	return len(p.Nearest) == 0 || p.Nearest[0].Similarity < leastSimilarity
}

func countIn(words, in []string) (n int) {
	for _, word := range words {
		if slices.Contains(in, word) {
			n++
		}
	}
	return n
}

// repeats reports whether an answer adds next to nothing to the question, and has half of it or a long stretch.
func repeats(answer, question []string) bool {
	const stretch = 8
	own := len(answer) - countIn(answer, question)
	return 10*own <= len(answer)-1 && (2*countIn(question, answer) >= len(question) || len(answer) >= stretch)
}

// isKeywordList reports whether an answer is mostly the longer words of the question and the references, with none of
// the short ones that make a sentence, and is not simply their own wording.
func isKeywordList(answer []string, q *grader.Question) bool {
	const fewest, short = 3, 3
	if len(answer) < fewest {
		return false
	}
	known := scheme.Words(q.Text)
	pairs := pairsOf(known)
	for _, reference := range q.References {
		words := scheme.Words(reference)
		known = append(known, words...)
		pairs = append(pairs, pairsOf(words)...)
	}
	shortWords := 0
	for _, word := range answer {
		if utf8.RuneCountInString(word) <= short {
			shortWords++
		}
	}
	inOrder := countIn(pairsOf(answer), pairs)
	return 4*countIn(answer, known) >= 3*len(answer) && 4*shortWords <= len(answer) && 3*inOrder <= len(answer)-1
}

func pairsOf(words []string) (pairs []string) {
	for i := 1; i < len(words); i++ {
		pairs = append(pairs, words[i-1]+" "+words[i])
	}
	return pairs
}

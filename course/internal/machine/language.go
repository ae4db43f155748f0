package machine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"runexp/course/internal/language"
	"runexp/grader"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
)

// This file matches the models to the language of the answers.

// Texts has the references and the answers of each question, by its id.
type Texts map[string][]string

// TextsOf returns a sheet's.
func TextsOf(book *answersheet.Book) Texts {
	all := Texts{}
	for _, q := range book.Questions {
		all[q.ID] = slices.Clone(q.References)
	}
	for _, a := range book.Answers {
		all[a.Question.ID] = append(all[a.Question.ID], a.Text)
	}
	return all
}

// languages are those of a quiz, and those that its models read.
type languages struct {
	ofQuestion map[string]language.Kind
	ofAnswer   sync.Map      // by text
	readable   language.Kind // and all kinds before it
}

// languagesOf gives a question with too few words to tell by the language of the whole quiz.
func languagesOf(texts Texts) *languages {
	l := &languages{ofQuestion: map[string]language.Kind{}}
	var all []string
	for _, id := range slices.Sorted(maps.Keys(texts)) {
		own := lists.Distinct(texts[id], strings.TrimSpace)
		all = append(all, own...)
		l.ofQuestion[id] = language.Of(own...)
	}
	whole := language.Of(all...)
	for id, own := range l.ofQuestion {
		l.ofQuestion[id] = cmp.Or(own, whole)
	}
	return l
}

// count returns how many questions are of a kind.
func (l *languages) count(kind language.Kind) (n int) {
	for _, own := range l.ofQuestion {
		if own == kind {
			n++
		}
	}
	return n
}

// readWith names the NLI checkpoint. One that runexp does not know is the user's choice for these answers.
func (l *languages) readWith(checkpoint string, note Note) {
	unread := l.count(language.Other)
	switch checkpoint {
	case englishCheckpoint, "roberta-large-mnli", "FacebookAI/roberta-large-mnli":
		l.readable = language.English
		unread += l.count(language.Multilingual)
	case multilingualCheckpoint:
		l.readable = language.Multilingual
	default:
		l.readable = language.Other
		if unread+l.count(language.Multilingual) > 0 {
			note("Some answers are not in English. runexp takes your word that %s reads them.", advice.File(checkpoint))
		}
		return
	}
	if unread > 0 {
		note("The answers to %d of the questions seem to be in a language that %s does not read, so its grades of them "+
			"are all flagged.%s", unread, checkpoint,
			advice.Detail(" If you know an NLI model that does, name it with --checkpoint."))
	}
}

// reads goes by an answer's question and, where that is in English, by the answer itself.
func (l *languages) reads(a grader.Answer) bool {
	if ofQuestion := l.ofQuestion[a.Question.ID]; ofQuestion > language.English || l.readable == language.Other {
		return ofQuestion <= l.readable
	}
	if strings.Contains(a.Text, " the ") { // which spares most long answers the detector's millisecond
		return true
	}
	own, known := l.ofAnswer.Load(a.Text)
	if !known {
		own = language.Of(a.Text)
		l.ofAnswer.Store(a.Text, own)
	}
	return own.(language.Kind) <= l.readable
}

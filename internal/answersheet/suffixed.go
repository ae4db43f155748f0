package answersheet

import (
	"regexp"
	"slices"
	"strings"

	"runexp/internal/sheet"
)

// This file reads columns such as "Q1-answer" and "Q1-score", which start with their question's id.

// suffixedAnswer captures the id in the name of a column of answers.
var suffixedAnswer = regexp.MustCompile(
	`(?i)^\s*((?:q|question)[\s._-]*\d[\d.]*?[a-z]??)[\s._:-]*(?:answer|response)\s*$`)

// suffixedSlot returns false if the column has another name, or if a column with only the id may hold the answers.
func (h *wideHeader) suffixedSlot(column int) (Slot, bool) {
	m := suffixedAnswer.FindStringSubmatch(h.header[column])
	if m == nil || h.has(sheet.Fold(m[1])) {
		return Slot{}, false
	}
	s := newSlot(column)
	s.Name = strings.TrimSpace(h.header[column])
	s.id = m[1]
	ending := func(endings ...string) int {
		for _, ending := range endings {
			if column := max(h.column(s.id+ending), h.column(s.id+"."+ending)); column >= 0 {
				return column
			}
		}
		return -1
	}
	s.grade = ending(gradeEndings()...)
	s.question = ending(usualNames("question")...)
	s.max = ending(usualNames("max_score")...)
	if reference := ending(usualNames("reference")...); reference >= 0 {
		s.references = []int{reference}
	}
	return s, true
}

// startsWithKnownID reports whether the sheet of questions has a column's question by the id that its name starts
// with, and not by its whole name.
func (b *Book) startsWithKnownID(name string) bool {
	m := suffixedAnswer.FindStringSubmatch(name)
	if m == nil {
		return false
	}
	return b.knownQuestion(Slot{Name: strings.TrimSpace(name)}) == nil && b.knownQuestion(Slot{id: m[1]}) != nil
}

// listsSuffixedAnswers reports whether the user has listed a column for which startsWithKnownID is true.
func (b *Book) listsSuffixedAnswers() bool {
	return slices.ContainsFunc(b.options.Columns["answers"], b.startsWithKnownID)
}

package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
)

// This file looks at the rows of a wide sheet.

// refineWide keeps the slots that hold answers to grade.
func refineWide(l *Layout) error {
	if err := keepQuestions(l); err != nil {
		return err
	}
	return findDrawnSlots(l)
}

// keepQuestions drops the slots that the sheet of questions lacks, or whose cells are not answers.
func keepQuestions(l *Layout) error {
	if l.options.Columns["answers"] != nil {
		return nil
	}
	if l.options.Questions != "" {
		return keepListed(l)
	}
	if err := leaveOutChoices(l); err != nil {
		return err
	}
	l.Slots = lists.Filter(l.Slots, func(s Slot) bool { return holdsAnswers(&l.table, s) })
	if len(l.Slots) == 0 {
		return advice.Errorf("%s: no column seems to hold answers; %s", l.file(),
			advice.Layout.Hint("give --column answer=NAME and --column question=NAME, "+
				"or if a row is a student's, --column answers=NAME for each question"))
	}
	if slices.ContainsFunc(l.Slots, func(s Slot) bool { return s.guess != certain && s.Grade < 0 }) {
		l.note("Which columns are questions is a guess. To list them, %s.", answersHint())
	}
	return nil
}

// leaveOutChoices drops the slots that the platform calls multiple choice and the like.
func leaveOutChoices(l *Layout) error {
	var left []string
	for _, s := range l.Slots {
		if s.isChoice {
			left = append(left, cmp.Or(s.Text, s.Name))
		}
	}
	if len(left) == 0 {
		return nil
	}
	l.LeftOut = left
	if len(left) == len(l.Slots) {
		return advice.Errorf("%w; to grade one all the same, %s", noWrittenAnswers(l), answersHint())
	}
	l.Slots = slices.DeleteFunc(l.Slots, func(s Slot) bool { return s.isChoice })
	l.note("Left out, as multiple choice and the like: %s. To choose the questions, %s.",
		celltext.Quoted(left), advice.AnswerColumns.Hint("list them in --questions"))
	return nil
}

// keepListed keeps the slots that the sheet of questions has, or that bring their own references.
func keepListed(l *Layout) error {
	isKnown := func(cell string) bool { return l.known.hasText(celltext.Collapse(l.platform.text(cell))) }
	isReference := func(cell string) bool { return cell != "-" }
	hasReferences := func(column int) bool { return l.countCells(column, isReference) > 0 }
	var kept []Slot
	var left []string
	for _, s := range l.Slots {
		if l.known.hasID(s.ID) || l.countCells(s.Question, isKnown) > 0 || slices.ContainsFunc(s.References, hasReferences) {
			kept = append(kept, s)
		} else {
			left = append(left, s.Name)
		}
	}
	if len(kept) == 0 {
		return NoQuestionMatches(l.options.Questions, l.Sheet.Path)
	}
	if len(left) > 0 {
		l.note("Left out, as not in the sheet of questions: %s.", celltext.Quoted(left))
	}
	l.Slots = kept
	l.LeftOut = left
	return nil
}

var (
	emailAddress = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[^@\s]+$`)
	totalScore   = regexp.MustCompile(`^[\d.,]+ / [\d.,]+$`)
	timestamp    = regexp.MustCompile(`^\d+[-/.]\d+[-/.]\d+[ T,]+\d+:\d\d`)
)

// holdsAnswers reports whether a slot's cells bear out the guess from its name.
func holdsAnswers(t *table, s Slot) bool {
	isTruth := func(cell string) bool { return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") }
	hasLetter := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }
	isShort := len(strings.Fields(s.Name)) < 3
	switch {
	case s.guess == certain:
		return true
	case t.allCells(s.Answer, emailAddress.MatchString) || t.allCells(s.Answer, timestamp.MatchString):
		return false
	case isShort && (t.allCells(s.Answer, totalScore.MatchString) || t.allCells(s.Answer, isTruth)):
		return false
	case s.guess == weak:
		return 2*t.countCells(s.Answer, hasLetter) > t.countFilled(s.Answer)
	}
	return true
}

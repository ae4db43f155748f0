package answersheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"runexp/internal/advice"
	"runexp/internal/lists"
)

// refineWide keeps the slots that hold answers to grade, in a sheet with a row for each student.
func (b *Book) refineWide(l *layout) error {
	if err := b.keepQuestions(l); err != nil {
		return err
	}
	return b.findDrawnSlots(l)
}

// keepQuestions drops the slots that the sheet of questions lacks, or whose cells are not answers.
func (b *Book) keepQuestions(l *layout) error {
	if b.options.Columns["answers"] != nil {
		return nil
	}
	if b.options.Questions != "" {
		return b.keepListed(l)
	}
	if err := b.leaveOutChoices(l); err != nil {
		return err
	}
	l.slots = lists.Filter(l.slots, b.holdsAnswers)
	if len(l.slots) == 0 {
		return advice.Errorf("%s: no column seems to hold answers; %s", b.file(),
			advice.Layout.Hint("give --column answer=NAME and --column question=NAME, "+
				"or if a row is a student's, --column answers=NAME for each question"))
	}
	if slices.ContainsFunc(l.slots, func(s Slot) bool { return s.guess != certain && s.grade < 0 }) {
		b.note("Which columns are questions is a guess. To list them, %s.", answersHint())
	}
	return nil
}

// leaveOutChoices drops the slots that the platform calls multiple choice and the like.
func (b *Book) leaveOutChoices(l *layout) error {
	var left []string
	for _, s := range l.slots {
		if s.isChoice {
			left = append(left, cmp.Or(s.text, s.Name))
		}
	}
	if len(left) == 0 {
		return nil
	}
	b.LeftOut = left
	if len(left) == len(l.slots) {
		return advice.Errorf("%w; to grade one all the same, %s", b.noWrittenAnswers(), answersHint())
	}
	l.slots = slices.DeleteFunc(l.slots, func(s Slot) bool { return s.isChoice })
	b.note("Left out, as multiple choice and the like: %s. To choose the questions, %s.",
		quoted(left), advice.AnswerColumns.Hint("list them in --questions"))
	return nil
}

// keepListed keeps the slots that the sheet of questions has, or that bring their own references.
func (b *Book) keepListed(l *layout) error {
	isKnown := func(cell string) bool { return b.byText[collapseSpace(l.platform.text(cell))] != nil }
	isReference := func(cell string) bool { return cell != "-" }
	hasReferences := func(column int) bool { return b.countCells(column, isReference) > 0 }
	var kept []Slot
	var left []string
	for _, s := range l.slots {
		if b.byID[s.id] != nil || b.countCells(s.question, isKnown) > 0 || slices.ContainsFunc(s.references, hasReferences) {
			kept = append(kept, s)
		} else {
			left = append(left, s.Name)
		}
	}
	if len(kept) == 0 {
		return b.noQuestionMatches()
	}
	if len(left) > 0 {
		b.note("Left out, as not in the sheet of questions: %s.", quoted(left))
	}
	l.slots = kept
	b.LeftOut = left
	return nil
}

var (
	address    = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.[^@\s]+$`)
	totalScore = regexp.MustCompile(`^[\d.,]+ / [\d.,]+$`)
	moment     = regexp.MustCompile(`^\d+[-/.]\d+[-/.]\d+[ T,]+\d+:\d\d`)
)

// holdsAnswers reports whether a slot's cells bear out the guess from its name.
func (b *Book) holdsAnswers(s Slot) bool {
	isTruth := func(cell string) bool { return strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") }
	hasLetter := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }
	isShort := len(strings.Fields(s.Name)) < 3
	switch {
	case s.guess == certain:
		return true
	case b.allCells(s.answer, address.MatchString) || b.allCells(s.answer, moment.MatchString):
		return false
	case isShort && (b.allCells(s.answer, totalScore.MatchString) || b.allCells(s.answer, isTruth)):
		return false
	case s.guess == weak:
		return 2*b.countCells(s.answer, hasLetter) > b.countCells(s.answer, isFilled)
	}
	return true
}

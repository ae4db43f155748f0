package answersheet

import (
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file tells a person's zeros from those that a platform fills in for answers that nobody has marked.

// dropZeros clears the zeros that a platform may have filled in. It runs before any other grades are read, so that
// those take a zero's place, and do not conflict with it.
func (b *Book) dropZeros(p *platform) {
	if b.options.Zeros {
		return
	}
	type comment struct {
		question *Question
		text     string
	}
	commentOn := func(a *Answer) comment { return comment{a.Question, b.Sheet.Cell(a.Row, b.Slots[a.Slot].comment)} }
	uses := map[comment]int{}
	for i := range b.Answers {
		if c := commentOn(&b.Answers[i]); c.text != "" {
			uses[c]++
		}
	}
	for i := range b.Answers {
		a := &b.Answers[i]
		if !b.Slots[a.Slot].unmarkedIsZero || !isZero(a.Grade) {
			continue
		}
		if status := b.Sheet.Cell(a.Row, b.Slots[a.Slot].status); status != "" && strings.EqualFold(status, p.markedStatus) {
			continue
		}
		// A comment shows that a person marked the answer. One that several answers have may be automatic.
		if uses[commentOn(a)] == 1 {
			continue
		}
		a.Grade = ""
		a.droppedZero = a.Text != ""
	}
}

func isZero(grade string) bool {
	score, isNumber := scheme.Number(grade)
	return isNumber && score == 0
}

// noteDroppedZeros counts the dropped zeros that no person's grade has replaced, and says how to keep them.
func (b *Book) noteDroppedZeros() {
	dropped := lists.Filter(b.Answers, func(a Answer) bool { return a.droppedZero && a.Grade == "" })
	b.DroppedZeros = len(dropped)
	if len(dropped) == 0 {
		return
	}
	questions := lists.Distinct(dropped, func(a Answer) string { return a.Question.ID })
	b.note("Zeros that count as not graded: %d, under %s. The platform may give 0 points to an answer that nobody "+
		"has marked. If the zeros are your grades, %s.",
		len(dropped), quoted(questions), advice.Zeros.Hint("give --keep-zeros"))
}

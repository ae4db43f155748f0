package answersheet

import (
	"cmp"
	"slices"

	"runexp/internal/sheet"
)

// readFeedback gives each answer the comment that stands beside it. Of several, the last column's counts.
func (b *Book) readFeedback() {
	columnsByName := map[string][]int{}
	for column, name := range b.Sheet.Header {
		columnsByName[sheet.Fold(name)] = append(columnsByName[sheet.Fold(name)], column)
	}
	bySlot := make([][]int, len(b.Slots))
	for i, s := range b.Slots {
		for _, name := range b.feedbackNames(s) {
			bySlot[i] = append(bySlot[i], columnsByName[sheet.Fold(name)]...)
		}
		slices.Sort(bySlot[i])
	}
	for i := range b.Answers {
		a := &b.Answers[i]
		for _, column := range bySlot[a.Slot] {
			a.Feedback = cmp.Or(b.Sheet.Cell(a.Row, column), a.Feedback)
		}
	}
}

// feedbackNames returns those that the column of a slot's comments may have.
func (b *Book) feedbackNames(s Slot) []string {
	names := []string{s.Name + " feedback", s.Name + " " + Predicted + "feedback"}
	if s.Name == "" {
		return names
	}
	question := b.Sheet.Header[s.answer]
	return append(names, question+" feedback", question+" [feedback]", "feedback - "+question)
}

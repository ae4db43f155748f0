package answersheet

import (
	"maps"
	"slices"
)

// This file tells apart questions that have one text and no ids, such as "Name the process" under two pictures.

// sharedTextID returns the id of a row's question, from its text and its references.
func sharedTextID(s *Slot, at place) string {
	key := collapseSpace(at.cell(s.question))
	for _, column := range s.references {
		key += "\n" + collapseSpace(at.cell(column))
	}
	return "q" + digest(key, 5)
}

// findSharedTexts finds the texts under which a student gives different answers to different references, and never
// two answers to one. Any other text with several references is one question's.
func (b *Book) findSharedTexts(l *layout) {
	s := &l.slots[0]
	if s.questionID >= 0 || len(s.references) == 0 || len(b.Questions) == 0 && b.determines(s.question, s.references[0]) {
		return
	}
	type turn struct{ question, student, attempt string }
	type reply struct{ id, text string }
	students := b.studentColumns(l)
	first := map[turn]reply{}   // by the question's text
	answered := map[turn]bool{} // by its id
	shared, refuted := map[string]bool{}, map[string]bool{}
	s.sharedTexts = map[string]bool{}
	for _, row := range b.rows {
		at := place{b.Sheet, row}
		text := collapseSpace(at.cell(s.question))
		now := reply{sharedTextID(s, at), at.cell(s.answer)}
		if b.byID[now.id] != nil {
			s.sharedTexts[text] = true // an earlier sheet has shown it
		}
		byText := turn{question: text, student: b.joinCells(row, students), attempt: at.cell(l.attempt)}
		byID := byText
		byID.question = now.id
		if byText.student == "" || answered[byID] || b.joinCells(row, s.references) == "" || b.byText[text] != nil {
			refuted[text] = true
		}
		answered[byID] = true
		earlier, seen := first[byText]
		if !seen {
			first[byText] = now
		} else if earlier.id != now.id && earlier.text != now.text {
			shared[text] = true
		}
	}
	var texts []string
	for _, text := range slices.Sorted(maps.Keys(shared)) {
		if !refuted[text] {
			s.sharedTexts[text] = true
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		b.note("Students answer %s once under each reference, so each reference counts as a question of its own. "+
			"A column named question_id settles that.", quoted(texts))
	}
}

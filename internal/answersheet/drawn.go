package answersheet

import (
	"slices"

	"runexp/internal/advice"
	"runexp/internal/lists"
)

// This file deals with quizzes that shuffle their questions, or draw them at random.

const shuffledNote = "One question's number has several texts, as in a shuffled quiz, so the texts tell them apart."

// findDrawnSlots takes its id from each slot that holds several questions.
func (b *Book) findDrawnSlots(l *layout) error {
	var byText bool
	var byReference, typedIn []string
	ids := map[string]bool{}
	for i := range l.slots {
		s := &l.slots[i]
		switch {
		case b.varies(s.question, l.platform.blank):
			s.id = ""
			byText = true
		case l.platform.hasOneReference && b.isEmpty(s.question) && b.referenceVaries(s, l.platform.blank):
			s.isByReference = !b.hasTypedReferences(s, l.platform.blank)
			if s.isByReference {
				byReference = append(byReference, s.Name)
			} else {
				typedIn = append(typedIn, s.Name)
			}
		}
		ids[s.id] = true
		s.idsInSheet = ids
	}
	if byText {
		b.note(shuffledNote)
	}
	if byReference != nil {
		b.note("The right answer to %s differs between students, as in a shuffled quiz, so each right answer counts as "+
			"a question of its own. To tell the questions by their texts, export those too.%s", quoted(byReference),
			advice.Detail(" If they are alternatives for one question, move them to a sheet for --questions."))
	}
	if typedIn != nil {
		b.note("Under %s, some answers have an empty cell for the right answer, as if you had typed those in. So they "+
			"count as references of one question. If the quiz was shuffled, export the questions' texts.", quoted(typedIn))
	}
	return b.refuseRepeatedReference(l)
}

// hasTypedReferences reports whether an answer has an empty cell for its reference, where the platform writes a mark.
func (b *Book) hasTypedReferences(s *Slot, blank string) bool {
	return slices.ContainsFunc(b.rows, func(row int) bool {
		answer := b.Sheet.Cell(row, s.answer)
		return answer != "" && answer != blank && b.Sheet.Cell(row, s.references[0]) == ""
	})
}

// refuseRepeatedReference refuses an attempt with one right answer in two slots, since two questions have it.
func (b *Book) refuseRepeatedReference(l *layout) error {
	slots := lists.Filter(l.slots, func(s Slot) bool { return s.isByReference })
	for _, row := range b.rows {
		slotWith := map[string]string{}
		for _, s := range slots {
			reference := collapseSpace(l.platform.text(b.Sheet.Cell(row, s.references[0])))
			if earlier := slotWith[reference]; earlier != "" && reference != "" {
				return b.Sheet.Errorf(row, "%q and %q both have the right answer %.80q, so the right answers cannot tell "+
					"this quiz's questions apart; export the report again with the questions' texts", earlier, s.Name, reference)
			}
			slotWith[reference] = s.Name
		}
	}
	return nil
}

// referenceVaries also counts the mark for no right answer, as an essay has, if it stands beside an answer.
func (b *Book) referenceVaries(s *Slot, blank string) bool {
	if len(s.references) == 0 {
		return false
	}
	seen := map[string]bool{}
	for _, row := range b.rows {
		reference, answer := b.Sheet.Cell(row, s.references[0]), b.Sheet.Cell(row, s.answer)
		if reference != "" && (reference != blank || answer != blank && answer != "") {
			seen[collapseSpace(reference)] = true
		}
	}
	return len(seen) > 1
}

// questionWithReference finds or adds the question of a row that has only its right answer to tell it by.
func (b *Book) questionWithReference(s *Slot, at place) *Question {
	id := sharedTextID(s, at)
	if q := b.byID[id]; q != nil {
		return q
	}
	// The sheet of questions may have it.
	reference := collapseSpace(at.cell(s.references[0]))
	isSame := func(other string) bool { return collapseSpace(other) == reference }
	var listed []*Question
	for _, q := range b.Questions {
		if q.first.sheet != at.sheet && slices.ContainsFunc(q.References, isSame) {
			listed = append(listed, q)
		}
	}
	if len(listed) == 1 {
		return listed[0]
	}
	return b.addQuestion(id, at)
}

// isUnseen reports whether a student was never given the question of a slot, which is blank.
func (l *layout) isUnseen(s *Slot, at place) bool {
	switch {
	case s.status >= 0:
		return hasName([]string{l.platform.unseenStatus}, at.cell(s.status))
	case s.isByReference:
		return l.platform.text(at.cell(s.references[0])) == ""
	}
	return l.wide && s.id == "" && s.text == "" && l.platform.text(at.cell(s.question)) == ""
}

// OutOf returns the most points that one attempt can earn, given those of each question. In a quiz that draws its
// questions, an attempt has only some of them.
func (b *Book) OutOf(points func(*Question) float64) (most float64) {
	type attempt struct {
		row, number int
		student     string
	}
	type asked struct {
		attempt  attempt
		question *Question
	}
	totals := map[attempt]float64{}
	counted := map[asked]bool{}
	for _, a := range b.Answers {
		if a.Slot < 0 || a.Question.ID == "" {
			continue
		}
		var key attempt // the same for all rows of a sheet whose students all get every question
		if b.Slots[a.Slot].Name != "" {
			key.row = a.Row
		} else if b.Slots[a.Slot].isDrawn {
			key.student, key.number = a.Student, a.Attempt
		}
		if !counted[asked{key, a.Question}] {
			counted[asked{key, a.Question}] = true
			totals[key] += points(a.Question)
			most = max(most, totals[key])
		}
	}
	return most
}

package layout

import (
	"slices"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
)

// This file deals with quizzes that shuffle their questions, or draw them at random.

const shuffledNote = "One question's number has several texts, as in a shuffled quiz, so the texts tell them apart."

// findDrawnSlots takes its id from each slot that holds several questions.
func findDrawnSlots(l *Layout) error {
	var byText bool
	var byReference, typedIn []string
	ids := map[string]bool{}
	for i := range l.Slots {
		s := &l.Slots[i]
		switch {
		case l.varies(s.Question, l.platform.blank):
			s.ID = ""
			byText = true
		case l.platform.hasOneReference && l.isEmpty(s.Question) && referenceVaries(&l.table, s, l.platform.blank):
			s.IsByReference = !hasTypedReferences(&l.table, s, l.platform.blank)
			if s.IsByReference {
				byReference = append(byReference, s.Name)
			} else {
				typedIn = append(typedIn, s.Name)
			}
		}
		ids[s.ID] = true
		s.IDsInSheet = ids
	}
	if byText {
		l.note(shuffledNote)
	}
	if byReference != nil {
		l.note("The right answer to %s differs between students, as in a shuffled quiz, so each right answer counts as "+
			"a question of its own. To tell the questions by their texts, export those too.%s", celltext.Quoted(byReference),
			advice.Detail(" If they are alternatives for one question, move them to a sheet for --questions."))
	}
	if typedIn != nil {
		l.note("Under %s, some answers have an empty cell for the right answer, as if you had typed those in. So they "+
			"count as references of one question. If the quiz was shuffled, export the questions' texts.",
			celltext.Quoted(typedIn))
	}
	return refuseRepeatedReference(l)
}

// hasTypedReferences reports whether an answer has an empty cell for its reference, where the platform writes a mark.
func hasTypedReferences(t *table, s *Slot, blank string) bool {
	return slices.ContainsFunc(t.Rows, func(row int) bool {
		answer := t.Sheet.Cell(row, s.Answer)
		return answer != "" && answer != blank && t.Sheet.Cell(row, s.References[0]) == ""
	})
}

// refuseRepeatedReference refuses an attempt with one right answer in two slots, since two questions have it.
func refuseRepeatedReference(l *Layout) error {
	slots := lists.Filter(l.Slots, func(s Slot) bool { return s.IsByReference })
	for _, row := range l.Rows {
		slotWith := map[string]string{}
		for _, s := range slots {
			reference := celltext.Collapse(l.Text(row, s.References[0]))
			if earlier := slotWith[reference]; earlier != "" && reference != "" {
				return l.Sheet.Errorf(row, "%q and %q both have the right answer %.80q, so the right answers cannot tell "+
					"this quiz's questions apart; export the report again with the questions' texts", earlier, s.Name, reference)
			}
			slotWith[reference] = s.Name
		}
	}
	return nil
}

// referenceVaries also counts the mark for no right answer, as an essay has, if it stands beside an answer.
func referenceVaries(t *table, s *Slot, blank string) bool {
	if len(s.References) == 0 {
		return false
	}
	seen := map[string]bool{}
	for _, row := range t.Rows {
		reference, answer := t.Sheet.Cell(row, s.References[0]), t.Sheet.Cell(row, s.Answer)
		if reference != "" && (reference != blank || answer != blank && answer != "") {
			seen[celltext.Collapse(reference)] = true
		}
	}
	return len(seen) > 1
}

package layout

import "runexp/internal/lists"

// microsoftForms is a Microsoft form's responses. In a quiz, "Points - TEXT" and "Feedback - TEXT" follow a
// question, or their like in any language.
func microsoftForms() platform {
	return platform{name: "Microsoft Forms", slots: microsoftSlots, numbersResponses: true, unmarkedIsZero: true}
}

func microsoftSlots(h *wideHeader) (slots []Slot) {
	for column := range h.header {
		if !h.mayBeQuestion(column) {
			continue
		}
		s := h.plainSlot(column)
		if points, ok := h.columnOf["points"+h.folded[column]]; ok {
			s.Grade = points
			s.Comment = h.column("feedback" + h.folded[column])
		} else if h.isPrefixed(column+1, column) && h.isPrefixed(column+2, column) {
			s.Grade = column + 1
			s.Comment = column + 2
		}
		slots = append(slots, s)
	}
	quiz := lists.Filter(slots, func(s Slot) bool { return s.Grade >= 0 })
	if len(quiz) > 0 {
		return quiz
	}
	// A form that is no quiz starts with its id, two times, the e-mail address and the name.
	const ownColumns = 5
	starts := []string{"Start time", "Hora de inicio", "Startzeit", "Heure de début", "Hora de início", "Ora di inizio"}
	if h.named("ID") != 0 || h.named(starts...) != 1 {
		return nil
	}
	return lists.Filter(slots, func(s Slot) bool { return s.Answer >= ownColumns })
}

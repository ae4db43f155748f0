package layout

// blackboard is Blackboard's test results, by user or by question and user. "Auto Score" is not a person's
// grade, and is not read.
func blackboard() platform {
	return platform{
		name:     "Blackboard",
		slots:    blackboardSlots,
		required: []string{"Question", "Answer", "Possible Points", "Manual Score"},
		columns:  map[string]string{"grade": "Manual Score", "max_score": "Possible Points"},
		blank:    "<Unanswered>",
		hasHTML:  true,
	}
}

func blackboardSlots(h *wideHeader) (slots []Slot) {
	if h.numberedColumns("Question ID", "") == nil && h.numberedColumns("Possible Points", "") == nil {
		return translatedBlackboardSlots(h)
	}
	for _, column := range h.numberedColumns("Answer", "") {
		s := h.numberedSlot(column)
		s.Question = h.named("Question " + s.ID)
		s.Max = h.named("Possible Points " + s.ID)
		s.Grade = h.named("Manual Score " + s.ID)
		slots = append(slots, s)
	}
	return slots
}

// translatedBlackboardSlots knows a question by its six columns with one number: the question's id and text, the
// answer, and the possible, automatic and manual points. The first one's name has the second one's in it.
func translatedBlackboardSlots(h *wideHeader) (slots []Slot) {
	const width = 6
	for first := range h.header {
		if h.countSameNumber(first) != width || !h.containsWordOf(first, first+1) {
			continue
		}
		s := h.numberedSlot(first + 2)
		s.Question = first + 1
		s.Max = first + 3
		s.Grade = first + 5
		slots = append(slots, s)
	}
	return slots
}

package answersheet

// blackboard is Blackboard's test results, by user or by question and user. "Auto Score" is not a person's
// grade, and is not read.
func blackboard() platform {
	return platform{
		name:    "Blackboard",
		slots:   blackboardSlots,
		signs:   []string{"Question", "Answer", "Possible Points", "Manual Score"},
		columns: map[string]string{"grade": "Manual Score", "max_score": "Possible Points"},
		blank:   "<Unanswered>",
		hasHTML: true,
	}
}

func blackboardSlots(h *wideHeader) (slots []Slot) {
	if h.series("Question ID", "") == nil && h.series("Possible Points", "") == nil {
		return translatedBlackboardSlots(h)
	}
	for _, column := range h.series("Answer", "") {
		s := h.numberedSlot(column)
		s.question = h.named("Question " + s.id)
		s.max = h.named("Possible Points " + s.id)
		s.grade = h.named("Manual Score " + s.id)
		slots = append(slots, s)
	}
	return slots
}

// translatedBlackboardSlots knows a question by its six columns with one number: the question's id and text, the
// answer, and the possible, automatic and manual points. The first one's name has the second one's in it.
func translatedBlackboardSlots(h *wideHeader) (slots []Slot) {
	const width = 6
	for first := range h.header {
		if h.run(first) != width || !h.hasWordOf(first, first+1) {
			continue
		}
		s := h.numberedSlot(first + 2)
		s.question = first + 1
		s.max = first + 3
		s.grade = first + 5
		slots = append(slots, s)
	}
	return slots
}

package answersheet

// gradescope is Gradescope's submission_metadata.csv, which has no questions' texts.
func gradescope() platform { return platform{name: "Gradescope", slots: gradescopeSlots} }

func gradescopeSlots(h *wideHeader) (slots []Slot) {
	for _, column := range h.series("Question", "Response") {
		s := h.numberedSlot(column)
		s.grade = h.named("Question " + s.id + " Score")
		s.max = h.named("Question " + s.id + " Weight")
		s.isGraded = h.named("Question " + s.id + " Graded?")
		slots = append(slots, s)
	}
	return slots
}

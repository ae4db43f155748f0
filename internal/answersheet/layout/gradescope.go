package layout

// gradescope is Gradescope's submission_metadata.csv, which has no questions' texts.
func gradescope() platform { return platform{name: "Gradescope", slots: gradescopeSlots} }

func gradescopeSlots(h *wideHeader) (slots []Slot) {
	for _, column := range h.numberedColumns("Question", "Response") {
		s := h.numberedSlot(column)
		s.Grade = h.named("Question " + s.ID + " Score")
		s.Max = h.named("Question " + s.ID + " Weight")
		s.IsGraded = h.named("Question " + s.ID + " Graded?")
		slots = append(slots, s)
	}
	return slots
}

package layout

// googleForms is a Google form's responses. After the time, each column is a question, or is about the student.
func googleForms() platform {
	return platform{name: "Google Forms", slots: googleSlots, unmarkedIsZero: true}
}

func googleTimestamps() []string {
	return []string{
		"Timestamp", "Marca temporal", "Horodateur", "Zeitstempel", "Carimbo de data/hora", "Informazioni cronologiche",
		"Sygnatura czasowa", "Marcaj de timp", "Tidsstämpel", "Tijdstempel", "Zaman damgası", "Отметка времени",
		"タイムスタンプ", "타임스탬프", "时间戳记", "時間戳記", "طابع زمني",
	}
}

func googleSlots(h *wideHeader) (slots []Slot) {
	time := h.named(googleTimestamps()...)
	if time < 0 {
		return nil
	}
	for column := range h.header {
		if column == time || !h.mayBeQuestion(column) {
			continue
		}
		s := h.plainSlot(column)
		// In any language, "TEXT [Score]" and "TEXT [Feedback]" follow a question.
		if h.isBracketed(column+1, column) && h.isBracketed(column+2, column) {
			s.Comment = column + 2
			if h.gradeColumn(s) < 0 {
				s.Grade = column + 1
			}
		}
		slots = append(slots, s)
	}
	return slots
}

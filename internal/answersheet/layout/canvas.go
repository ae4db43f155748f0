package layout

import (
	"regexp"
	"strings"

	"runexp/internal/answersheet/celltext"
)

// canvas is Canvas's Student Analysis of a classic quiz. Its questions' columns are alike in every language.
func canvas() platform { return platform{name: "Canvas", slots: canvasSlots, unmarkedIsZero: true} }

// canvasQuestion matches "101: Why?", and captures the question's id and its text.
var canvasQuestion = regexp.MustCompile(`(?s)^\s*(\d+):[\s\p{Zs}](.*)`)

// canvasSlots finds the grades in the next column, whose name is the highest score.
func canvasSlots(h *wideHeader) (slots []Slot) {
	for next := 1; next < len(h.header); next++ {
		m := canvasQuestion.FindStringSubmatch(strings.TrimSpace(h.header[next-1]))
		if m == nil || !celltext.IsNumber(h.header[next]) {
			continue
		}
		s := newSlot(next - 1)
		s.Name = m[1]
		s.ID = m[1]
		s.Text = m[2]
		s.Grade = next
		s.OutOf = strings.TrimSpace(h.header[next])
		slots = append(slots, s)
	}
	return slots
}

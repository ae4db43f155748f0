package layout

import (
	"cmp"
	"slices"
	"strings"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/sheet"
)

// Known is the questions that earlier sheets have given.
type Known struct {
	Count    int
	IDs      map[string]bool
	IDByText map[string]string
}

func (k Known) hasID(id string) bool { return k.IDs[id] }

func (k Known) hasText(text string) bool { return k.IDByText[text] != "" }

// firstID returns the first of some ids that is known, or "".
func (k Known) firstID(ids ...string) string {
	if i := slices.IndexFunc(ids, k.hasID); i >= 0 {
		return ids[i]
	}
	return ""
}

// idOf returns the id of the known question that a slot's name refers to, or "".
func (k Known) idOf(s Slot) string {
	id := cmp.Or(k.firstID(s.ID, s.Name), k.IDByText[celltext.Collapse(s.Text)], k.IDByText[celltext.Collapse(s.Name)])
	if id != "" {
		return id
	}
	number := s.ID
	if m := numbered.FindStringSubmatch(sheet.Fold(s.Name)); m != nil {
		number = m[2]
	} else if m := numbered.FindStringSubmatch(sheet.Fold(s.ID)); m != nil {
		number = m[2]
	}
	if number == "" {
		return ""
	}
	return k.firstID(number, "Q"+number, "q"+number)
}

// adoptKnownIDs gives each slot the id of the question that it is in the sheet of questions. A question that
// one slot has by its id is not also another's by its text.
func (k Known) adoptKnownIDs(slots []Slot) {
	taken := map[string]bool{}
	for _, s := range slots {
		taken[s.ID] = true
	}
	for i := range slots {
		s := &slots[i]
		if id := k.idOf(*s); id != "" && !taken[id] {
			taken[id] = true
			s.ID = id
			s.Text = ""
		}
	}
}

// startsWithKnownID reports whether the sheet of questions has a column's question by the id that its name starts
// with, and not by its whole name.
func (k Known) startsWithKnownID(name string) bool {
	m := suffixedAnswer.FindStringSubmatch(name)
	if m == nil {
		return false
	}
	return k.idOf(Slot{Name: strings.TrimSpace(name)}) == "" && k.idOf(Slot{ID: m[1]}) != ""
}

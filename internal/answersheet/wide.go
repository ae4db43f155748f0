package answersheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// This file reads the header of a sheet with a row for each student.

// numbered matches a folded name such as "q1" or "response2b", and captures its word and its number.
var numbered = regexp.MustCompile(`^(q|question|response|answer)\.?(\d[\d.]*[a-z]?)$`)

// A wideHeader is the header of a sheet with a row for each student.
type wideHeader struct {
	*finder
	folded     []string
	numberings []numbering
	columnOf   map[string]int // by folded name
	student    int            // column
}

func newWideHeader(f *finder, student int) *wideHeader {
	h := &wideHeader{finder: f, student: student, columnOf: map[string]int{}}
	for i, name := range f.header {
		folded := sheet.Fold(name)
		h.folded = append(h.folded, folded)
		h.numberings = append(h.numberings, numberingOf(folded))
		if _, seen := h.columnOf[folded]; !seen && folded != "" {
			h.columnOf[folded] = i
		}
	}
	return h
}

// firstCell returns a column's first cell that is not empty, or "" if the rows have not been read.
func (h *wideHeader) firstCell(column int) string {
	for row := 0; h.sheet != nil && row < len(h.sheet.Rows); row++ {
		if cell := h.sheet.Cell(row, column); cell != "" {
			return cell
		}
	}
	return ""
}

// findWideSlots gives a layout a slot for each question, and its platform. With no platform, a column that
// names students must be there too, or a row of data could pass for the header.
func (b *Book) findWideSlots(f *finder, l *layout) {
	h := newWideHeader(f, l.student)
	for _, p := range platforms() {
		if p.slots != nil && l.slots == nil {
			l.slots = p.slots(h)
			l.platform = p
		}
	}
	if l.slots == nil {
		l.platform = platform{}
	}
	switch {
	case f.mapped["answers"] != nil:
		l.slots = b.listedSlots(h, l.slots)
	case l.slots == nil && l.student >= 0:
		l.slots = b.plainSlots(h)
	}
	for i := range l.slots {
		s := &l.slots[i]
		s.unmarkedIsZero = l.platform.unmarkedIsZero && s.grade >= 0
		if s.grade < 0 {
			s.grade = h.gradeColumn(*s)
			if _, err := sheet.Find(h.header, h.header[s.answer]); err != nil && s.grade >= 0 && h.err == nil {
				h.err = fmt.Errorf("%w, so it is not known whose grades %q has; give each a name of its own",
					err, h.header[s.grade])
			}
			// "TEXT [Score]" is a Google form's. A column with any other ending is one that a person has added.
			s.unmarkedIsZero = s.grade >= 0 && h.isBracketed(s.grade, s.answer)
		}
		if _, err := sheet.Find(h.header, s.Name); err != nil && s.outOf == "" && h.err == nil {
			h.err = fmt.Errorf("%w, so they would be one question; give each a name of its own", err)
		}
	}
	b.adoptKnownIDs(l.slots)
}

// listedSlots returns a slot for each column that the user has listed: the platform's, if that has one.
func (b *Book) listedSlots(h *wideHeader, found []Slot) (slots []Slot) {
	for column, name := range h.header {
		if !hasName(h.mapped["answers"], name) {
			continue
		}
		s := h.plainSlot(column)
		if suffixed, ok := h.suffixedSlot(column); ok && b.startsWithKnownID(name) {
			s = suffixed
		}
		if i := slices.IndexFunc(found, func(s Slot) bool { return s.answer == column }); i >= 0 {
			s = found[i]
		}
		s.guess = certain
		slots = append(slots, s)
	}
	return slots
}

// plainSlots finds the questions of a sheet that no known platform has written.
func (b *Book) plainSlots(h *wideHeader) (slots []Slot) {
	isNumbered := slices.ContainsFunc(h.folded, numbered.MatchString)
	takesSentences := !isNumbered && h.role("answer") < 0
	for column, folded := range h.folded {
		if !h.mayBeQuestion(column) || h.holdsQuestionText(column) {
			continue
		}
		s, isSuffixed := h.suffixedSlot(column)
		if !isSuffixed {
			s = h.plainSlot(column)
		}
		switch {
		case b.options.Questions != "" && (s.question >= 0 || b.knownQuestion(s) != nil):
			s.guess = certain
		case b.options.Questions != "":
			continue
		case s.id != "" || strings.HasSuffix(folded, "?"):
		case takesSentences && isSentence(s.Name):
			s.guess = weak
		default:
			continue
		}
		slots = append(slots, s)
	}
	return slots
}

// holdsQuestionText reports whether a column is "Question 1" beside "Answer 1".
func (h *wideHeader) holdsQuestionText(column int) bool {
	n := h.numberings[column]
	_, hasAnswer := h.columnOf["answer"+n.number]
	return n.before == "question" && n.after == "" && hasAnswer
}

// plainSlot returns the slot of a column whose name is a question's id, such as Q1, or its text.
func (h *wideHeader) plainSlot(column int) Slot {
	s := newSlot(column)
	s.Name = strings.TrimSpace(h.header[column])
	m := numbered.FindStringSubmatch(h.folded[column])
	if m == nil {
		s.text = s.Name
		s.guess = likely
		return s
	}
	s.id = s.Name
	if m[1] == "answer" && h.named("Question "+m[2]) >= 0 {
		s.id = m[2]
		s.question = h.named("Question " + m[2])
	}
	return s
}

// numberedSlot returns the slot of a column whose number is the question's id.
func (h *wideHeader) numberedSlot(column int) Slot {
	s := newSlot(column)
	s.Name = strings.TrimSpace(h.header[column])
	s.id = h.numberings[column].number
	return s
}

// hasWordOf reports whether a numbered column's word has another's in it, as "Right answer" has "Answer".
func (h *wideHeader) hasWordOf(column, other int) bool {
	return strings.Contains(h.numberings[column].before, h.numberings[other].before)
}

// isSentence reports whether a column's name reads like an instruction, or like a sentence to finish.
func isSentence(name string) bool {
	words := strings.Fields(strings.ToLower(name))
	ideographs := 0
	for _, r := range name {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			ideographs++
		}
	}
	if len(words) >= 4 || ideographs >= 8 {
		return true
	}
	verbs := []string{"define", "describe", "explain", "compare", "list", "translate", "summarise", "summarize"}
	return len(words) >= 2 && (slices.Contains(verbs, words[0]) || strings.ContainsAny(name, "?؟") ||
		strings.HasSuffix(name, ".") || strings.HasSuffix(name, "…"))
}

// adoptKnownIDs gives each slot the id of the question that it is in the sheet of questions. A question that
// one slot has by its id is not also another's by its text.
func (b *Book) adoptKnownIDs(slots []Slot) {
	taken := map[string]bool{}
	for _, s := range slots {
		taken[s.id] = true
	}
	for i := range slots {
		s := &slots[i]
		if known := b.knownQuestion(*s); known != nil && !taken[known.ID] {
			taken[known.ID] = true
			s.id = known.ID
			s.text = ""
		}
	}
}

// knownQuestion returns the question in the sheet of questions that a column's name refers to, or nil.
func (b *Book) knownQuestion(s Slot) *Question {
	q := cmp.Or(b.byID[s.id], b.byID[s.Name], b.byText[collapseSpace(s.text)], b.byText[collapseSpace(s.Name)])
	if q != nil {
		return q
	}
	number := s.id
	if m := numbered.FindStringSubmatch(sheet.Fold(s.Name)); m != nil {
		number = m[2]
	} else if m := numbered.FindStringSubmatch(sheet.Fold(s.id)); m != nil {
		number = m[2]
	}
	if number == "" {
		return nil
	}
	return cmp.Or(b.byID[number], b.byID["Q"+number], b.byID["q"+number])
}

func isNumber(text string) bool {
	_, ok := scheme.Number(strings.TrimSpace(text))
	return ok
}

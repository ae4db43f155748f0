package layout

import (
	"regexp"
	"strings"

	"runexp/internal/sheet"
)

// This file tells a question's column from those beside it, in a wide sheet.

// gradeColumn returns the column with the grades of a slot, or -1.
func (h *wideHeader) gradeColumn(s Slot) int {
	for _, ending := range gradeEndings() {
		if i, ok := h.columnOf[h.folded[s.Answer]+ending]; ok {
			return i
		}
	}
	return -1
}

// mayBeQuestion reports whether a column is neither about the student nor about another column.
func (h *wideHeader) mayBeQuestion(column int) bool {
	return column != h.student && h.folded[column] != "" && !isAboutStudent(h.header[column]) && !h.accompanies(column)
}

// accompanies reports whether a column's name is another's with something added, for its grades or feedback.
func (h *wideHeader) accompanies(column int) bool {
	for _, ending := range append(gradeEndings(), "feedback") {
		if stem, ok := strings.CutSuffix(h.folded[column], ending); ok && h.has(stem) {
			return true
		}
	}
	name := strings.TrimSpace(h.header[column])
	if h.isPrefixed(column, column-1) || h.isPrefixed(column, column-2) {
		return true
	}
	i := strings.LastIndex(name, "[")
	return i > 0 && strings.HasSuffix(name, "]") && h.has(sheet.Fold(name[:i]))
}

// holdsQuestionText reports whether a column is "Question 1" beside "Answer 1".
func (h *wideHeader) holdsQuestionText(column int) bool {
	n := h.numberings[column]
	_, hasAnswer := h.columnOf["answer"+n.number]
	return n.before == "question" && n.after == "" && hasAnswer
}

// isBracketed reports whether a column's name is a question's, and then something in brackets.
func (h *wideHeader) isBracketed(column, question int) bool {
	if column >= len(h.header) {
		return false
	}
	rest, ok := strings.CutPrefix(h.folded[column], sheet.Fold(h.header[question]))
	return ok && strings.HasPrefix(strings.TrimPrefix(rest, ":"), "[") && strings.HasSuffix(rest, "]")
}

var separators = regexp.MustCompile(` [-–] |[:：]`)

// isPrefixed reports whether a column's name is a word, a dash or a colon, and then a question's name.
func (h *wideHeader) isPrefixed(column, question int) bool {
	if question < 0 || column >= len(h.header) || h.folded[question] == "" {
		return false
	}
	parts := separators.Split(h.header[column], 2)
	return len(parts) == 2 && sheet.Fold(parts[1]) == h.folded[question]
}

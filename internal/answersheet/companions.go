package answersheet

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"runexp/internal/sheet"
)

// This file tells a question's column from those beside it, in a sheet with a row for each student.

// gradeEndings are added to a question's column's name to give that of its grades.
func gradeEndings() []string { return []string{"[score]", "score", "points", "mark", "label", "grade"} }

// gradeColumn returns the column with the grades of a slot, or -1.
func (h *wideHeader) gradeColumn(s Slot) int {
	for _, ending := range gradeEndings() {
		if i, ok := h.columnOf[h.folded[s.answer]+ending]; ok {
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

var separators = regexp.MustCompile(` [-–] |[:：]`)

// column returns the first column with a name, or -1.
func (h *wideHeader) column(name string) int {
	if i, ok := h.columnOf[sheet.Fold(name)]; ok {
		return i
	}
	return -1
}

func (h *wideHeader) has(folded string) bool {
	_, ok := h.columnOf[folded]
	return ok
}

// isBracketed reports whether a column's name is a question's, and then something in brackets.
func (h *wideHeader) isBracketed(column, question int) bool {
	if column >= len(h.header) {
		return false
	}
	rest, ok := strings.CutPrefix(h.folded[column], sheet.Fold(h.header[question]))
	return ok && strings.HasPrefix(strings.TrimPrefix(rest, ":"), "[") && strings.HasSuffix(rest, "]")
}

// isPrefixed reports whether a column's name is a word, a dash or a colon, and then a question's name.
func (h *wideHeader) isPrefixed(column, question int) bool {
	if question < 0 || column >= len(h.header) || h.folded[question] == "" {
		return false
	}
	parts := separators.Split(h.header[column], 2)
	return len(parts) == 2 && sheet.Fold(parts[1]) == h.folded[question]
}

// isAboutStudent reports whether a form's column is about the student or the attempt.
func isAboutStudent(name string) bool {
	name, _, _ = strings.Cut(name, " [")
	return studentDetails()[sheet.Fold(name)]
}

var studentDetails = sync.OnceValue(func() map[string]bool {
	others := []string{
		"timestamp", "score", "total_score", "total_points", "quiz_feedback", "last_modified_time", "grade_posted_time",
		"class", "section", "group", "split", "attempt",
		"puntuación", "puntuación total", "punktzahl", "pontuação", "punteggio", "wynik", "баллы", "スコア",
		"hora de la última modificación", "grupo", "curso", "clase", "klasse", "classe", "groupe", "turma",
	}
	folded := map[string]bool{}
	for _, name := range slices.Concat(usualNames("student"), otherNames("student"), firstNames(), others) {
		folded[sheet.Fold(name)] = true
	}
	return folded
})

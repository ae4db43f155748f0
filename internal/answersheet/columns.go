package answersheet

import (
	"maps"
	"slices"
	"strings"

	"runexp/internal/lists"
)

// Columns returns the names of the columns that were used, by role. Given as Options.Columns, they read the sheet in
// the same way. So a role is left out where names cannot say how it was read, as when a student is known by two
// columns, or each question has a column of grades.
func (b *Book) Columns() map[string][]string { return maps.Clone(b.columns) }

// usedColumns needs the students to have been assigned.
func (b *Book) usedColumns(l *layout) map[string][]string {
	used := map[string][]string{}
	maps.Copy(used, b.options.Columns)
	add := func(role string, columns ...int) {
		if names := b.namesOf(columns); names != nil && used[role] == nil {
			used[role] = names
		}
	}
	students := lists.Filter(b.studentColumns(l), func(column int) bool { return column >= 0 })
	if slices.Equal(students, []int{l.student}) && b.studentKind != responseNumbers {
		add("student", l.student)
	}
	if l.wide {
		// Where the answers' columns are listed, the students' is found only by a usual name.
		if l.student < 0 || used["student"] != nil || hasName(usualNames("student"), b.Sheet.Header[l.student]) {
			add("answers", b.listableAnswers(l)...)
		}
		return used
	}
	s := l.slots[0]
	if l.platform.answerColumn == nil {
		add("answer", s.answer)
	}
	add("question", s.question)
	add("question_id", s.questionID)
	add("reference", s.references...)
	if used["label"] == nil {
		add("grade", s.grade)
	}
	return used
}

// listableAnswers returns the columns of a wide sheet's answers, or nil if a list would give its questions other ids.
func (b *Book) listableAnswers(l *layout) (columns []int) {
	h := newWideHeader(&finder{header: b.Sheet.Header}, l.student)
	for _, s := range l.slots {
		if _, isSuffixed := h.suffixedSlot(s.answer); isSuffixed && l.platform.name == "" && b.options.Questions == "" {
			return nil
		}
		columns = append(columns, s.answer)
	}
	return columns
}

// namesOf returns nil unless each of the columns can be asked for by its name.
func (b *Book) namesOf(columns []int) (names []string) {
	for _, column := range lists.Distinct(columns, func(column int) int { return column }) {
		if column < 0 {
			return nil
		}
		name := strings.TrimSpace(b.Sheet.Header[column])
		// A JSON object may lack a key, but not one that the user has named.
		mayLackKey := b.Sheet.IsJSON && b.countCells(column, isFilled) < len(b.rows)
		if name == "" || !hasName(b.Sheet.Header, name) || mayLackKey {
			return nil
		}
		names = append(names, name)
	}
	return names
}

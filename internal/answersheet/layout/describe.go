package layout

import (
	"maps"
	"slices"
	"strings"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
)

// This file says which columns were used: to the user in a note, and to programs by role.

// describe says what a row is, and what the columns are.
func describe(l *Layout) string {
	row := "a row for each answer"
	if l.Wide {
		row = "a row for each student"
	}
	if l.platform.name != "" {
		row = "read as from " + l.platform.name + ", with " + row
	}
	return row + "; " + describeColumns(l)
}

// describeColumns says which columns were taken for what, and which were not used.
func describeColumns(l *Layout) string {
	header := l.Sheet.Header
	var answers, grades, questions, references, scales []int
	for _, s := range l.Slots {
		answers = append(answers, s.Answer)
		grades = append(grades, s.Grade)
		questions = append(questions, s.QuestionID, s.Question)
		references = append(references, s.References...)
		scales = append(scales, s.Min, s.Max)
	}
	id := l.ID
	if id < 0 {
		id = l.Student
	}
	var named []int
	for i, name := range header {
		if celltext.IsFilled(name) {
			named = append(named, i)
		}
	}

	var parts []string
	listed := map[int]bool{}
	// list adds a part for those of the columns that no earlier part has.
	list := func(heading string, columns ...int) {
		var names []string
		for _, i := range columns {
			if i >= 0 && !listed[i] {
				listed[i] = true
				names = append(names, strings.TrimSpace(header[i]))
			}
		}
		if len(names) > 0 {
			parts = append(parts, heading+" "+celltext.Quoted(names))
		}
	}
	list("answers in", answers...)
	list("grades in", grades...)
	list("questions in", questions...)
	list("references in", references...)
	list("scales in", scales...)
	list("ids in", id)
	list("splits in", l.Split)
	list("not used:", named...)
	return strings.Join(parts, "; ")
}

// UsedColumns returns the names of the columns that were used, by role. It leaves out a role where names cannot say
// how it was read.
func UsedColumns(l *Layout) map[string][]string {
	used := map[string][]string{}
	maps.Copy(used, l.options.Columns)
	add := func(role string, columns ...int) {
		if names := l.namesOf(columns); names != nil && used[role] == nil {
			used[role] = names
		}
	}
	students := lists.Filter(l.students, func(column int) bool { return column >= 0 })
	if slices.Equal(students, []int{l.Student}) && l.StudentKind != ResponseNumbers {
		add("student", l.Student)
	}
	if l.Wide {
		// Where the answers' columns are listed, the students' is found only by a usual name.
		if l.Student < 0 || used["student"] != nil || hasName(usualNames("student"), l.Sheet.Header[l.Student]) {
			add("answers", listableAnswers(l)...)
		}
		return used
	}
	s := l.Slots[0]
	if l.platform.answerColumn == nil {
		add("answer", s.Answer)
	}
	add("question", s.Question)
	add("question_id", s.QuestionID)
	add("reference", s.References...)
	if used["label"] == nil {
		add("grade", s.Grade)
	}
	return used
}

// listableAnswers returns the columns of a wide sheet's answers, or nil if a list would give its questions other ids.
func listableAnswers(l *Layout) (columns []int) {
	h := newWideHeader(&finder{header: l.Sheet.Header}, l.Student)
	for _, s := range l.Slots {
		if _, isSuffixed := h.suffixedSlot(s.Answer); isSuffixed && l.platform.name == "" && l.options.Questions == "" {
			return nil
		}
		columns = append(columns, s.Answer)
	}
	return columns
}

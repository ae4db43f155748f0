package layout

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file finds a layout from a header.

// layoutOf reads a header. The sheet is nil while its header is still being looked for.
func layoutOf(o Options, header []string, s *sheet.Sheet) (*Layout, error) {
	header = withoutGradings(header)
	p := longPlatform(header)
	mapped, err := o.mappedInAnswers(header)
	if err != nil {
		return nil, err
	}
	f := &finder{header: header, sheet: s, mapped: mapped, preset: p.columns}
	if err := o.checkMappedColumns(f); err != nil {
		return nil, err
	}
	if isMoodleGrades(f) {
		return nil, errMoodleGrades
	}
	l := layoutWith(o, f, p)
	if l.Slots == nil {
		f.lenient = true
		l = layoutWith(o, f, p)
	}
	if l.Slots != nil {
		return l, f.err
	}
	if f.role("answer") < 0 {
		hint := advice.Layout.Hint("to name another, give --column answer=NAME; with no header row, name each by its " +
			"position, as in --column answer=4; if a row is a student's, give --column answers=NAME for each question")
		return nil, f.missing(advice.Errorf("%w answer, student_answer or response; %s", sheet.ErrNoColumn, hint))
	}
	return nil, f.missing(noQuestionColumn())
}

// layoutWith returns a layout with no slots if the finder finds too few columns.
func layoutWith(o Options, f *finder, p platform) *Layout {
	l := &Layout{ID: f.role("answer_id"), Student: f.role("student"), Split: f.role("split"), platform: p}
	l.Attempt = f.named("attempt", "attempt#", "attempt_number", "attempt_no")
	wide := &Layout{Wide: true, ID: -1, Student: l.Student, Split: l.Split, Attempt: l.Attempt}
	if f.role("answer") < 0 && onlyLooksLong(f) {
		findWideSlots(o, f, wide)
		return wide
	}
	s := f.questionColumns(f.role("answer"))
	s.Grade = f.role("grade")
	listsAnswers := f.mapped["answers"] != nil
	hasQuestion := s.Question >= 0 || s.QuestionID >= 0
	// If only one question is known, no column needs to name it. A lone title such as "Answers" is still no header.
	impliesQuestion := o.Known.Count == 1 && len(lists.Filter(f.header, celltext.IsFilled)) > 1
	if !listsAnswers && s.Answer >= 0 && (hasQuestion || impliesQuestion) {
		l.Slots = []Slot{s}
		return l
	}
	if hasQuestion && !listsAnswers {
		return l
	}
	// An English Moodle report or Google form is read with no column of students too, and its ids must not change.
	if wide.Student < 0 && !listsAnswers && f.named("Timestamp", "Response 1") < 0 {
		wide.Student = f.named(f.unmapped(otherNames("student"))...)
	}
	findWideSlots(o, f, wide)
	if wide.Slots != nil || !f.lenient || s.Answer < 0 {
		return wide
	}
	// The rows must show whether there is only one question, or whether the ids are the questions'.
	isOnlyQuestion := o.Known.Count == 0 && (max(l.ID, l.Student, s.Grade) >= 0 || s.References != nil)
	if isOnlyQuestion || o.Known.Count > 0 && f.named("id") >= 0 {
		l.Slots = []Slot{s}
	}
	return l
}

// findWideSlots gives a layout a slot for each question, and its platform. With no platform, a column that
// names students must be there too, or a row of data could pass for the header.
func findWideSlots(o Options, f *finder, l *Layout) {
	h := newWideHeader(f, l.Student)
	for _, p := range platforms() {
		if p.slots != nil && l.Slots == nil {
			l.Slots = p.slots(h)
			l.platform = p
		}
	}
	if l.Slots == nil {
		l.platform = platform{}
	}
	switch {
	case f.mapped["answers"] != nil:
		l.Slots = listedSlots(o, h, l.Slots)
	case l.Slots == nil && l.Student >= 0:
		l.Slots = plainSlots(o, h)
	}
	for i := range l.Slots {
		s := &l.Slots[i]
		s.unmarkedIsZero = l.platform.unmarkedIsZero && s.Grade >= 0
		if s.Grade < 0 {
			findGradesByName(h, s)
		}
		if _, err := sheet.Find(h.header, s.Name); err != nil && s.OutOf == "" && h.err == nil {
			h.err = fmt.Errorf("%w, so they would be one question; give each a name of its own", err)
		}
	}
	o.Known.adoptKnownIDs(l.Slots)
}

// findGradesByName gives a slot the column whose name is that of its answers, with an ending such as "score".
func findGradesByName(h *wideHeader, s *Slot) {
	s.Grade = h.gradeColumn(*s)
	if s.Grade < 0 {
		return
	}
	if _, err := sheet.Find(h.header, h.header[s.Answer]); err != nil && h.err == nil {
		h.err = fmt.Errorf("%w, so it is not known whose grades %q has; give each a name of its own", err, h.header[s.Grade])
	}
	// "TEXT [Score]" is a Google form's. A column with any other ending is one that a person has added.
	s.unmarkedIsZero = h.isBracketed(s.Grade, s.Answer)
}

// listedSlots returns a slot for each column that the user has listed: the platform's, if that has one.
func listedSlots(o Options, h *wideHeader, found []Slot) (slots []Slot) {
	for column, name := range h.header {
		if !hasName(h.mapped["answers"], name) {
			continue
		}
		s := h.plainSlot(column)
		if suffixed, ok := h.suffixedSlot(column); ok && o.Known.startsWithKnownID(name) {
			s = suffixed
		}
		if i := slices.IndexFunc(found, func(s Slot) bool { return s.Answer == column }); i >= 0 {
			s = found[i]
		}
		s.guess = certain
		slots = append(slots, s)
	}
	return slots
}

// plainSlots finds the questions of a sheet that no known platform has written.
func plainSlots(o Options, h *wideHeader) (slots []Slot) {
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
		case o.Questions != "" && (s.Question >= 0 || o.Known.idOf(s) != ""):
			s.guess = certain
		case o.Questions != "":
			continue
		case s.ID != "" || strings.HasSuffix(folded, "?"):
		case takesSentences && isSentence(s.Name):
			s.guess = weak
		default:
			continue
		}
		slots = append(slots, s)
	}
	return slots
}

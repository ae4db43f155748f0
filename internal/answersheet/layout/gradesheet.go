package layout

import (
	"cmp"
	"errors"
	"slices"

	"runexp/internal/advice"
	"runexp/internal/sheet"
)

// OpenGrades opens a sheet that grades the answers of another, given the header and the options of that one. If it has
// ids in place of the answers' texts, its layout has one slot, with no answer.
func OpenGrades(path string, answersHeader []string, o Options) (*Layout, error) {
	// What the user has said of the answers' columns holds only for a copy of that sheet.
	own := Options{Encoding: o.Encoding, WantsScores: o.WantsScores, Known: o.Known}
	errHasAnswers := errors.New("the sheet has the answers' texts")
	isCopy := false
	s, err := o.Encoding.Open(path, func(header []string) error {
		if startsWithHeader(header, answersHeader) {
			isCopy = true
			return errHasAnswers
		}
		_, err := layoutOf(own, header, nil)
		if listsOnlyIDs(o, header, err == nil) {
			return nil
		}
		return cmp.Or(err, errHasAnswers)
	})
	switch {
	case err == nil:
		return layoutOfIDs(s, o.Columns, own)
	case isCopy:
		return Open(path, o)
	}
	return Open(path, own)
}

// startsWithHeader reports whether a header starts with another, as that of `runexp grade` does with its input's.
func startsWithHeader(header, start []string) bool {
	return len(header) >= len(start) && slices.EqualFunc(header[:len(start)], start, sameName)
}

// listsOnlyIDs reports whether a header has ids and grades, and no answers. A platform's export has a student's id and
// a total too, so a header that has a layout must name the answers' ids.
func listsOnlyIDs(o Options, header []string, hasLayout bool) bool {
	f := &finder{header: header, mapped: o.Columns}
	if f.role("answer") >= 0 || f.role("grade") < 0 {
		return false
	}
	if hasLayout {
		return f.named("answer_id") >= 0
	}
	return f.role("answer_id") >= 0 || f.role("student") >= 0
}

// layoutOfIDs tries the user's names for the answers' columns first, and then the usual ones.
func layoutOfIDs(grades *sheet.Sheet, mapped map[string][]string, o Options) (*Layout, error) {
	l := &Layout{Student: -1, Split: -1, Attempt: -1}
	l.attach(grades, o)
	f := &finder{header: grades.Header, mapped: mapped}
	s := f.questionColumns(-1)
	s.Grade = f.role("grade")
	if filled := filledGradeColumn(l); filled >= 0 && l.isEmpty(s.Grade) {
		s.Grade = filled
	}
	l.ID = f.role("answer_id")
	if l.ID < 0 {
		l.ID = f.role("student")
	}
	if f.err != nil {
		return nil, advice.Errorf("%s: %w", l.file(), f.err)
	}
	l.Slots = []Slot{s}
	findAddedColumns(l)
	return l, nil
}

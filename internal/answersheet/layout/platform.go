package layout

import (
	"slices"

	"runexp/internal/answersheet/celltext"
)

// A platform is a program that exports answers, or a corpus. Each has a file of its own, and a line in platforms.
type platform struct {
	name string

	// For an export with a row for each student, slots returns a slot for each question, or nil if the header is
	// not this platform's.
	slots func(h *wideHeader) []Slot
	// looksLong says that such a header has names that would otherwise mean a row for each answer.
	looksLong bool
	// readRows, if it is set, looks at the rows before anything else does.
	readRows func(l *Layout)

	// An export with a row for each answer has all the required columns. The columns are their names by role.
	required []string
	columns  map[string]string
	// answerColumn, if it is set, names the column of a row's answer. It returns "" for multiple choice and the like.
	answerColumn func(cell func(name string) string) string

	// The words in a slot's column of statuses for an answer that has its points, and a question that was not given.
	markedStatus, unseenStatus string

	pointsPossible   string // names the column of the most points that an attempt could earn
	numbersResponses bool   // its column "ID" counts the responses, and says nothing of the students

	blank           string // stands for no answer
	hasOneReference bool   // it has one reference for a question, so two references are two questions
	unmarkedIsZero  bool   // it writes 0 points for an answer that nobody has graded
	hasHTML         bool   // it writes what was typed in a rich text editor as HTML
}

// platforms returns those that are known. Those with the more telling headers come first.
func platforms() []platform {
	return []platform{
		newQuizzes(),
		qualtrics(),
		d2l(),
		blackboard(),
		powergrading(),
		gradescope(),
		moodle(),
		canvas(),
		microsoftForms(),
		googleForms(),
	}
}

// longPlatform returns the platform whose export with a row for each answer has this header, or one with no name.
func longPlatform(header []string) platform {
	lacks := func(name string) bool { return !hasName(header, name) }
	for _, p := range platforms() {
		if p.required != nil && !slices.ContainsFunc(p.required, lacks) {
			return p
		}
	}
	return platform{}
}

// onlyLooksLong reports whether a header is that of a platform whose wide export looks long.
func onlyLooksLong(f *finder) bool {
	h := newWideHeader(f, -1)
	return slices.ContainsFunc(platforms(), func(p platform) bool { return p.looksLong && p.slots(h) != nil })
}

// text returns what a person wrote in one of the platform's cells.
func (p *platform) text(cell string) string { return p.read(cell, celltext.OfHTML) }

func (p *platform) read(cell string, readHTML func(markup string) string) string {
	if cell == p.blank {
		return ""
	}
	if p.hasHTML && celltext.IsHTML(cell) {
		return readHTML(cell)
	}
	return cell
}

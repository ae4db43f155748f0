package answersheet

import (
	"regexp"
	"slices"

	"runexp/internal/sheet"
)

// A platform is a program that exports answers, or a corpus. Each has a file of its own, and a line in platforms.
type platform struct {
	name string

	// For an export with a row for each student, slots returns a slot for each question, or nil if the header is
	// not this platform's.
	slots func(h *wideHeader) []Slot
	// comesFirst says that such a header has names that would otherwise mean a row for each answer.
	comesFirst bool
	// readRows, if it is set, looks at the rows before anything else does.
	readRows func(b *Book, l *layout)

	// An export with a row for each answer has all the columns in signs. The columns are their names by role.
	signs   []string
	columns map[string]string
	// answerColumn, if it is set, names the column of a row's answer. It returns "" for multiple choice and the like.
	answerColumn func(cell func(name string) string) string

	// The words in a slot's column of statuses for an answer that has its points, and a question that was not given.
	markedStatus, unseenStatus string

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
		d2l(), blackboard(), powergrading(), gradescope(), moodle(), canvas(), microsoftForms(), googleForms(),
	}
}

// longPlatform returns the platform whose export with a row for each answer has this header, or one with no name.
func longPlatform(header []string) platform {
	lacks := func(name string) bool { return !hasName(header, name) }
	for _, p := range platforms() {
		if p.signs != nil && !slices.ContainsFunc(p.signs, lacks) {
			return p
		}
	}
	return platform{}
}

// isWideForCertain reports whether a header is that of a platform that comes first.
func isWideForCertain(f *finder) bool {
	h := newWideHeader(f, -1)
	return slices.ContainsFunc(platforms(), func(p platform) bool { return p.comesFirst && p.slots(h) != nil })
}

// text returns what a person wrote in one of the platform's cells.
func (p *platform) text(cell string) string {
	return p.textWith(cell, func(markup string) string { return collapseSpace(withoutTags(markup)) })
}

// answer is text for a student's answer, whose indentation, powers and images may decide its grade.
func (p *platform) answer(cell string) string { return p.textWith(cell, answerOfHTML) }

func (p *platform) textWith(cell string, readHTML func(markup string) string) string {
	if cell == p.blank {
		return ""
	}
	if p.hasHTML && paragraphs.MatchString(cell) {
		return readHTML(cell)
	}
	return cell
}

// numberedName matches a folded name such as "antwort2" or "question1.1score", and captures its three parts.
var numberedName = regexp.MustCompile(`^(\D*?)[.:]?(\d[\d.]*(?:[a-z]$)?)(\D*)$`)

// A numbering is a column's folded name, cut at its number. It is empty if the name has none, or several.
type numbering struct{ before, number, after string }

func numberingOf(folded string) numbering {
	m := numberedName.FindStringSubmatch(folded)
	if m == nil {
		return numbering{}
	}
	return numbering{before: m[1], number: m[2], after: m[3]}
}

// series returns the columns whose names are a number between two texts.
func (h *wideHeader) series(before, after string) (columns []int) {
	before, after = sheet.Fold(before), sheet.Fold(after)
	for i, n := range h.numberings {
		if n.number != "" && n.before == before && n.after == after {
			columns = append(columns, i)
		}
	}
	return columns
}

// run counts the columns from one on whose names end in the same number as its own, after a word.
func (h *wideHeader) run(first int) int {
	length := 0
	for _, n := range h.numberings[first:] {
		if n.before == "" || n.after != "" || n.number != h.numberings[first].number {
			break
		}
		length++
	}
	return length
}

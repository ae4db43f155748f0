package layout

import (
	"regexp"
	"strings"

	"runexp/internal/sheet"
)

// numbered matches a folded name such as "q1" or "response2b", and captures its word and its number.
var numbered = regexp.MustCompile(`^(q|question|response|answer)\.?(\d[\d.]*[a-z]?)$`)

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

// firstCell returns a column's first cell that is not empty, or "" if the rows have not been read.
func (h *wideHeader) firstCell(column int) string {
	for row := 0; h.sheet != nil && row < len(h.sheet.Rows); row++ {
		if cell := h.sheet.Cell(row, column); cell != "" {
			return cell
		}
	}
	return ""
}

// numberedColumns returns the columns whose names are a number between two texts.
func (h *wideHeader) numberedColumns(before, after string) (columns []int) {
	before, after = sheet.Fold(before), sheet.Fold(after)
	for i, n := range h.numberings {
		if n.number != "" && n.before == before && n.after == after {
			columns = append(columns, i)
		}
	}
	return columns
}

// countSameNumber counts the columns from one on whose names end in the same number as its own, after a word.
func (h *wideHeader) countSameNumber(first int) int {
	length := 0
	for _, n := range h.numberings[first:] {
		if n.before == "" || n.after != "" || n.number != h.numberings[first].number {
			break
		}
		length++
	}
	return length
}

// containsWordOf reports whether a numbered column's word has another's in it, as "Right answer" has "Answer".
func (h *wideHeader) containsWordOf(column, other int) bool {
	return strings.Contains(h.numberings[column].before, h.numberings[other].before)
}

// plainSlot returns the slot of a column whose name is a question's id, such as Q1, or its text.
func (h *wideHeader) plainSlot(column int) Slot {
	s := newSlot(column)
	s.Name = strings.TrimSpace(h.header[column])
	m := numbered.FindStringSubmatch(h.folded[column])
	if m == nil {
		s.Text = s.Name
		s.guess = likely
		return s
	}
	s.ID = s.Name
	if m[1] == "answer" && h.named("Question "+m[2]) >= 0 {
		s.ID = m[2]
		s.Question = h.named("Question " + m[2])
	}
	return s
}

// numberedSlot returns the slot of a column whose number is the question's id.
func (h *wideHeader) numberedSlot(column int) Slot {
	s := newSlot(column)
	s.Name = strings.TrimSpace(h.header[column])
	s.ID = h.numberings[column].number
	return s
}

// suffixedAnswer captures the id in the name of a column of answers.
var suffixedAnswer = regexp.MustCompile(
	`(?i)^\s*((?:q|question)[\s._-]*\d[\d.]*?[a-z]??)[\s._:-]*(?:answer|response)\s*$`)

// suffixedSlot returns the slot of a column such as "Q1-answer", beside "Q1-score". It returns false if the column has
// another name, or if a column with only the id may hold the answers.
func (h *wideHeader) suffixedSlot(column int) (Slot, bool) {
	m := suffixedAnswer.FindStringSubmatch(h.header[column])
	if m == nil || h.has(sheet.Fold(m[1])) {
		return Slot{}, false
	}
	s := newSlot(column)
	s.Name = strings.TrimSpace(h.header[column])
	s.ID = m[1]
	ending := func(endings ...string) int {
		for _, ending := range endings {
			if column := max(h.column(s.ID+ending), h.column(s.ID+"."+ending)); column >= 0 {
				return column
			}
		}
		return -1
	}
	s.Grade = ending(gradeEndings()...)
	s.Question = ending(usualNames("question")...)
	s.Max = ending(usualNames("max_score")...)
	if reference := ending(usualNames("reference")...); reference >= 0 {
		s.References = []int{reference}
	}
	return s, true
}

package answersheet

import (
	"regexp"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/wording"
)

// This file finds the rows that are no student's, such as a line of text below the table, or the class's average.

// leaveOut takes the rows that pass a test out of those that hold answers, and returns them.
func (b *Book) leaveOut(test func(row int) bool) []int {
	left := lists.Filter(b.rows, test)
	b.rows = slices.DeleteFunc(b.rows, func(row int) bool {
		_, found := slices.BinarySearch(left, row)
		return found
	})
	return left
}

// places names and quotes the first few rows, and counts the rest.
func (b *Book) places(rows []int) *advice.Message {
	const most, longest = 5, 60
	var formats []string
	var arguments []any
	for _, row := range rows[:min(len(rows), most)] {
		text := strings.Join(lists.Filter(b.Sheet.Rows[row], isFilled), ", ")
		formats = append(formats, "%s %q")
		arguments = append(arguments, b.Sheet.Place(row), wording.Shorten(text, longest))
	}
	places := advice.Notef(strings.Join(formats, ", "), arguments...)
	if len(rows) > most {
		return advice.Notef("%s and %d more", places, len(rows)-most)
	}
	return places
}

// leaveOutStrays leaves out the lines of text and the rows that sum up the others. It refuses a row that may be one of
// those, or a student's.
func (b *Book) leaveOutStrays(l *layout) error {
	t := newRowTest(b, l)
	for _, row := range b.rows {
		if t.isSummary(row) && l.wide && t.hasOnlyNumbers(row) {
			return b.Sheet.Errorf(row, "the row looks like a summary of the others; if it is a student's, write the "+
				"name in full, and otherwise remove it")
		}
		if t.isCutShort(row) && (t.hasAnswer(row) || !t.hasOneCell(row)) {
			return b.Sheet.Errorf(row, "the row has %d cells, and most have %d; if it is a student's, give it all its "+
				"cells, even the empty ones, and otherwise remove it", len(b.Sheet.Rows[row]), t.width)
		}
	}
	summaries := b.leaveOut(func(row int) bool { return !t.hasAnswer(row) && t.isSummary(row) })
	strays := b.leaveOut(func(row int) bool { return !t.hasAnswer(row) && t.isStray(row) })
	if len(b.rows) == 0 {
		return advice.Errorf("%s has no rows of answers", b.file())
	}
	if len(summaries) > 0 {
		b.note("Left out, as summaries of the other rows: %s.", b.places(summaries))
	}
	if len(strays) > 0 {
		b.note("Left out, as rows that do not fit the header and hold no answer: %s.", b.places(strays))
	}
	return nil
}

// A rowTest compares a row with those that have answers.
type rowTest struct {
	*Book
	layout   *layout
	width    int   // the median number of cells; 0 in a format that does not store empty cells
	isOutput bool  // `runexp grade` wrote the sheet
	students []int // the columns that tell them apart

	questionColumns []int          // that name a row's question, in a sheet with a row for each answer
	rowsNaming      map[string]int // counts the rows by their cells in those columns; filled when first needed
}

func newRowTest(b *Book, l *layout) *rowTest {
	t := &rowTest{Book: b, layout: l, students: b.studentColumns(l)}
	for _, gradings := range findGradings(b.Sheet.Header) {
		t.isOutput = t.isOutput || slices.ContainsFunc(gradings, grading.isCertain)
	}
	answering := lists.Filter(b.rows, t.hasAnswer)
	if b.Sheet.Delimited && len(answering) > 0 {
		widths := make([]int, len(answering))
		for i, row := range answering {
			widths[i] = min(len(b.Sheet.Rows[row]), len(b.Sheet.Header))
		}
		slices.Sort(widths)
		t.width = widths[len(widths)/2]
	}
	if !l.wide {
		s := l.slots[0]
		t.questionColumns = lists.Filter([]int{s.questionID, s.question}, func(column int) bool { return column >= 0 })
	}
	return t
}

func (t *rowTest) hasAnswer(row int) bool {
	return slices.ContainsFunc(t.layout.slots, func(s Slot) bool { return t.Sheet.Cell(row, s.answer) != "" })
}

// isCutShort reports whether a row has too few cells. Some programs write no empty cells at the end of a row, so it
// may have fewer if it names a question that is known, or a student's id.
func (t *rowTest) isCutShort(row int) bool {
	if len(t.Sheet.Rows[row]) >= t.width {
		return false
	}
	if len(t.questionColumns) > 0 {
		return !t.namesKnownQuestion(row)
	}
	columns := append([]int{t.layout.id}, t.students...)
	isID := func(column int) bool {
		cell := t.Sheet.Cell(row, column)
		return looksLikeID(cell) && strings.ContainsAny(cell, "0123456789@") // and is no mere word
	}
	return t.hasOneCell(row) || !slices.ContainsFunc(columns, isID)
}

// isStray judges a row with no answer. One that has all its cells may be an absent student's, whatever its text.
func (t *rowTest) isStray(row int) bool {
	switch {
	case !t.hasOneCell(row):
		return false
	case t.isCutShort(row) || t.isOutput: // `runexp grade` pads a stray line, and writes in every student's row
		return true
	}
	return len(t.questionColumns) > 0 && !t.namesKnownQuestion(row) && t.joinCells(row, t.students) == ""
}

var summaryLabel = regexp.MustCompile(`(?i)^((class|group|section|course|overall|grand) )?` +
	`(totals?|averages?|avg\.?|mean|median|sum|maximum|` +
	`(max\.?|possible) (points|score|marks)|(points|marks) possible|out of)` +
	`( (points|scores?|marks?|grades?))? ?:?$`)

// isSummary reports whether a row starts with a label such as "Class average", and names no student besides.
func (t *rowTest) isSummary(row int) bool {
	first := slices.IndexFunc(t.Sheet.Rows[row], isFilled)
	isText := func(s Slot) bool {
		return first == s.answer || first == s.question || first == s.questionID || slices.Contains(s.references, first)
	}
	label := collapseSpace(t.Sheet.Cell(row, first))
	if !summaryLabel.MatchString(label) || slices.ContainsFunc(t.layout.slots, isText) {
		return false
	}
	student := collapseSpace(t.joinCells(row, t.students))
	return student == "" || student == label
}

// hasOnlyNumbers reports whether a row has answers, and each is a number.
func (t *rowTest) hasOnlyNumbers(row int) bool {
	isText := func(s Slot) bool {
		cell := t.Sheet.Cell(row, s.answer)
		return cell != "" && !isNumber(cell)
	}
	return t.hasAnswer(row) && !slices.ContainsFunc(t.layout.slots, isText)
}

func (t *rowTest) hasOneCell(row int) bool {
	return len(lists.Filter(t.Sheet.Rows[row], isFilled)) == 1
}

// namesKnownQuestion reports whether another row, or another sheet, has a row's question.
func (t *rowTest) namesKnownQuestion(row int) bool {
	if t.rowsNaming == nil {
		t.rowsNaming = map[string]int{}
		for _, other := range t.rows {
			for _, name := range t.questionNames(other) {
				t.rowsNaming[name]++
			}
		}
	}
	return slices.ContainsFunc(t.questionNames(row), func(name string) bool {
		return name != "" && (t.rowsNaming[name] > 1 || t.byID[name] != nil || t.byText[name] != nil)
	})
}

func (t *rowTest) questionNames(row int) []string {
	return lists.Distinct(t.questionColumns, func(column int) string { return collapseSpace(t.Sheet.Cell(row, column)) })
}

package layout

import (
	"regexp"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
)

// This file finds the rows that are no student's, such as a line of text below the table, or the class's average.

// leaveOutStrays leaves out the lines of text and the rows that sum up the others. It refuses a row that may be one of
// those, or a student's.
func leaveOutStrays(l *Layout) error {
	c := newRowChecker(l)
	for _, row := range l.Rows {
		if c.isSummary(row) && l.Wide && c.hasOnlyNumbers(row) {
			return l.Sheet.Errorf(row, "the row looks like a summary of the others; if it is a student's, write the "+
				"name in full, and otherwise remove it")
		}
		if c.isCutShort(row) && (c.hasAnswer(row) || !c.hasOneCell(row)) {
			return l.Sheet.Errorf(row, "the row has %d cells, and most have %d; if it is a student's, give it all its "+
				"cells, even the empty ones, and otherwise remove it", len(l.Sheet.Rows[row]), c.width)
		}
	}
	summaries := l.leaveOut(func(row int) bool { return !c.hasAnswer(row) && c.isSummary(row) })
	strays := l.leaveOut(func(row int) bool { return !c.hasAnswer(row) && c.isStray(row) })
	if len(l.Rows) == 0 {
		return advice.Errorf("%s has no rows of answers", l.file())
	}
	if len(summaries) > 0 {
		l.note("Left out, as summaries of the other rows: %s.", l.quoteRows(summaries))
	}
	if len(strays) > 0 {
		l.note("Left out, as rows that do not fit the header and hold no answer: %s.", l.quoteRows(strays))
	}
	return nil
}

// A rowChecker compares a row with those that have answers.
type rowChecker struct {
	*Layout
	width          int   // the median number of cells; 0 in a format that does not store empty cells
	isOutput       bool  // `runexp grade` wrote the sheet
	studentColumns []int // the columns that tell the students apart

	questionColumns []int          // that name a row's question, in a sheet with a row for each answer
	rowsNaming      map[string]int // counts the rows by their cells in those columns; filled when first needed
}

func newRowChecker(l *Layout) *rowChecker {
	c := &rowChecker{Layout: l, studentColumns: studentColumns(l)}
	for _, gradings := range findGradings(l.Sheet.Header) {
		c.isOutput = c.isOutput || slices.ContainsFunc(gradings, Grading.isCertain)
	}
	answering := lists.Filter(l.Rows, c.hasAnswer)
	if l.Sheet.Delimited && len(answering) > 0 {
		widths := make([]int, len(answering))
		for i, row := range answering {
			widths[i] = min(len(l.Sheet.Rows[row]), len(l.Sheet.Header))
		}
		slices.Sort(widths)
		c.width = widths[len(widths)/2]
	}
	if !l.Wide {
		s := l.Slots[0]
		c.questionColumns = lists.Filter([]int{s.QuestionID, s.Question}, func(column int) bool { return column >= 0 })
	}
	return c
}

func (c *rowChecker) hasAnswer(row int) bool {
	return slices.ContainsFunc(c.Slots, func(s Slot) bool { return c.Sheet.Cell(row, s.Answer) != "" })
}

// isCutShort reports whether a row has too few cells. Some programs write no empty cells at the end of a row, so it
// may have fewer if it names a question that is known, or a student's id.
func (c *rowChecker) isCutShort(row int) bool {
	if len(c.Sheet.Rows[row]) >= c.width {
		return false
	}
	if len(c.questionColumns) > 0 {
		return !c.namesKnownQuestion(row)
	}
	columns := append([]int{c.ID}, c.studentColumns...)
	isID := func(column int) bool {
		cell := c.Sheet.Cell(row, column)
		return looksLikeID(cell) && strings.ContainsAny(cell, "0123456789@") // and is no mere word
	}
	return c.hasOneCell(row) || !slices.ContainsFunc(columns, isID)
}

// isStray judges a row with no answer. One that has all its cells may be an absent student's, whatever its text.
func (c *rowChecker) isStray(row int) bool {
	switch {
	case !c.hasOneCell(row):
		return false
	case c.isCutShort(row) || c.isOutput: // `runexp grade` pads a stray line, and writes in every student's row
		return true
	}
	return len(c.questionColumns) > 0 && !c.namesKnownQuestion(row) && c.joinCells(row, c.studentColumns) == ""
}

var summaryLabel = regexp.MustCompile(`(?i)^((class|group|section|course|overall|grand) )?` +
	`(totals?|averages?|avg\.?|mean|median|sum|maximum|` +
	`(max\.?|possible) (points|score|marks)|(points|marks) possible|out of)` +
	`( (points|scores?|marks?|grades?))? ?:?$`)

// isSummary reports whether a row starts with a label such as "Class average", and names no student besides.
func (c *rowChecker) isSummary(row int) bool {
	first := slices.IndexFunc(c.Sheet.Rows[row], celltext.IsFilled)
	isText := func(s Slot) bool {
		return first == s.Answer || first == s.Question || first == s.QuestionID || slices.Contains(s.References, first)
	}
	label := celltext.Collapse(c.Sheet.Cell(row, first))
	if !summaryLabel.MatchString(label) || slices.ContainsFunc(c.Slots, isText) {
		return false
	}
	student := celltext.Collapse(c.joinCells(row, c.studentColumns))
	return student == "" || student == label
}

// hasOnlyNumbers reports whether a row has answers, and each is a number.
func (c *rowChecker) hasOnlyNumbers(row int) bool {
	isText := func(s Slot) bool {
		cell := c.Sheet.Cell(row, s.Answer)
		return cell != "" && !celltext.IsNumber(cell)
	}
	return c.hasAnswer(row) && !slices.ContainsFunc(c.Slots, isText)
}

func (c *rowChecker) hasOneCell(row int) bool {
	return len(lists.Filter(c.Sheet.Rows[row], celltext.IsFilled)) == 1
}

// namesKnownQuestion reports whether another row, or another sheet, has a row's question.
func (c *rowChecker) namesKnownQuestion(row int) bool {
	if c.rowsNaming == nil {
		c.rowsNaming = map[string]int{}
		for _, other := range c.Rows {
			for _, name := range c.questionNames(other) {
				c.rowsNaming[name]++
			}
		}
	}
	return slices.ContainsFunc(c.questionNames(row), func(name string) bool {
		return name != "" && (c.rowsNaming[name] > 1 || c.known.hasID(name) || c.known.hasText(name))
	})
}

func (c *rowChecker) questionNames(row int) []string {
	name := func(column int) string { return celltext.Collapse(c.Sheet.Cell(row, column)) }
	return lists.Distinct(c.questionColumns, name)
}

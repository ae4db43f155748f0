package quiz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"runexp/course/internal/class"
	"runexp/course/internal/totals"
	"runexp/grader"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/internal/wording"
)

// A GradedSheet is the user's rows, with a class's grades in columns after theirs.
type GradedSheet struct {
	Header []string
	Rows   [][]string

	// These count the answers by what became of them.
	accepted, copied, given, blank int
	flagged                        map[class.Reason]int

	class *class.Class
}

// A column is an added one. It holds something of one slot's answers.
type column struct {
	slot int
	name string
}

// wholeRow is the slot of a column that is about no one answer.
const wholeRow = -1

// Graded returns the sheet with the same columns for each answer, as `runexp grade` writes it.
func (z *Quiz) Graded(c *class.Class) *GradedSheet {
	labels := c.Labels(c.Questions()...)
	var columns []column
	for slot := range z.Book.Slots {
		columns = append(columns, column{slot, "grade"})
		columns = append(columns, detailColumns(c, slot, labels)...)
	}
	s := &GradedSheet{class: c, flagged: map[class.Reason]int{}}
	s.fill(z.graded(), columns, func(*class.Question) []string { return labels })
	return s
}

// GradedWithTotals returns the sheet for a teacher to read. It has the student's total, each answer's grade and
// feedback, and then the machine's details. It has no totals if Students finds no students, or cannot tell them apart.
func (z *Quiz) GradedWithTotals(c *class.Class, o totals.Options) (*GradedSheet, error) {
	graded := z.graded()
	var columns, details []column
	roll, err := z.rollOf(graded, o.IDs)
	hasTotals := err == nil && c.Sample() == nil
	if hasTotals {
		columns = append(columns, column{wholeRow, answersheet.TotalColumn})
	}
	hasReplaced := map[int]bool{}
	for i, a := range graded.Answers {
		if replacedGrade(c, a) != "" {
			hasReplaced[graded.Book.Answers[i].Slot] = true
		}
	}
	for slot, questions := range graded.questionsBySlot() {
		if questions != nil {
			columns = append(columns, column{slot, "grade"}, column{slot, "feedback"})
			details = append(details, detailColumns(c, slot, c.Labels(questions...))...)
		}
		if hasReplaced[slot] {
			details = append(details, column{slot, answersheet.ReplacedColumn})
		}
	}
	labels := map[*class.Question][]string{}
	for _, q := range graded.Questions {
		labels[q] = c.Labels(q)
	}
	s := &GradedSheet{class: c, flagged: map[class.Reason]int{}}
	s.fill(graded, append(columns, details...), func(q *class.Question) []string { return labels[q] })
	if !hasTotals {
		return s, nil
	}
	students, _, err := graded.addUp(c, o, roll)
	if err != nil {
		return nil, err
	}
	s.fillTotals(graded.Book, students)
	return s, nil
}

// replacedGrade returns the sheet's grade of an answer if the teacher has seen it and given another, and else "".
func replacedGrade(c *class.Class, a *class.Answer) string {
	if a == nil || a.Hand() == nil || a.Hand().Rival != "" || scheme.Fold(a.Grade) == scheme.Fold(a.Hand().Label) {
		return ""
	}
	if r, _ := c.Record(a); !r.IsGrade() {
		return ""
	}
	return a.Grade
}

// questionsBySlot returns those that each slot has answers to.
func (z *Quiz) questionsBySlot() [][]*class.Question {
	questions := z.questionsBySource()
	bySlot := make([][]*class.Question, len(z.Book.Slots))
	for _, a := range z.Book.Answers {
		if q := questions[a.Question]; a.Slot >= 0 && !slices.Contains(bySlot[a.Slot], q) {
			bySlot[a.Slot] = append(bySlot[a.Slot], q)
		}
	}
	return bySlot
}

// detailColumns returns those that say where a slot's grades come from. Each label gets a probability.
func detailColumns(c *class.Class, slot int, labels []string) (columns []column) {
	names := []string{"review", "confidence"}
	if c.Classes() == nil {
		names = append(names, "estimate")
	}
	for _, label := range labels {
		names = append(names, "p_"+label)
	}
	if c.Rules().Learns {
		names = append(names, "reason", "evidence")
	}
	names = append(names, "graded_by", "machine_grade")
	if c.Finding() != nil {
		names = append(names, "audit")
	}
	for _, name := range names {
		columns = append(columns, column{slot, name})
	}
	return columns
}

// fill takes a quiz that graded has returned. An answer has a probability for each of its question's labels.
func (s *GradedSheet) fill(z *Quiz, columns []column, labelsOf func(*class.Question) []string) {
	s.Header = withColumns(z.Book, columns)
	width := len(z.Book.Sheet.Header)
	for _, own := range z.Book.Sheet.Rows {
		row := make([]string, len(s.Header))
		copy(row[:width], own)
		s.Rows = append(s.Rows, row)
	}
	places := map[column]int{}
	for i, c := range columns {
		places[c] = width + i
	}
	finding := s.class.Finding()
	questions := z.questionsBySource()
	for i, source := range z.Book.Answers {
		if source.Slot < 0 {
			continue
		}
		cells := s.cells(source, z.Answers[i], finding, labelsOf(questions[source.Question]))
		cells["feedback"] = source.Feedback
		for name, cell := range cells {
			if place, found := places[column{source.Slot, name}]; found {
				s.Rows[source.Row][place] = cell
			}
		}
	}
}

// fillTotals writes the total that counts in the first added column of all a student's rows.
func (s *GradedSheet) fillTotals(book *answersheet.Book, students []totals.Student) {
	for _, student := range students {
		total := scheme.Text(student.Attempts[student.Counted].Total)
		for _, attempt := range student.Attempts {
			for _, i := range attempt.Answers {
				s.Rows[book.Answers[i].Row][len(book.Sheet.Header)] = total
			}
		}
	}
}

// withColumns returns the sheet's header, and the names of some added columns. None repeats one of the user's.
func withColumns(book *answersheet.Book, columns []column) []string {
	header := slices.Clone(book.Sheet.Header)
	taken := map[string]bool{}
	for _, name := range header {
		taken[sheet.Fold(name)] = true
	}
	for _, c := range columns {
		slot, name := "", c.name
		if c.slot != wholeRow {
			slot = book.Slots[c.slot].Name
		}
		for taken[sheet.Fold(slot+name)] {
			name = answersheet.Predicted + name
		}
		header = append(header, strings.TrimSpace(slot+" "+name))
	}
	return header
}

// cells returns an answer's, by their columns' names.
func (s *GradedSheet) cells(
	source answersheet.Answer, a *class.Answer, finding *class.Finding, labels []string,
) map[string]string {
	if a == nil {
		s.blank++
		return map[string]string{"grade": "blank", "review": "no"}
	}
	r := s.class.Result(a)
	// A model that does not learn writes its grade beside one in the sheet's own column, so that they can be compared.
	if r.By == class.Hand && !source.Joined && !s.class.Rules().Learns && s.class.Opinion(a).By == class.Machine {
		r = s.class.Opinion(a)
	}
	cells := map[string]string{"grade": r.Label, "review": "no", "reason": string(r.Flag)}
	switch {
	case r.Flag != "":
		cells["review"] = "yes"
		s.flagged[r.Flag]++
	case r.By == class.Hand:
		s.given++
	case r.By == class.Copy:
		s.copied++
	default:
		s.accepted++
	}
	switch r.By {
	case class.Nobody:
		return cells
	case class.Hand:
		record, _ := s.class.Record(a)
		isSheets := record.Blind && source.Joined && scheme.Coarsen(s.class.Classes(), source.Grade) == r.Label
		if !record.IsGrade() || isSheets {
			cells["grade"] = source.Grade // which may be of a finer scheme than the model's
		}
		cells["graded_by"] = answersheet.ByPerson
		cells[answersheet.ReplacedColumn] = replacedGrade(s.class, a)
		return cells
	case class.Machine:
		cells["audit"] = verdictOf(s.class, a, finding)
	}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }
	cells["confidence"] = number(r.Confidence)
	cells["estimate"] = number(r.Score)
	for _, label := range labels {
		cells["p_"+label] = number(r.Probabilities[label])
	}
	cells["evidence"] = evidenceOf(r.Nearest)
	cells["graded_by"] = answersheet.ByMachine
	cells["machine_grade"] = r.Label // so that a person's change of the grade can be told
	return cells
}

// evidenceOf lists graded answers, each after its grade.
func evidenceOf(nearest []grader.Neighbour) string {
	const most = 100
	var parts []string
	for _, n := range nearest {
		parts = append(parts, fmt.Sprintf("[%s] %s", n.Label, wording.Shorten(n.Text, most)))
	}
	return strings.Join(parts, " | ")
}

// Summary counts the answers by what became of them.
func (s *GradedSheet) Summary() string {
	total := 0
	var parts []string
	for _, r := range class.Reasons() {
		if n := s.flagged[r]; n > 0 {
			total += n
			parts = append(parts, fmt.Sprintf("%s: %d", r, n))
		}
	}
	text := fmt.Sprintf("%d answers are left to the machine, %d are flagged for review, %d were graded already "+
		"and %d are blank.", s.accepted, total, s.given, s.blank)
	if s.copied > 0 {
		text += fmt.Sprintf(" %d more are the same as answers that you graded, and have your grades.", s.copied)
	}
	if total > 0 {
		text += "\nWhy they are flagged: " + strings.Join(parts, "; ") + "."
	}
	return text
}

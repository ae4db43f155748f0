package layout

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// This file finds the columns that `runexp grade` and the page have added to a sheet.

// The values of the column graded_by.
const (
	ByPerson  = "person"
	ByMachine = "machine"
)

// Predicted goes before an added column's name, as often as it takes to differ from the sheet's own.
const Predicted = "predicted_"

// TotalColumn names the column of each student's total, which the page adds before the grades.
const TotalColumn = "student_total"

// ReplacedColumn names the column of the sheet's own grades that a teacher has overruled on the page.
const ReplacedColumn = "replaced_grade"

var (
	addedTotal    = regexp.MustCompile(`(?i)^\s*(predicted_)*` + TotalColumn + `\s*$`)
	addedFeedback = regexp.MustCompile(`(?i) (predicted_)*feedback\s*$`)
)

// addedName captures the slot's name, the repeats of Predicted, and what the column holds.
var addedName = regexp.MustCompile(`(?is)^(.*? )??((?:predicted_)*)` +
	`(grade|review|confidence|estimate|reason|evidence|graded_by|machine_grade|audit|` + ReplacedColumn + `)$`)

// A Grading is the columns that one run of `runexp grade` added for one slot. A column that it lacks is -1.
type Grading struct {
	Grade, Review, Confidence, Estimate, GradedBy, MachineGrade, Audit, Replaced int

	Probabilities map[string]int // by label
	columns       []int          // all of them
}

// An addedColumn is one whose name runexp may have given.
type addedColumn struct{ index, repeats int }

// findGradings returns the gradings in a header, the newest first, by their slot's folded name.
func findGradings(header []string) map[string][]Grading {
	bySlot := map[string]map[string][]addedColumn{}
	for i, name := range header {
		m := addedName.FindStringSubmatch(strings.TrimSpace(name))
		if m == nil {
			continue
		}
		slot, holds := m[1], strings.ToLower(m[3])
		if bySlot[slot] == nil {
			bySlot[slot] = map[string][]addedColumn{}
		}
		bySlot[slot][holds] = append(bySlot[slot][holds], addedColumn{i, len(m[2]) / len(Predicted)})
	}
	gradings := map[string][]Grading{}
	for slot, columns := range bySlot {
		addProbabilities(columns, header, slot)
		key := sheet.Fold(slot)
		gradings[key] = append(gradings[key], gradingsOf(columns)...)
	}
	return gradings
}

// addProbabilities adds a slot's columns p_LABEL.
func addProbabilities(columns map[string][]addedColumn, header []string, slot string) {
	for i, name := range header {
		name, isOfSlot := strings.CutPrefix(strings.TrimSpace(name), slot)
		repeats := 0
		for strings.HasPrefix(name, Predicted) {
			name = name[len(Predicted):]
			repeats++
		}
		if isOfSlot && strings.HasPrefix(name, "p_") {
			columns[name] = append(columns[name], addedColumn{i, repeats})
		}
	}
}

// gradingsOf sorts one slot's columns into gradings. Of those with one name, the newest has the most repeats.
func gradingsOf(columns map[string][]addedColumn) (gradings []Grading) {
	for _, same := range columns {
		slices.SortFunc(same, func(a, b addedColumn) int { return cmp.Compare(b.repeats, a.repeats) })
	}
	for age := range columns["grade"] {
		g := gradingAt(columns, age)
		if !g.isAdded() {
			break
		}
		gradings = append(gradings, g)
	}
	return gradings
}

func gradingAt(columns map[string][]addedColumn, age int) Grading {
	column := func(holds string) int {
		if age >= len(columns[holds]) {
			return -1
		}
		return columns[holds][age].index
	}
	g := Grading{
		Grade:         column("grade"),
		Review:        column("review"),
		Confidence:    column("confidence"),
		Estimate:      column("estimate"),
		GradedBy:      column("graded_by"),
		MachineGrade:  column("machine_grade"),
		Audit:         optionalColumn(columns, "audit", age),
		Replaced:      optionalColumn(columns, ReplacedColumn, age),
		Probabilities: map[string]int{},
	}
	for holds := range columns {
		i := column(holds)
		if i < 0 {
			continue
		}
		g.columns = append(g.columns, i)
		if label, found := strings.CutPrefix(holds, "p_"); found {
			g.Probabilities[label] = i
		}
	}
	return g
}

// optionalColumn returns a column that not every grading has, or -1. A sheet that was drawn for an audit has a column
// "audit" of its own too. So it goes by its place: after the grading's grade, and before the next one's.
func optionalColumn(columns map[string][]addedColumn, holds string, age int) int {
	grades := columns["grade"]
	for _, c := range columns[holds] {
		if c.index > grades[age].index && (age == 0 || c.index < grades[age-1].index) {
			return c.index
		}
	}
	return -1
}

// isAdded reports whether the columns are runexp's. A teacher may have deleted some, or have one such name by chance.
func (g Grading) isAdded() bool {
	signs := 0
	for _, column := range []int{g.Review, g.Confidence, g.GradedBy, g.MachineGrade} {
		if column >= 0 {
			signs++
		}
	}
	if len(g.Probabilities) > 0 {
		signs++
	}
	return signs >= 2 || g.GradedBy >= 0
}

// isCertain reports whether the header alone shows that the columns are runexp's.
func (g Grading) isCertain() bool { return g.MachineGrade >= 0 || len(g.Probabilities) > 0 }

// isConfirmedBy reports whether a sheet's rows bear the header out. A rater's own "review" and "confidence" do not.
func (g Grading) isConfirmedBy(s *sheet.Sheet) bool {
	if g.isCertain() {
		return true
	}
	for row := range s.Rows {
		review := s.Cell(row, g.Review)
		confidence, isNumber := scheme.Number(s.Cell(row, g.Confidence))
		if s.Cell(row, g.GradedBy) == ByMachine || (review == "yes" || review == "no") && isNumber && confidence < 1 {
			return true
		}
	}
	return false
}

// withoutGradings blanks the names that were added to a sheet with a row for each student, so that none is taken for
// a question, or for the platform's points. It blanks that of the total in any sheet.
func withoutGradings(header []string) []string {
	header = slices.Clone(header)
	for slot, gradings := range findGradings(header) {
		for _, g := range gradings {
			blankNeighbours(header, g)
		}
		if slot == "" {
			continue
		}
		for _, g := range gradings {
			for _, column := range g.columns {
				if column != g.Grade || g.isCertain() {
					header[column] = ""
				}
			}
		}
	}
	return header
}

// blankNeighbours blanks the names that the page adds around a grade: the total before it, and the feedback after it.
func blankNeighbours(header []string, g Grading) {
	if before := g.Grade - 1; before >= 0 && addedTotal.MatchString(header[before]) {
		header[before] = ""
	}
	if after := g.Grade + 1; after < len(header) && addedFeedback.MatchString(header[after]) {
		header[after] = ""
	}
}

// findAddedColumns gives each slot its gradings, and the columns of its feedback.
func findAddedColumns(l *Layout) {
	header := l.Sheet.Header
	gradings := findGradings(header)
	columnsByName := map[string][]int{}
	for column, name := range header {
		columnsByName[sheet.Fold(name)] = append(columnsByName[sheet.Fold(name)], column)
	}
	for i := range l.Slots {
		s := &l.Slots[i]
		s.Gradings = lists.Filter(gradings[sheet.Fold(s.Name)], func(g Grading) bool { return g.isConfirmedBy(l.Sheet) })
		for _, name := range feedbackNames(header, s) {
			s.Feedback = append(s.Feedback, columnsByName[sheet.Fold(name)]...)
		}
		slices.Sort(s.Feedback)
	}
}

// feedbackNames returns those that the column of a slot's comments may have.
func feedbackNames(header []string, s *Slot) []string {
	names := []string{s.Name + " feedback", s.Name + " " + Predicted + "feedback"}
	if s.Name == "" {
		return names
	}
	question := header[s.Answer]
	return append(names, question+" feedback", question+" [feedback]", "feedback - "+question)
}

package answersheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// This file finds the columns that `runexp grade` has added to a sheet.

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

// A grading is the columns that one run of `runexp grade` added for one slot. A column that it lacks is -1.
type grading struct {
	grade, review, confidence, estimate, gradedBy, machineGrade, audit int
	replaced                                                           int
	probabilities                                                      map[string]int // by label
	columns                                                            []int          // all of them
}

// An addedColumn is one whose name runexp may have given.
type addedColumn struct{ index, repeats int }

// findGradings returns the gradings in a header, the newest first, by their slot's folded name.
func findGradings(header []string) map[string][]grading {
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
	gradings := map[string][]grading{}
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
func gradingsOf(columns map[string][]addedColumn) (gradings []grading) {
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

func gradingAt(columns map[string][]addedColumn, age int) grading {
	column := func(holds string) int {
		if age >= len(columns[holds]) {
			return -1
		}
		return columns[holds][age].index
	}
	g := grading{
		grade:         column("grade"),
		review:        column("review"),
		confidence:    column("confidence"),
		estimate:      column("estimate"),
		gradedBy:      column("graded_by"),
		machineGrade:  column("machine_grade"),
		audit:         optionalAt(columns, "audit", age),
		replaced:      optionalAt(columns, ReplacedColumn, age),
		probabilities: map[string]int{},
	}
	for holds := range columns {
		i := column(holds)
		if i < 0 {
			continue
		}
		g.columns = append(g.columns, i)
		if label, found := strings.CutPrefix(holds, "p_"); found {
			g.probabilities[label] = i
		}
	}
	return g
}

// optionalAt returns a column that not every grading has, or -1. A sheet that was drawn for an audit has a column
// "audit" of its own too. So it goes by its place: after the grading's grade, and before the next one's.
func optionalAt(columns map[string][]addedColumn, holds string, age int) int {
	grades := columns["grade"]
	for _, c := range columns[holds] {
		if c.index > grades[age].index && (age == 0 || c.index < grades[age-1].index) {
			return c.index
		}
	}
	return -1
}

// isAdded reports whether the columns are runexp's. A teacher may have deleted some, or have one such name by chance.
func (g grading) isAdded() bool {
	signs := 0
	for _, column := range []int{g.review, g.confidence, g.gradedBy, g.machineGrade} {
		if column >= 0 {
			signs++
		}
	}
	if len(g.probabilities) > 0 {
		signs++
	}
	return signs >= 2 || g.gradedBy >= 0
}

// isCertain reports whether the header alone shows that the columns are runexp's.
func (g grading) isCertain() bool { return g.machineGrade >= 0 || len(g.probabilities) > 0 }

// isIn reports whether a sheet's rows bear the header out. A rater's own "review" and "confidence" do not.
func (g grading) isIn(s *sheet.Sheet) bool {
	if g.isCertain() {
		return true
	}
	for row := range s.Rows {
		review := s.Cell(row, g.review)
		confidence, isNumber := scheme.Number(s.Cell(row, g.confidence))
		if s.Cell(row, g.gradedBy) == ByMachine || (review == "yes" || review == "no") && isNumber && confidence < 1 {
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
				if column != g.grade || g.isCertain() {
					header[column] = ""
				}
			}
		}
	}
	return header
}

// blankNeighbours blanks the names that the page adds around a grade: the total before it, and the feedback after it.
func blankNeighbours(header []string, g grading) {
	if before := g.grade - 1; before >= 0 && addedTotal.MatchString(header[before]) {
		header[before] = ""
	}
	if after := g.grade + 1; after < len(header) && addedFeedback.MatchString(header[after]) {
		header[after] = ""
	}
}

// dropReplaced takes away an answer's grade if it is among those that a teacher has overruled.
func (b *Book) dropReplaced(a *Answer, replaced []string) {
	if slices.ContainsFunc(replaced, func(grade string) bool { return b.sameGrade(a.Grade, grade) }) {
		a.Grade = ""
	}
}

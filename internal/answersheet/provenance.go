package answersheet

import (
	"math"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// This file tells a person's grades from the machine's, in a sheet that `runexp grade` wrote.

// A MachineGrade is one that `runexp grade` gave, and that no person has replaced or confirmed.
type MachineGrade struct {
	Grade  string // as it was written
	Review bool   // it is flagged
	Audit  string // the verdict of an audit, as it was written; "" if there is none
}

// rounding is how far two numbers can differ that were written to four decimals, and were equal.
const rounding = 1.01e-4

// readProvenance leaves only people's grades in Grade, and puts the machine's in Machine.
func (b *Book) readProvenance() error {
	byName := findGradings(b.Sheet.Header)
	bySlot := make([][]grading, len(b.Slots))
	for i, s := range b.Slots {
		bySlot[i] = lists.Filter(byName[sheet.Fold(s.Name)], func(g grading) bool { return g.isIn(b.Sheet) })
	}
	for i := range b.Answers {
		a := &b.Answers[i]
		gradings := bySlot[a.Slot]
		if slices.ContainsFunc(gradings, func(g grading) bool { return g.grade == b.Slots[a.Slot].grade }) {
			a.Grade = ""
		}
		for _, g := range slices.Backward(gradings) {
			if err := b.readGrading(a, g); err != nil {
				return err
			}
		}
	}
	return nil
}

// readGrading adds what one grading says of an answer.
func (b *Book) readGrading(a *Answer, g grading) error {
	at := place{b.Sheet, a.Row}
	grade, _ := b.splitGrade(at.cell(g.grade))
	if grade == "" || a.Text == "" && grade == "blank" {
		return nil
	}
	byMachine, err := g.isMachines(at, grade)
	if err != nil {
		return err
	}
	if byMachine {
		a.setMachine(&MachineGrade{Grade: grade, Review: isFlag(at.cell(g.review)), Audit: at.cell(g.audit)})
		return nil
	}
	if replaced := at.cell(g.replaced); replaced != "" {
		a.replaced = append(a.replaced, replaced)
		b.dropReplaced(a, a.replaced)
	}
	if a.Grade != "" && !b.sameGrade(a.Grade, grade) {
		return at.errorf("an answer has the grade %q in the column %q, and %q in an earlier one; make them agree",
			grade, b.Sheet.Header[g.grade], a.Grade)
	}
	if a.Grade == "" {
		a.Grade = grade
	}
	a.Joined = true
	a.Machine = nil
	return nil
}

// setMachine gives an answer a machine's grade, unless it has a person's.
func (a *Answer) setMachine(m *MachineGrade) {
	if a.Grade == "" {
		a.Machine = m
	}
}

// isFlag reads a cell of the column review. What is not clearly a no keeps the flag.
func isFlag(cell string) bool { return cell != "" && !strings.EqualFold(cell, "no") }

// sameGrade reports whether two grades are one, or one is the other's class in a coarser scheme.
func (b *Book) sameGrade(one, other string) bool {
	if scheme.Fold(one) == scheme.Fold(other) {
		return true
	}
	labels := b.options.Scheme.Labels()
	class := scheme.Coarsen(labels, one)
	return class != "" && class == scheme.Coarsen(labels, other)
}

// isMachines reports whether a row's grade is still the one that the machine gave.
func (g grading) isMachines(at place, grade string) (bool, error) {
	by := strings.ToLower(at.cell(g.gradedBy))
	original := at.cell(g.machineGrade)
	switch {
	case by == ByPerson:
		return false, nil
	case original != "" && scheme.Fold(original) != scheme.Fold(grade):
		return false, nil
	case original != "" && by != ByMachine && by != "":
		return false, at.errorf("%s is %q; write %s to make the grade your own, or else %s",
			at.sheet.Header[g.gradedBy], at.cell(g.gradedBy), ByPerson, ByMachine)
	case original != "":
		return true, nil
	}
	// Earlier releases wrote neither column, and a teacher may delete them.
	confidence, hasConfidence := scheme.Number(at.cell(g.confidence))
	if !hasConfidence {
		return by == ByMachine || g.confidence < 0 && g.fitsEstimate(at, grade) && g.isLikeliest(at, grade), nil
	}
	if _, isScore := scheme.Number(at.cell(g.estimate)); isScore {
		return g.fitsEstimate(at, grade), nil
	}
	if len(g.probabilities) == 0 {
		return true, nil
	}
	p, found := g.probability(at, grade)
	return found && math.Abs(p-confidence) <= rounding, nil
}

// probability returns a grade's, and whether the row has one.
func (g grading) probability(at place, grade string) (float64, bool) {
	if column, found := g.probabilities[grade]; found {
		return scheme.Number(at.cell(column))
	}
	for label, column := range g.probabilities {
		if scheme.Fold(label) == scheme.Fold(grade) {
			return scheme.Number(at.cell(column))
		}
	}
	return 0, false
}

// isLikeliest reports whether a grade has a probability and, unless it is a score, no class has a higher one.
func (g grading) isLikeliest(at place, grade string) bool {
	own, found := g.probability(at, grade)
	if !found || g.estimate >= 0 {
		return found
	}
	for _, column := range g.probabilities {
		if p, _ := scheme.Number(at.cell(column)); p > own {
			return false
		}
	}
	return true
}

// fitsEstimate reports whether a score is the step nearest to the row's estimate, if it has one. That is the step
// that the machine gives, and it need not be the likeliest. Steps of other questions' scales have no probability.
func (g grading) fitsEstimate(at place, grade string) bool {
	estimate, hasEstimate := scheme.Number(at.cell(g.estimate))
	if !hasEstimate {
		return true
	}
	score, isNumber := scheme.Number(grade)
	_, isStep := g.probability(at, grade)
	if !isNumber || !isStep && len(g.probabilities) > 0 {
		return false
	}
	for label, column := range g.probabilities {
		step, _ := scheme.Number(label)
		p, _ := scheme.Number(at.cell(column))
		if p > 0 && math.Abs(step-estimate)+rounding < math.Abs(score-estimate) {
			return false
		}
	}
	return true
}

// noteMachineGrades says how many grades are left out for being the machine's.
func (b *Book) noteMachineGrades() {
	n := 0
	for _, a := range b.Answers {
		if a.Machine != nil {
			n++
		}
	}
	if n > 0 {
		b.note("%d grades are the machine's, and are left out of yours. "+
			"To make one your own, change it, or write %s in its column graded_by.", n, ByPerson)
	}
}

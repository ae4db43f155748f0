package answersheet

import (
	"math"
	"strings"

	"runexp/internal/answersheet/layout"
	"runexp/internal/scheme"
)

// This file tells a person's grades from the machine's, in a sheet that `runexp grade` wrote.

// rounding is how far two numbers can differ that were written to four decimals, and were equal.
const rounding = 1.01e-4

// A gradingRow is the cells that one run of `runexp grade` added for an answer.
type gradingRow struct {
	layout.Grading
	place
}

// applyTo adds what the cells say of an answer.
func (g gradingRow) applyTo(a *Answer, grades gradeFormat) error {
	grade, _ := grades.parse(g.cell(g.Grade))
	if grade == "" || a.Text == "" && grade == "blank" {
		return nil
	}
	byMachine, err := g.isByMachine(grade)
	if err != nil {
		return err
	}
	if byMachine {
		a.setMachine(&MachineGrade{Grade: grade, Review: isFlag(g.cell(g.Review)), Audit: g.cell(g.Audit)})
		return nil
	}
	if replaced := g.cell(g.Replaced); replaced != "" {
		a.replaced = append(a.replaced, replaced)
		grades.dropReplaced(a, a.replaced)
	}
	if a.Grade != "" && !grades.same(a.Grade, grade) {
		return g.errorf("an answer has the grade %q in the column %q, and %q in an earlier one; make them agree",
			grade, g.sheet.Header[g.Grade], a.Grade)
	}
	if a.Grade == "" {
		a.Grade = grade
	}
	a.Joined = true
	a.Machine = nil
	return nil
}

// isFlag reads a cell of the column review. What is not clearly a no keeps the flag.
func isFlag(cell string) bool { return cell != "" && !strings.EqualFold(cell, "no") }

// isByMachine reports whether a row's grade is still the one that the machine gave.
func (g gradingRow) isByMachine(grade string) (bool, error) {
	by := strings.ToLower(g.cell(g.GradedBy))
	original := g.cell(g.MachineGrade)
	switch {
	case by == ByPerson:
		return false, nil
	case original != "" && scheme.Fold(original) != scheme.Fold(grade):
		return false, nil
	case original != "" && by != ByMachine && by != "":
		return false, g.errorf("%s is %q; write %s to make the grade your own, or else %s",
			g.sheet.Header[g.GradedBy], g.cell(g.GradedBy), ByPerson, ByMachine)
	case original != "":
		return true, nil
	}
	// Earlier releases wrote neither column, and a teacher may delete them.
	confidence, hasConfidence := scheme.Number(g.cell(g.Confidence))
	if !hasConfidence {
		return by == ByMachine || g.Confidence < 0 && g.fitsEstimate(grade) && g.isLikeliest(grade), nil
	}
	if _, isScore := scheme.Number(g.cell(g.Estimate)); isScore {
		return g.fitsEstimate(grade), nil
	}
	if len(g.Probabilities) == 0 {
		return true, nil
	}
	p, found := g.probability(grade)
	return found && math.Abs(p-confidence) <= rounding, nil
}

// probability returns a grade's, and whether the row has one.
func (g gradingRow) probability(grade string) (float64, bool) {
	if column, found := g.Probabilities[grade]; found {
		return scheme.Number(g.cell(column))
	}
	for label, column := range g.Probabilities {
		if scheme.Fold(label) == scheme.Fold(grade) {
			return scheme.Number(g.cell(column))
		}
	}
	return 0, false
}

// isLikeliest reports whether a grade has a probability and, unless it is a score, no class has a higher one.
func (g gradingRow) isLikeliest(grade string) bool {
	own, found := g.probability(grade)
	if !found || g.Estimate >= 0 {
		return found
	}
	for _, column := range g.Probabilities {
		if p, _ := scheme.Number(g.cell(column)); p > own {
			return false
		}
	}
	return true
}

// fitsEstimate reports whether a score is the step nearest to the row's estimate, if it has one. That is the step
// that the machine gives, and it need not be the likeliest. Steps of other questions' scales have no probability.
func (g gradingRow) fitsEstimate(grade string) bool {
	estimate, hasEstimate := scheme.Number(g.cell(g.Estimate))
	if !hasEstimate {
		return true
	}
	score, isNumber := scheme.Number(grade)
	_, isStep := g.probability(grade)
	if !isNumber || !isStep && len(g.Probabilities) > 0 {
		return false
	}
	for label, column := range g.Probabilities {
		step, _ := scheme.Number(label)
		p, _ := scheme.Number(g.cell(column))
		if p > 0 && math.Abs(step-estimate)+rounding < math.Abs(score-estimate) {
			return false
		}
	}
	return true
}

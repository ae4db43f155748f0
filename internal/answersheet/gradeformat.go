package answersheet

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// A gradeFormat reads and compares grades as they are written, before they are interpreted.
type gradeFormat struct{ spec scheme.Spec }

// read parses a cell, which may hold a list, as doccano writes. The list may have one grade, or none.
func (f gradeFormat) read(at place, column int) (grade, outOf string, err error) {
	cell := at.cell(column)
	if items, isList := listItems(cell); isList && !slices.Contains(f.spec.Classes, cell) {
		if len(items) > 1 {
			return "", "", at.errorf("the answer has several labels, %.80s; keep the one that is its grade", cell)
		}
		cell = strings.Join(items, "")
	}
	grade, outOf = f.parse(cell)
	return grade, outOf, nil
}

// listItems returns the different items of a list in JSON, or in the single quotes that pandas writes.
func listItems(cell string) (items []string, isList bool) {
	if !strings.HasPrefix(cell, "[") {
		return nil, false
	}
	if !strings.Contains(cell, `"`) {
		cell = strings.ReplaceAll(cell, "'", `"`)
	}
	var values []any
	if json.Unmarshal([]byte(cell), &values) != nil {
		return nil, false
	}
	values = slices.DeleteFunc(values, func(value any) bool { return value == nil })
	return lists.Distinct(values, func(value any) string { return strings.TrimSpace(fmt.Sprint(value)) }), true
}

// parse reads "3 / 5" too, and returns "" for what platforms and pandas write for no grade.
func (f gradeFormat) parse(cell string) (grade, outOf string) {
	if slices.Contains(f.spec.Classes, cell) {
		return cell, ""
	}
	grade = norm.NFKC.String(cell)
	if before, after, found := strings.Cut(grade, "/"); found && celltext.IsNumber(after) {
		grade, outOf = strings.TrimSpace(before), strings.TrimSpace(after)
	}
	switch strings.ToLower(grade) {
	case "-", "--", "n/a", "na", "nan", "null", "not yet graded", "requires grading", "needs grading":
		grade = ""
	}
	return grade, outOf
}

// same reports whether two grades are one, or one is the other's class in a coarser scheme.
func (f gradeFormat) same(one, other string) bool {
	if scheme.Fold(one) == scheme.Fold(other) {
		return true
	}
	labels := f.spec.Labels()
	class := scheme.Coarsen(labels, one)
	return class != "" && class == scheme.Coarsen(labels, other)
}

// dropReplaced takes away an answer's grade if it is among those that a teacher has overruled.
func (f gradeFormat) dropReplaced(a *Answer, replaced []string) {
	if slices.ContainsFunc(replaced, func(grade string) bool { return f.same(a.Grade, grade) }) {
		a.Grade = ""
	}
}

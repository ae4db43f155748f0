package scorefile

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"runexp/internal/lists"
	"runexp/internal/scheme"
)

const maxGrades = 1001

// A scale is the classes of a file of predictions.
type scale struct {
	grades  []string  // none for numbers that have no steps
	values  []float64 // of the grades, if they are numbers
	numeric bool
	ordered bool
	notes   []string
}

func (s *scale) note(text string) {
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}

func foldGrade(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

func distinctGrades(grades []string) []string {
	return lists.Distinct(grades, func(grade string) string { return grade })
}

// newScale takes the declared scale, or else the one that the grades imply.
func newScale(declared string, pairs []pair) (*scale, error) {
	if declared == "" {
		return impliedScale(pairs)
	}
	r, err := scheme.ParseScale(declared)
	// A range such as 3-3 is read, but then fails its check. A file may well have only one grade.
	oneGrade := err != nil && r.Min == r.Max && r.Step == 0 && err.Error() == r.Check().Error()
	if err == nil || oneGrade {
		return rangeScale(r)
	}
	return listedScale(declared)
}

// rangeScale makes the steps of a range the grades. A range with no step counts in whole numbers.
func rangeScale(r scheme.Scale) (*scale, error) {
	s := &scale{ordered: true, numeric: true}
	if r.Step != 0 {
		s.grades = scheme.StepsOf([]scheme.Scale{r})
		for _, grade := range s.grades {
			value, _ := scheme.Number(grade)
			s.values = append(s.values, value)
		}
		return s, nil
	}
	if hasFraction(r.Min) || hasFraction(r.Max) {
		return nil, fmt.Errorf(`--scale %s needs a step, as in "0-2.5 by 0.5"`, r)
	}
	if r.Max-r.Min >= maxGrades {
		return nil, fmt.Errorf("--scale must go upward, in at most %d steps", maxGrades)
	}
	r.Step = 1
	for step := range r.Steps() {
		s.grades = append(s.grades, fmt.Sprint(r.At(step)))
		s.values = append(s.values, r.At(step))
	}
	return s, nil
}

func hasFraction(x float64) bool { return x != math.Trunc(x) }

// listedScale reads grades with commas between them, such as "0,0.5,1" or "poor,fair,good".
func listedScale(declared string) (*scale, error) {
	s := &scale{ordered: true, numeric: true}
	for grade := range strings.SplitSeq(foldGrade(declared), ",") {
		grade = strings.TrimSpace(grade)
		value, isNumber := scheme.Number(grade)
		s.grades = append(s.grades, grade)
		s.values = append(s.values, value)
		s.numeric = s.numeric && isNumber
	}
	badCount := len(s.grades) < 2 || len(s.grades) > maxGrades
	repeated := len(distinctGrades(s.grades)) < len(s.grades)
	unsorted := s.numeric && !slices.IsSorted(s.values)
	if badCount || repeated || unsorted || slices.Contains(s.grades, "") {
		return nil, fmt.Errorf("--scale %s: list 2 to %d different grades from lowest to highest, as in 0,0.5,1, "+
			"or give a range such as 0-5", declared, maxGrades)
	}
	return s, nil
}

// impliedScale has no order if most true grades are words. Whole numbers span their own range.
func impliedScale(pairs []pair) (*scale, error) {
	var values []float64
	words := 0
	for _, p := range pairs {
		gold, isNumber := scheme.Number(p.gold)
		if !isNumber {
			words++
		}
		predicted, _ := scheme.Number(p.predicted)
		values = append(values, gold, predicted)
	}
	if words > len(pairs)/2 {
		return unorderedScale(pairs)
	}
	r := scheme.Scale{Min: slices.Min(values), Max: slices.Max(values)}
	if slices.ContainsFunc(values, hasFraction) || r.Max-r.Min >= maxGrades {
		s := &scale{ordered: true, numeric: true}
		s.note("the grades are not the steps of one scale; give --scale for accuracy, F1 and kappa")
		return s, nil
	}
	s, err := rangeScale(r)
	if err != nil {
		return nil, err
	}
	s.note(fmt.Sprintf("taking the scale to be %s to %s; --scale sets another", s.grades[0], s.grades[len(s.grades)-1]))
	return s, nil
}

// unorderedScale has every grade that is true or predicted, in alphabetical order.
func unorderedScale(pairs []pair) (*scale, error) {
	gold := lists.Distinct(pairs, func(p pair) string { return p.gold })
	predicted := lists.Distinct(pairs, func(p pair) string { return p.predicted })
	s := &scale{grades: distinctGrades(slices.Concat(gold, predicted))}
	slices.Sort(s.grades)
	if len(s.grades) > maxGrades {
		return nil, fmt.Errorf("there are more than %d different grades; are these the right columns?", maxGrades)
	}
	neverTrue := lists.Filter(s.grades, func(grade string) bool { return !slices.Contains(gold, grade) })
	if len(neverTrue) > 0 {
		s.note(fmt.Sprintf("predicted but never true, so each counts as a class with an F1 of 0: %.100q", neverTrue))
	}
	s.note("the grades have no order; give --scale for QWK, RMSE and the correlations")
	return s, nil
}

// place returns a grade's class and its value. A predicted number may lie between the steps.
func (s *scale) place(grade string, predicted bool) (class int, value float64, err error) {
	if !s.numeric {
		class = slices.Index(s.grades, grade)
		if class < 0 {
			return 0, 0, s.lacks(grade)
		}
		return class, float64(class), nil
	}
	value, ok := scheme.Number(grade)
	if !ok {
		return 0, 0, fmt.Errorf("%q is not a number, as the other grades are", grade)
	}
	if len(s.grades) == 0 {
		return 0, value, nil
	}
	if class := slices.Index(s.values, value); class >= 0 {
		return class, value, nil
	}
	if !predicted {
		return 0, 0, s.lacks(grade)
	}
	s.note("predictions off the scale's steps count as the nearest one, but for RMSE and the correlations")
	return s.nearest(value), value, nil
}

func (s *scale) lacks(grade string) error {
	return fmt.Errorf("%q is not on the scale %.200s", grade, strings.Join(s.grades, ", "))
}

// nearest returns the class whose value is closest, and the higher one in a tie. Listed steps may be uneven.
func (s *scale) nearest(value float64) (class int) {
	for i, step := range s.values {
		if math.Abs(step-value) <= math.Abs(s.values[class]-value) {
			class = i
		}
	}
	return class
}

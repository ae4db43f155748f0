// Package timing fits the costs of annotation to the seconds in a file of hand grades from `runexp serve`.
package timing

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/sampling"
)

// A Fit is the costs, and what became of the file's grades.
type Fit struct {
	sampling.Costs
	// Grades were fitted to. The others had no time, or had a break in theirs.
	Grades, Untimed, Interrupted int
}

// A turn is one decision of the teacher's: a grade for an answer, or for a group whose rows share the time.
type turn struct {
	question string
	number   int
	seconds  float64
	grades   int
}

// FitFile takes the first turn at each question to cost a question and an answer, and any later turn an answer.
// It fits means, since a budget is a sum of times and the median of those would be too low.
func FitFile(path string) (Fit, error) {
	const fewestFirst, fewestLater = 3, 5
	turns, untimed, err := readTurns(path)
	if err != nil {
		return Fit{}, err
	}
	first, later := splitFirst(turns)
	first, later = withoutBreaks(first), withoutBreaks(later)
	if len(first) < fewestFirst || len(later) < fewestLater {
		return Fit{}, fmt.Errorf("%s cannot tell the two costs apart: that takes the times of %d first answers to a "+
			"question and %d later ones, and it has %d and %d; grade more, as with `runexp serve --strategy 4-each --budget 40`",
			path, fewestFirst, fewestLater, len(first), len(later))
	}
	kept := slices.Concat(first, later)
	answer := meanSeconds(later)
	question := meanSeconds(first) - answer
	if question < 0 {
		question, answer = 0, meanSeconds(kept)
	}
	return Fit{
		Costs:       sampling.Costs{Question: rounded(question), Answer: max(rounded(answer), resolution)},
		Grades:      countGrades(kept),
		Untimed:     untimed,
		Interrupted: countGrades(turns) - countGrades(kept),
	}, nil
}

// readTurns returns the turns in the order of grading, and the number of grades that have no time.
func readTurns(path string) (turns []turn, untimed int, err error) {
	rows, err := sheet.Read(path,
		sheet.Column{Names: []string{"question_id"}},
		sheet.Column{Names: []string{"seconds"}},
		sheet.Column{Names: []string{"turn"}, Optional: true})
	if err != nil {
		return nil, 0, err
	}
	type key struct {
		number   int
		question string
	}
	found := map[key]turn{}
	for _, row := range rows {
		if row.Get("seconds") == "" { // the grade came with the sheet
			untimed++
			continue
		}
		t, err := turnOf(row)
		if err != nil {
			return nil, 0, err
		}
		k := key{t.number, t.question}
		t.seconds += found[k].seconds
		t.grades += found[k].grades
		found[k] = t
	}
	inOrder := func(a, b turn) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.question, b.question))
	}
	all := slices.SortedFunc(maps.Values(found), inOrder)
	turns = lists.Filter(all, func(t turn) bool { return t.seconds > 0 })
	return turns, untimed + countGrades(all) - countGrades(turns), nil
}

func turnOf(row sheet.Row) (turn, error) {
	seconds, isNumber := scheme.Number(row.Get("seconds"))
	if !isNumber || seconds < 0 {
		return turn{}, row.Errorf("seconds is %q, which is no number of 0 or more", row.Get("seconds"))
	}
	if row.Get("turn") == "" {
		return turn{}, row.Errorf("has no turn, so the first answer to each question cannot be told from the others; " +
			"run `runexp serve` again with the same --out and export the hand grades, which adds that column")
	}
	number, err := strconv.Atoi(row.Get("turn"))
	if err != nil {
		return turn{}, row.Errorf("turn is %q, which is no whole number", row.Get("turn"))
	}
	return turn{question: row.Get("question_id"), number: number, seconds: seconds, grades: 1}, nil
}

// splitFirst parts the first turn at each question from the others.
func splitFirst(turns []turn) (first, later []turn) {
	seen := map[string]bool{}
	for _, t := range turns {
		if seen[t.question] {
			later = append(later, t)
		} else {
			first = append(first, t)
		}
		seen[t.question] = true
	}
	return first, later
}

// withoutBreaks leaves out the turns in which the teacher must have been away: those of over ten times the median,
// if that is over two minutes, and all of over half an hour.
func withoutBreaks(turns []turn) []turn {
	const timesMedian, neverBreak, alwaysBreak = 10, 2 * 60, 30 * 60
	turns = lists.Filter(turns, func(t turn) bool { return t.seconds <= alwaysBreak })
	if len(turns) == 0 {
		return nil
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.seconds, b.seconds) })
	longest := max(timesMedian*turns[(len(turns)-1)/2].seconds, neverBreak)
	return lists.Filter(turns, func(t turn) bool { return t.seconds <= longest })
}

func meanSeconds(turns []turn) float64 {
	total := 0.0
	for _, t := range turns {
		total += t.seconds
	}
	return total / float64(len(turns))
}

func countGrades(turns []turn) (n int) {
	for _, t := range turns {
		n += t.grades
	}
	return n
}

// resolution is that of the fitted costs, so that a report can state them exactly.
const resolution = 100 * time.Millisecond

func rounded(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds/resolution.Seconds())) * resolution
}

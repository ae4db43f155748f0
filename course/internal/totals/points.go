package totals

import (
	"maps"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/scheme"
)

// A pointTable turns grades into points.
type pointTable struct {
	classes bool
	points  map[string]float64 // by class; nil unless the user gave them
}

// newPointTable takes the user's points for each class. The labels are nil for scores.
func newPointTable(labels []string, given map[string]string) (pointTable, error) {
	w := pointTable{classes: labels != nil}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		label := scheme.Find(labels, name)
		points, isNumber := scheme.Number(given[name])
		if label == "" {
			return w, advice.Errorf("%spoints are given for %q, which is none of the sheet's classes (%s)",
				advice.Detailf("--points %s=%s: ", name, given[name]), name, strings.Join(labels, ", "))
		}
		if !isNumber {
			return w, advice.Errorf("the points of the class %s, %q, are not a number; %s",
				label, given[name], pointsHint(label))
		}
		if w.points == nil {
			w.points = map[string]float64{}
		}
		w.points[label] = points
	}
	return w, nil
}

// of returns a grade's points. No grade has none.
func (w pointTable) of(grade string) (float64, error) {
	switch points, given := w.points[grade]; {
	case !w.classes && grade == "":
		return 0, nil
	case !w.classes:
		score, _ := scheme.Number(grade) // Interpret has checked it
		return score, nil
	case given || grade == "":
		return points, nil
	case w.points == nil && grade == "correct":
		return 1, nil
	case slices.Contains([]string{"incorrect", "contradictory", "irrelevant", "non_domain"}, grade):
		return 0, nil
	}
	return 0, advice.Errorf("the class %s has no points; %s", grade, pointsHint(grade))
}

func pointsHint(class string) advice.Hint {
	return advice.Points.Hint("give them for each class, as in --points %s=1", class).For(class)
}

// most returns the points of a perfect answer.
func (w pointTable) most(q *answersheet.Question) float64 {
	switch {
	case w.points != nil:
		return slices.Max(slices.Collect(maps.Values(w.points)))
	case q.Scale != nil:
		return q.Scale.Max
	}
	return 1
}

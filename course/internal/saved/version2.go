package saved

import (
	"slices"

	"runexp/course/internal/class"
	"runexp/internal/lists"
	"runexp/internal/scheme"
)

// This file has the migration from versions 1 and 2 of the journal, whose rubrics have no direction. Each grade there
// has its own base: the lowest score if one of its items earned points, and else the highest.
// The lines stay as they are.

// migrateRubrics has a question count up if one of its items earns points. A grade whose base is where its question now
// starts is by the rubric from then on. Any other keeps its base, so no score changes.
func (h *history) migrateRubrics(entries []class.Entry) {
	end := slices.IndexFunc(h.lines, func(l line) bool { return l.version == 0 || l.version > 2 })
	if end >= 0 {
		entries = entries[:end]
	}
	items := map[int]class.Item{}
	var setup class.Setup
	for _, e := range entries {
		if e.Item != nil {
			items[e.Item.ID] = *e.Item
		}
		if e.Setup != nil {
			setup = *e.Setup
		}
	}
	countsUp := map[string]bool{}
	for _, item := range items {
		if item.Points > 0 && !item.Removed {
			countsUp[item.Question] = true
		}
	}
	// The directions go with the first sheet, so that they hold from the start and are no step to undo.
	first := slices.IndexFunc(entries, func(e class.Entry) bool { return e.OpensSheet })
	if first >= 0 && len(countsUp) > 0 {
		entries[first].CountsUp = countsUp
	} else {
		clear(countsUp)
	}

	isByRubric := func(r class.GradeRecord) bool {
		withPoints := lists.Filter(r.Items, func(id int) bool { return items[id].Points != 0 && !items[id].Removed })
		if r.Base == nil || len(withPoints) == 0 {
			return false
		}
		question := items[withPoints[0]].Question
		own, known := setup.Questions[question]
		start := own.Scale.Max
		if countsUp[question] {
			start = own.Scale.Min
		}
		return known && scheme.Text(*r.Base) == scheme.Text(start)
	}
	for i := range entries {
		grades := slices.Clone(entries[i].Grades)
		for j, r := range grades {
			if isByRubric(r) {
				grades[j].ByRubric, grades[j].Base = true, nil
			}
		}
		entries[i].Grades = grades
	}
}

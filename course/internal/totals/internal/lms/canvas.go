package lms

import (
	"cmp"
	"regexp"

	"runexp/internal/advice"
)

// canvasTotal matches the headers that Canvas takes for its own totals, and does not import. Case matters to it.
var canvasTotal = regexp.MustCompile(`(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)`)

// canvas is for the gradebook's import, which refuses any other order of the first columns.
func canvas(item Item) (File, error) {
	if words := canvasTotal.FindString(item.Name); words != "" {
		return File{}, advice.Errorf("the item %q has %q in its name, and Canvas imports no such column; %s, "+
			`and either rename the assignment to that or end it in the assignment's id, as in "Quiz 1 (123456)"`,
			item.Name, words, advice.Item.Hint("give --item another name"))
	}
	ids := []column{
		{"Student", name},
		{"ID", func(r Result) string { return r.CanvasID }},
		{"SIS User ID", number},
		{"SIS Login ID", func(r Result) string { return cmp.Or(r.Username, r.Email) }},
	}
	if err := item.needAny("id, login or name, and Canvas needs one", ids...); err != nil {
		return File{}, err
	}
	const advice = "Import it under Grades, Import. Unless the item is an assignment's exact title, Canvas offers to " +
		"make a new one. Canvas imports no comments, so the file has no feedback."
	section := column{"Section", func(r Result) string { return r.Section }}
	return item.file(advice, append(ids, section, column{item.Name, total})...), nil
}

package lms

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/scheme"
)

// moodle is for the gradebook's CSV import, in which the teacher says what each column is.
func moodle(item Item) (File, error) {
	ids, err := moodleIDs(item)
	if err != nil {
		return File{}, err
	}
	columns := append(item.filled(column{"Name", name}), ids...)
	columns = append(columns, column{item.Name, total}, column{item.Name + " (feedback)", feedbackAsHTML})
	advice := fmt.Sprintf("Import it under Grades, Import, CSV file. Map %q to the user, and both of the last two "+
		"columns to the item: feedback that comes without its grades erases them. %s", ids[0].name, moodleRange(item))
	return item.file(advice, columns...), nil
}

// moodleIDs returns the columns of ids that every student has. Moodle finds all the students by one column. A blank
// cell there stops the import or, in older versions, gives the row to the student before.
func moodleIDs(item Item) (complete []column, err error) {
	ids := item.filled(column{"Username", username}, column{"ID number", number}, column{"Email address", email})
	if err := item.needAny("username, id number or e-mail address, and Moodle needs one", ids...); err != nil {
		return nil, err
	}
	var gaps []string
	for _, c := range ids {
		if i := slices.IndexFunc(item.Results, func(r Result) bool { return c.cell(r) == "" }); i >= 0 {
			gaps = append(gaps, fmt.Sprintf("%s has no %s", item.Results[i].Identity, strings.ToLower(c.name)))
		} else {
			complete = append(complete, c)
		}
	}
	if complete == nil {
		return nil, advice.Errorf("every student needs the same kind of id for Moodle, but %s; fill in one kind or, %s",
			strings.Join(gaps, ", and "), nameTheColumn())
	}
	return complete, nil
}

// moodleRange says which grades the item must allow. Only the teacher can see its range.
func moodleRange(item Item) string {
	const usualLimit = 100
	lowest, highest := item.Results[0].Total, item.Results[0].Total
	for _, r := range item.Results {
		lowest = min(lowest, r.Total)
		highest = max(highest, r.Total)
	}
	advice := fmt.Sprintf("The totals run from %s to %s. Moodle does not scale them, and may stop the import at one "+
		"outside the item's range, so check the item's minimum and maximum first.", scheme.Text(lowest), scheme.Text(highest))
	if highest > usualLimit {
		advice += fmt.Sprintf(" Some versions stop above %d, unless the site allows unlimited grades.", usualLimit)
	}
	return advice
}

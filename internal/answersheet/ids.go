package answersheet

import (
	"cmp"
	"strconv"
	"strings"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/answersheet/layout"
)

// assignIDs gives each answer its own id if those are distinct, and else QUESTION/OWN-ID,
// QUESTION/STUDENT or QUESTION/DIGEST. None depends on the order of the rows, but
// for the number after a second attempt or an identical answer.
func assignIDs(answers []Answer, l *layout.Layout) error {
	for i := range answers {
		answers[i].ID = l.Sheet.Cell(answers[i].Row, l.ID)
	}
	if haveDistinctIDs(answers) {
		return nil
	}
	rowOf := make(map[string]int, len(answers))
	repeats := map[string]int{}
	for i := range answers {
		a := &answers[i]
		own := a.ID
		name := cmp.Or(own, l.Sheet.Cell(a.Row, l.Student))
		if name == "" {
			name = celltext.Digest(celltext.Collapse(a.Text), 4)
		}
		a.ID = a.Question.ID + "/" + name
		first, taken := rowOf[a.ID]
		if taken && own != "" && !l.IDsRepeat {
			return a.Errorf("the id %q is also in %s, for the same question; if it is a student's, %s",
				own, l.Sheet.Place(first), layout.ColumnHint("student", strings.TrimSpace(l.Sheet.Header[l.ID])))
		}
		// A student's name may itself end in "#2", so the next number is not always free.
		base := a.ID
		for taken {
			repeats[base]++
			a.ID = base + "#" + strconv.Itoa(repeats[base]+1)
			_, taken = rowOf[a.ID]
		}
		rowOf[a.ID] = a.Row
	}
	return nil
}

func haveDistinctIDs(answers []Answer) bool {
	seen := map[string]bool{}
	for _, a := range answers {
		if a.ID == "" || seen[a.ID] {
			return false
		}
		seen[a.ID] = true
	}
	return true
}

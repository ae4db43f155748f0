package layout

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// newQuizzes is Canvas's Student Analysis of a New Quiz. Each item has five columns, and only the middle one's name
// differs: ItemID, ItemType, the question's text, EarnedPoints and Status.
func newQuizzes() platform {
	return platform{
		name:           "Canvas New Quizzes",
		slots:          newQuizzesSlots,
		looksLong:      true,
		markedStatus:   "Graded",
		unseenStatus:   "Not Attempted",
		pointsPossible: "PointsPossible",
		unmarkedIsZero: true,
		hasHTML:        true,
	}
}

func newQuizzesSlots(h *wideHeader) (slots []Slot) {
	// Programs such as pandas number the names that repeat, as in "ItemID.1".
	is := func(column int, name string) bool { return strings.TrimRight(h.folded[column], ".0123456789") == name }
	for answer := 2; answer+2 < len(h.header); answer++ {
		id, kind, points, status := answer-2, answer-1, answer+1, answer+2
		if !is(id, "itemid") || !is(kind, "itemtype") || !is(points, "earnedpoints") || !is(status, "status") {
			continue
		}
		s := newSlot(answer)
		s.Text = strings.TrimSpace(h.header[answer])
		s.ID = strings.TrimSuffix(h.firstCell(id), ".0") // pandas adds that in a column with gaps
		s.Name = s.ID
		if s.ID == "" && h.sheet != nil { // only the rows have the ids, and the texts may repeat
			s.Name = s.Text
		}
		s.Name = cmp.Or(s.Name, "Item "+strconv.Itoa(len(slots)+1))
		s.Grade = points
		s.status = status
		s.isChoice = slices.Contains(newQuizzesChoices(), sheet.Fold(h.firstCell(kind)))
		slots = append(slots, s)
	}
	items := lists.Filter(lists.UpTo(len(h.header)), func(column int) bool { return is(column, "itemtype") })
	if len(items) > max(len(slots), 1) && h.err == nil {
		h.err = errors.New("each item of a New Quiz needs its five columns in order: ItemID, ItemType, the question, " +
			"EarnedPoints and Status; put them back, and any columns of your own at the end")
	}
	return slots
}

// newQuizzesChoices are the folded types of the items that have no written answer to grade.
func newQuizzesChoices() []string {
	return []string{
		"choice", "multiplechoice", "multianswer", "truefalse", "matching", "ordering", "categorization", "hotspot",
		"numeric", "formula", "richfillblank", "fileupload",
	}
}

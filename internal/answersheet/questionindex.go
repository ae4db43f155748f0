package answersheet

import (
	"cmp"
	"slices"
	"strings"

	"runexp/internal/answersheet/celltext"
	"runexp/internal/answersheet/layout"
	"runexp/internal/wording"
)

// A questionIndex collects the questions of all the sheets that are read together, and finds the one that a row is
// about.
type questionIndex struct {
	all          []*Question
	byID, byText map[string]*Question
}

func newQuestionIndex() *questionIndex {
	return &questionIndex{byID: map[string]*Question{}, byText: map[string]*Question{}}
}

// known returns the questions so far, for the layout of the next sheet.
func (x *questionIndex) known() layout.Known {
	k := layout.Known{Count: len(x.all), IDs: map[string]bool{}, IDByText: map[string]string{}}
	for id := range x.byID {
		k.IDs[id] = true
	}
	for text, q := range x.byText {
		k.IDByText[text] = q.ID
	}
	return k
}

// addSheet reads the sheet of questions.
func (x *questionIndex) addSheet(l *layout.Layout) error {
	s := &l.Slots[0]
	for _, row := range l.Rows {
		q, err := x.ofRow(l, s, row)
		if err != nil {
			return err
		}
		at := place{l.Sheet, row}
		if err := q.setScale(at.cell(s.Min), at.cell(s.Max), at); err != nil {
			return err
		}
	}
	return nil
}

// ofRow returns the question that a row is about, after adding the row's text and references to it.
func (x *questionIndex) ofRow(l *layout.Layout, s *layout.Slot, row int) (*Question, error) {
	at := place{l.Sheet, row}
	id := cmp.Or(s.ID, at.cell(s.QuestionID))
	text := cmp.Or(s.Text, l.Text(row, s.Question))
	isShared := id == "" && s.SharedTexts != nil && s.SharedTexts[celltext.Collapse(text)]
	var q *Question
	switch {
	case len(text) > MaxText:
		return nil, at.errorf("a question has %d bytes; the limit is %d", len(text), MaxText)
	case s.IsByReference && l.Text(row, s.References[0]) != "":
		q = x.withReference(s, l.IDByReferences(s, row), at)
	case id != "":
		q = x.withID(s, id, text, at)
	case isShared:
		id = l.IDByReferences(s, row)
		q = x.byID[id]
		if q == nil {
			q = x.add(id, at)
		}
	case text == "" && s.Question < 0 && s.QuestionID < 0:
		q = x.all[0] // there is only one
	case text == "":
		return nil, at.errorf("the row names no question; fill it in, in merged cells too")
	case x.byText[text] == nil && x.byID[text] != nil:
		q = x.byID[text] // the column of texts holds an id
		text = ""
	default:
		q = x.withText(text, at)
	}
	if err := x.setText(q, text, at); err != nil {
		return nil, err
	}
	for _, column := range s.References {
		if err := q.addReferences(at.cell(column), at); err != nil {
			return nil, err
		}
	}
	return q, nil
}

// withID finds or adds the question of a row that has an id.
func (x *questionIndex) withID(s *layout.Slot, id, text string, at place) *Question {
	if q := x.byID[id]; q != nil {
		return q
	}
	// Another sheet may have the question under no id, or under a different one.
	if q := x.byText[celltext.Collapse(text)]; q != nil && q.first.sheet != at.sheet && !s.IDsInSheet[q.ID] {
		return q
	}
	return x.add(id, at)
}

// withText finds or adds the question of a row that has no id.
func (x *questionIndex) withText(text string, at place) *Question {
	if q := x.byText[text]; q != nil {
		return q
	}
	if q := x.byText[celltext.Collapse(text)]; q != nil {
		return q
	}
	id := "q" + celltext.Digest(celltext.Collapse(text), 5)
	if len(text) <= len(id) && !strings.ContainsAny(text, " \n") {
		id = text // a short word, such as Q1, serves as the id
	}
	return x.add(id, at)
}

// withReference finds or adds the question of a row that has only its right answer to tell it by.
func (x *questionIndex) withReference(s *layout.Slot, id string, at place) *Question {
	if q := x.byID[id]; q != nil {
		return q
	}
	// The sheet of questions may have it.
	reference := celltext.Collapse(at.cell(s.References[0]))
	isSame := func(other string) bool { return celltext.Collapse(other) == reference }
	var listed []*Question
	for _, q := range x.all {
		if q.first.sheet != at.sheet && slices.ContainsFunc(q.References, isSame) {
			listed = append(listed, q)
		}
	}
	if len(listed) == 1 {
		return listed[0]
	}
	return x.add(id, at)
}

func (x *questionIndex) add(id string, at place) *Question {
	q := &Question{ID: id, first: at, referenceCells: map[string]bool{}}
	x.all = append(x.all, q)
	x.byID[id] = q
	return q
}

// setText gives a question its first text, and checks any later one against that.
func (x *questionIndex) setText(q *Question, text string, at place) error {
	if text == "" || text == q.Text {
		return nil
	}
	if q.Text == "" {
		q.Text = text
		q.textAt = at
		x.byText[text] = q
		x.byText[celltext.Collapse(text)] = q
		return nil
	}
	if wording.Key(text) != wording.Key(q.Text) {
		return at.errorf("question %s has the text %.200q, but in %s it has %.200q; if it is one question, make the "+
			"texts the same, and if they are two, give each an id of its own", q.ID, text, q.textAt.inFile(), q.Text)
	}
	return nil
}

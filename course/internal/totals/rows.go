package totals

import (
	"cmp"
	"slices"

	"runexp/course/internal/totals/internal/lms"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
)

// This file reads what each row says of its student.

// The kinds of id. Ids of two kinds are never compared.
const (
	usernameID = iota
	numberID
	emailID
	canvasID
	columnID // from the book's column of students, which may be one of the others too
	idKinds
)

func idKindName(kind int) string {
	return [idKinds]string{"usernames", "id numbers", "e-mail addresses", "Canvas ids", "ids"}[kind]
}

// A row is one of the sheet's, with answers that count.
type row struct {
	index    int   // in the sheet
	answers  []int // indexes in the book's answers
	identity lms.Identity
	student  string // its cell in the book's column of students

	ids         [idKinds]string // as they were written; "" for none
	name        name
	writtenName string

	attempt  int                   // as the sheet numbers it; 0 if it does not
	question *answersheet.Question // nil if a row is a whole attempt

	// group is the same for the rows that their ids connect. It is -1 if the row has no id.
	group int
}

// readRows returns the rows in the sheet's order.
func readRows(book *answersheet.Book, roster *roster) ([]*row, error) {
	var rows []*row
	for i := range book.Answers {
		a := &book.Answers[i]
		if a.Slot < 0 { // only a sheet of grades has it
			continue
		}
		if len(rows) == 0 || rows[len(rows)-1].index != a.Row {
			rows = append(rows, newRow(book, roster, a))
		}
		r := rows[len(rows)-1]
		if !r.hasID() && len(r.name) == 0 {
			return nil, book.Sheet.Errorf(a.Row, "this answer has no student; %s", answersheet.ColumnHint("student", "NAME"))
		}
		if a.Question.ID != "" { // or else the student never saw the question
			r.answers = append(r.answers, i)
		}
	}
	if len(rows) == 0 {
		return nil, advice.Errorf("%s has no students", advice.File(book.Sheet.Path))
	}
	return rows, nil
}

// newRow reads the row of an answer.
func newRow(book *answersheet.Book, roster *roster, a *answersheet.Answer) *row {
	who := roster.identity(a.Row)
	id, name := book.Identify(a)
	if isPlaceholder(id) {
		id = ""
	}
	r := &row{index: a.Row, identity: who, student: cmp.Or(id, name), attempt: a.Attempt, group: -1}
	r.ids = [idKinds]string{
		usernameID: who.Username, numberID: who.Number, emailID: who.Email, canvasID: who.CanvasID, columnID: id,
	}
	if roster.usernameIsGuess {
		r.ids[usernameID] = ""
	}
	// The book and the roster may each have found only a part of the name.
	r.writtenName = cmp.Or(name, who.Name)
	r.name = parseName(who.Name)
	for _, word := range parseName(name) {
		if !slices.Contains(r.name, word) {
			r.name = append(r.name, word)
		}
	}
	if book.Slots[a.Slot].Name == "" {
		r.question = a.Question
	}
	return r
}

func (r *row) hasID() bool { return r.ids != [idKinds]string{} }

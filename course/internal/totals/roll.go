package totals

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"runexp/course/internal/totals/internal/lms"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file finds whose each answer is. That takes far longer than adding up, and no grade changes it.

// ErrNoStudents is wrapped when no row of a sheet says whose it is.
var ErrNoStudents = errors.New("the sheet does not say who the students are")

// A Roll has a book's students, and the answers of each one's attempts.
type Roll struct {
	// Unnamed are the sheet's rows that have answers and no student.
	Unnamed []int

	students []student
	entries  []rollEntry // one for each student
}

type rollEntry struct {
	identity    lms.Identity
	name        string
	identifiers []string
	attempts    [][]int // indexes in the book's answers
}

// NewRoll takes the columns of Options.IDs. It leaves out the rows with no student, which File refuses.
func NewRoll(book *answersheet.Book, ids map[string]string) (*Roll, error) {
	roster, err := newRoster(book, ids)
	if err != nil {
		return nil, err
	}
	if rows, err := readRows(book, roster); err == nil {
		return rollOf(book.Sheet, rows)
	}
	named, unnamed := withoutUnnamed(book, roster)
	rows, err := readRows(named, roster)
	if err != nil {
		return nil, fmt.Errorf("%w, so there are no totals", ErrNoStudents)
	}
	roll, err := rollOf(book.Sheet, rows)
	if err != nil {
		return nil, err
	}
	roll.Unnamed = unnamed
	return roll, nil
}

// withoutUnnamed returns a copy of a book in which readRows skips the rows with no student, and those rows.
func withoutUnnamed(book *answersheet.Book, roster *roster) (named *answersheet.Book, rows []int) {
	named = new(*book)
	named.Answers = slices.Clone(book.Answers)
	for i := range named.Answers {
		a := &named.Answers[i]
		if a.Slot < 0 {
			continue
		}
		if r := newRow(book, roster, a); !r.hasID() && len(r.name) == 0 {
			rows = append(rows, a.Row)
			a.Slot = -1
		}
	}
	return named, slices.Compact(rows)
}

func rollOf(in *sheet.Sheet, rows []*row) (*Roll, error) {
	students, err := joinRows(in, rows)
	if err != nil {
		return nil, err
	}
	roll := &Roll{students: students}
	for _, s := range students {
		attempts, err := s.attempts(in)
		if err != nil {
			return nil, err
		}
		entry := rollEntry{identity: s.identity(), identifiers: identifiersOf(s)}
		entry.name = displayName(s, entry.identity)
		for _, rows := range attempts {
			var answers []int
			for _, r := range rows {
				answers = append(answers, r.answers...)
			}
			entry.attempts = append(entry.attempts, answers)
		}
		roll.entries = append(roll.entries, entry)
	}
	return roll, nil
}

// identifiersOf returns each name and id that a student's rows have, in each spelling.
func identifiersOf(s student) []string {
	var all []string
	for _, r := range s {
		all = append(all, r.identity.Name, r.writtenName, r.identity.Username)
		all = append(all, r.ids[:]...)
	}
	all = slices.DeleteFunc(all, isPlaceholder)
	return lists.Distinct(all, func(text string) string { return text })
}

// displayName returns a student's name or, with none, an id.
func displayName(s student, identity lms.Identity) string {
	if names := s.names(); names != nil {
		return cmp.Or(identity.Name, names[0].writtenName)
	}
	return identity.String()
}

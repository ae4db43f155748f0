package totals

import (
	"slices"

	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file decides which rows are one student's.

// joinRows returns the students in the sheet's order. Ids join rows first, and names only where ids do not tell.
func joinRows(in *sheet.Sheet, rows []*row) ([]student, error) {
	p := partition{}
	joinByIDs(p, rows)
	byIDs := p.students(rows)
	if err := checkAll(in, byIDs); err != nil {
		return nil, err
	}
	if err := joinByNames(in, p, byIDs); err != nil {
		return nil, err
	}
	students := p.students(rows)
	if err := checkAll(in, students); err != nil {
		return nil, err
	}
	return students, checkSplit(in, students)
}

func checkAll(in *sheet.Sheet, students []student) error {
	for _, s := range students {
		if err := s.check(in); err != nil {
			return err
		}
	}
	return nil
}

// joinByIDs joins the rows that share an id, and sets their groups. Rows with no id are joined to those with no id
// and the same name.
func joinByIDs(p partition, rows []*row) {
	type id struct {
		kind   int
		folded string
	}
	byID := map[id]*row{}
	byName := map[string]*row{}
	for _, r := range rows {
		for kind, written := range r.ids {
			if written != "" {
				key := id{kind, foldID(written)}
				p.join(byID[key], r)
				byID[key] = r
			}
		}
		if !r.hasID() {
			p.join(byName[r.name.key()], r)
			byName[r.name.key()] = r
		}
	}
	for _, r := range rows {
		if r.hasID() {
			r.group = p.root(r).index
		}
	}
}

// joinByNames joins the students of one name whose ids cannot be compared. Two with ids of one kind are two people.
// If a name has both cases, it is not known whose some rows are.
func joinByNames(in *sheet.Sheet, p partition, students []student) error {
	type namesake struct {
		row     *row
		idKinds uint
	}
	byName := map[string][]namesake{}
	var names []string
	for _, s := range students {
		for _, r := range s.names() {
			byName[r.name.key()] = append(byName[r.name.key()], namesake{r, s.idKinds()})
			names = append(names, r.name.key())
		}
	}
	for _, key := range lists.Distinct(names, func(key string) string { return key }) {
		var apart, unclear []*row // a pair of each case
		for i, one := range byName[key] {
			for _, other := range byName[key][:i] {
				switch {
				case one.idKinds&other.idKinds != 0:
					apart = []*row{other.row, one.row}
				case other.idKinds < one.idKinds:
					unclear = []*row{other.row, one.row}
				default:
					unclear = []*row{one.row, other.row}
				}
			}
		}
		if unclear == nil {
			continue
		}
		if apart != nil {
			return in.Errorf(unclear[0].index, "several students are named %q, as in %s and %s, and this row's ids do not "+
				"tell which it is; fill them in", unclear[0].writtenName, in.Place(apart[0].index), in.Place(apart[1].index))
		}
		for _, other := range byName[key] {
			p.join(unclear[0], other.row)
		}
	}
	return nil
}

// checkSplit refuses two students who may be one: their names are alike, no ids tell them apart, and they answered
// different questions.
func checkSplit(in *sheet.Sheet, students []student) error {
	idKinds := make([]uint, len(students))
	for i, s := range students {
		idKinds[i] = s.idKinds()
		for j, earlier := range students[:i] {
			if idKinds[i]&idKinds[j] != 0 || shareQuestion(s, earlier) {
				continue
			}
			if one, other := alikeNames(s, earlier); one != nil {
				return in.Errorf(one.index, "%q may be %q of %s, who answered other questions; write the name alike, "+
					"or give each row an id in a column named username", one.writtenName, other.writtenName, in.Place(other.index))
			}
		}
	}
	return nil
}

func shareQuestion(one, other student) bool {
	answered := func(q *answersheet.Question) bool {
		return slices.ContainsFunc(other, func(r *row) bool { return r.question == q })
	}
	return slices.ContainsFunc(one, func(r *row) bool { return answered(r.question) })
}

// alikeNames returns a row of each student, whose names resemble each other. Both are nil if there are none.
func alikeNames(one, other student) (*row, *row) {
	for _, a := range one.names() {
		for _, b := range other.names() {
			if a.name.resembles(b.name) {
				return a, b
			}
		}
	}
	return nil, nil
}

// A partition is a union-find forest. It has the parent of each row that is not a root.
type partition map[*row]*row

func (p partition) root(r *row) *row {
	if p[r] == nil {
		return r
	}
	p[r] = p.root(p[r])
	return p[r]
}

// join puts two rows in one set. It does nothing if the first is nil.
func (p partition) join(first, second *row) {
	if first != nil && p.root(first) != p.root(second) {
		p[p.root(second)] = p.root(first)
	}
}

// students returns the sets, in the order of their first rows.
func (p partition) students(rows []*row) (students []student) {
	byRoot := map[*row]student{}
	for _, r := range rows {
		byRoot[p.root(r)] = append(byRoot[p.root(r)], r)
	}
	for _, root := range lists.Distinct(rows, p.root) {
		students = append(students, byRoot[root])
	}
	return students
}

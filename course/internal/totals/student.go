package totals

import (
	"cmp"
	"maps"
	"slices"

	"runexp/course/internal/totals/internal/lms"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/sheet"
)

// A student is the rows of one person, in the sheet's order.
type student []*row

// identity has each part in its commonest spelling.
func (s student) identity() lms.Identity {
	id := lms.Identity{
		Name:     s.commonest(func(r *row) string { return r.identity.Name }),
		Username: s.commonest(func(r *row) string { return r.identity.Username }),
		Email:    s.commonest(func(r *row) string { return r.identity.Email }),
		Number:   s.commonest(func(r *row) string { return r.identity.Number }),
		CanvasID: s.commonest(func(r *row) string { return r.identity.CanvasID }),
		Section:  s.commonest(func(r *row) string { return r.identity.Section }),
	}
	if id == (lms.Identity{}) { // the sheet has only a column such as "id"
		id.Number = s.commonest(func(r *row) string { return r.student })
	}
	return id
}

// commonest returns the text that most rows have, and of several the first. It is "" only if no row has one.
func (s student) commonest(text func(*row) string) (most string) {
	counts := map[string]int{}
	for _, r := range s {
		if text(r) != "" {
			counts[text(r)]++
		}
	}
	for _, r := range s {
		if counts[text(r)] > counts[most] {
			most = text(r)
		}
	}
	return most
}

// withID returns the first row that has an id of a kind, or nil.
func (s student) withID(kind int) *row {
	if i := slices.IndexFunc(s, func(r *row) bool { return r.ids[kind] != "" }); i >= 0 {
		return s[i]
	}
	return nil
}

// idKinds has a bit for each kind of id that some row has.
func (s student) idKinds() (bits uint) {
	for kind := range idKinds {
		if s.withID(kind) != nil {
			bits |= 1 << kind
		}
	}
	return bits
}

// names returns the first row with each of the student's names.
func (s student) names() (rows []*row) {
	seen := map[string]bool{"": true}
	for _, r := range s {
		if key := r.name.key(); !seen[key] {
			seen[key] = true
			rows = append(rows, r)
		}
	}
	return rows
}

// isJoinedByName reports whether some rows have an id, and only the name connects them with the others.
func (s student) isJoinedByName() bool {
	return slices.ContainsFunc(s, func(r *row) bool { return r.group != s[0].group })
}

// check refuses two ids of one kind, and two names that are clearly different.
func (s student) check(in *sheet.Sheet) error {
	conflict := func(later, earlier *row, what, one, other string) error {
		return in.Errorf(later.index, "this row and %s seem to be one student's, but have the %s %q and %q; "+
			"correct the one that is wrong, or %s", in.Place(earlier.index), what, one, other,
			advice.Identity.Hint("choose the columns that identify students with --id and --column student"))
	}
	for kind := range idKinds {
		first := s.withID(kind)
		for _, r := range s {
			if r.ids[kind] != "" && foldID(r.ids[kind]) != foldID(first.ids[kind]) {
				return conflict(r, first, idKindName(kind), r.ids[kind], first.ids[kind])
			}
		}
	}
	names := s.names()
	for i, r := range names {
		for _, earlier := range names[:i] {
			if !r.name.resembles(earlier.name) {
				return conflict(r, earlier, "names", r.writtenName, earlier.writtenName)
			}
		}
	}
	return nil
}

// attempts returns the rows of each attempt, from the first. Where the sheet does not number them, a question's rows
// count in their order. That takes an id, since rows with only one name may as well be two students'.
func (s student) attempts(in *sheet.Sheet) ([][]*row, error) {
	byQuestion := map[*answersheet.Question][]*row{}
	numbers := map[*row]int{}
	byNumber := map[int][]*row{}
	for _, r := range s {
		earlierRows := byQuestion[r.question]
		numbers[r] = cmp.Or(r.attempt, len(earlierRows)+1)
		for _, earlier := range earlierRows {
			isSameAttempt := numbers[r] == numbers[earlier]
			areNumbered := r.attempt > 0 && earlier.attempt > 0 && !isSameAttempt
			shareID := r.hasID() && r.group == earlier.group
			switch {
			case !shareID && !areNumbered:
				return nil, in.Errorf(r.index, "this row and %s are both answers of %q, who may be two students; "+
					"give each row an id in a column named username; or if another column has their ids, %s; "+
					"or if they are one student's attempts, number them in a column named attempt",
					in.Place(earlier.index), r.writtenName, advice.Username.Hint("name it with --id"))
			case isSameAttempt:
				return nil, in.Errorf(r.index, "this row and %s are both attempt %d of %s; delete one, or correct its number",
					in.Place(earlier.index), numbers[r], s.identity())
			}
		}
		byQuestion[r.question] = append(earlierRows, r)
		byNumber[numbers[r]] = append(byNumber[numbers[r]], r)
	}
	var attempts [][]*row
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		attempts = append(attempts, byNumber[number])
	}
	return attempts, nil
}

package layout

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/answersheet/celltext"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// Options say what a sheet does not.
type Options struct {
	Columns     map[string][]string // the user's names, by the roles in Roles
	Encoding    sheet.Encoding
	Questions   string // the path of the sheet of questions; "" if there is none
	WantsScores bool
	Known       Known
}

// mayBeInQuestions reports whether a role's column may be in a sheet of questions.
func (o Options) mayBeInQuestions(role string) bool {
	return o.Questions != "" &&
		slices.Contains([]string{"question", "question_id", "reference", "min_score", "max_score"}, role)
}

// mappedInQuestions returns the user's names for the sheet of questions.
func (o Options) mappedInQuestions() map[string][]string {
	mapped := maps.Clone(o.Columns)
	maps.DeleteFunc(mapped, func(role string, _ []string) bool { return !o.mayBeInQuestions(role) })
	return mapped
}

// mappedInAnswers returns the user's names for the sheet of answers. A name that the students' answers or grades have
// there is meant for the sheet of questions, and is refused if there is none.
func (o Options) mappedInAnswers(header []string) (map[string][]string, error) {
	f := &finder{header: header, mapped: o.Columns, lenient: true}
	taken := slices.Concat(f.mapped["answer"], f.mapped["answers"], f.mapping("grade"))
	if f.mapped["answers"] == nil && f.role("answer") < 0 && o.Questions != "" {
		taken = slices.Concat(taken, usualNames("answer"), otherNames("answer"))
	}
	mapped := maps.Clone(f.mapped)
	for _, role := range []string{"question", "reference", "min_score", "max_score"} {
		for _, name := range f.mapped[role] {
			if !slices.ContainsFunc(taken, func(other string) bool { return sameName(other, name) }) {
				continue
			}
			if o.Questions == "" {
				return nil, advice.Errorf("the column %q holds the students' answers or grades, so it cannot also be the %s; %s",
					name, role, advice.Column.Hint("name another, or give the sheet that has it with --questions").For(role))
			}
			mapped[role] = lists.Filter(mapped[role], func(other string) bool { return other != name })
		}
	}
	return mapped, nil
}

// checkMappedColumns refuses a header without a column that the user has named, unless that
// may be in the sheet of questions.
func (o Options) checkMappedColumns(f *finder) error {
	for _, role := range Roles() {
		for _, name := range f.mapped[role] {
			if f.named(name) < 0 && !o.mayBeInQuestions(role) {
				return f.missing(advice.Errorf("%w %s; %s", sheet.ErrNoColumn, name, ColumnHint(role, "NAME")))
			}
		}
	}
	return nil
}

// position returns the column that a name such as "4" counts to, from 1. It returns 0 for any other name.
func position(name string) int {
	n, err := strconv.Atoi(name)
	if err != nil || n < 1 || strconv.Itoa(n) != name {
		return 0
	}
	return n
}

// lastPosition returns the highest position that the user has named. It is 0 unless the answers' columns are among
// them, and any other names are for the sheet of questions.
func (o Options) lastPosition() (last int) {
	if o.Columns["answer"] == nil && o.Columns["answers"] == nil {
		return 0
	}
	for role, names := range o.Columns {
		for _, name := range names {
			if position(name) == 0 && !o.mayBeInQuestions(role) {
				return 0
			}
			last = max(last, position(name))
		}
	}
	return last
}

// hasNumbersAsNames tells a header whose names are numbers from a row of answers that has those numbers by chance.
// It has a usual name too, or several numbered questions, or nothing but numbers in order, as pandas writes.
func (o Options) hasNumbersAsNames(header []string) bool {
	isUsual := func(name string) bool {
		return isAboutStudent(name) || slices.ContainsFunc(Roles(), func(role string) bool { return isUsualFor(role, name) })
	}
	if slices.ContainsFunc(header, isUsual) || len(o.Columns["answers"]) > 1 {
		return true
	}
	names := lists.Filter(header, celltext.IsFilled)
	first, _ := strconv.Atoi(names[0])
	for i, name := range names {
		if strings.TrimSpace(name) != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

package answersheet

import (
	"maps"
	"slices"

	"runexp/internal/advice"
	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// This file says which of the two sheets the user's names for columns are meant for.

// mayBeInQuestions reports whether a role's column may be in a sheet of questions.
func (b *Book) mayBeInQuestions(role string) bool {
	return b.options.Questions != "" &&
		slices.Contains([]string{"question", "question_id", "reference", "min_score", "max_score"}, role)
}

// mappedInQuestions returns the user's names for the sheet of questions.
func (b *Book) mappedInQuestions() map[string][]string {
	mapped := maps.Clone(b.options.Columns)
	maps.DeleteFunc(mapped, func(role string, _ []string) bool { return !b.mayBeInQuestions(role) })
	return mapped
}

// mappedInAnswers returns the user's names for the sheet of answers. A name that the students' answers or grades have
// there is meant for the sheet of questions, and is refused if there is none.
func (b *Book) mappedInAnswers(header []string) (map[string][]string, error) {
	f := &finder{header: header, mapped: b.options.Columns, lenient: true}
	taken := slices.Concat(f.mapped["answer"], f.mapped["answers"], f.mapping("grade"))
	if f.mapped["answers"] == nil && f.role("answer") < 0 && b.options.Questions != "" {
		taken = slices.Concat(taken, usualNames("answer"), otherNames("answer"))
	}
	mapped := maps.Clone(f.mapped)
	for _, role := range []string{"question", "reference", "min_score", "max_score"} {
		for _, name := range f.mapped[role] {
			if !slices.ContainsFunc(taken, func(other string) bool { return hasName([]string{other}, name) }) {
				continue
			}
			if b.options.Questions == "" {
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
func (b *Book) checkMappedColumns(f *finder) error {
	for _, role := range Roles() {
		for _, name := range f.mapped[role] {
			if f.named(name) < 0 && !b.mayBeInQuestions(role) {
				return f.missing(advice.Errorf("%w %s; %s", sheet.ErrNoColumn, name, ColumnHint(role, "NAME")))
			}
		}
	}
	return nil
}

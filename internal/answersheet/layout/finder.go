package layout

import (
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/sheet"
)

// A finder looks for columns, and keeps its first error. A column that it does not find is -1.
type finder struct {
	header []string
	sheet  *sheet.Sheet        // whose header it is; nil until its rows have been read
	mapped map[string][]string // the names that the user has given, by role
	preset map[string]string   // the platform's names, by role
	// lenient allows other names for the columns that ids are made of. It is set only if the usual names are not
	// enough, so that a further name never changes the ids of a sheet that can be read without it.
	lenient bool
	err     error
}

// named returns the column of the first name that the header has.
func (f *finder) named(names ...string) int {
	i, err := sheet.Find(f.header, names...)
	if f.err == nil {
		f.err = err
	}
	return i
}

// missing returns the error for a column that was not found. An earlier error may be the cause, and comes first.
func (f *finder) missing(err error) error {
	if f.err != nil {
		return f.err
	}
	return err
}

// mapping returns the names that the user has given for a role.
func (f *finder) mapping(role string) []string {
	if role == "grade" {
		return slices.Concat(f.mapped["grade"], f.mapped["label"])
	}
	return f.mapped[role]
}

// role returns the column that the user has named for a role, or else one with a usual name.
func (f *finder) role(role string) int {
	if i := f.named(f.mapping(role)...); i >= 0 {
		return i
	}
	return f.named(f.names(role)...)
}

// names returns the names that are tried for a role that the user has not mapped, the likelier ones first.
func (f *finder) names(role string) []string {
	names := usualNames(role)
	if name := f.preset[role]; name != "" {
		names = append([]string{name}, names...)
	}
	if f.lenient || role == "grade" || role == "reference" || role == "max_score" {
		names = append(names, otherNames(role)...)
	}
	return f.unmapped(names)
}

// unmapped returns the names that the user has not given to any role.
func (f *finder) unmapped(names []string) []string {
	for _, taken := range f.mapped {
		names = lists.Filter(names, func(name string) bool { return !hasName(taken, name) })
	}
	return names
}

// references returns the columns of references, including numbered ones such as "reference 2".
func (f *finder) references() (columns []int) {
	for _, name := range f.mapped["reference"] {
		if i := f.named(name); i >= 0 {
			columns = append(columns, i)
		}
	}
	if len(columns) > 0 {
		return columns
	}
	usual := f.names("reference")
	for i, name := range f.header {
		if hasName(usual, strings.TrimRight(sheet.Fold(name), "0123456789.")) {
			columns = append(columns, i)
		}
	}
	return columns
}

// questionColumns returns the slot of a row that names its own question.
func (f *finder) questionColumns(answer int) Slot {
	s := newSlot(answer)
	s.Question = f.role("question")
	s.QuestionID = f.role("question_id")
	s.References = f.references()
	s.Min = f.role("min_score")
	s.Max = f.role("max_score")
	return s
}

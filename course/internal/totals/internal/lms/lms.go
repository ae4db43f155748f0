// Package lms lays out students' totals as the gradebooks of learning platforms import them. Each platform is one
// file. The layouts follow the platforms' documentation and source, and have never been tried on a platform.
package lms

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"runexp/internal/advice"
	"runexp/internal/scheme"
)

// An Identity has all that a sheet says of a student. Any part may be "".
type Identity struct {
	Name, Username, Email string
	// Number is the institution's id, and CanvasID is Canvas's own.
	Number, CanvasID string
	Section          string
}

// A Result is a student's for one item.
type Result struct {
	Identity
	Total float64
	// Feedback is plain text, in lines.
	Feedback []string
}

// An Item is one column of a gradebook, such as a quiz.
type Item struct {
	Name    string
	Results []Result
}

// A File is what a platform imports.
type File struct {
	Header []string
	Rows   [][]string
	// Advice says what to do with it.
	Advice string
}

// A Format is one platform's.
type Format struct {
	// Make returns an error if the platform could not tell who a student is, or would leave the item out.
	Make func(Item) (File, error)
	// QuoteAll says that the platform wants every cell in quotes.
	QuoteAll bool
}

func formats() map[string]Format {
	return map[string]Format{
		"moodle":     {Make: moodle},
		"canvas":     {Make: canvas},
		"blackboard": {Make: blackboard, QuoteAll: true},
		"d2l":        {Make: d2l},
	}
}

// Names lists the formats.
func Names() []string { return slices.Sorted(maps.Keys(formats())) }

// Find returns the format with a name.
func Find(name string) (Format, error) {
	format, found := formats()[strings.ToLower(name)]
	if !found {
		return format, fmt.Errorf("must be one of %s, not %q", strings.Join(Names(), ", "), name)
	}
	return format, nil
}

// A column gives each result a cell.
type column struct {
	name string
	cell func(Result) string
}

func constant(name, text string) column { return column{name, func(Result) string { return text }} }

func (item Item) file(advice string, columns ...column) File {
	f := File{Advice: advice, Rows: make([][]string, len(item.Results))}
	for _, c := range columns {
		f.Header = append(f.Header, c.name)
		for i, r := range item.Results {
			f.Rows[i] = append(f.Rows[i], c.cell(r))
		}
	}
	return f
}

// filled returns the columns in which some student has a value.
func (item Item) filled(columns ...column) []column {
	return slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(item.Results, func(r Result) bool { return c.cell(r) != "" })
	})
}

func nameTheColumn() *advice.Message {
	return advice.Notef("if a column has it, %s", advice.Username.Hint("name that, as in --id username=COLUMN"))
}

// needAny returns an error unless each student has a value in one of the columns.
func (item Item) needAny(need string, columns ...column) error {
	for _, r := range item.Results {
		if !slices.ContainsFunc(columns, func(c column) bool { return c.cell(r) != "" }) {
			return advice.Errorf("%s has no %s; %s", r.Identity, need, nameTheColumn())
		}
	}
	return nil
}

func (id Identity) String() string {
	return cmp.Or(id.Name, id.Username, id.Email, id.Number, id.CanvasID, "a student")
}

func name(r Result) string     { return r.Name }
func username(r Result) string { return r.Username }
func email(r Result) string    { return r.Email }
func number(r Result) string   { return r.Number }
func total(r Result) string    { return scheme.Text(r.Total) }

// feedbackAsHTML keeps the lines as text where a platform shows HTML.
func feedbackAsHTML(r Result) string {
	breaks := strings.NewReplacer("\r\n", "<br>", "\r", "<br>", "\n", "<br>")
	return breaks.Replace(html.EscapeString(strings.Join(r.Feedback, "\n")))
}

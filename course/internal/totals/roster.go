package totals

import (
	"cmp"
	"fmt"
	"maps"
	"net/mail"
	"slices"
	"strings"

	"runexp/course/internal/totals/internal/lms"
	"runexp/internal/advice"
	"runexp/internal/answersheet"
	"runexp/internal/sheet"
)

// This file finds the columns that say who a row's student is.

// identityHeaders returns the usual names of each part of an identity, the first preferred.
func identityHeaders() map[string][]string {
	return map[string][]string{
		"username": {"username", "sis_login_id", "login", "anmeldename", "nombre de usuario", "nom d'utilisateur"},
		"number": {
			"org_defined_id", "sis_user_id", "sis_id", "id_number", "student_id", "student_number", "sid",
			"id-nummer", "matrikelnummer", "número de id", "numéro d'identification",
		},
		"email":   {"email_address", "email", "recipient_email"},
		"canvas":  {"canvas_id", "canvas_user_id"},
		"section": {"section", "section_names"},
		"name":    {"full_name", "student_name", "name", "student", "students", "nombre completo", "nombre", "nom"},
		"first":   {"first_name", "given_name", "vorname", "prénom", "recipient_first_name"},
		"last": {
			"last_name", "surname", "family_name", "nachname", "apellido(s)", "apellidos", "nom de famille",
			"recipient_last_name",
		},
	}
}

// A roster has the column of each part of an identity that a sheet has.
type roster struct {
	sheet   *sheet.Sheet
	rows    []int // that are students'
	columns map[string]int
	// usernameIsGuess says that the usernames are the one-word cells of a column "student", which may be names.
	usernameIsGuess bool
}

// newRoster takes the columns that the user named, by part, and finds the others. A part that is named "" has none.
func newRoster(book *answersheet.Book, named map[string]string) (*roster, error) {
	r := &roster{sheet: book.Sheet, rows: book.Rows(), columns: map[string]int{}}
	headers := identityHeaders()
	if strings.HasPrefix(book.Platform, "Canvas") {
		headers["canvas"] = []string{"id"}
	}
	for _, part := range slices.Sorted(maps.Keys(named)) {
		if headers[part] == nil {
			return nil, advice.Errorf("%sthe kind of id must be one of %s",
				advice.Detailf("--id %s: ", part), strings.Join(slices.Sorted(maps.Keys(headers)), ", "))
		}
		headers[part] = []string{named[part]}
		if named[part] == "" {
			delete(headers, part)
			r.columns[part] = -1
		}
	}
	for _, part := range slices.Sorted(maps.Keys(headers)) {
		header := book.ColumnNames()
		if named[part] != "" {
			header = r.sheet.Header
		}
		column, err := sheet.Find(header, headers[part]...)
		switch {
		case err != nil:
			return nil, advice.Errorf("%s: %w", advice.File(r.sheet.Path), err)
		case column >= 0:
			r.columns[part] = column
		case named[part] != "":
			return nil, advice.Errorf("%s has no column %q; %s",
				advice.File(r.sheet.Path), named[part], advice.Identity.Hint("name another with --id %s=COLUMN", part))
		}
	}
	r.findByValues()
	anything := func(string) bool { return true }
	maps.DeleteFunc(r.columns, func(_ string, column int) bool { return !r.all(column, anything) }) // it is empty
	return r, nil
}

// findByValues finds e-mail addresses under a heading in any language, and usernames under the heading "student".
func (r *roster) findByValues() {
	if _, found := r.columns["email"]; !found {
		for column := range r.sheet.Header {
			if r.all(column, isAddress) {
				r.columns["email"] = column
				break
			}
		}
	}
	_, hasUsername := r.columns["username"]
	column, _ := sheet.Find(r.sheet.Header, "student", "students")
	if !hasUsername && column >= 0 && r.all(column, func(cell string) bool { return !strings.Contains(cell, " ") }) {
		r.columns["username"] = column
		r.usernameIsGuess = true
	}
}

func isAddress(cell string) bool {
	address, err := mail.ParseAddress(cell)
	return err == nil && address.Address == cell
}

// all reports whether a column has values, and they all pass.
func (r *roster) all(column int, passes func(string) bool) bool {
	found := false
	for _, row := range r.rows {
		cell := r.sheet.Cell(row, column)
		if cell != "" && !passes(cell) {
			return false
		}
		found = found || cell != ""
	}
	return found
}

func (r *roster) identity(row int) lms.Identity {
	cell := func(part string) string {
		if column, found := r.columns[part]; found && !isPlaceholder(r.sheet.Cell(row, column)) {
			return r.sheet.Cell(row, column)
		}
		return ""
	}
	id := lms.Identity{
		Name:     cell("name"),
		Username: cell("username"),
		Email:    cell("email"),
		Number:   cell("number"),
		CanvasID: cell("canvas"),
		Section:  cell("section"),
	}
	// Where a sheet has only one of the two, its "name" is the other.
	if first, last := cell("first"), cell("last"); first+last != "" {
		id.Name = strings.TrimSpace(cmp.Or(first, id.Name) + " " + cmp.Or(last, id.Name))
	}
	if !isAddress(id.Email) { // such as the "anonymous" of Microsoft Forms
		id.Email = ""
	}
	return id
}

// String says which columns were taken for what.
func (r *roster) String() string {
	var parts []string
	for _, part := range slices.Sorted(maps.Keys(r.columns)) {
		parts = append(parts, fmt.Sprintf("%s=%q", part, r.sheet.Header[r.columns[part]]))
	}
	return cmp.Or(strings.Join(parts, ", "), "the column of students")
}

package data

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"runexp/internal/answersheet"
	"runexp/internal/corpus"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
)

// This file reads the grades that each of several people gave to a data set's answers.

// An Annotator is one person who graded some of a data set's answers.
type Annotator struct {
	Name string `json:"name"`
	// Grades are by the answer's id, and are spelled as Dataset.Grade does.
	Grades map[string]string `json:"grades"`
}

// Annotators reads the named people's grades for the data set that Load gave for a path. A name is "me" or "other" in
// Mohler's data, and a column in a sheet. The two people of Mohler's data and of AR-ASAG come first, named or not.
func (o Options) Annotators(
	ctx context.Context, path string, d *Dataset, names []string, progress func(name string, done, total int64),
) ([]Annotator, error) {
	known := knownAnnotators(path, d)
	if len(known)+len(names) == 0 {
		return nil, nil
	}
	if path == "mohler" {
		var err error
		path, err = mohlerArchive().locate(ctx, progress)
		if err != nil {
			return nil, err
		}
	}
	var all []Annotator
	for i, name := range slices.Concat(known, names) {
		if i >= len(known) && slices.Contains(known, name) {
			continue
		}
		grades, err := o.gradesBy(name, path, d)
		if err != nil && slices.Contains(names, name) {
			return nil, err
		}
		if err == nil { // a copy of a corpus may lack the single grades, and is of use without them
			all = append(all, Annotator{Name: name, Grades: grades})
		}
	}
	return all, nil
}

func mohlerAnnotators() []string { return []string{"me", "other"} }

// knownAnnotators returns the people that data in a corpus's format may have.
func knownAnnotators(path string, d *Dataset) []string {
	file, _ := sheet.File(path)
	switch {
	case !d.Scores:
		return nil
	case !d.IsSheet():
		return mohlerAnnotators()
	case strings.EqualFold(filepath.Ext(file), ".xml"):
		return corpus.ARASAGAnnotators()
	}
	return nil
}

func (o Options) gradesBy(name, path string, d *Dataset) (map[string]string, error) {
	switch {
	case d.IsSheet():
		return o.gradesInColumn(name, path, d)
	case !d.Scores:
		return nil, fmt.Errorf("%s has one grade for each answer, and does not say who gave it", d.Name)
	case !slices.Contains(mohlerAnnotators(), name):
		return nil, fmt.Errorf(`%s has the annotators "me" and "other", not %q`, d.Name, name)
	}
	single, err := readMohlerAt(path, name)
	if err != nil {
		return nil, err
	}
	grades := map[string]string{}
	for _, a := range single.Train {
		grades[a.ID] = single.Grade(a)
	}
	return grades, nil
}

// gradesInColumn reads a sheet again with another column of grades, which must fit the data set's classes or scales.
func (o Options) gradesInColumn(column, path string, d *Dataset) (map[string]string, error) {
	columns := map[string][]string{}
	maps.Copy(columns, o.Columns)
	delete(columns, "label")
	columns["grade"] = []string{column}
	o.Columns = columns
	o.Graded = nil
	book, err := answersheet.Open(path, answersheet.Options(o))
	if err != nil {
		return nil, fmt.Errorf("reading the column %q: %w", column, err)
	}
	grades := map[string]string{}
	for _, a := range book.Graded() {
		grade, allowed := d.spell(a.Grade, a.Question.ID)
		if grade == "" {
			return nil, a.Errorf("the grade %q in the column %q is not %s", a.Grade, column, allowed)
		}
		grades[a.ID] = grade
	}
	return grades, nil
}

// spell returns a grade as Grade would. If the question has no such grade, it says which ones are allowed instead.
func (d *Dataset) spell(written, question string) (grade, allowed string) {
	scale := d.Questions[question].Scale
	if scale == nil {
		return scheme.Coarsen(d.Labels, written), "one of " + strings.Join(d.Labels, ", ")
	}
	score, isNumber := scheme.Number(written)
	if !isNumber || score < scale.Min || score > scale.Max {
		return "", "a score on the scale " + scale.String()
	}
	return scheme.Text(score), ""
}

// WithGrade returns an answer with another grade, which is spelled as Grade does.
func (d *Dataset) WithGrade(a Answer, grade string) Answer {
	a.Label = grade
	if scale := d.Questions[a.Question].Scale; scale != nil {
		a.Score, _ = scheme.Number(grade)
		a.Label = scale.Label(a.Score)
	}
	return a
}

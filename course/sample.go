package course

import (
	"context"
	"fmt"
	"strings"

	"runexp/course/internal/class"
	"runexp/data"
	"runexp/internal/answersheet"
	"runexp/internal/lists"
	"runexp/internal/rng"
	"runexp/internal/sheet"
)

// This file has the two kinds of sample that `runexp serve` knows: a researcher's, and the sample course.

// sampledIDs returns the answers that a researcher wants graded, or nil if the whole class is to be.
func (s Serving) sampledIDs(ctx context.Context, j Job) (ids []string, err error) {
	switch {
	case s.SampleFile != "":
		return listedIDs(s.SampleFile, j.Reading.Encoding)
	case s.Sample.Budget == "":
		return nil, nil
	}
	selection := s.Sample
	selection.Machine = s.Machine
	selection.tickets = map[string]class.Ticket{}
	selection.Review.Accuracy = class.DefaultTarget
	budget, err := selection.check()
	if err != nil {
		return nil, err
	}
	book, err := answersheet.Open(j.Path, answersheet.Options(j.Reading))
	if err != nil {
		return nil, err
	}
	return selection.choose(ctx, j, book, nil, budget)
}

func listedIDs(path, encoding string) (ids []string, err error) {
	rows, err := sheet.Encoding(encoding).Read(path, sheet.Column{Names: []string{"answer_id", "id"}})
	if err != nil {
		return nil, fmt.Errorf("--sample: %w", err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("--sample: %s lists no answer", path)
	}
	return lists.Distinct(rows, func(row sheet.Row) string { return row.Get("answer_id") }), nil
}

// writeSampleCourse writes the built-in course with no grades, as a quiz of numbered students.
func writeSampleCourse(ctx context.Context, path string) error {
	sets, err := data.Load(ctx, "sample", nil)
	if err != nil {
		return err
	}
	course := sets[0]
	ids, groups := data.ByQuestion(course.All())
	var rows [][]string
	for _, id := range ids {
		q := course.Questions[id]
		for i, a := range rng.Order(groups[id], func(a data.Answer) string { return a.ID }, 1, "sample course") {
			rows = append(rows, []string{fmt.Sprintf("student%02d", i+1), id, q.Text, q.References[0].Text, a.Text})
		}
	}
	return sheet.Output{Path: path}.Write(strings.Fields("username question_id question reference answer"), rows)
}

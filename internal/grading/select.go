// Package grading is the teacher's work on a sheet: choosing the answers to grade
// first, and having a model grade the rest.
package grading

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"runexp/data"
	"runexp/internal/gradebook"
	"runexp/internal/scheme"
	"runexp/internal/sheet"
	"runexp/sampling"
)

// A Job is a sheet of answers, and where the result goes.
type Job struct {
	Path    string
	Reading gradebook.Options
	Output  sheet.Output
	Note    func(text string)
}

func (j Job) note(format string, args ...any) { j.Note(fmt.Sprintf(format, args...)) }

func (j Job) open() (*gradebook.Book, error) {
	if err := j.Output.Check(j.Reading.Inputs(j.Path)...); err != nil {
		return nil, err
	}
	return gradebook.Open(j.Path, j.Reading)
}

// A Selection says which answers to choose. Only active learning needs the Machine.
type Selection struct {
	Budget, Strategy string
	Seed             int64
	Candidates       int // see sampling.Round
	Machine
}

// Select writes a sheet of ungraded answers. With the same strategy and seed, a
// second round goes on where the first ended.
func Select(ctx context.Context, j Job, s Selection) error {
	size, err := sampling.ParseBudget(s.Budget)
	if err != nil {
		return fmt.Errorf("--budget: %w", err)
	}
	switch s.Strategy, err = sampling.ParseStrategy(s.Strategy); {
	case err != nil:
		return fmt.Errorf("--strategy %w", err)
	case sampling.IsActive(s.Strategy) != (s.Source.Name != ""):
		return errors.New("--model goes with --strategy margin or entropy, and each needs the other; name an NLI model, or one that `runexp export` wrote")
	case s.Candidates < 1 || s.Candidates > 1<<20:
		return fmt.Errorf("--candidates must be from 1 to %d", 1<<20)
	}
	book, err := j.open()
	if err != nil {
		return err
	} else if earlier, err := gradebook.Open(j.Output.Path, gradebook.Options{}); err == nil && len(earlier.Graded()) > 0 {
		return fmt.Errorf("--output %s has grades in it, which would be lost; choose another name", j.Output.Path)
	}
	ids, err := s.choose(ctx, j, book, size)
	if err != nil {
		return err
	}
	chosen := byQuestion(book, ids)
	if err := j.Output.Write(sheetOf(chosen, j.Reading.Scheme)); err != nil {
		return err
	}
	j.note("Chose %d of %d answers by %s; %d were graded already. Fill in the column grade.", len(chosen), len(book.Answers), s.Strategy, len(book.Graded()))
	if err := book.NeedReferences(); err != nil {
		j.note("Before you train: %v", err)
	}
	return nil
}

// choose returns the ids of the answers to grade.
func (s Selection) choose(ctx context.Context, j Job, book *gradebook.Book, budget sampling.Budget) (map[string]bool, error) {
	var pool, graded []data.Answer
	for _, a := range book.Answers {
		if a.Text != "" {
			pool = append(pool, data.Answer{ID: a.ID, Question: a.Question.ID, Text: a.Text})
		}
	}
	for _, a := range book.Graded() {
		graded = append(graded, data.Answer{ID: a.ID, Question: a.Question.ID, Text: a.Text})
	}
	left := len(pool) - len(graded)
	n, err := budget.Answers(left)
	if err != nil {
		return nil, fmt.Errorf("%s: --budget %s must be from 1 to the %d answers that are neither graded nor blank", j.Path, budget, left)
	}
	withGraded, _ := sampling.ParseBudget(strconv.Itoa(n + len(graded)))
	sampler := sampling.NewSampler(pool, nil, s.Seed)
	if sampling.IsActive(s.Strategy) {
		plan, _ := sampler.Sample("q2s", withGraded) // the budget fits
		return s.ask(ctx, j, book, sampler, sampling.Round{Strategy: s.Strategy, Plan: plan, Graded: graded, Size: n, Candidates: s.Candidates})
	}
	for _, note := range book.Notes {
		j.Note(note)
	}
	sample, err := sampler.Sample(s.Strategy, withGraded)
	done := idsOf(graded)
	return idsOf(slices.DeleteFunc(sample, func(a data.Answer) bool { return done[a.ID] })[:n]), err
}

func (s Selection) ask(ctx context.Context, j Job, book *gradebook.Book, sampler *sampling.Sampler, round sampling.Round) (map[string]bool, error) {
	scales := map[*gradebook.Question]*scheme.Scale{}
	for _, q := range book.Questions {
		if scales[q] = nil; q.Scale != nil {
			scales[q] = new(*q.Scale)
		}
	}
	defer func() { // the sheet that is written has the user's scales, and not the model's
		for q, scale := range scales {
			q.Scale = scale
		}
	}()
	g, err := s.open(ctx, j, book)
	if err != nil {
		return nil, err
	}
	chosen, err := sampler.Ask(round, func(candidates []data.Answer) (probabilities [][]float64, err error) {
		wanted, places := idsOf(candidates), map[string]int{}
		if err := g.predict(ctx, j, s.Machine, func(a *gradebook.Answer) bool { return wanted[a.ID] }); err != nil {
			return nil, err
		}
		for i, a := range book.Answers {
			places[a.ID] = i
		}
		for _, a := range candidates {
			probabilities = append(probabilities, g.grades[places[a.ID]].Distribution())
		}
		return probabilities, nil
	})
	return idsOf(chosen), err
}

func idsOf(answers []data.Answer) map[string]bool {
	ids := map[string]bool{}
	for _, a := range answers {
		ids[a.ID] = true
	}
	return ids
}

// byQuestion returns some answers by question, and then in the sheet's order.
func byQuestion(book *gradebook.Book, ids map[string]bool) (chosen []*gradebook.Answer) {
	groups := map[*gradebook.Question][]*gradebook.Answer{}
	for i, a := range book.Answers {
		if ids[a.ID] {
			groups[a.Question] = append(groups[a.Question], &book.Answers[i])
		}
	}
	for _, q := range book.Questions {
		chosen = append(chosen, groups[q]...)
	}
	return chosen
}

// sheetOf has all that training needs but the grades, under the usual names.
func sheetOf(answers []*gradebook.Answer, spec scheme.Spec) (header []string, rows [][]string) {
	references, scaled, fromZero := 1, false, true
	scaleOf := func(q *gradebook.Question) *scheme.Scale {
		if q.Scale != nil {
			return q.Scale
		}
		return spec.Scale
	}
	for _, a := range answers {
		if references = max(references, len(a.Question.References)); scaleOf(a.Question) != nil {
			scaled, fromZero = true, fromZero && scaleOf(a.Question).Min == 0
		}
	}
	header = []string{"answer_id", "question_id", "question", "reference"}
	for i := 2; i <= references; i++ {
		header = append(header, fmt.Sprint("reference_", i))
	}
	var ends []string
	if scaled {
		ends = map[bool][]string{true: {"max_score"}, false: {"max_score", "min_score"}}[fromZero]
	}
	header = slices.Concat(header, []string{"answer", "grade"}, ends)
	for _, a := range answers {
		row := make([]string, len(header)+2)
		copy(row, append([]string{a.ID, a.Question.ID, a.Question.Text}, a.Question.References...))
		if row[3+references] = a.Text; scaleOf(a.Question) != nil {
			copy(row[5+references:], []string{scheme.Text(scaleOf(a.Question).Max), scheme.Text(scaleOf(a.Question).Min)})
		}
		rows = append(rows, row[:len(header)])
	}
	return header, rows
}

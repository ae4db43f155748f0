package experiments

import (
	"context"
	"io"
	"slices"

	"runexp/internal/table"
)

// Sample prints each cell's training and validation answers as CSV. With text it
// adds what a model reads of each, and the test sets.
func Sample(ctx context.Context, o Options, text bool) error {
	e, err := open(ctx, o, reading{samples: true})
	if err == nil && slices.ContainsFunc(e.cells, func(c *cell) bool { return c.asking != nil }) {
		err = e.nameStored()
	}
	if err != nil {
		return err
	}
	columns := []string{"dataset", "strategy", "budget", "seed", "role", "question_id", "answer_id", "label"}
	if text {
		columns = append(columns, "question", "reference", "answer")
	}
	if len(e.config.Variants) > 1 {
		columns = append(columns, "variant")
	}
	t := table.New("", columns...)
	add := func(s *set, variant string, start ...any) {
		for _, a := range s.answers {
			row := slices.Concat([]any{s.corpus.Name}, start, []any{a.Question, a.ID, s.corpus.Grade(a)})
			if texts := s.corpus.texts(a); text {
				row = append(row, texts.Question, texts.Reference, texts.Answer)
			}
			t.Add(append(row, variant)[:len(columns)]...)
		}
	}
	var tests []test
	for _, c := range e.cells {
		for i, s := range []*set{c.train, c.validation[byUA], c.validation[byUQ]} {
			if s == c.train && e.readAsked(c) != nil {
				e.note("%s: a model chooses this sample, so it is left out until the config has run", c)
			} else if s != nil {
				add(s, c.variant.Name, c.strategy, c.budget, c.seed, []string{trainRole, byUA, byUQ}[i])
			}
		}
		for _, ch := range c.choices {
			tests = append(tests, where(ch.tests, func(t test) bool { return text && !slices.Contains(tests, t) })...)
		}
	}
	for _, test := range tests {
		add(test.set, "", "", "", "", test.split)
	}
	_, err = io.WriteString(o.Results, t.CSV())
	return err
}

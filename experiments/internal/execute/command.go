package execute

import (
	"context"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/experiments/internal/chooser"
	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/internal/lists"
	"runexp/internal/store"
)

// This file has the samples that a user's command chooses. Only a worker runs one, and never a report.

// chooseByCommands chooses the samples of the worker's cells, and those of quick graders, which no worker visits.
// It comes before any training, so that a command's fault shows at once.
func (w *worker) chooseByCommands(ctx context.Context) error {
	for _, c := range slices.Concat(w.todo, w.experiment.Quick()) {
		if c.Command() == nil {
			continue
		}
		if err := w.executor.chooseSample(ctx, c); err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
	}
	return nil
}

// commandRound returns the n answers that a cell's command chooses in a round. Variants share the rounds.
func commandRound(
	ctx context.Context, e *stored.Experiment, c *plan.Cell, round int, chosen []data.Answer, n int,
) (more []data.Answer, err error) {
	id := store.ID(plan.CommandName(c), round)
	claim, err := e.Store.Await(ctx, id)
	if err != nil {
		return nil, err
	}
	defer func() { claim.Release(err == nil) }()
	more, err = e.Records.ReadSet(c.Corpus, id)
	if err := e.Records.UnlessAbsent(err); err != nil || more != nil {
		return more, err
	}
	if round == 1 {
		e.Note("%s: running `%s`", c, c.Command())
	}
	pool := without(c.Pool, chosen)
	request := requestOf(c, pool, chosen)
	request.Round = round
	request.Count = n
	places, err := c.Command().Choose(ctx, request)
	if err == nil {
		err = checkUnchanged(c)
	}
	if err != nil {
		return nil, c.Variant.ErrorAt("sampling.commands", fmt.Errorf("`%s`: %w", c.Command(), err))
	}
	for _, i := range places {
		more = append(more, pool[i])
	}
	return more, e.Records.PutSets(&plan.Set{ID: id, Corpus: c.Corpus, Answers: more})
}

func without(pool, chosen []data.Answer) []data.Answer {
	taken := map[string]bool{}
	for _, a := range chosen {
		taken[a.ID] = true
	}
	return lists.Filter(pool, func(a data.Answer) bool { return !taken[a.ID] })
}

// requestOf has nothing from outside the cell's pool, not even the other sets' questions.
func requestOf(c *plan.Cell, pool, chosen []data.Answer) chooser.Request {
	r := chooser.Request{
		Version:   chooser.Version,
		Strategy:  c.Strategy,
		Dataset:   c.Corpus.Name,
		Seed:      c.SampleSeed(),
		Size:      c.MostAnswers(),
		Rounds:    c.Rounds(),
		Labels:    c.Corpus.Labels,
		Questions: map[string]chooser.Question{},
		Graded:    []chooser.Graded{},
	}
	for _, a := range c.Pool {
		q := c.Corpus.Question(a.Question)
		r.Questions[q.ID] = chooser.Question{Text: q.Text, References: q.References}
	}
	ungraded := func(a data.Answer) chooser.Answer {
		return chooser.Answer{ID: a.ID, Question: a.Question, Text: a.Text}
	}
	for _, a := range pool {
		r.Pool = append(r.Pool, ungraded(a))
	}
	for _, a := range c.Labelled(chosen) {
		graded := chooser.Graded{Answer: ungraded(a), Label: a.Label}
		if c.Corpus.Scores {
			graded.Score = &a.Score
		}
		r.Graded = append(r.Graded, graded)
	}
	return r
}

// checkUnchanged refuses a choice that would be stored under the name of other files than those that made it.
func checkUnchanged(c *plan.Cell) error {
	digests, err := c.Command().Digests()
	if err != nil {
		return err
	}
	for _, arg := range c.Command().Args {
		if digest, isFile := digests[arg]; isFile && digest != c.Active.Files[arg] {
			return fmt.Errorf("%s has changed since runexp started, and an argument's file is part of the sample's name; "+
				"run the config again or, if the command writes that file, pass it as --FLAG=FILE", arg)
		}
	}
	return nil
}

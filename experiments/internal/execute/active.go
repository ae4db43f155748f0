package execute

import (
	"context"
	"errors"
	"fmt"

	"runexp/data"
	"runexp/experiments/internal/plan"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/sampling"
)

// This file has active learning. Each round's choice is a set in the store, so a sweep resumes after the last round.

// chooseSample chooses a cell's sample, unless it has one. Of workers that need it, one does and the others wait.
func (x *executor) chooseSample(ctx context.Context, c *plan.Cell) error {
	records := x.experiment.Records
	if records.ReadChosen(c) == nil {
		return nil
	}
	claim, err := x.experiment.Store.Await(ctx, c.Train.ID)
	if err != nil {
		return err
	}
	defer func() { claim.Release(c.Active.Chosen) }()
	if records.ReadChosen(c) == nil { // by the worker that this one waited for
		return nil
	}
	chosen, err := x.choose(ctx, c)
	if err != nil {
		return err
	}
	sample := &plan.Set{ID: c.Train.ID, Corpus: c.Corpus, Answers: c.Active.Complete(chosen)}
	if err := records.PutSets(sample); err != nil {
		return err
	}
	return records.ReadChosen(c)
}

// choose is the loop of active learning, for every strategy. Each round asks for some answers, whose grades the next
// round learns from.
func (x *executor) choose(ctx context.Context, c *plan.Cell) ([]data.Answer, error) {
	l := &activeLearner{executor: x, cell: c}
	if c.Active.Allowance != nil {
		return l.spendTime(ctx)
	}
	for i, n := range c.RoundSizes() {
		more, err := l.query(ctx, i+1, n)
		if err != nil {
			return nil, fmt.Errorf("in round %d: %w", i+1, err)
		}
		l.chosen = append(l.chosen, more...)
	}
	return l.chosen, nil
}

// An activeLearner has a cell's pool and strategy, and the answers that have been chosen so far.
type activeLearner struct {
	executor *executor
	cell     *plan.Cell
	chosen   []data.Answer
}

// query returns the n answers to grade next.
func (l *activeLearner) query(ctx context.Context, round, n int) ([]data.Answer, error) {
	switch {
	case l.cell.Command() != nil:
		return commandRound(ctx, l.executor.experiment, l.cell, round, l.chosen, n)
	case l.cell.Active.Asker != nil:
		return l.byDoubt(ctx, n)
	}
	return l.byUncertainty(ctx, round, n)
}

// byDoubt lets the asker choose. Its fit takes too little time for the round to be worth storing. The candidates
// are so many times the sample, spread over the questions as q2s would.
func (l *activeLearner) byDoubt(ctx context.Context, n int) ([]data.Answer, error) {
	c := l.cell
	size := c.MostAnswers()
	l.executor.progress.begin("%s, choosing answer %d of %d", c, len(l.chosen)+1, size)
	offered, err := c.Active.Sampler.Sample("q2s", sampling.Count(min(size*c.Variant.Candidates, len(c.Pool))))
	if err != nil {
		return nil, err
	}
	offered = without(offered, l.chosen)
	if allowance := c.Active.Allowance; allowance != nil {
		offered = allowance.After(l.chosen).Affordable(offered)
	}
	if len(offered) == 0 {
		return nil, nil
	}
	soFar := &plan.Set{Corpus: c.Corpus, Answers: c.Labelled(c.Active.Complete(l.chosen))}
	g, err := c.Active.Asker.Fit(ctx, grader.Sample{Answers: soFar.Graded()})
	if err != nil {
		return nil, err
	}
	candidates := &plan.Set{Corpus: c.Corpus, Answers: offered}
	places, err := g.(grader.Asker).Ask(ctx, candidates.Ungraded(), min(n, len(offered)))
	if err := errors.Join(err, g.Close()); err != nil {
		return nil, err
	}
	return lists.At(candidates.Answers, places), nil
}

// byUncertainty chooses the candidates that the cell's own grader is least sure of, unless the store has the round.
func (l *activeLearner) byUncertainty(ctx context.Context, round, n int) ([]data.Answer, error) {
	c := l.cell
	e := l.executor.experiment
	id := store.ID(c.Train.ID, round)
	more, err := e.Records.ReadSet(c.Corpus, id)
	if err := e.Records.UnlessAbsent(err); err != nil || more != nil {
		return more, err
	}
	next := sampling.Round{
		Strategy:   c.Strategy,
		Plan:       c.Active.Template,
		Graded:     l.chosen,
		Size:       n,
		Candidates: c.Variant.Candidates,
	}
	if len(l.chosen) == 0 && c.StartsAtRandom() {
		return c.Active.Sampler.AtRandom(next), nil
	}
	defer e.Store.DropAttempt(id)
	r := plan.RoundRun(c, id, l.chosen)
	g, err := l.fit(ctx, r)
	if err != nil {
		return nil, err
	}
	more, err = c.Active.Sampler.Ask(next, func(candidates []data.Answer) ([][]float64, error) {
		l.executor.progress.begin("%s, choosing %d of %d answers", r.Cell, n, len(candidates))
		predictions, err := predict(ctx, g, c.Corpus.Set(candidates))
		return grader.Distributions(predictions), err
	})
	if err != nil {
		return nil, err
	}
	if err := e.Records.PutSets(&plan.Set{ID: id, Corpus: c.Corpus, Answers: more}); err != nil {
		return nil, err
	}
	l.executor.weights.removeState(id)
	return more, nil
}

// fit returns the grader of a round's run. The caller does not close it.
func (l *activeLearner) fit(ctx context.Context, r *plan.Run) (grader.Grader, error) {
	x := l.executor
	record := newRecord(r)
	if _, err := x.engineOf(r).fit(ctx, []*member{{run: r, record: record}}); err != nil {
		return nil, err
	}
	r.Record = record
	return x.engineOf(r).grader(ctx, plan.Checkpoint{Run: r, Epoch: r.Settings().Epochs})
}

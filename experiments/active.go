package experiments

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"runexp/data"
	"runexp/internal/store"
	"runexp/sampling"
)

// This file has active learning. A cell's sample is named by the rule that will choose it, so
// its runs have their names at once. Until it is chosen, one by q2s stands in for it, with as
// many answers to each question. Each round's choice is a set in the store.

type asking struct {
	sampler     *sampling.Sampler
	plan, given []data.Answer // the stand-in's answers by q2s, and any validation answers in it
	standIn     string
	done        bool
}

// rule has all that decides the sample, but for the model. The rounds train with the grid's first point.
func (c *cell) rule() []any {
	v, first := c.variant, c.variant.Grid[0]
	return []any{c.strategy, c.corpus.set(c.corpus.pool).id, c.asking.standIn, c.sampleSeed(), c.trainSeed(), v.Rounds, v.Candidates, first}
}

func (e *experiment) readSet(c *corpus, id string) (answers []data.Answer, err error) {
	record, err := e.store.Set(id)
	if err != nil {
		return nil, err
	}
	byID := map[string]data.Answer{}
	for _, a := range c.Train {
		byID[a.ID] = a
	}
	for _, id := range record.Answers {
		answers = append(answers, byID[id])
	}
	if len(answers) == 0 || slices.ContainsFunc(answers, func(a data.Answer) bool { return a.ID == "" }) {
		return nil, fmt.Errorf("%s does not fit the data; remove it", e.store.Path("sets", id+".json"))
	}
	return answers, nil
}

// readAsked replaces a cell's stand-in, if it has one, with the stored sample.
func (e *experiment) readAsked(c *cell) error {
	if c.asking == nil || c.asking.done {
		return nil
	}
	answers, err := e.readSet(c.corpus, c.train.id)
	if c.asking.done = err == nil; err == nil {
		c.train.answers = answers
	}
	return err
}

// ask chooses a cell's sample, unless that is done. Of workers that share its grid, one does and the others wait.
func (w *worker) ask(ctx context.Context, c *cell) error {
	if w.readAsked(c) == nil {
		return nil
	}
	claim, err := w.store.Await(ctx, c.train.id)
	if err != nil {
		return err
	}
	defer func() { claim.Release(c.asking.done) }()
	var chosen []data.Answer
	size := len(c.asking.plan)
	rounds := min(c.variant.Rounds, size)
	for round := 1; round <= rounds; round++ {
		id := store.ID(c.train.id, round)
		more, err := w.readSet(c.corpus, id)
		if err != nil {
			if err = w.orAbsent(err); err == nil {
				more, err = w.round(ctx, c, id, chosen, size*round/rounds-len(chosen))
			}
		}
		if err != nil {
			return fmt.Errorf("in round %d: %w", round, err)
		}
		chosen = append(chosen, more...)
	}
	if err := w.putSets(&set{id: c.train.id, corpus: c.corpus, answers: c.corpus.sorted(slices.Concat(chosen, c.asking.given))}); err != nil {
		return err
	}
	return w.readAsked(c)
}

// round trains the checkpoint afresh on what has been chosen, if anything, and lets it choose n answers more.
func (w *worker) round(ctx context.Context, c *cell, id string, chosen []data.Answer, n int) ([]data.Answer, error) {
	soFar := &cell{variant: c.variant, corpus: c.corpus, strategy: c.strategy, budget: c.budget, seed: c.seed, system: c.system, round: len(chosen)}
	r := &run{id: id, cell: soFar, record: &store.Run{Model: c.system.pin}}
	if r.settings.Seed = c.trainSeed(); len(chosen) > 0 {
		soFar.train = c.corpus.set(c.corpus.sorted(slices.Concat(chosen, c.asking.given)))
		r.settings = c.grid(len(soFar.train.answers))[0]
		h := &history{start: time.Now()}
		err := w.learn(ctx, r, r.record, h, func(_ int, loss float64) error {
			h.Epochs = append(h.Epochs, store.Epoch{Loss: loss})
			return nil
		})
		if r.record.Epochs = h.Epochs; err != nil {
			return nil, err
		}
	}
	round := sampling.Round{Strategy: c.strategy, Plan: c.asking.plan, Graded: chosen, Size: n, Candidates: c.variant.Candidates}
	more, err := c.asking.sampler.Ask(round, func(candidates []data.Answer) ([][]float64, error) {
		w.meter.begin(fmt.Sprintf("%s, choosing %d of %d answers", soFar, n, len(candidates)))
		_, grades, err := w.grade(ctx, point{r, r.settings.Epochs}, c.corpus.set(candidates))
		probabilities := make([][]float64, len(grades))
		for i, g := range grades {
			probabilities[i] = g.Distribution()
		}
		return probabilities, err
	})
	if err == nil {
		err = w.putSets(&set{id: id, corpus: c.corpus, answers: more})
	}
	if err == nil {
		_ = os.Remove(w.store.Path("weights", id+stateSuffix)) // if it was ever saved
	}
	return more, err
}

package plan

import (
	"cmp"
	"slices"

	"runexp/data"
	"runexp/grader"
	"runexp/internal/store"
	"runexp/sampling"
)

// Active is the state of a sample that a grader or a command chooses in rounds. The sample is named by the rule that
// will choose it, so its runs have their names at once. Until it is Chosen, the cell's Train holds a placeholder.
type Active struct {
	Sampler *sampling.Sampler
	// Template is a sample by q2s. A grader's choice will have as many answers to each question, and a command's
	// as many in all.
	Template []data.Answer
	// Allowance is nil unless doubt or a command has a budget of time. It then limits the choice, and Template does not.
	Allowance *sampling.Allowance
	Chosen    bool
	// Asker is the learner that chooses by the strategy doubt. It is nil for the others, which ask the cell's own.
	Asker grader.Learner
	// Files are the digests of the files that the cell's command names. They must be set before the runs are named.
	Files map[string]string

	merged      []data.Answer // validation answers that are trained on too
	placeholder *Set          // the template, with those
}

// nameSample gives an active cell its placeholder, under the name of the rule.
// The rounds train with the grid's first point.
func nameSample(c *Cell, identity []any, arithmetic Arithmetic, rules Rules) {
	v := c.Variant
	pool := c.labelledSet(c.Pool)
	rule := []any{
		c.Strategy, pool.ID, c.Active.placeholder.ID, c.SampleSeed(), c.trainSeed(), v.Rounds, v.Candidates, v.Grid[0],
	}
	if c.Active.Asker != nil { // so that all of a seed's variants share the sample
		identity = []any{arithmetic, c.Active.Asker.Identity(), c.Corpus.Name, c.Corpus.Labels}
		rule = []any{c.Strategy, pool.ID, c.Active.placeholder.ID, c.SampleSeed(), v.Candidates}
		if !rules.migrated() {
			rule = append(rule, "by wording")
		}
	}
	if c.Command() != nil {
		identity = nil
		rule = []any{CommandName(c), c.Active.placeholder.ID}
	}
	sample := *c.Active.placeholder
	sample.ID = store.ID("asked", identity, c.withAllowance(rule...))
	c.Train = &sample
	c.Active.Chosen = false
}

// RoundSizes returns how many answers each round of an active cell chooses. An asker is quick to fit, so it has
// many small rounds.
func (c *Cell) RoundSizes() (sizes []int) {
	const fewestAnswers, mostRounds = 5, 50
	size := len(c.Active.Template)
	if c.Active.Asker != nil {
		step := max(fewestAnswers, size/mostRounds)
		for left := size; left > 0; left -= step {
			sizes = append(sizes, min(step, left))
		}
		return sizes
	}
	rounds := c.Rounds()
	for round := range rounds {
		sizes = append(sizes, size*(round+1)/rounds-size*round/rounds)
	}
	return sizes
}

// MostAnswers returns the size of an active cell's sample or, if an allowance limits that, the most that it can be.
func (c *Cell) MostAnswers() int {
	if a := c.Active.Allowance; a != nil {
		return min(int(a.Left()/a.Answer), len(c.Pool), cmp.Or(c.Variant.Caps.Train, len(c.Pool)))
	}
	return len(c.Active.Template)
}

// Complete returns the sample that consists of some chosen answers.
func (a *Active) Complete(chosen []data.Answer) []data.Answer {
	return sortedByID(slices.Concat(chosen, a.merged))
}

// RoundRun returns the run that trains an active cell's learner afresh on the answers chosen so far, if any.
func RoundRun(c *Cell, id string, chosen []data.Answer) *Run {
	soFar := &Cell{
		Index:    c.Index,
		Variant:  c.Variant,
		Corpus:   c.Corpus,
		Strategy: c.Strategy,
		Budget:   c.Budget,
		Seed:     c.Seed,
		Learner:  c.Learner,
		chosen:   len(chosen),
		paidFor:  c.paidFor,
	}
	r := &Run{ID: id, Cell: soFar}
	r.settings.Seed = c.trainSeed()
	if len(chosen) == 0 {
		return r
	}
	soFar.Augmenter = c.Augmenter
	soFar.Train = c.labelledSet(c.Active.Complete(chosen))
	r.settings = soFar.grid()[0]
	return r
}

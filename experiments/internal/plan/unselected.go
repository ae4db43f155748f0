package plan

import (
	"slices"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/sampling"
)

// This file has the samples under validation.select = "none". No validation answer is graded there, so the strategy
// gets the labels that those would have taken.

// choosesAll reports whether a cell's strategy chooses every answer that it trains on, with no validation set.
// A budget of 100% leaves nothing to choose: it is the pool and the validation sets.
func (d *drawer) choosesAll(c *Cell) bool {
	everything := c.Budget.IsShare() && c.Share() == 1
	return c.Variant.Select == config.NoRule && !everything && !d.plan.Rules.migrated()
}

// spendOnSample gives a share the labels of its validation sets too. It returns the budget that the strategy has
// then, and the sampler of the cell's Pool.
func spendOnSample(c *Cell, sampler *sampling.Sampler) (sampling.Budget, *sampling.Sampler, error) {
	if !c.Budget.IsShare() {
		return c.answersBudget(), sampler, nil
	}
	n, err := sampler.Size(c.Strategy, c.answersBudget())
	if err != nil {
		return c.Budget, nil, err
	}
	for _, held := range usualValidation(c) {
		n += len(cappedValidation(c, held))
	}
	if n <= len(c.Pool) {
		return sampling.Count(n), sampler, nil
	}
	// The pool is too small, so the strategy chooses among the validation answers too. Q2A has had all of the
	// pool's questions by now, and the shape keeps it from going back to fewer.
	questions, _ := data.ByQuestion(c.Pool)
	least := sampling.Shapes{"q2a": {sampling.Count(len(questions)): {Questions: len(questions), Each: 1}}}
	c.Pool = c.Corpus.trainingAnswers()
	return sampling.Count(n), sampling.NewSampler(c.Pool, least, c.SampleSeed()), nil
}

// describeUnselected returns sentences, each with a space after it, on the budgets of cells that have AllChosen.
func describeUnselected(cells []*Cell) string {
	if !slices.ContainsFunc(cells, func(c *Cell) bool { return c.AllChosen }) {
		return ""
	}
	text := "No answer was graded for validation, and the strategy chose every answer that was trained on. "
	if slices.ContainsFunc(cells, func(c *Cell) bool { return c.AllChosen && c.Budget.IsShare() }) {
		text += "A budget in percent is that share of the whole training set, with the answers of its validation sets. "
	}
	return text
}

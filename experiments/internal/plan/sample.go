package plan

import (
	"errors"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/internal/store"
	"runexp/sampling"
	"runexp/train"
)

// drawSample gives a cell its sample and its validation sets.
func (d *drawer) drawSample(c *Cell, sampler *sampling.Sampler) error {
	kind := c.Variant.Kind
	if !c.Budget.IsTime() && c.Share() == 0 {
		if kind.NeedsSample || c.retrains() {
			return errors.New("there is nothing to learn from; leave this budget out of the variant")
		}
		return nil
	}
	c.Pool = c.Corpus.Pool
	c.AllChosen = d.choosesAll(c)
	budget := c.answersBudget()
	if c.AllChosen {
		var err error
		budget, sampler, err = spendOnSample(c, sampler)
		if err != nil {
			return err
		}
	}
	drawn, err := d.drawRoles(c, sampler, budget)
	if err != nil {
		return err
	}
	sample := capped(drawn[TrainRole], c.Variant.Caps.Train)
	if len(sample) == 0 {
		return errors.New("the data set has no answers to train on")
	}
	var merged []data.Answer // validation answers that are trained on
	c.Validation = map[string]*Set{}
	for _, selection := range Selections() {
		held := cappedValidation(c, drawn[selection])
		switch {
		case c.AllChosen: // it has no use for them
		case !c.selects():
			merged = append(merged, held...)
		case len(held) > 0 && (c.validates() || kind.External):
			c.Validation[selection] = c.labelledSet(held)
		}
	}
	all := sample
	if len(merged) > 0 {
		all = slices.Concat(sample, merged)
	}
	c.Train = c.labelledSet(sortedByID(all))
	if c.Active != nil {
		c.Active.Template = sample
		c.Active.merged = merged
		c.Active.placeholder = c.Train
	}
	return checkGrid(c)
}

// cappedValidation cuts a validation set to data.max_validation. Every prefix of one is stratified.
func cappedValidation(c *Cell, held []data.Answer) []data.Answer {
	if most := c.Variant.Caps.Validation; most > 0 {
		return held[:min(len(held), most)]
	}
	return held
}

// sample draws a cell's answers by a strategy.
func (d *drawer) sample(c *Cell, sampler *sampling.Sampler, strategy string, b sampling.Budget) ([]data.Answer, error) {
	if d.plan.Rules.migrated() && !c.Budget.IsTime() {
		return sampleByFirstRules(c, sampler, strategy)
	}
	return sampler.Sample(strategy, b)
}

// drawRoles takes the answers that a file fixes, or else draws them.
func (d *drawer) drawRoles(c *Cell, sampler *sampling.Sampler, budget sampling.Budget) (roles, error) {
	fixed, err := c.Corpus.fixed.sampleOf(c)
	if err != nil {
		return nil, err
	}
	if fixed != nil && c.Command() != nil {
		return nil, fmt.Errorf("both %s and a command give this sample; remove one of them", c.Variant.Splits)
	}
	if fixed != nil {
		c.listed = true
		c.paidFor = len(fixed[TrainRole])
		fixed, err = completeList(c, fixed)
		if err != nil {
			return nil, err
		}
		if budget.IsTime() {
			return fixed, d.checkListTime(c, fixed)
		}
		return fixed, d.checkListSize(c, sampler, budget, len(fixed[TrainRole]))
	}
	if config.IsOwn(c.Strategy) && c.Command() == nil {
		return nil, missingList(c)
	}
	strategy := c.Strategy
	if c.Command() != nil {
		c.Active = &Active{Sampler: sampler}
		strategy = "q2s"
	}
	if sampling.IsActive(strategy) || strategy == sampling.Doubt {
		if c.Parent != nil || c.Variant.Kind.Quick {
			return nil, errors.New(
				"active learning is not for a baseline, a file of predictions or a variant with a start; give it other strategies")
		}
		c.Active = &Active{Sampler: sampler}
		strategy = "q2s"
	}
	if budget.IsTime() {
		budget, err = d.spendTime(c, sampler, strategy)
		if err != nil {
			return nil, err
		}
	}
	drawn := usualValidation(c)
	drawn[TrainRole] = c.Corpus.Pool
	if c.Share() != 1 {
		drawn[TrainRole], err = d.sample(c, sampler, strategy, budget)
		if err != nil {
			return nil, err
		}
	}
	return drawn, nil
}

func checkGrid(c *Cell) error {
	if c.Variant.Select != config.NoRule || c.retrains() {
		return nil
	}
	grid := c.grid()
	if slices.ContainsFunc(grid, func(s train.Settings) bool { return store.ID(s) != store.ID(grid[0]) }) {
		return fmt.Errorf(`validation.select = "none" cannot choose among the grid's %d points; `+
			"give each key of [train] one value", len(grid))
	}
	return nil
}

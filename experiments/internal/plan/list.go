package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/internal/lists"
	"runexp/sampling"
)

// This file checks and completes a sample that data.splits lists.

// usualValidation returns the validation sets, as a cell's budget shrinks them.
func usualValidation(c *Cell) roles {
	sets := roles{}
	for selection, all := range c.Corpus.Validation {
		sets[selection] = sampling.Shrink(all, c.Share())
	}
	return sets
}

// completeList gives a list with only training rows the usual validation sets. Under a built-in strategy's name the
// list is taken as exact, as `runexp sample` prints it, unless the cell cannot do without those sets.
func completeList(c *Cell, listed roles) (roles, error) {
	if c.AllChosen {
		listed = roles{TrainRole: listed[TrainRole]}
	}
	if len(listed) > 1 || !config.IsOwn(c.Strategy) && !c.validates() {
		return listed, nil
	}
	all := usualValidation(c)
	sample := listed[TrainRole]
	if !c.selects() && !c.AllChosen { // the validation answers are added anyway
		held := idsOf(slices.Concat(all[ByUA], all[ByUQ]))
		sample = lists.Filter(sample, func(a data.Answer) bool { return !held[a.ID] })
	}
	advice := ", or list validation rows too"
	if c.AllChosen {
		advice = ` with validation.select = "loss"`
	}
	pool := idsOf(c.Pool)
	for _, a := range sample {
		if !pool[a.ID] {
			return nil, fmt.Errorf("%s lists answer %s, which is held out for validation; choose among the answers "+
				"that `runexp sample` prints for a budget of 100%%%s", c.Variant.Splits, a.ID, advice)
		}
	}
	all[TrainRole] = sample
	return all, nil
}

func idsOf(answers []data.Answer) map[string]bool {
	ids := map[string]bool{}
	for _, a := range answers {
		ids[a.ID] = true
	}
	return ids
}

// checkListSize refuses an own strategy's list that is not its budget's size, since it would be compared with
// samples that are. Any other list may repeat a split that was made elsewhere, and gets a note.
func (d *drawer) checkListSize(c *Cell, sampler *sampling.Sampler, budget sampling.Budget, size int) error {
	own := config.IsOwn(c.Strategy)
	like := "random"
	if c.Strategy == "q2s" || c.Strategy == "q2a" { // which may have shapes of their own
		like = c.Strategy
	}
	usual, err := d.sample(c, sampler, like, budget)
	if err != nil {
		if own {
			return err
		}
		return nil
	}
	most := cmp.Or(c.Variant.Caps.Train, len(usual))
	if size == len(usual) || size == min(most, len(usual)) {
		return nil
	}
	text := fmt.Sprintf("%s lists %d answers to train on, and the budget is %d", c.Variant.Splits, size, len(usual))
	if c.AllChosen && c.Budget.IsShare() {
		text += `, since under validation.select = "none" a share has the validation sets' labels too`
	}
	if own {
		return errors.New(text + "; change the list, or the budget")
	}
	if c.selects() || c.AllChosen { // else the list may hold the validation answers too
		d.note("%s: %s", c, text)
	}
	return nil
}

// missingList returns the error for a cell of an own strategy that has no rows.
func missingList(c *Cell) error {
	for s := range c.Corpus.fixed.rows {
		if s.Strategy == c.Strategy {
			return fmt.Errorf("%s has no rows for this sample; add them, or leave the budget out", c.Variant.Splits)
		}
	}
	return fmt.Errorf("sampling.strategies %w", config.Undefined(c.Strategy))
}

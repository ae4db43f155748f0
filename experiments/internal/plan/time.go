package plan

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"runexp/experiments/internal/config"
	"runexp/sampling"
)

// This file has the budgets of time. Such a budget stands for the largest number of answers that it pays for, with
// the validation sets of that number. So its samples are those of counts, and nest as they do.

// allowance returns a cell's time, after it has paid for those of some validation sets that it uses.
func (d *drawer) allowance(c *Cell, drawn roles) sampling.Allowance {
	a := sampling.Allowance{Costs: d.plan.Config.Cost.Costs.Costs, Time: c.Budget.Time()}
	a.Answer *= time.Duration(c.Variant.Opinions()) // each annotator gives a label
	if c.AllChosen || c.selects() && !c.validates() && !c.Variant.Kind.External {
		return a
	}
	for _, selection := range Selections() {
		a = a.After(cappedValidation(c, drawn[selection]))
	}
	return a
}

// spendTime returns the count that a cell's time pays for by a strategy.
func (d *drawer) spendTime(c *Cell, sampler *sampling.Sampler, strategy string) (sampling.Budget, error) {
	if strategy == "diverse" { // it has as many answers to each question, and is slower to draw
		strategy = "q2s"
	}
	var failed error
	allowanceAt := func(n int) sampling.Allowance {
		c.paidFor = n
		sample, err := sampler.Sample(strategy, sampling.Count(n))
		if err != nil {
			failed = err
		}
		return d.allowance(c, usualValidation(c)).After(sample)
	}
	n := sort.Search(len(c.Pool), func(n int) bool { return allowanceAt(n+1).Left() < 0 })
	takes := func(n int) string { return sampling.FormatTime(c.Budget.Time() - allowanceAt(n).Left()) }
	switch {
	case failed != nil:
		return c.Budget, failed
	case n == 0:
		return c.Budget, fmt.Errorf("the smallest sample takes %s, with any validation labels; raise the budget", takes(1))
	case n == len(c.Pool):
		return c.Budget, fmt.Errorf(`all %d answers take only %s; lower the budget, or write "100%%"`, n, takes(n))
	}
	c.paidFor = n
	if c.Command() != nil || c.Strategy == sampling.Doubt {
		c.Active.Allowance = new(d.allowance(c, usualValidation(c)))
	}
	return sampling.Count(n), nil
}

// checkListTime refuses a list that takes more than its budget. One that leaves time for any further answer is
// treated as checkListSize treats a list of the wrong size.
func (d *drawer) checkListTime(c *Cell, listed roles) error {
	a := d.allowance(c, listed).After(listed[TrainRole])
	left := a.Left()
	if left >= 0 && left < a.Of(1, 1) {
		return nil
	}
	text := fmt.Sprintf("the answers that %s lists take %s, with any validation labels, and the budget is %s",
		c.Variant.Splits, sampling.FormatTime(a.Time-left), c.Budget)
	if left < 0 || config.IsOwn(c.Strategy) {
		return errors.New(text + "; change the list, or the budget")
	}
	d.note("%s: %s", c, text)
	return nil
}

// withAllowance adds to the parts of a sample's name what limits its choice, if a time does.
func (c *Cell) withAllowance(parts ...any) []any {
	a := c.Active.Allowance
	if a == nil {
		return parts
	}
	var graded []string
	for _, answer := range a.Graded {
		graded = append(graded, answer.Question)
	}
	return append(parts, a.Time, a.Costs, graded, c.MostAnswers())
}

// describeTime returns a sentence, and a space, if a variant has a budget of time. It names the costs, since a
// bundle's report may be given others.
func (p *Plan) describeTime(v *config.Variant) string {
	if !slices.ContainsFunc(v.Budgets, sampling.Budget.IsTime) {
		return ""
	}
	costs := p.Config.Cost.Costs
	return fmt.Sprintf("A budget of time was spent at %s for each question and %s for each label, "+
		"validation labels included. ", sampling.FormatTime(costs.Question), sampling.FormatTime(costs.Answer))
}

package plan

import (
	"fmt"
	"path/filepath"
	"strings"

	"runexp/experiments/internal/chooser"
	"runexp/experiments/internal/config"
	"runexp/internal/lists"
	"runexp/internal/store"
)

// This file has what the rest of runexp asks about users' own strategies.

// Command returns nil unless a user's command chooses the cell's sample.
func (c *Cell) Command() *chooser.Command { return c.Variant.Commands[c.Strategy] }

// AwaitsCommand reports whether the cell's Train is a placeholder that says nothing of what its command will choose.
func (c *Cell) AwaitsCommand() bool { return c.Command() != nil && !c.Active.Chosen }

// Rounds returns in how many rounds an active cell's sample is chosen.
func (c *Cell) Rounds() int { return min(c.Variant.Rounds, len(c.Active.Template)) }

// CommandName names all that a cell's command is and is told. No learner is in it, so variants share the choices.
func CommandName(c *Cell) string {
	pool := c.labelledSet(c.Pool)
	return store.ID(c.withAllowance("command", chooser.Version, c.Command().Args, c.Active.Files, c.Strategy,
		c.Corpus.Name, c.Corpus.Labels, pool.ID, c.SampleSeed(), len(c.Active.Template), c.Rounds())...)
}

// SplitsFile returns the name of a variant's data.splits if that rearranged its data or listed all of its samples.
// Else it returns "".
func (p *Plan) SplitsFile(v *config.Variant) string {
	sampled := lists.Filter(p.Cells, func(c *Cell) bool { return c.Variant == v && c.Train != nil })
	listed := lists.Filter(sampled, func(c *Cell) bool { return c.listed })
	if p.rearranged[v] || len(listed) > 0 && len(listed) == len(sampled) {
		return filepath.Base(v.Splits)
	}
	return ""
}

// DescribeSamples returns a sentence, and a space, for each strategy whose samples a file or a command gave. Before
// those, it says whose labels they had, and if they took the place of the validation sets.
func (p *Plan) DescribeSamples(v *config.Variant) string {
	var text strings.Builder
	all := lists.Filter(p.Cells, func(c *Cell) bool { return c.Variant == v })
	text.WriteString(describeLabels(v, all))
	text.WriteString(describeUnselected(all))
	text.WriteString(p.describeTime(v))
	cells := lists.Filter(p.Cells, func(c *Cell) bool { return c.Variant == v && (c.listed || c.Command() != nil) })
	for _, strategy := range lists.Distinct(cells, func(c *Cell) string { return c.Strategy }) {
		own := lists.Filter(cells, func(c *Cell) bool { return c.Strategy == strategy })
		if command := own[0].Command(); command != nil {
			rounds := lists.Distinct(own, func(c *Cell) string { return fmt.Sprint(c.Rounds()) })
			fmt.Fprintf(&text, "The samples of %s were chosen by the command \"%s\", which saw only the grades of "+
				"its earlier choices (rounds: %s). ", strategy, command, strings.Join(rounds, ", "))
			continue
		}
		budgets := lists.Distinct(own, func(c *Cell) string { return c.Budget.String() })
		samples := "samples of " + strategy
		if strategy == NoStrategy {
			samples = "samples"
		}
		fmt.Fprintf(&text, "%s listed %s at %s. ", filepath.Base(v.Splits), samples, strings.Join(budgets, ", "))
	}
	return text.String()
}

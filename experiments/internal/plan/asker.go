package plan

import (
	"fmt"
	"slices"
	"strings"

	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/sampling"
)

// This file says what chooses an active cell's sample, where that is not the cell's own grader.

func (c *Cell) asker() grader.Learner {
	if c.Active == nil {
		return nil
	}
	return c.Active.Asker
}

// checkAsker refuses to choose by doubt with a model that nobody has named, and that the variant would not need.
func (d *drawer) checkAsker(v *config.Variant) error {
	if d.plan.Rules.migrated() || heeds(v.Kind, "model.name") || !v.IsDefault("model.name") {
		return nil
	}
	err := fmt.Errorf("doubt has the %s grader choose the answers, and that needs an NLI "+
		`model; name one, such as model.name = "cross-encoder/nli-MiniLM2-L6-H768", or choose by margin, `+
		"which asks the %s grader itself", v.Asker.Name, v.Kind.Name)
	return v.ErrorAt("sampling.strategies", err)
}

// Askers returns a line for each set of models that chooses samples by doubt.
func (p *Plan) Askers() string {
	asked := lists.Filter(p.Cells, func(c *Cell) bool { return c.asker() != nil })
	describe := func(c *Cell) string {
		models := strings.Join(c.asker().(grader.Chooser).Models(), " and ")
		return fmt.Sprintf("The %s grader chooses the samples of doubt, with %s.\n", c.Variant.Asker.Name, models)
	}
	return strings.Join(lists.Distinct(asked, describe), "")
}

// StartsAtRandom reports whether a cell's first round has no grader to ask.
func (c *Cell) StartsAtRandom() bool {
	return sampling.IsActive(c.Strategy) && c.Variant.Kind.NeedsSample
}

// DescribeChoosing returns a variant's sentences on that for the methods, each after a space.
func (p *Plan) DescribeChoosing(v *config.Variant) string {
	cells := lists.Filter(p.Cells, func(c *Cell) bool { return c.Variant == v && c.Active != nil })
	var text strings.Builder
	if slices.ContainsFunc(cells, (*Cell).StartsAtRandom) {
		text.WriteString(" The first round of active learning was drawn at random, since this grader needs a sample.")
	}
	if v.Kind.Name == v.Asker.Name {
		return text.String()
	}
	asked := lists.Filter(cells, func(c *Cell) bool { return c.asker() != nil })
	for _, corpus := range lists.Distinct(asked, func(c *Cell) *Corpus { return c.Corpus }) {
		first := asked[slices.IndexFunc(asked, func(c *Cell) bool { return c.Corpus == corpus })]
		fmt.Fprintf(&text, " On %s, another grader chose the samples of doubt. %s", corpus.Name, first.asker().Describe(nil))
	}
	return text.String()
}

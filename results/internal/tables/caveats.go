package tables

import (
	"slices"

	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// noteCaveats lists what a reader of the scores could not otherwise see.
func noteCaveats(e *experiment, t *table.Table, groups []*scores.Group) {
	const few = 20
	shown := lists.Filter(e.Cells, func(c *scores.Cell) bool {
		return slices.ContainsFunc(groups, func(g *scores.Group) bool { return g.Variant == c.Variant })
	})
	for _, c := range shown {
		if caps := describeCaps(c.Variant.Caps); caps != "" {
			t.Note("The data%s is capped: %s.", whose(e, c.Variant, groups), caps)
		}
	}
	caveats := scores.CaveatsOf(shown)
	if caveats.SmallestValidation < few {
		t.Note("The smallest validation set has only %d answers, so selection is noisy at low budgets.",
			caveats.SmallestValidation)
	}
	if pruning := describePruning(shown); pruning != "" {
		t.Note("%s", pruning)
	}
	if caveats.Diverged > 0 {
		t.Note("Runs that diverged, and were left out of the selection: %d.", caveats.Diverged)
	}
	if caveats.Truncated > 0 {
		t.Note("Examples cut to the token limit: up to %d behind one score.", caveats.Truncated)
	}
}

// whose names a variant, unless all the groups have its caps.
func whose(e *experiment, v *input.Variant, groups []*scores.Group) string {
	if !slices.ContainsFunc(groups, func(g *scores.Group) bool { return g.Variant.Caps != v.Caps }) {
		return ""
	}
	own := slices.IndexFunc(groups, func(g *scores.Group) bool { return g.Variant == v })
	return " of " + e.names.group(groups[own])
}

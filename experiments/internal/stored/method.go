package stored

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"runexp/experiments/internal/config"
	"runexp/experiments/internal/plan"
	"runexp/internal/lists"
	"runexp/internal/store"
)

// This file words what a variant's runs did, for a paper's methods.

// variantMethod has an account for each data set where they differ, as they do between classes and scores.
func variantMethod(v *config.Variant, cells []*plan.Cell, runs []*store.Run) string {
	if len(runs) == 0 && !v.Kind.Quick {
		return "It has no finished run of its own."
	}
	cells = lists.Filter(cells, func(c *plan.Cell) bool { return c.Variant == v })
	var texts, named []string
	for _, corpus := range lists.Distinct(cells, func(c *plan.Cell) *plan.Corpus { return c.Corpus }) {
		own := lists.Filter(cells, func(c *plan.Cell) bool { return c.Corpus == corpus })
		largest := slices.MaxFunc(own, func(a, b *plan.Cell) int { return cmp.Compare(a.Share(), b.Share()) })
		text := Method(plan.Learner{Learner: largest.Learner, Variant: v}, own, runs)
		texts = append(texts, text)
		named = append(named, fmt.Sprintf("On %s: %s", corpus.Name, text))
	}
	if len(slices.Compact(texts)) == 1 {
		return texts[0]
	}
	return strings.Join(named, " ")
}

// Method returns a learner's own account of some cells' runs, and then how the experiment chose among them.
func Method(l plan.Learner, cells []*plan.Cell, runs []*store.Run) string {
	text := l.Describe(runs)
	v := l.Variant
	if slices.ContainsFunc(runs, func(r *store.Run) bool { return r.Augmented != nil }) {
		text += " " + v.Augment.Describe(runs)
	}
	if !slices.ContainsFunc(runs, func(r *store.Run) bool { return r.Settings.Epochs > 0 }) {
		return text
	}
	allChosen := slices.ContainsFunc(cells, func(c *plan.Cell) bool { return c.AllChosen })
	if v.Start != nil && v.Start.Settings {
		text += fmt.Sprintf(" Each run took the settings and the epoch count selected for %s, ", v.Start.Variant.Name)
		if !allChosen {
			text += "trained on the validation sets too, "
		}
		return text + "and was scored after its last epoch."
	}
	if v.Start != nil {
		text += fmt.Sprintf(" Training started from the weights selected for %s.", v.Start.Variant.Name)
	}
	if allChosen {
		return text + " Nothing was selected, and the last epoch was scored."
	}
	text += " " + describeSelection(v.Select, runs)
	if slices.ContainsFunc(runs, func(r *store.Run) bool { return r.Pruned }) {
		text += " " + describeHalving(v.Select)
	}
	return text
}

func describeHalving(rule config.Rule) string {
	text := "The grid was pruned by successive halving: after 1, 2, 4 and each further doubling of the epochs, " +
		"only the better half of the runs went on"
	if rule == config.Last {
		return text + "."
	}
	return text + ", and the last one was stopped once a doubling had not improved it."
}

func describeSelection(rule config.Rule, runs []*store.Run) string {
	var selected string
	switch rule {
	case config.NoRule:
		return "Nothing was selected: the validation answers were trained on, and the last epoch was scored."
	case config.ByLoss:
		selected = "The epoch and settings with the lowest validation loss"
	case config.ByMacroF1:
		selected = "The epoch and settings with the highest validation macro-F1"
	case config.Last:
		selected = "The last epoch and the settings with the lowest validation loss after it"
	}
	validatedOn := func(selection string) bool {
		return slices.ContainsFunc(runs, func(r *store.Run) bool { return r.Validation[selection] != "" })
	}
	switch {
	case validatedOn("val_ua") && validatedOn("val_uq"):
		return selected + " were selected, once for unseen answers and once for unseen questions, " +
			"on validation sets that shrank with the budget."
	case validatedOn("val_ua"):
		return selected + " were selected, on a validation set of unseen answers that shrank with the budget."
	case validatedOn("val_uq"):
		return selected + " were selected, on a validation set of unseen questions that shrank with the budget."
	}
	return "There was no validation set."
}

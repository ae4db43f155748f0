package tables

import (
	"fmt"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
	"runexp/results/internal/stats"
	"runexp/sampling"
)

// methods returns a paragraph for each variant, and one on the scores.
func methods(e *experiment) (paragraphs []string) {
	var earlier []string
	for _, v := range e.Config.Variants {
		cells := lists.Filter(e.Cells, func(c *scores.Cell) bool { return c.Variant == v })
		text := describeVariant(v, cells, e.names)
		if i := slices.Index(earlier, text); i >= 0 {
			text = "The same as " + e.names.variant(e.Config.Variants[i].Name) + "."
		}
		earlier = append(earlier, text)
		if len(e.Config.Variants) > 1 {
			text = fmt.Sprintf("Variant %s. %s", e.names.variant(v.Name), text)
		}
		paragraphs = append(paragraphs, text)
	}
	paragraphs = append(paragraphs, describeCosts(e.Config.Costs)...)
	return append(paragraphs, describeScores(e))
}

// describeVariant tells only of the cells that have a score, and counts the others.
func describeVariant(v *input.Variant, cells []*scores.Cell, names names) string {
	scored := lists.Filter(cells, (*scores.Cell).HasScore)
	if len(scored) == 0 {
		return "It has no score."
	}
	text := describeSamples(v, scored, names) + " " + v.Method
	if lacking := len(cells) - len(scored); lacking > 0 {
		text += fmt.Sprintf(" Of the config's %d cells, %d have no score, and are not described.", len(cells), lacking)
	}
	return text
}

func describeScores(e *experiment) string {
	seeds := listed(e.Config.Seeds, func(seed int64) string { return fmt.Sprint(seed) })
	text := fmt.Sprintf("Scores are %s, averaged over the seeds (%s). Intervals and paired tests come from %d bootstrap "+
		"resamples of the test questions and the seeds, with Holm's correction.", e.metric(), seeds, stats.Resamples)
	if e.Config.OnValidation {
		text += " " + onValidation
	}
	if e.Config.Ensemble && len(e.Config.Seeds) > 1 {
		text += " " + ensembleNote
	}
	var work []store.Work
	rounded, answers := 0, 0
	for _, c := range e.Cells {
		for _, o := range c.Outcomes {
			if o.Run != nil {
				work = append(work, o.Run.Work, o.Evaluation.Work)
				rounded += o.Evaluation.Rounded
				answers += len(o.Evaluation.Predicted)
			}
		}
	}
	if len(work) == 0 {
		return text
	}
	if rounded > 0 {
		text += fmt.Sprintf(" Of the %d predictions, %d were computed in int8.", answers, rounded)
	}
	return text + fmt.Sprintf(" The runs were made with runexp %s in %s on %s.",
		listed(work, func(w store.Work) string { return w.Software }),
		listed(work, func(w store.Work) string { return w.Precision }),
		listed(work, func(w store.Work) string { return w.Hardware }))
}

func describeSamples(v *input.Variant, cells []*scores.Cell, names names) string {
	text := fmt.Sprintf("We used %s at budgets of %s",
		listed(cells, func(c *scores.Cell) string { return names.data(c.Corpus.Name) }),
		listed(cells, func(c *scores.Cell) string { return c.Budget }))
	if partial := lists.Filter(cells, func(c *scores.Cell) bool { return c.Strategy != "none" }); len(partial) > 0 {
		text += ", sampled by " + listed(partial, func(c *scores.Cell) string { return names.strategy(c.Strategy) })
	}
	if slices.ContainsFunc(cells, func(c *scores.Cell) bool { return sampling.IsActive(c.Strategy) }) {
		text += fmt.Sprintf(" (active learning in %d rounds, with %d candidates for each answer)", v.Rounds, v.Candidates)
	}
	if slices.ContainsFunc(cells, func(c *scores.Cell) bool { return c.Strategy == sampling.Doubt }) {
		text += fmt.Sprintf(" (by doubt, a Gaussian process chose them a few at a time, from %d candidates for each)",
			v.Candidates)
	}
	if caps := describeCaps(v.Caps); caps != "" {
		text += ", with at most " + caps
	}
	if v.Splits != "" {
		text += ", and the splits fixed by " + v.Splits
	}
	return text + "."
}

// describeCaps returns "" if nothing is capped.
func describeCaps(c input.Caps) string {
	var parts []string
	add := func(most int, set string) {
		if most > 0 {
			parts = append(parts, fmt.Sprintf("%d answers in a %s", most, set))
		}
	}
	add(c.Train, "sample")
	add(c.Validation, "validation set")
	add(c.Test, "test set")
	return strings.Join(parts, ", ")
}

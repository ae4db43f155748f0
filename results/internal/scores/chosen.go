package scores

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/results/internal/input"
)

// This file finds the systems that a config's comparisons and its baseline name.

// CheckComparisons refuses a comparison or a baseline that does not name systems which can be paired.
func CheckComparisons(e *Experiment) error {
	_, err := chosenComparisons(e)
	return err
}

// chosenComparisons returns the config's comparisons, and those with its baseline, untested.
func chosenComparisons(e *Experiment) (all []PairedTest, err error) {
	for _, c := range e.Config.Comparisons {
		key := fmt.Sprintf("report.compare.%q", c.Name)
		a, errA := pick(e, key+".system", c.System)
		b, errB := pick(e, key+".against", c.Against)
		if err := cmp.Or(errA, errB); err != nil {
			return nil, err
		}
		if a == b {
			return nil, fmt.Errorf("%s: both sides are %s; name two cells", key, selectorOf(a))
		}
		if len(sharedTestSets(a, b, slices.Collect(maps.Keys(a.outcomes)))) == 0 {
			return nil, fmt.Errorf("%s: the two share no test set with the same answers and labels, "+
				"so they cannot be paired; give both variants the same keys in [data]", key)
		}
		all = append(all, PairedTest{Topic: ChosenTopic, Name: c.Name, A: a, B: b, TestSets: a.TestSets})
	}
	marked, err := baselineComparisons(e)
	return append(all, marked...), err
}

func baselineComparisons(e *Experiment) (all []PairedTest, err error) {
	baseline := e.Config.Baseline
	if baseline == (input.Selector{}) {
		return nil, nil
	}
	candidates := fitting(e, baseline)
	if len(candidates) == 0 {
		return nil, noSystem(e, "report.baseline", baseline)
	}
	for _, s := range e.Systems() {
		if b := counterpart(baseline, s, candidates); b != nil && b != s {
			all = append(all, PairedTest{Topic: BaselineTopic, A: s, B: b, TestSets: s.TestSets})
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("report.baseline: no other cell has a counterpart there; write one of %s",
			selectors(candidates))
	}
	return all, nil
}

// counterpart returns the candidate that is like a system in all that tells the candidates apart, or nil.
func counterpart(s input.Selector, of *System, candidates []*System) *System {
	narrow := func(value func(*System) string) {
		if len(lists.Distinct(candidates, value)) > 1 {
			candidates = lists.Filter(candidates, func(c *System) bool { return value(c) == value(of) })
		}
	}
	narrow(func(x *System) string { return x.Variant.Name })
	narrow(func(x *System) string { return x.Cells[0].Corpus.Name })
	if s.Budget == "" && len(candidates) > 0 && len(Budgets(candidates[0].Systems)) > 1 {
		candidates = lists.Filter(candidates, func(c *System) bool { return c.Budget == of.Budget })
	}
	narrow(func(x *System) string { return x.Strategy })
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// fitting returns the systems that a selector fits.
func fitting(e *Experiment, s input.Selector) []*System {
	trainedThere := func(c *Cell) bool { return c.Corpus.Name == s.Trained }
	zero := func(budget string) bool { return budget == "0" || budget == "0%" }
	return lists.Filter(e.Systems(), func(x *System) bool {
		return (s.Variant == "" || s.Variant == x.Variant.Name) &&
			(s.Budget == "" || s.Budget == x.Budget || zero(s.Budget) && zero(x.Budget)) &&
			(s.Strategy == "" || strings.EqualFold(s.Strategy, x.Strategy)) &&
			(s.Trained == "" || slices.ContainsFunc(x.Cells, trainedThere))
	})
}

// pick returns the one system that a selector fits.
func pick(e *Experiment, key string, s input.Selector) (*System, error) {
	found := fitting(e, s)
	switch len(found) {
	case 0:
		return nil, noSystem(e, key, s)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s: names %d cells; write one of %s", key, len(found), selectors(found))
}

func noSystem(e *Experiment, key string, s input.Selector) error {
	near := fitting(e, input.Selector{Variant: s.Variant})
	if len(near) == 0 {
		variants := lists.Distinct(e.Groups, func(g *Group) string { return g.Variant.Name })
		return fmt.Errorf("%s: no variant is called %q; there are %s", key, s.Variant, strings.Join(variants, ", "))
	}
	return fmt.Errorf("%s: names no cell; write one of %s", key, selectors(near))
}

func selectors(systems []*System) string {
	const most = 12
	text := strings.Join(lists.Distinct(systems[:min(len(systems), most)], selectorOf), ", ")
	if len(systems) > most {
		text += fmt.Sprintf(" and %d more", len(systems)-most)
	}
	return text
}

// selectorOf returns TOML that picks only this system.
func selectorOf(s *System) string {
	text := fmt.Sprintf("variant = %q, budget = %q", s.Variant.Name, s.Budget)
	if s.Strategy != "none" {
		text += fmt.Sprintf(", strategy = %q", s.Strategy)
	}
	if s.Variant.CrossTested {
		text += fmt.Sprintf(", trained_on = %q", s.Cells[0].Corpus.Name)
	}
	return "{" + text + "}"
}

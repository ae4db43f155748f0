package scores

import (
	"slices"

	"runexp/data"
	"runexp/internal/lists"
	"runexp/results/internal/input"
)

// A TestSet is one split of a data set, under one rule of selection.
type TestSet struct {
	Data, Split string
	Thesis      bool // UD by the thesis's rule
}

func testSetOf(o *Outcome) TestSet {
	return TestSet{Data: o.Corpus.Name, Split: o.Split, Thesis: o.Selection == TestMax}
}

// Plain leaves out the test sets under the thesis's rule, which selects by the test score.
func Plain(sets []TestSet) []TestSet {
	return lists.Filter(sets, func(set TestSet) bool { return !set.Thesis })
}

// Ordered lists test sets once each: a data set's together, by split, and the thesis's rule last.
func Ordered(sets []TestSet) []TestSet {
	var sorted []TestSet
	for _, set := range lists.Distinct(sets, func(set TestSet) TestSet { return TestSet{Data: set.Data} }) {
		for _, split := range data.Splits() {
			for _, thesis := range []bool{false, true} {
				set.Split = split
				set.Thesis = thesis
				if slices.Contains(sets, set) {
					sorted = append(sorted, set)
				}
			}
		}
	}
	return sorted
}

// A Group is a variant's systems, or with data.test_on those that trained on one data set.
type Group struct {
	Variant *input.Variant
	// TrainedOn names that data set, if the variant has a group for another too.
	TrainedOn string
	Systems   []*System
	TestSets  []TestSet

	experiment *Experiment
}

// measured leaves out the test sets on which the metric is undefined for all of a group's systems.
func (g *Group) measured(sets []TestSet) []TestSet {
	return lists.Filter(sets, func(set TestSet) bool {
		return slices.ContainsFunc(g.Systems, func(s *System) bool {
			return slices.ContainsFunc(s.On(set), func(o *Outcome) bool { return !o.undefined })
		})
	})
}

// At returns the group's point on a strategy's learning curve, or nil.
func (g *Group) At(budget, strategy string) *System {
	for _, s := range g.Systems {
		if s.Budget == budget && Serves(s.Strategy, strategy) {
			return s
		}
	}
	return nil
}

// nearest returns the group's system with another's budget and strategy, or else its first with that budget.
func (g *Group) nearest(other *System) *System {
	for _, strategy := range append([]string{other.Strategy}, Strategies(g.Systems)...) {
		if s := g.At(other.Budget, strategy); s != nil {
			return s
		}
	}
	return nil
}

// ZeroShot returns the group's system that trains on nothing of its own, or nil.
func (g *Group) ZeroShot() *System {
	if i := slices.IndexFunc(g.Systems, func(s *System) bool { return len(s.Cells[0].Train) == 0 }); i >= 0 {
		return g.Systems[i]
	}
	return nil
}

// Largest returns the group's systems at the budget with the most answers.
func (g *Group) Largest() []*System {
	top := slices.MaxFunc(g.Systems, BySize)
	return lists.Filter(g.Systems, func(s *System) bool { return s.Budget == top.Budget })
}

// IsStage reports whether the group goes on from another's weights.
func (g *Group) IsStage() bool { return g.Variant.Start != nil && !g.Variant.Start.Settings }

// SystemsOf returns the systems of some groups in a new list.
func SystemsOf(groups []*Group) (all []*System) {
	for _, g := range groups {
		all = append(all, g.Systems...)
	}
	return all
}

// Budgets lists those of some systems once each.
func Budgets(systems []*System) []string {
	return lists.Distinct(systems, func(s *System) string { return s.Budget })
}

// Strategies lists those of some systems that have a learning curve of their own.
func Strategies(systems []*System) []string {
	return Sampled(lists.Distinct(systems, func(s *System) string { return s.Strategy }))
}

// Sampled leaves out "none", unless there is no other strategy.
func Sampled(strategies []string) []string {
	return lists.Filter(strategies, func(s string) bool { return s != "none" || len(strategies) == 1 })
}

// Serves reports whether a cell's strategy makes it a point of a learning curve.
func Serves(own, curve string) bool { return own == curve || own == "none" }

package tables

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/internal/lists"
	"runexp/results/internal/input"
	"runexp/results/internal/scores"
)

// names words things as the config asks. Its zero value keeps the config's own names, as files do.
type names input.Names

func (n names) variant(name string) string {
	member, isEnsemble := strings.CutSuffix(name, scores.EnsembleSuffix)
	if isEnsemble && n.Variants[name] == "" && n.Variants[member] != "" {
		return n.Variants[member] + scores.EnsembleSuffix
	}
	return cmp.Or(n.Variants[name], name)
}

func (n names) strategy(name string) string {
	switch name {
	case "none":
		return n.Strategies[name]
	case "q2s", "q2a":
		return cmp.Or(n.Strategies[name], strings.ToUpper(name))
	}
	return cmp.Or(n.Strategies[name], name)
}

func (n names) data(name string) string { return cmp.Or(n.Data[name], name) }

func (n names) group(g *scores.Group) string {
	if g.TrainedOn != "" {
		return n.variant(g.Variant.Name) + " on " + n.data(g.TrainedOn)
	}
	return n.variant(g.Variant.Name)
}

// sample words a system's budget and strategy.
func (n names) sample(s *scores.System) string {
	return strings.TrimSpace(s.Budget + " " + n.strategy(s.Strategy))
}

func (n names) testSet(set scores.TestSet) string { return n.data(set.Data) + " " + splitName(set) }

func splitName(set scores.TestSet) string {
	if set.Thesis {
		return "UD†"
	}
	return strings.ToUpper(set.Split)
}

// listed joins the distinct values of something.
func listed[T any](items []T, value func(T) string) string {
	return strings.Join(lists.Distinct(items, value), ", ")
}

// CheckNames checks the config's display names against the experiment.
func CheckNames(e *scores.Experiment) error {
	n := names(e.Config.Names)
	variants := lists.Distinct(e.Cells, func(c *scores.Cell) string { return c.Variant.Name })
	strategies := lists.Distinct(e.Cells, func(c *scores.Cell) string { return c.Strategy })
	sets := lists.Distinct(e.Corpora, func(c *input.Corpus) string { return c.Name })
	return cmp.Or(
		checkNames("variants", n.Variants, variants, n.variant),
		checkNames("strategies", n.Strategies, strategies, n.strategy),
		checkNames("data", n.Data, sets, n.data),
	)
}

// checkNames refuses a name for something that is not there, and one name for two things.
func checkNames(key string, given map[string]string, present []string, shown func(string) string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(present, name) {
			return fmt.Errorf("report.names.%s: the experiment has no %q; it has %s", key, name, strings.Join(present, ", "))
		}
		for _, other := range present {
			if other != name && shown(other) == shown(name) {
				return fmt.Errorf("report.names.%s: %s and %s would both be called %q; give each its own name",
					key, name, other, shown(name))
			}
		}
	}
	return nil
}

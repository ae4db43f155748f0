package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"runexp/experiments/internal/config"
	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/internal/lists"
	"runexp/internal/wording"
	"runexp/sampling"
)

// This file lists the changes to a config that might shorten its plan. shorter.go finds out which of them do.
// train.patience is not among them, since no estimate can know when a run will stop.

// A shortcut is a change to a config that gives something up for time.
type shortcut struct {
	overrides []string // none if the change does not apply
	about     string   // what it does, and what it gives up
	// needlessWith has the overrides of another shortcut, which leaves this one nothing to do.
	needlessWith []string
}

func shortcutsFor(e *stored.Experiment, estimate *execute.Estimate) []shortcut {
	// reached returns the cells that take time, and for which --set decides a key.
	reached := func(key string) []*plan.Cell {
		variants := lists.Filter(e.Config.Variants, func(v *config.Variant) bool { return e.Config.Inherits(v, key) })
		return lists.Filter(e.Cells, func(c *plan.Cell) bool {
			return estimate.Of(c) > 0 && slices.Contains(variants, c.Variant)
		})
	}
	all := []shortcut{
		withoutLongestBudget(reached("sampling.budgets"), estimate),
		fewerSeeds(e.Config.Seeds),
		oneGridPoint(e.Config),
		prunedGrid(reached("train.prune"), e.Config),
		fewerEpochs(reached("train.epochs")),
		smallModel(reached("model.name")),
		cappedTests(reached("data.max_test")),
	}
	return lists.Filter(all, func(s shortcut) bool { return len(s.overrides) > 0 })
}

// withoutLongestBudget always leaves a budget that trains. The cells have the same list of budgets.
func withoutLongestBudget(cells []*plan.Cell, estimate *execute.Estimate) shortcut {
	times := map[sampling.Budget]time.Duration{}
	for _, c := range cells {
		if c.Train != nil {
			times[c.Budget] += estimate.Of(c)
		}
	}
	if len(times) < 2 {
		return shortcut{}
	}
	budgets := cells[0].Variant.Budgets
	longest := slices.MaxFunc(budgets, func(a, b sampling.Budget) int { return cmp.Compare(times[a], times[b]) })
	var kept []string
	for _, b := range budgets {
		if b != longest {
			kept = append(kept, strconv.Quote(b.String()))
		}
	}
	return shortcut{
		overrides: []string{"sampling.budgets=[" + strings.Join(kept, ",") + "]"},
		about:     fmt.Sprintf("Leave out the budget %s, and its scores.", longest),
	}
}

func fewerSeeds(seeds []int64) shortcut {
	const few = 3
	kept, loss := few, "Intervals get wider."
	if len(seeds) <= few {
		kept, loss = 1, "Nothing then shows how much a score owes to its sample."
	}
	if len(seeds) == kept {
		return shortcut{}
	}
	return shortcut{
		overrides: []string{"seeds=" + strings.ReplaceAll(fmt.Sprint(seeds[:kept]), " ", ",")},
		about:     fmt.Sprintf("Run %s of the %d. %s", wording.Count(kept, "seed"), len(seeds), loss),
	}
}

func oneGridPoint(c *config.Config) shortcut {
	return shortcut{overrides: c.FirstPoint(), about: "Train only the grid's first point. Another may be better."}
}

func prunedGrid(cells []*plan.Cell, c *config.Config) shortcut {
	if len(cells) == 0 || cells[0].Variant.Halving {
		return shortcut{}
	}
	return shortcut{
		overrides:    []string{"train.prune=halving"},
		about:        "Prune the grid by halving. A run that learns slowly may be stopped before it wins.",
		needlessWith: c.FirstPoint(),
	}
}

// fewerEpochs leaves alone a grid that has the epochs as an axis.
func fewerEpochs(cells []*plan.Cell) shortcut {
	const few = 5
	if len(cells) == 0 {
		return shortcut{}
	}
	grid := cells[0].Variant.Grid
	for _, point := range grid {
		if point.Epochs <= few || point.Epochs != grid[0].Epochs {
			return shortcut{}
		}
	}
	return shortcut{
		overrides: []string{fmt.Sprint("train.epochs=", few)},
		about:     fmt.Sprintf("Train for %d epochs, not %d. A small sample may need more.", few, grid[0].Epochs),
	}
}

// smallModel leaves alone a model with a revision or classes, which would be wrong for another.
func smallModel(cells []*plan.Cell) shortcut {
	const name = "cross-encoder/nli-MiniLM2-L6-H768"
	if len(cells) == 0 {
		return shortcut{}
	}
	model := cells[0].Variant.Model
	if model.Written == name || model.Revision != "" || len(model.Classes) > 0 {
		return shortcut{}
	}
	return shortcut{
		overrides: []string{"model.name=" + name},
		about:     "Use a small model. It reads only English, and is likely to score lower.",
	}
}

func cappedTests(cells []*plan.Cell) shortcut {
	const most = 300
	if len(cells) == 0 {
		return shortcut{}
	}
	return shortcut{
		overrides: []string{fmt.Sprint("data.max_test=", most)},
		about:     fmt.Sprintf("Score at most %d answers of each test set. Scores get less exact.", most),
	}
}

package experiments

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"runexp/experiments/internal/config"
	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/internal/table"
	"runexp/internal/wording"
	"runexp/train"
)

// Plan counts the runs, in all and by variant and budget, and says what those that are missing will take. If that
// is long, it says what would shorten it. It changes nothing in the store, and downloads no weights.
func Plan(ctx context.Context, o Options) error { return printPlan(ctx, newCommand(o), false) }

// PlanRuns is Plan with a list of every run.
func PlanRuns(ctx context.Context, o Options) error { return printPlan(ctx, newCommand(o), true) }

func printPlan(ctx context.Context, c command, listRuns bool) error {
	e, err := c.open(ctx, access{models: grader.NeedShape, skim: true})
	if err != nil {
		return err
	}
	device, err := execute.OpenDevice(e, c.Device)
	if err != nil {
		return err
	}
	defer device.Close()
	if err := e.Name(); err != nil {
		return err
	}
	estimate, err := execute.NewEstimate(e, device, e.Scheduled())
	if err != nil {
		return err
	}
	info := device.Info()
	if estimate.Total > 0 {
		if slower := execute.SlowerPrecision(e, estimate, info); slower != "" {
			c.note("%s", slower)
		}
		if estimate.TooLarge != nil {
			c.note("%v", estimate.TooLarge)
		}
	}
	parts := []string{planTotals(e, estimate, info)}
	if len(e.Runs) > 0 {
		parts = append(parts, subtotalTable(e, estimate).Text())
	}
	if listRuns {
		parts = append(parts, runTable(e, estimate).Text())
	}
	if err := c.print(strings.Join(parts, "\n")); err != nil {
		return err
	}
	// These take a few seconds more, in which the plan can be read.
	shorter, err := shorterPlans(ctx, e, device, estimate)
	if err != nil {
		return err
	}
	return c.print(shorterText(shorter))
}

func planTotals(e *stored.Experiment, estimate *execute.Estimate, info compute.Info) string {
	counts := countStates(e.Runs)
	text := fmt.Sprintf("Plan of %s\n%s: %d done, %d failed, %d to do.\n",
		e.Config.Name, wording.Count(len(e.Runs), "run"), counts["done"], counts["failed"], counts["to do"])
	if estimate.Total > 0 {
		text += fmt.Sprintf("Time: about %s with testing, on %s, in %s.\n",
			Roughly(estimate.Total), info.Name, info.Precision)
		text += fmt.Sprintf("Memory: %s. Disk: up to %s for weights and a run's saved state, until the end.\n",
			gigabytes(estimate.Memory), gigabytes(estimate.Disk))
	}
	if omission := estimate.Omission(); omission != "" {
		text += omission + "\n"
	}
	return text + e.Askers()
}

// subtotalTable has a row for each variant and budget, and one for each variant that has several budgets.
func subtotalTable(e *stored.Experiment, estimate *execute.Estimate) *table.Table {
	t := table.New("By variant and budget", "Variant", "Budget").Numbers("", "Runs", "Done", "Failed", "To do")
	addRow := withTimes(t, estimate)
	add := func(v *config.Variant, budget string, cells []*plan.Cell) {
		var runs []*plan.Run
		var total time.Duration
		for _, c := range cells {
			runs = append(runs, lists.Filter(c.Runs, func(r *plan.Run) bool { return r.Cell == c })...)
			total += estimate.Of(c)
		}
		runs = lists.Distinct(runs, func(r *plan.Run) *plan.Run { return r })
		counts := countStates(runs)
		addRow(total, v.Name, budget, len(runs), counts["done"], counts["failed"], counts["to do"])
	}
	budgetOf := func(c *plan.Cell) string { return c.Budget.String() }
	for _, v := range e.Config.Variants {
		cells := lists.Filter(e.Scheduled(), func(c *plan.Cell) bool { return c.Variant == v })
		slices.SortFunc(cells, func(a, b *plan.Cell) int { return a.Index - b.Index })
		budgets := lists.Distinct(cells, budgetOf)
		for _, budget := range budgets {
			add(v, budget, lists.Filter(cells, func(c *plan.Cell) bool { return budgetOf(c) == budget }))
		}
		if len(budgets) > 1 && len(e.Config.Variants) > 1 {
			add(v, "all", cells)
		}
	}
	if len(e.Config.Variants) > 1 {
		t.Note("A run that several rows share counts in the first.")
	}
	noteChangedSettings(t, e.Cells)
	halved := lists.Filter(e.Cells, (*plan.Cell).Halves)
	switch {
	case slices.ContainsFunc(halved, func(c *plan.Cell) bool { return estimate.Of(c) > 0 }):
		t.Note("With halving, a pruned run counts as done. The times are for each winner training to its last epoch.")
	case len(halved) > 0:
		t.Note("With halving, a pruned run counts as done.")
	}
	return t
}

// withTimes ends a table with a column of times, unless the estimate has none. It returns what adds a row.
func withTimes(t *table.Table, estimate *execute.Estimate) func(d time.Duration, values ...any) {
	if estimate.Total == 0 {
		return func(_ time.Duration, values ...any) { t.Add(values...) }
	}
	t.Numbers("", "Time")
	return func(d time.Duration, values ...any) { t.Add(append(values, plannedTime(d))...) }
}

// noteChangedSettings says why some runs have another window, or more epochs, than the config's.
func noteChangedSettings(t *table.Table, cells []*plan.Cell) {
	var narrowed, lengthened []string
	for _, c := range cells {
		if c.Train == nil || c.Trainable() == nil || c.Variant.Start != nil && c.Variant.Start.Settings {
			continue
		}
		answers := len(c.Train.Answers)
		for _, point := range lists.Filter(c.Variant.Grid, func(s train.Settings) bool { return !s.Calibrate }) {
			if point.Window > c.Variant.Augment.Most(answers) {
				narrowed = append(narrowed, c.Budget.String())
			}
			if point.For(answers).Epochs > point.Epochs {
				lengthened = append(lengthened, c.Budget.String())
			}
		}
	}
	list := func(budgets []string) string {
		return strings.Join(lists.Distinct(budgets, func(budget string) string { return budget }), ", ")
	}
	if len(narrowed) > 0 {
		t.Note("At %s, a sample has fewer examples than train.batch_size × grad_accum, so its window is the whole sample. "+
			"Grid points that then train alike are one run.", list(narrowed))
	}
	if len(lengthened) > 0 {
		t.Note("At %s, some runs have more epochs than train.epochs, to make train.min_updates.", list(lengthened))
	}
}

func runTable(e *stored.Experiment, estimate *execute.Estimate) *table.Table {
	t := table.New("Runs", "Run", "State", "Sample").Numbers("", "Answers", "Rate", "Window", "Epochs")
	addRow := withTimes(t, estimate)
	unfetched := len(unfetchedModels(e)) > 0
	for _, r := range e.Runs {
		id := r.ID
		if unfetched && r.Pending() {
			id = "?"
		}
		state := plannedState(r)
		if r.Pruned() {
			state = "pruned"
		}
		row := append([]any{id, state, r.Cell}, plannedSettings(r)...)
		addRow(estimate.Runs[r], row...)
	}
	return t
}

// unfetchedModels returns the keys of the models that could not be had, and that the plan knows only in outline.
func unfetchedModels(e *stored.Experiment) (keys []string) {
	for key, pin := range e.Manifest.Models {
		if strings.HasPrefix(pin.Digest, grader.Unfetched) {
			keys = append(keys, key)
		}
	}
	return keys
}

func countStates(runs []*plan.Run) map[string]int {
	counts := map[string]int{}
	for _, r := range runs {
		counts[plannedState(r)]++
	}
	return counts
}

func plannedState(r *plan.Run) string {
	switch {
	case r.Pending():
		return "to do"
	case r.Failure() != "":
		return "failed"
	}
	return "done"
}

// plannedSettings returns a run's answers, rate, window and epochs.
func plannedSettings(r *plan.Run) []any {
	if r.Cell.Train == nil {
		return []any{"", "", "", ""}
	}
	answers := len(r.Cell.Train.Answers)
	s := r.Settings()
	switch {
	case r.SettingsFrom != nil && !r.Ready():
		return []any{answers, "?", "?", "?"}
	case s.Calibrate || s.Epochs == 0:
		return []any{answers, "", "", ""}
	}
	return []any{answers, s.LearningRate, s.Window, s.Epochs}
}

func plannedTime(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return Roughly(d)
}

func gigabytes(n int64) string { return fmt.Sprintf("%.1f GB", float64(n)/1e9) }

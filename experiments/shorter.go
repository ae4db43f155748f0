package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"runexp/experiments/internal/execute"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/slurm"
)

// This file plans a long experiment again with each shortcut, and tells of those that help.

const (
	longPlan    = time.Hour
	leastSaving = 0.1 // of a plan's time
	// modelWait limits the wait for another model's config and tokenizer, since the hub may be out of reach.
	modelWait = 5 * time.Second
)

// A shorterPlan is a shortcut, and the time that the experiment would take with it.
type shorterPlan struct {
	shortcut
	total time.Duration
}

// shorterPlans returns the shortcuts that are valid and save a real share of a long plan, and then all of them that go
// together.
func shorterPlans(
	ctx context.Context, e *stored.Experiment, device compute.Device, estimate *execute.Estimate,
) ([]shorterPlan, error) {
	if estimate.Total <= longPlan {
		return nil, nil
	}
	var plans []shorterPlan
	try := func(s shortcut, limit time.Duration) error {
		total, err := timeWith(ctx, e, device, s.overrides)
		if errors.Is(err, compute.ErrFailed) {
			return err
		}
		if err == nil && total < limit { // any other error means that the shortcut does not suit this config
			plans = append(plans, shorterPlan{s, total})
		}
		return context.Cause(ctx)
	}
	for _, s := range shortcutsFor(e, estimate) {
		if err := try(s, time.Duration((1-leastSaving)*float64(estimate.Total))); err != nil {
			return nil, err
		}
	}
	all := together(plans)
	if len(all.overrides) == 0 {
		return plans, nil
	}
	shortest := estimate.Total
	for _, p := range plans {
		shortest = min(shortest, p.total)
	}
	err := try(all, shortest)
	return plans, err
}

// together joins some shortcuts, but for one that another makes needless. It has no overrides unless two are left.
func together(plans []shorterPlan) shortcut {
	all := shortcut{about: "All of these together."}
	joined := 0
	for _, p := range plans {
		replaces := func(other shorterPlan) bool { return slices.Equal(other.overrides, p.needlessWith) }
		if slices.ContainsFunc(plans, replaces) {
			all.about = "All of these that go together."
			continue
		}
		all.overrides = append(all.overrides, p.overrides...)
		joined++
	}
	if joined < 2 {
		return shortcut{}
	}
	return all
}

// timeWith returns the time that a plan gives with some further overrides.
func timeWith(
	ctx context.Context, e *stored.Experiment, device compute.Device, overrides []string,
) (time.Duration, error) {
	other, err := e.With(ctx, overrides)
	if err != nil {
		return 0, err
	}
	limited, cancel := context.WithTimeout(ctx, modelWait)
	defer cancel()
	if err := other.OpenLearners(limited, grader.NeedShape, nil); err != nil {
		return 0, err
	}
	for _, model := range unfetchedModels(other) {
		if !slices.Contains(unfetchedModels(e), model) {
			return 0, fmt.Errorf("%s cannot be downloaded", model)
		}
	}
	if err := execute.CheckExternal(ctx, other); err != nil {
		return 0, err
	}
	if err := other.Name(); err != nil {
		return 0, err
	}
	estimate, err := execute.NewEstimate(other, device, other.Scheduled())
	if err != nil {
		return 0, err
	}
	return estimate.Total, nil
}

// shorterText gives each plan's flags a line of their own, to be copied.
func shorterText(plans []shorterPlan) string {
	if len(plans) == 0 {
		return ""
	}
	width := 0
	for _, p := range plans {
		width = max(width, len(Roughly(p.total)))
	}
	text := "\nWhat would shorten it, if added to this command\n"
	for _, p := range plans {
		var flags []string
		for _, override := range p.overrides {
			flags = append(flags, "--set "+slurm.Quote(override))
		}
		text += fmt.Sprintf("%*s  %s\n", width, Roughly(p.total), p.about)
		text += fmt.Sprintf("%*s  %s\n", width, "", strings.Join(flags, " "))
	}
	return text
}

package plan

import (
	"cmp"
	"slices"

	"runexp/experiments/internal/config"
	"runexp/internal/store"
	"runexp/train"
)

// This file names runs by all that affects their numbers. What goes into a name, and in what order, must stay as
// it is: a run with another name is trained again.

// Arithmetic is how a device computes, which is part of the name of a run that computes on it.
type Arithmetic struct {
	Numerics  int // see compute.Numerics
	Precision string
}

// Name gives each choice its runs, in place of any that it had. The learners must have been opened.
func Name(p *Plan, arithmetic Arithmetic) {
	p.Runs = nil
	p.byID = map[string]*Run{}
	for _, c := range p.Cells {
		slices.SortFunc(c.Choices, func(a, b *Choice) int { return cmp.Compare(a.Selection, b.Selection) })
		identity := identityOf(c, arithmetic)
		if c.Augmenter != nil {
			identity = append(identity, c.Augmenter.Identity(), c.trainSeed())
		}
		if c.Active != nil {
			nameSample(c, identity, arithmetic, p.Rules)
		}
		c.Runs = nil
		for i, ch := range c.Choices {
			if i > 0 && !c.branches() {
				ch.Runs = c.Choices[0].Runs // one training serves UA and UQ
			} else {
				ch.Runs = addRuns(p, ch, identity)
				c.Runs = append(c.Runs, ch.Runs...)
			}
			for _, r := range ch.Runs {
				r.Choices = append(r.Choices, ch)
			}
			ch.bracket, ch.migrated = nil, p.Rules.migrated()
			if c.Variant.Halving && c.selects() && len(ch.Runs) > 1 {
				ch.bracket = halve(ch)
			}
			ch.Name = nameOf(ch)
		}
	}
}

// identityOf returns all of a cell's learner, and of how it is run, that affects results.
func identityOf(c *Cell, arithmetic Arithmetic) []any {
	v := c.Variant
	// The default kind's runs were named before there were kinds, so its own identity has all the rest.
	if v.ByEpochs && v.HasFirstKind {
		return append([]any{arithmetic.Numerics, arithmetic.Precision}, c.Learner.Identity()...)
	}
	identity := []any{v.Kind.Name, c.Learner.Identity(), c.options, c.Corpus.Name, c.Corpus.Labels}
	if !v.ByEpochs { // whose seed is among the settings of each run
		identity = append(identity, c.Strategy, c.Budget.String(), c.trainSeed())
	}
	if v.Kind.OnDevice {
		identity = append(identity, arithmetic)
	}
	return identity
}

func nameOf(ch *Choice) string {
	if ch.passesOn() {
		return ch.WeightsFrom.Name
	}
	var ids []string
	for _, r := range ch.Runs {
		ids = append(ids, r.ID)
	}
	name := store.ID(ch.Selection, ids)
	if rule := ch.Cell.Variant.Select; ch.Cell.selects() && rule != config.ByLoss {
		name = store.ID(name, rule)
	}
	if ch.bracket != nil {
		name = store.ID(name, "halving", ch.halvingVersion())
	}
	return name
}

// addRuns returns a choice's runs, and adds to the plan those that it lacks. A later stage's are named by their
// parents and the rule that picks among those.
func addRuns(p *Plan, ch *Choice, identity []any) []*Run {
	c := ch.Cell
	if c.Train == nil && c.Parent != nil {
		return nil
	}
	prototype := Run{Cell: c, Validation: validationOf(ch), WeightsFrom: ch.WeightsFrom, SettingsFrom: ch.SettingsFrom}
	common := slices.Clone(identity)
	for _, set := range prototype.Sets() {
		common = append(common, set.ID)
	}
	if ch.WeightsFrom != nil {
		common = append(common, "from", ch.WeightsFrom.Name)
	}
	if ch.SettingsFrom != nil {
		common = append(common, "like", ch.SettingsFrom.Name)
	}
	var runs []*Run
	seen := map[string]bool{}
	for _, settings := range gridOf(ch) {
		id := store.ID(common, settings)
		if p.byID[id] == nil {
			r := prototype
			r.ID = id
			r.settings = settings
			p.byID[id] = &r
			if !c.Variant.Kind.Quick {
				p.Runs = append(p.Runs, &r)
			}
		}
		if !seen[id] {
			seen[id] = true
			runs = append(runs, p.byID[id])
		}
	}
	return runs
}

// validationOf returns the sets that a choice's runs are scored on after each epoch.
func validationOf(ch *Choice) map[string]*Set {
	c := ch.Cell
	switch {
	case !c.validates():
		return nil
	case c.branches():
		return map[string]*Set{ch.Selection: c.Validation[ch.Selection]}
	}
	return c.Validation
}

// gridOf leaves out of each point what cannot affect the result, so that more runs are shared.
func gridOf(ch *Choice) []train.Settings {
	c := ch.Cell
	switch {
	case ch.SettingsFrom != nil:
		source := ch.SettingsFrom
		for source.passesOn() {
			source = source.WeightsFrom
		}
		return []train.Settings{source.Runs[0].settings}
	case c.Train != nil:
		return c.grid()
	case c.Trainable() != nil && c.Trainable().Pin().NewHead:
		return []train.Settings{{Seed: c.trainSeed()}}
	}
	return []train.Settings{{}}
}

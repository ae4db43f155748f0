package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"runexp/experiments/internal/config"
	"runexp/internal/lists"
	"runexp/internal/scheme"
	"runexp/sampling"
)

// This file accounts for the keys that have a name of the user's in them, and match nothing. As with a sheet's rows,
// a likely typo is refused, and any other gets a note.

// A namedTable is one whose keys start with a name.
type namedTable struct {
	key, noun string
	// names returns those that the plan has, and known those that are no typo though it lacks them.
	names func(*Plan) []string
	known func(*Plan) []string
}

func namedTables() []namedTable {
	strategies := func(p *Plan) []string { return p.Config.Mentions("sampling.strategies") }
	return []namedTable{
		{key: "sampling.shapes", noun: "data set", names: corpusNames, known: (*Plan).datasetNames},
		{key: "validation.counts", noun: "data set", names: corpusNames, known: (*Plan).datasetNames},
		{key: "sampling.commands", noun: "strategy", names: strategyNames, known: strategies},
		{key: "data.scales", noun: "question", names: questionIDs},
		{key: "data.nli", noun: "class", names: classNames},
	}
}

func corpusNames(p *Plan) []string {
	return lists.Distinct(p.Corpora, func(c *Corpus) string { return c.Name })
}

func strategyNames(p *Plan) (names []string) {
	for _, v := range p.Config.Variants {
		names = append(names, v.Strategies...)
	}
	return names
}

func questionIDs(p *Plan) (ids []string) {
	for _, c := range p.Corpora {
		ids = append(ids, slices.Sorted(maps.Keys(c.Questions))...)
	}
	return ids
}

func classNames(p *Plan) (labels []string) {
	for _, c := range p.Corpora {
		labels = append(labels, c.Labels...)
	}
	return labels
}

// has compares names as the code that reads the table does.
func (t namedTable) has(names []string, name string) bool {
	switch t.noun {
	case "class":
		return scheme.Find(names, name) != ""
	case "strategy":
		return slices.Contains(names, strings.ToLower(name))
	}
	return slices.Contains(names, name)
}

func (d *drawer) checkKeys() error {
	var notes []string
	for _, t := range namedTables() {
		names := t.names(d.plan)
		for _, v := range d.plan.Config.Variants {
			more, err := t.check(d.plan, v, names)
			if err != nil {
				return err
			}
			notes = append(notes, more...)
		}
	}
	if err := d.checkEffects(); err != nil {
		return err
	}
	notes = append(notes, unusedShapes(d.plan)...)
	if note := d.plan.Config.SeedsNote(); note != "" {
		notes = append(notes, note)
	}
	for _, note := range lists.Distinct(notes, func(note string) string { return note }) {
		d.note("%s", note)
	}
	return d.checkRemovals()
}

func (t namedTable) check(p *Plan, v *config.Variant, names []string) (notes []string, err error) {
	keys := p.Config.NamedKeys(v, t.key)
	given := lists.Distinct(keys, func(k config.NamedKey) string { return k.Names[0] })
	// Other data may well have other questions and classes.
	otherData := t.known == nil && (v.Overridden("data.sets") || v.Overridden("data.labels")) &&
		!slices.ContainsFunc(keys, func(k config.NamedKey) bool { return v.Overridden(k.Key) })
	var known []string
	if t.known != nil {
		known = t.known(p)
	}
	for _, name := range given {
		if t.has(names, name) {
			continue
		}
		free := lists.Filter(slices.Concat(names, known), func(other string) bool { return !slices.Contains(given, other) })
		meant := config.Misspelt(name, free)
		if meant != "" && !otherData && !slices.Contains(known, name) {
			return nil, v.ErrorAt(t.key, fmt.Errorf("there is no %s named %q (did you mean %s?)", t.noun, name, meant))
		}
		notes = append(notes, fmt.Sprintf("%s: no %s in use is named %q, so that entry is left out", t.key, t.noun, name))
	}
	return notes, nil
}

// unusedShapes returns a note for each shape of a data set in use at a budget that no variant has.
func unusedShapes(p *Plan) (notes []string) {
	var budgets []sampling.Budget
	for _, v := range p.Config.Variants {
		for _, b := range v.Budgets {
			budgets = append(budgets, b.SharedBy(v.Opinions()))
		}
	}
	for _, v := range p.Config.Variants {
		for _, k := range p.Config.NamedKeys(v, "sampling.shapes") {
			budget, _ := sampling.ParseBudget(k.Names[len(k.Names)-1]) // the config has checked it
			if slices.Contains(corpusNames(p), k.Names[0]) && !slices.Contains(budgets, budget) {
				notes = append(notes, fmt.Sprintf("%s: sampling.budgets has no %s, so no sample has this shape", k.Key, budget))
			}
		}
	}
	return notes
}

// checkRemovals accounts for `variants.NAME = "none"` where there is no such variant.
func (d *drawer) checkRemovals() error {
	c := d.plan.Config
	names := lists.Distinct(c.Variants, func(v *config.Variant) string { return v.Name })
	for _, name := range c.RemovedInVain() {
		if meant := config.Misspelt(name, names); meant != "" {
			return fmt.Errorf("%s: variants: there is no variant named %q to remove (did you mean %s?)", c.Path, name, meant)
		}
		d.note("variants: there is no variant named %q to remove", name)
	}
	return nil
}

package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/BurntSushi/toml"

	"runexp/sampling"
)

// This file reads the [variants.NAME] tables, each of which overrides the rest of the config.

const maxVariants = 1000

// A Start picks the cell of an earlier variant that each cell builds on.
type Start struct {
	Variant *Variant
	// Those left out are the cell's own, where there is a choice.
	Data, Strategy string
	Budget         *sampling.Budget
	// Settings takes the winner's settings and epoch count, and not its weights.
	Settings bool
}

// readVariants reads each variant over a base, whose known keys are those of the whole experiment.
func readVariants(s *source, base *reader) ([]*Variant, error) {
	if len(s.variants) > maxVariants {
		return nil, fmt.Errorf("%s: variants: there are more than %d", s.mentioned[s.variants[maxVariants]], maxVariants)
	}
	var variants []*Variant
	for _, name := range s.variants {
		table := toml.Key{"variants", name}.String()
		if s.entries[table].value == "none" {
			continue // takes back a variant that the config inherits
		}
		if s.has(table) {
			return nil, s.errorAt(table, errors.New(`must be a table, or "none"`))
		}
		if _, err := nonEmpty(name); err != nil {
			return nil, fmt.Errorf("%s: variants: %w", s.mentioned[name], err)
		}
		r := overridden(base, s.variantEntries(table))
		v := readVariant(r, name)
		v.Start = readStart(r, variants)
		if v.Start != nil {
			inherit(r, v, s.variantEntries(table))
		}
		if err := r.finish(); err != nil {
			return nil, err
		}
		variants = append(variants, v)
	}
	return variants, nil
}

// inherit gives a later stage the grader of the variant that it starts from. own are the stage's own entries.
func inherit(r *reader, v *Variant, own entries) {
	first := v.Start.Variant
	v.Kind, v.Options, v.ByEpochs = first.Kind, first.Options, first.ByEpochs
	v.Model, v.Template = first.Model, first.Template
	if len(own.keysIn(v.Kind.Name)) > 0 {
		r.fail(v.Kind.Name, "a variant with a start has the options of the one that it starts from")
	}
}

// overridden returns a reader of the base's entries with a variant's own laid over them.
func overridden(base *reader, own entries) *reader {
	r := &reader{entries: maps.Clone(base.entries), known: maps.Clone(base.known), kinds: base.kinds}
	if own.has("model.name", kindAlias, "model.predictions") {
		r.entries.remove("model") // another model's revision and classes do not apply
	}
	if own.has("model.name") && base.entries.has("model.kind") {
		r.entries["model.kind"] = base.entries["model.kind"]
	}
	if own.has("model.kind") {
		delete(r.entries, kindAlias)
		delete(r.entries, "model.predictions")
	}
	if own.has("model.predictions") {
		r.entries["sampling.budgets"] = entry{path: toml.Key{"sampling", "budgets"}, value: "0%"}
	}
	for _, key := range slices.Sorted(maps.Keys(own)) {
		e := own[key]
		for n := range e.path {
			delete(r.entries, e.path[:n].String())
		}
		r.entries.remove(key)
		r.entries[key] = e
		if base.known[key] {
			r.fail(key, "holds for the whole experiment, so a variant cannot set it")
		}
		if section := e.path[0]; own.has("start.variant") && (section == "model" || section == "input") {
			r.fail(key, "a variant with a start has the model and the input of the one that it starts from")
		}
	}
	return r
}

// readStart returns nil for a variant that builds on none of the earlier ones.
func readStart(r *reader, earlier []*Variant) *Start {
	name := one(r, "start.variant", nonEmpty)
	s := &Start{
		Data:     one(r, "start.data", nonEmpty),
		Budget:   one(r, "start.budget", optional(budget)),
		Strategy: one(r, "start.strategy", strategy),
		Settings: one(r, "start.take", choice("weights", "settings")) == "settings",
	}
	if name == "" {
		if r.entries.has("start.data", "start.budget", "start.strategy", "start.take") {
			r.fail("start", "needs start.variant")
		}
		return nil
	}
	i := slices.IndexFunc(earlier, func(v *Variant) bool { return v.Name == name })
	if i < 0 {
		r.fail("start.variant", "no variant named %q comes before this one", name)
		return nil
	}
	if !earlier[i].ByEpochs {
		r.fail("start.variant", "%s trains no model by epochs", name)
		return nil
	}
	s.Variant = earlier[i]
	return s
}

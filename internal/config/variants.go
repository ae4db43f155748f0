package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Stage returns the number of variants that must run before this one, one after another.
func (v *Variant) Stage() int {
	if v.Start == nil {
		return 0
	}
	return v.Start.Variant.Stage() + 1
}

func (c *Config) readVariants(s *source, base entries, global map[string]bool) error {
	if len(s.variants) > maxVariants {
		return s.errorAt("variants", fmt.Errorf("there are more than %d", maxVariants))
	}
	for _, name := range s.variants {
		table := toml.Key{"variants", name}.String()
		if e, isValue := s.entries[table]; isValue && e.value == "none" {
			continue // takes back a variant that the config inherits
		} else if isValue {
			return s.errorAt(table, errors.New(`must be a table, or "none"`))
		}
		if _, err := nonEmpty(name); err != nil {
			return s.errorAt("variants", err)
		}
		v, err := c.readOver(base, s.under(table), name, global)
		if err != nil {
			return err
		}
		c.Variants = append(c.Variants, v)
	}
	return nil
}

// under returns a variant's own entries, with the keys that they override.
func (s *source) under(table string) entries {
	own := entries{}
	for key, e := range s.entries {
		if strings.HasPrefix(key, table+".") {
			e.path, e.origin = e.path[2:], e.origin+", "+table
			own[e.path.String()] = e
		}
	}
	return own
}

func (e entries) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { _, ok := e[key]; return ok })
}

func (c *Config) readOver(base, own entries, name string, global map[string]bool) (*Variant, error) {
	r := &reader{entries: maps.Clone(base), known: maps.Clone(global)}
	if own.has("model.name", "model.baseline", "model.predictions") {
		r.entries.remove("model") // another model's revision and classes do not apply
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
		if r.entries[key] = e; global[key] {
			r.fail(key, "holds for the whole experiment, so a variant cannot set it")
		}
		if section := e.path[0]; own.has("start.variant") && (section == "model" || section == "input") {
			r.fail(key, "a variant with a start has the model and the input of the one that it starts from")
		}
	}
	v := readVariant(r, name)
	if v.Start = c.readStart(r); v.Start != nil {
		v.Model, v.Template = v.Start.Variant.Model, v.Start.Variant.Template
	}
	return v, r.finish()
}

func (c *Config) readStart(r *reader) *Start {
	name := one(r, "start.variant", nonEmpty)
	s := &Start{
		Data: one(r, "start.data", nonEmpty), Budget: one(r, "start.budget", optional(budget)),
		Strategy: one(r, "start.strategy", strategy),
		Settings: one(r, "start.take", choice("weights", "settings")) == "settings",
	}
	switch i := slices.IndexFunc(c.Variants, func(v *Variant) bool { return v.Name == name }); {
	case name == "" && r.entries.has("start.data", "start.budget", "start.strategy", "start.take"):
		r.fail("start", "needs start.variant")
	case name == "":
	case i < 0:
		r.fail("start.variant", "no variant named %q comes before this one", name)
	case !c.Variants[i].Model.IsCheckpoint():
		r.fail("start.variant", "%s trains no model", name)
	default:
		s.Variant = c.Variants[i]
		return s
	}
	return nil
}

package config

import (
	"strings"

	"github.com/BurntSushi/toml"
)

// This file is for a command that suggests a --set.

// Inherits reports whether a variant takes a key from the rest of the config, so that --set changes it.
func (c *Config) Inherits(v *Variant, key string) bool {
	own := c.source.variantEntries(toml.Key{"variants", v.Name}.String())
	return !own.has(key) && len(own.keysIn(key)) == 0
}

// FirstPoint returns the overrides that leave only the first point of the grid. They do not reach the axes that a
// variant has of its own.
func (c *Config) FirstPoint() (overrides []string) {
	for _, key := range c.source.keysIn("train") {
		e := c.source.entries[key]
		items := itemsOf(e.value)
		trials, _ := e.value.(int64)
		switch {
		case key == "train.trials" && trials > 1:
			e.value = 1
		case len(e.path) == 2 && len(items) > 1: // a longer path has the ends of a range
			e.value = items[0]
		default:
			continue
		}
		overrides = append(overrides, strings.Replace(strings.TrimSpace(e.line()), " = ", "=", 1))
	}
	return overrides
}

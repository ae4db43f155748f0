// Package config reads an experiment's TOML strictly: every key is known, typed
// and in range, or the error names it and the file that set it.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/slurm"
	"runexp/results"
	"runexp/train"
)

// A Config is an experiment.
type Config struct {
	Name string
	// Path is as the user gave it. BuiltIn names the embedded config that stood in for a missing file.
	Path, BuiltIn string
	Seeds         []int64
	Precision     compute.Precision
	Predict       train.Precision // how test sets are read
	Variants      []*Variant

	KeepWeights  bool // of the winners, after they have been tested
	SaveEvery    time.Duration
	OnValidation bool // the whole validation sets stand in for the test sets
	Report       results.Settings
	Cost         Cost
	Slurm        slurm.Settings
	Monitor      Monitor

	source    *source
	known     map[string]bool
	kindNames []string
}

// Load reads a config over the defaults, and then the overrides of --set. The first kind is the default.
func Load(path string, overrides []string, kinds []grader.Kind) (*Config, error) {
	return load(find(path, path), overrides, kinds)
}

// Parse is Load for the text that Resolved gave. The name is for errors.
func Parse(name, text string, overrides []string, kinds []grader.Kind) (*Config, error) {
	return load(file{path: name, text: &text}, overrides, kinds)
}

func load(f file, overrides []string, kinds []grader.Kind) (*Config, error) {
	s, err := readSource(f, overrides)
	if err != nil {
		return nil, err
	}
	r := &reader{entries: maps.Clone(s.entries), known: map[string]bool{"variants.NAME": true}, kinds: kinds}
	r.entries.remove("variants")
	c := readGlobal(r)
	c.Path = f.path
	c.source = s
	c.known = r.known
	c.kindNames = r.kindNames()
	if f.embedded {
		c.BuiltIn = f.path
	}
	global := maps.Clone(r.known)
	base := readVariant(r, "default")
	if err := r.finish(); err != nil {
		return nil, err
	}
	c.Variants, err = readVariants(s, &reader{entries: r.entries, known: global, kinds: kinds})
	if err != nil {
		return nil, err
	}
	if len(c.Variants) == 0 {
		c.Variants = []*Variant{base}
	}
	if err := checkTimeBudgets(c); err != nil {
		return nil, err
	}
	return c, nil
}

// readGlobal reads the keys that hold for the whole experiment.
func readGlobal(r *reader) *Config {
	return &Config{
		Name:         one(r, "name", folderName),
		Seeds:        one(r, "seeds", seeds),
		Precision:    compute.Precision(one(r, "train.precision", choice("auto", "fp32", "bf16"))),
		Predict:      train.Precision(cmp.Or(one(r, "predict.precision", choice(train.Precisions()...)), "auto")),
		KeepWeights:  one(r, "store.keep_weights", boolean),
		SaveEvery:    cmp.Or(one(r, "store.save_every", duration), 15*time.Minute),
		OnValidation: one(r, "data.score_on", choice("test", "validation")) == "validation",
		Report:       readReport(r),
		Cost:         readCost(r),
		Slurm:        readSlurm(r),
		Monitor:      readMonitor(r),
	}
}

// Keys returns every key that the config could have set, but for those of start. NAME stands for a user's own.
func (c *Config) Keys() []string { return slices.Sorted(maps.Keys(c.known)) }

// folderName accepts what can name a folder beside the store's.
func folderName(value any) (string, error) {
	const maxName = 100
	name, err := text(value)
	if err != nil {
		return "", err
	}
	forbidden := func(c rune) bool { return c < ' ' || c == '/' || c == '\\' }
	if !filepath.IsLocal(name) || len(name) > maxName || strings.ContainsAny(name[:1], "._") ||
		strings.ContainsFunc(name, forbidden) {
		return "", fmt.Errorf(`%q cannot name a folder: use up to %d bytes, no slash, and no "." or "_" at the start`,
			name, maxName)
	}
	return name, nil
}

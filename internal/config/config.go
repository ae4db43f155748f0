// Package config reads an experiment's TOML strictly: every key is known, typed
// and in range, or the error names it and the file that set it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"runexp/internal/compute"
	"runexp/internal/slurm"
)

// A Config is an experiment.
type Config struct {
	Name string
	// BuiltIn names the embedded config that stood in for a missing file.
	BuiltIn   string
	Seeds     []int64
	Precision compute.Precision
	Variants  []*Variant

	KeepWeights            bool // of the winners, after they have been tested
	SaveEvery              time.Duration
	Published, TensorBoard bool
	Ensemble, ShowLabels   bool
	EqualWeights           bool // and not their sizes, in a mean over test sets
	OnValidation           bool // the whole validation sets stand in for the test sets
	QWK                    bool // and not Pearson's r, is the tables' measure of scores
	Slurm                  slurm.Settings
}

// Load reads a config over the defaults, and then the overrides of --set.
func Load(path string, overrides []string) (*Config, error) {
	s, f := &source{entries: entries{}}, find(path, path)
	if err := errors.Join(s.addFile(file{defaults, true}), s.addFile(f)); err != nil {
		return nil, err
	}
	for _, o := range overrides {
		if err := s.addOverride(o); err != nil {
			return nil, err
		}
	}
	r := &reader{entries: maps.Clone(s.entries), known: map[string]bool{"variants.NAME": true}}
	r.entries.remove("variants")
	c := &Config{
		Name:         one(r, "name", folderName),
		Seeds:        list(r, "seeds", seed),
		Precision:    compute.Precision(one(r, "train.precision", choice("auto", "fp32", "bf16"))),
		KeepWeights:  one(r, "store.keep_weights", boolean),
		SaveEvery:    cmp.Or(one(r, "store.save_every", duration), 15*time.Minute),
		Published:    one(r, "report.published", boolean),
		TensorBoard:  one(r, "report.tensorboard", boolean),
		QWK:          one(r, "report.scores", choice("pearson", "qwk")) == "qwk",
		Ensemble:     one(r, "report.ensemble", boolean),
		ShowLabels:   one(r, "report.labels", boolean),
		EqualWeights: one(r, "report.weights", choice("size", "equal")) == "equal",
		OnValidation: one(r, "data.score_on", choice("test", "validation")) == "validation",
		Slurm:        readSlurm(r),
	}
	if f.embedded {
		c.BuiltIn = f.path
	}
	global := maps.Clone(r.known)
	base := readVariant(r, "default")
	if err := r.finish(); err != nil {
		return nil, err
	}
	if err := c.readVariants(s, r.entries, global); err != nil {
		return nil, err
	}
	if len(c.Variants) == 0 {
		c.Variants = append(c.Variants, base)
	}
	return c, nil
}

// folderName accepts what can name a folder beside the store's.
func folderName(value any) (string, error) {
	const maxName = 100
	name, err := text(value)
	if err == nil && (!filepath.IsLocal(name) || len(name) > maxName || strings.ContainsAny(name[:1], "._") ||
		strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c == '/' || c == '\\' })) {
		err = fmt.Errorf(`%q cannot name a folder: use up to %d bytes, no slash, and no "." or "_" at the start`, name, maxName)
	}
	return name, err
}

package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"runexp/data"
	"runexp/experiments/internal/config"
	"runexp/grader"
	"runexp/internal/lists"
	"runexp/sampling"
	"runexp/train"
)

// This file accounts for the keys that the user has set, and that have no effect in any variant.

// A use is a variant with its data, as that was read.
type use struct {
	*config.Variant
	sets []*data.Dataset
}

func (u use) hasData(is func(*data.Dataset) bool) bool { return slices.ContainsFunc(u.sets, is) }

func hasScores(d *data.Dataset) bool { return d.Scores }

func (u use) hasSheet() bool { return u.hasData((*data.Dataset).IsSheet) }

func (u use) holdsOut() bool {
	return u.hasData(func(d *data.Dataset) bool { return !hasOwnTests(d) })
}

func (u use) hasSample() bool {
	return slices.ContainsFunc(u.Budgets, func(b sampling.Budget) bool { return !b.IsZero() })
}

func (u use) doubts() bool { return slices.Contains(u.Strategies, sampling.Doubt) }

func (u use) isActive() bool { return slices.ContainsFunc(u.Strategies, sampling.IsActive) }

func (u use) runsCommand() bool {
	return slices.ContainsFunc(u.Strategies, func(name string) bool { return u.Commands[name] != nil })
}

// within reports whether a key is among some keys, or in one of some tables.
func within(key string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return key == name || strings.HasPrefix(key, name+".") })
}

// heeds reports whether a kind reads a key. It reads all that do not belong to some kinds alone.
func heeds(kind grader.Kind, key string) bool {
	switch {
	case key == "train.precision":
		return kind.OnDevice
	case key == "train.seed":
		return !kind.External
	case within(key, "model.name", "model.revision", "model.classes", "model.words", "input", "train", "data.nli"),
		within(key, "predict", "data.missing_as_wrong"):
		return within(key, kind.Reads...)
	}
	return true
}

// isForEpochs reports whether a key is for every grader that is trained by epochs.
func isForEpochs(key string) bool {
	return within(key, "train", "store.keep_weights", "report.tensorboard") &&
		!within(key, "train.precision", "train.seed", "train.scores")
}

// reads reports whether a key is for the variant's grader, or for what chooses or augments its samples.
func (u use) reads(key string, kinds []string) bool {
	switch {
	case within(key, u.ServerTable) && u.Augment.Rewrites() > 0, within(key, "data.nli") && u.Augment.References > 0:
		return true
	case u.doubts() && (within(key, u.Asker.Name, "train.precision") || within(key, u.Asker.Reads...)):
		return true
	case within(key, "data.max_validation", "validation.select"):
		return u.ByEpochs || u.Select == config.NoRule
	case isForEpochs(key):
		return u.ByEpochs || within(key, u.Kind.Reads...)
	case within(key, kinds...):
		return within(key, u.Kind.Name)
	}
	return heeds(u.Kind, key)
}

// A condition is what some keys need in order to take effect.
type condition struct {
	keys  []string
	holds func(use) bool
	needs string
	// on are the keys that decide whether it holds.
	on []string
}

func conditions() []condition {
	onData := []string{"data.sets", "data.test_on", "data.labels", "data.folds"}
	onStrategies := []string{"sampling.strategies"}
	return []condition{{
		keys: []string{"data.columns.grade"},
		holds: func(u use) bool {
			return u.hasSheet() || u.hasData(hasScores) && u.Reading.Resolved.Annotator() != ""
		},
		needs: `names a column of a sheet or, in Mohler's data, the scores "me", "other" or "ave"`,
		on:    onData,
	}, {
		keys:  []string{"data.columns", "data.questions", "data.graded", "data.keep_zeros"},
		holds: use.hasSheet,
		needs: "says how to read a sheet, and none of the data is one",
		on:    onData,
	}, {
		keys:  []string{"data.encoding"},
		holds: func(u use) bool { return u.hasSheet() || u.Splits != "" || u.Kind.External },
		needs: "says how to read a sheet, and the config names none",
		on:    onData,
	}, {
		keys: []string{"data.scale", "data.scales"},
		holds: func(u use) bool {
			return u.hasData(func(d *data.Dataset) bool { return d.IsSheet() && d.Scores })
		},
		needs: "is for a sheet of scores, and none of the data is one",
		on:    onData,
	}, {
		keys:  []string{"data.annotators", "data.label_noise"},
		holds: use.hasSample,
		needs: "is for the labels that a grader learns from, and needs a budget above 0",
		on:    []string{"sampling.budgets"},
	}, {
		keys:  []string{"data.test_share"},
		holds: func(u use) bool { return u.holdsOut() && u.HoldOut.Folds == 0 },
		needs: "is for data that has neither test sets of its own nor data.folds",
		on:    onData,
	}, {
		keys:  []string{"data.split_seed"},
		holds: func(u use) bool { return u.holdsOut() || u.HoldOut.Folds > 0 },
		needs: "is for data.folds, or for data that has no test sets of its own",
		on:    onData,
	}, {
		keys:  []string{"train.scores", "report.scores"},
		holds: func(u use) bool { return u.hasData(hasScores) },
		needs: "is for numeric scores, and the data has classes",
		on:    onData,
	}, {
		keys:  []string{"data.reference_seed"},
		holds: func(u use) bool { return u.ReferenceSeed != nil },
		needs: `draws a reference, and data.reference is "first"`,
		on:    []string{"data.reference"},
	}, {
		keys:  []string{"sampling.rounds"},
		holds: func(u use) bool { return u.isActive() || u.runsCommand() },
		needs: "is for margin, entropy or a command, and sampling.strategies has none of them",
		on:    onStrategies,
	}, {
		keys:  []string{"sampling.candidates"},
		holds: func(u use) bool { return u.isActive() || u.doubts() },
		needs: "is for margin, entropy or doubt, and sampling.strategies has none of them",
		on:    onStrategies,
	}, {
		keys:  []string{"sampling.timeout"},
		holds: use.runsCommand,
		needs: "is for a command, and sampling.strategies has none",
		on:    onStrategies,
	}, {
		keys:  []string{"augment.source_language"},
		holds: func(u use) bool { return len(u.Augment.Languages) > 0 },
		needs: "needs augment.languages",
		on:    []string{"augment.languages"},
	}, {
		keys: []string{"train.lora_alpha"},
		holds: func(u use) bool {
			return slices.ContainsFunc(u.Grid, func(s train.Settings) bool { return s.LoRARank > 0 })
		},
		needs: "needs train.lora_rank",
		on:    []string{"train.lora_rank"},
	}, {
		keys:  []string{"train.search_seed"},
		holds: func(u use) bool { return u.Searches },
		needs: "needs a range, such as learning_rate = {log_uniform = [1e-6, 1e-4]}",
		on:    []string{"train"},
	}}
}

// checkEffects refuses such a key. It gives only a note for one that belongs to another kind of grader, or that a
// later file or --set has made idle, since those cannot take a key back. A restored config always opens.
func (d *drawer) checkEffects() error {
	if d.plan.Rules.migrated() { // a migration: such keys were passed over, and a stored config must open
		return nil
	}
	c := d.plan.Config
	users := map[config.Setting][]use{}
	var settings []config.Setting
	for _, v := range c.Variants {
		u, err := d.useOf(v)
		if err != nil {
			return err
		}
		for _, s := range c.Settings(v) {
			if users[s] == nil {
				settings = append(settings, s)
			}
			users[s] = append(users[s], u)
		}
	}
	var foreign []config.Setting
	for _, s := range settings {
		readers := lists.Filter(users[s], func(u use) bool { return u.reads(s.Key, c.KindNames()) })
		if len(readers) == 0 {
			foreign = append(foreign, s)
		} else if err := d.checkCondition(s, readers); err != nil {
			return err
		}
	}
	for _, origin := range lists.Distinct(foreign, func(s config.Setting) string { return s.Origin }) {
		own := lists.Filter(foreign, func(s config.Setting) bool { return s.Origin == origin })
		keys := lists.Distinct(own, func(s config.Setting) string { return s.Key })
		kinds := lists.Distinct(users[own[0]], func(u use) string { return u.Kind.Name })
		d.note("%s: %s: for another kind of grader, and of no effect on %s",
			origin, strings.Join(keys, ", "), strings.Join(kinds, " or "))
	}
	return nil
}

func (d *drawer) useOf(v *config.Variant) (use, error) {
	u := use{Variant: v}
	for _, place := range slices.Concat(v.Sets, v.TestOn) {
		sets, err := d.cutter.load(v, place)
		if err != nil {
			return u, err
		}
		for _, set := range sets {
			u.sets = append(u.sets, set.Dataset)
		}
	}
	return u, nil
}

func (d *drawer) checkCondition(s config.Setting, readers []use) error {
	all := conditions()
	i := slices.IndexFunc(all, func(c condition) bool { return within(s.Key, c.keys...) })
	if i < 0 || slices.ContainsFunc(readers, all[i].holds) {
		return nil
	}
	fault := readers[0].ErrorAt(s.Key, errors.New("has no effect: it "+all[i].needs))
	later := func(key string) bool { return within(key, all[i].on...) }
	isStored := d.plan.Config.IsRestored() && !readers[0].Overridden(s.Key)
	if isStored || slices.ContainsFunc(readers[0].SetAfter(s.Key), later) {
		d.note("%v", fault)
		return nil
	}
	if s.Key == "data.columns.grade" && slices.ContainsFunc(readers, func(u use) bool { return u.hasData(hasScores) }) {
		written := strings.Join(readers[0].Reading.Written.Columns["grade"], ", ")
		return readers[0].ErrorAt(s.Key, fmt.Errorf(
			`must be "me", "other" or "ave" for Mohler's data, not %q`, written))
	}
	return fmt.Errorf("%w; remove this key, or give it what it needs", fault)
}

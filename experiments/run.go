package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"runexp/internal/compute"
	"runexp/internal/config"
	"runexp/internal/parallel"
	"runexp/internal/store"
	"runexp/train"
)

// A run is one training. Cells that would train alike share it.
type run struct {
	id         string
	cell       *cell     // the first that has it
	choices    []*choice // that it takes part in
	validation map[string]*set
	from, like *choice
	// For a run with like, the settings are a guess until plan gives the real ones.
	settings train.Settings
	record   *store.Run // nil until it has finished or diverged
}

func (r *run) String() string {
	text := r.cell.String()
	if r.cell.inherits() {
		text += ", for " + r.choices[0].selection
	}
	if s := r.plan(); s.Calibrate {
		text += ", calibrated"
	} else if r.cell.train != nil {
		text += fmt.Sprintf(", rate %g, window %d", s.LearningRate, s.Window)
	}
	return text
}

// plan returns the settings that the run trains with.
func (r *run) plan() train.Settings {
	if r.like != nil {
		if p := r.like.winner(); p.run != nil {
			s := p.run.plan()
			s.Epochs, s.Patience = p.epoch, 0
			return s
		}
	}
	return r.settings
}

// orphaned reports whether what the run would start from has failed.
func (r *run) orphaned() bool { return r.record == nil && (r.from.failed() || r.like.failed()) }

func (r *run) pending() bool { return r.record == nil && !r.orphaned() }

// ready reports whether the earlier stages have their winners.
func (r *run) ready() bool {
	return (r.from == nil || r.from.decided()) && (r.like == nil || r.like.decided())
}

// failure returns the cause of a failure that another attempt would repeat.
func (r *run) failure() string {
	switch {
	case r.record != nil:
		return r.record.Failure
	case r.orphaned():
		return "every run of the stage before it failed"
	}
	return ""
}

// sets returns the sample and the validation sets.
func (r *run) sets() []*set {
	return slices.DeleteFunc([]*set{r.cell.train, r.validation[byUA], r.validation[byUQ]}, func(s *set) bool { return s == nil })
}

// size orders runs by their length, with no model at hand.
func (r *run) size(epochs int) (size float64) {
	for _, s := range r.sets() {
		if s == r.cell.train {
			size += train.Cost(s.bytes, 0)
		} else {
			size += train.Cost(0, s.bytes)
		}
	}
	return size * float64(epochs)
}

// name gives each choice its runs, and looks them up in the store.
func (e *experiment) name() error {
	for _, c := range e.trained() {
		slices.SortFunc(c.choices, func(a, b *choice) int { return cmp.Compare(a.selection, b.selection) })
		if c.asking != nil {
			c.train.id = store.ID("asked", e.identity(c), c.rule())
		}
		for i, ch := range c.choices {
			if i > 0 && !c.inherits() {
				ch.runs = c.choices[0].runs // one training serves UA and UQ
			} else {
				ch.runs = e.runsOf(ch)
				c.runs = append(c.runs, ch.runs...)
			}
			var ids []string
			for _, r := range ch.runs {
				r.choices, ids = append(r.choices, ch), append(ids, r.id)
			}
			if ch.name = store.ID(ch.selection, ids); ids == nil {
				ch.name = ch.from.name
			} else if c.selects() && c.variant.Select != config.ByLoss {
				ch.name = store.ID(ch.name, c.variant.Select)
			}
		}
	}
	return e.refresh(e.runs...)
}

// identity has all of a cell's model, and of how it is run, that affects results.
func (e *experiment) identity(c *cell) []any {
	pin := c.system.pin
	parts := []any{compute.Numerics, e.manifest.Precision, pin.Digest, pin.Labels, c.variant.Template}
	if pin.Task != nil {
		parts = append(parts, pin.Task)
	}
	return parts
}

// runsOf names a later stage's runs by their parents and the rule that picks among those.
func (e *experiment) runsOf(ch *choice) (runs []*run) {
	c, s := ch.cell, ch.cell.system
	if c.train == nil && c.parent != nil {
		return nil
	}
	model := run{cell: c, validation: c.validation, from: ch.from, like: ch.like}
	if c.inherits() && c.selects() {
		model.validation = map[string]*set{ch.selection: c.validation[ch.selection]}
	}
	common := e.identity(c)
	for _, set := range model.sets() {
		common = append(common, set.id)
	}
	if ch.from != nil {
		common = append(common, "from", ch.from.name)
	}
	if ch.like != nil {
		common = append(common, "like", ch.like.name)
	}
	seen := map[string]bool{}
	for _, settings := range ch.grid(s.pin.NewHead) {
		id := store.ID(common, settings)
		if e.byID[id] == nil {
			e.byID[id] = new(model)
			e.byID[id].id, e.byID[id].settings = id, settings
			e.runs = append(e.runs, e.byID[id])
		}
		if !seen[id] {
			runs, seen[id] = append(runs, e.byID[id]), true
		}
	}
	return runs
}

// grid leaves out of each point what cannot affect the result, so that more runs are shared.
func (ch *choice) grid(newHead bool) []train.Settings {
	c := ch.cell
	if like := ch.like; like != nil {
		for len(like.runs) == 0 {
			like = like.from
		}
		return []train.Settings{like.runs[0].settings}
	}
	if c.train != nil {
		return c.grid(len(c.train.answers))
	} else if newHead {
		return []train.Settings{{Seed: c.trainSeed()}}
	}
	return []train.Settings{{}}
}

func (c *cell) trainSeed() int64 { return *cmp.Or(c.variant.TrainSeed, &c.seed) }

// grid returns the variant's points for a sample of some size.
func (c *cell) grid(answers int) []train.Settings {
	grid := slices.Clone(c.variant.Grid)
	for i := range grid {
		grid[i].Seed = c.trainSeed()
		grid[i] = grid[i].For(answers)
	}
	return grid
}

// trained returns the cells that need a model.
func (e *experiment) trained() []*cell {
	return where(e.cells, func(c *cell) bool { return c.variant.Model.IsCheckpoint() })
}

// refresh reads the records that some runs lack.
func (e *experiment) refresh(runs ...*run) (first error) {
	for _, err := range parallel.Map(where(runs, func(r *run) bool { return r.record == nil }), func(r *run) (err error) {
		r.record, err = e.store.Run(r.id)
		return err
	}) {
		first = cmp.Or(first, e.orAbsent(err))
	}
	for _, r := range runs {
		for i := 0; i < len(r.choices) && r.record != nil; i++ {
			if err := e.readAsked(r.choices[i].cell); err != nil {
				r.record, first = nil, cmp.Or(first, e.orAbsent(err)) // executing it restores its sample
			}
		}
	}
	return first
}

// orAbsent passes over a record that is missing or damaged, since it can be made again.
func (e *experiment) orAbsent(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		if !e.damaged[err.Error()] {
			e.damaged[err.Error()] = true
			e.note("%v, and counts as missing", err)
		}
		return nil
	}
	if errors.Is(err, store.ErrMissing) {
		return nil
	}
	return err
}

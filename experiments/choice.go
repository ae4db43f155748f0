package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"runexp/data"
	"runexp/internal/config"
	"runexp/internal/parallel"
	"runexp/internal/store"
)

// The selections: which validation set picks a cell's winner.
const (
	noSelection = "none"
	byUA        = "val_ua"
	byUQ        = "val_uq"
)

func selections() []string { return []string{byUA, byUQ} }

// A test is one of a corpus's test sets.
type test struct {
	*set
	split string
}

func testsOf(v *config.Variant, corpora ...*corpus) (tests []test) {
	for _, c := range corpora {
		for _, split := range data.Splits() {
			if s := c.tests[split]; s != nil && slices.Contains(v.Tests, split) {
				tests = append(tests, test{s, split})
			}
		}
	}
	return tests
}

// A choice is a rule that picks one run and epoch, and the test sets that it gets.
type choice struct {
	cell      *cell
	selection string
	tests     []test
	runs      []*run // none for a later stage at a budget of 0
	name      string // follows from the runs and the rule, so it is known before the winner is

	// The choices of earlier stages that give its runs their weights and their settings.
	from, like *choice
	heirs      []*choice // that have it as from
}

// selects reports whether the cell keeps its validation answers apart, to pick a winner by.
func (c *cell) selects() bool {
	return c.budget.Ratio(len(c.corpus.pool)) > 0 && !c.retrains() && c.variant.Select != config.NoRule
}

// inherits reports whether an earlier stage gives the cell a start for each validation set.
func (c *cell) inherits() bool { return c.parent != nil && (c.parent.selects() || c.parent.inherits()) }

// assign gives UA to the winner on the UA validation set and UQ to that on UQ's.
// UD has none of its own: it goes to UQ's winner, and in a first stage to both.
func (c *cell) assign(tests []test) error {
	if !c.variant.Model.IsCheckpoint() {
		c.choices = []*choice{{cell: c, selection: noSelection, tests: tests}}
		return nil
	} else if !c.selects() && !c.inherits() {
		ch, err := c.choice(noSelection)
		if err == nil {
			ch.tests = tests
		}
		return err
	}
	for _, selection := range selections() {
		served := where(tests, func(t test) bool {
			return "val_"+t.split == selection || t.split == "ud" && (selection == byUQ || c.parent == nil)
		})
		if len(served) > 0 {
			ch, err := c.choice(selection)
			if err != nil {
				return err
			}
			ch.tests = served
		}
	}
	return nil
}

// choice returns the cell's choice by a selection, and adds it if need be.
func (c *cell) choice(selection string) (ch *choice, err error) {
	if !c.selects() && !c.inherits() {
		selection = noSelection
	}
	if i := slices.IndexFunc(c.choices, func(ch *choice) bool { return ch.selection == selection }); i >= 0 {
		return c.choices[i], nil
	}
	if c.selects() && c.validation[selection] == nil {
		return nil, fmt.Errorf("%s has no %s set; to spare one, the training set needs two questions, and two answers to one", c.corpus.Name, selection)
	}
	ch = &choice{cell: c, selection: selection}
	if c.parent != nil {
		if ch.from, err = c.parent.choice(selection); err != nil {
			return nil, err
		}
		if c.retrains() {
			ch.like, ch.from = ch.from, ch.from.from
		}
		if ch.from != nil {
			ch.from.heirs = append(ch.from.heirs, ch)
		}
	}
	c.choices = append(c.choices, ch)
	return ch, nil
}

// A point is a run's weights after an epoch. Epoch 0 is where it starts.
type point struct {
	run   *run
	epoch int
}

// leader returns the best point so far by the variant's rule: of equal ones,
// that of the first run in the grid and the earliest epoch. It has no run if
// there is none. Where going is not nil, it stands for an unfinished run.
func (ch *choice) leader(going *store.Run) (best point) {
	if len(ch.runs) == 0 && ch.from != nil {
		return ch.from.leader(going)
	}
	var top store.Score
	rule := ch.cell.variant.Select
	for _, r := range ch.runs {
		record := r.record
		if going != nil && going.ID == r.id {
			record = going
		}
		if record == nil || record.Failure != "" {
			continue
		}
		if r.validation[ch.selection] == nil { // nothing to select by, so the end counts
			return point{r, record.Settings.Epochs}
		}
		for i, epoch := range record.Epochs {
			if rule == config.Last && (i+1 < len(record.Epochs) || i+1 < record.Settings.Epochs && !outOfPatience(record)) {
				continue
			}
			score := epoch.Validation[ch.selection]
			if rule != config.ByMacroF1 {
				score.MacroF1 = 0
			}
			if best.run == nil || cmp.Or(cmp.Compare(top.MacroF1, score.MacroF1), cmp.Compare(score.Loss, top.Loss)) < 0 {
				best, top = point{r, i + 1}, score
			}
		}
	}
	return best
}

// decided reports whether the whole grid has run, or never can.
func (ch *choice) decided() bool {
	if len(ch.runs) == 0 && ch.from != nil {
		return ch.from.decided()
	}
	return !slices.ContainsFunc(ch.runs, (*run).pending)
}

// winner is the leader once the choice is decided.
func (ch *choice) winner() point {
	if !ch.decided() {
		return point{}
	}
	return ch.leader(nil)
}

// failed reports whether there will never be a winner.
func (ch *choice) failed() bool { return ch != nil && ch.decided() && ch.leader(nil).run == nil }

type evaluationKey struct {
	point
	set string
}

// evaluation returns nil if the store lacks it.
func (e *experiment) evaluation(p point, s *set) (*store.Evaluation, error) {
	key := evaluationKey{p, s.id}
	if p.run == nil || e.evaluations[key] != nil {
		return e.evaluations[key], nil
	}
	record, err := e.store.Evaluation(p.run.id, p.epoch, s.id)
	e.evaluations[key] = record
	return record, e.orAbsent(err)
}

// readEvaluations reads those of all winners at once, on every core.
func (e *experiment) readEvaluations() {
	var keys []evaluationKey
	for _, c := range e.cells {
		for _, ch := range c.choices {
			for _, t := range ch.tests {
				if key := (evaluationKey{ch.winner(), t.id}); key.run != nil && e.evaluations[key] == nil {
					keys = append(keys, key)
				}
			}
		}
	}
	records := parallel.Map(keys, func(key evaluationKey) *store.Evaluation {
		record, _ := e.store.Evaluation(key.run.id, key.epoch, key.set) // a second reading names the fault
		return record
	})
	for i, key := range keys {
		e.evaluations[key] = records[i]
	}
}

// untested returns the test sets that a choice still has to be scored on.
func (e *experiment) untested(ch *choice) []test {
	if ch.failed() {
		return nil
	}
	p := ch.winner()
	return where(ch.tests, func(t test) bool {
		if e.skim {
			return p.run == nil || !e.store.HasEvaluation(p.run.id, p.epoch, t.id)
		}
		record, _ := e.evaluation(p, t.set) // the test, or the report, meets the error again
		return record == nil
	})
}

// complete reports whether a cell has nothing left to do.
func (e *experiment) complete(c *cell) bool {
	return !slices.ContainsFunc(c.choices, func(ch *choice) bool { return !ch.decided() || len(e.untested(ch)) > 0 })
}

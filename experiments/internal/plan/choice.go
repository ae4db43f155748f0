package plan

import (
	"cmp"
	"fmt"
	"slices"

	"runexp/experiments/internal/config"
	"runexp/internal/lists"
	"runexp/internal/store"
)

// The selections: which validation set picks a cell's winner.
const (
	NoSelection = "none"
	ByUA        = "val_ua"
	ByUQ        = "val_uq"
)

// Selections returns those that have a validation set.
func Selections() []string { return []string{ByUA, ByUQ} }

// A Choice is a rule that picks one run and epoch, and the test sets that it gets.
type Choice struct {
	Cell      *Cell
	Selection string
	Tests     []Test
	Runs      []*Run // none for a later stage at a budget of 0
	Name      string // follows from the runs and the rule, so it is known before the winner is

	// WeightsFrom and SettingsFrom are the choices of earlier stages whose winners give those to its runs.
	WeightsFrom, SettingsFrom *Choice
	Children                  []*Choice // that have it as WeightsFrom

	bracket  *bracket // nil unless its runs are halved
	migrated bool     // they are halved by the FirstRules
}

// assignTests gives UA to the winner on the UA validation set and UQ to that on UQ's.
// UD has none of its own: it goes to UQ's winner, and in a first stage to both.
func assignTests(c *Cell, tests []Test) error {
	selections := Selections()
	if !selectsWinner(c) {
		selections = []string{NoSelection}
	}
	for _, selection := range selections {
		served := lists.Filter(tests, func(t Test) bool {
			if t.Split == "ud" && selection == ByUA {
				return c.Parent == nil
			}
			return selection == NoSelection || t.Split == "ud" || selection == "val_"+t.Split
		})
		if len(served) == 0 {
			continue
		}
		ch, err := choiceOf(c, selection)
		if err != nil {
			return err
		}
		ch.Tests = served
	}
	return nil
}

// selectsWinner reports whether a validation set, of this stage or an earlier one, picks the cell's weights.
func selectsWinner(c *Cell) bool { return c.validates() || c.branches() }

// choiceOf returns the cell's choice by a selection, and adds it, and its parents', if need be.
func choiceOf(c *Cell, selection string) (*Choice, error) {
	if !selectsWinner(c) {
		selection = NoSelection
	}
	for _, ch := range c.Choices {
		if ch.Selection == selection {
			return ch, nil
		}
	}
	if selection != NoSelection && c.selects() && c.Validation[selection] == nil {
		return nil, fmt.Errorf("%s has no %s set; to spare one, the training set needs two questions, and two answers to one",
			c.Corpus.Name, selection)
	}
	ch := &Choice{Cell: c, Selection: selection}
	if c.Parent != nil {
		parent, err := choiceOf(c.Parent, selection)
		if err != nil {
			return nil, err
		}
		ch.WeightsFrom = parent
		if c.retrains() {
			ch.SettingsFrom = parent
			ch.WeightsFrom = parent.WeightsFrom
		}
	}
	if ch.WeightsFrom != nil {
		ch.WeightsFrom.Children = append(ch.WeightsFrom.Children, ch)
	}
	c.Choices = append(c.Choices, ch)
	return ch, nil
}

// passesOn reports whether the choice trains nothing, and has its parent's winner.
func (ch *Choice) passesOn() bool { return len(ch.Runs) == 0 && ch.WeightsFrom != nil }

// Leader returns the best checkpoint so far by the variant's rule: of equal ones, that of the first run in the
// grid and the earliest epoch. It has no run if there is none. running are the records so far of unfinished runs,
// which then compete too.
func (ch *Choice) Leader(running ...*store.Run) Checkpoint {
	if ch.passesOn() {
		return ch.WeightsFrom.Leader(running...)
	}
	var best Checkpoint
	var bestScore store.Score
	rule := ch.Cell.Variant.Select
	contenders := ch.Runs
	if ch.bracket != nil {
		contenders = ch.bracket.alive
	}
	for _, r := range contenders {
		record := ch.recordOf(r, running)
		if record == nil || record.Failure != "" {
			continue
		}
		if r.Validation[ch.Selection] == nil { // nothing to select by, so the end counts
			return Checkpoint{r, record.Settings.Epochs}
		}
		for i, epoch := range record.Epochs {
			if rule == config.Last && !endsAfter(record, i+1) {
				continue
			}
			score := epoch.Validation[ch.Selection]
			if best.Run == nil || compare(score, bestScore, rule) < 0 {
				best, bestScore = Checkpoint{r, i + 1}, score
			}
		}
	}
	return best
}

// recordOf returns as much of a run as counts for the choice, or nil.
func (ch *Choice) recordOf(r *Run, running []*store.Run) *store.Run {
	record := r.Record
	if ch.bracket != nil {
		record = r.Latest()
	}
	if i := slices.IndexFunc(running, func(s *store.Run) bool { return s.ID == r.ID }); i >= 0 {
		record = running[i]
	}
	if ch.bracket != nil && record != nil && len(record.Epochs) >= ch.bracket.rung {
		return record.CutAt(ch.bracket.rung)
	}
	return record
}

// compare is negative if a is the better score.
func compare(a, b store.Score, rule config.Rule) int {
	if rule == config.ByMacroF1 && a.MacroF1 != b.MacroF1 {
		return cmp.Compare(b.MacroF1, a.MacroF1)
	}
	return cmp.Compare(a.Loss, b.Loss)
}

// endsAfter reports whether an epoch is the last of a run, which may still be going.
func endsAfter(r *store.Run, epoch int) bool {
	return epoch == len(r.Epochs) && (epoch >= r.Settings.Epochs || OutOfPatience(r))
}

// OutOfPatience reports whether no validation loss has reached a new low for too long.
func OutOfPatience(r *store.Run) bool {
	if r.Settings.Patience == 0 || len(r.Validation) == 0 {
		return false
	}
	for selection := range r.Validation {
		var losses []float64
		for _, epoch := range r.Epochs {
			losses = append(losses, epoch.Validation[selection].Loss)
		}
		sinceBest := len(losses) - 1 - slices.Index(losses, slices.Min(losses))
		if sinceBest < r.Settings.Patience {
			return false
		}
	}
	return true
}

// Decided reports whether the grid has run as far as it will.
func (ch *Choice) Decided() bool {
	if ch.passesOn() {
		return ch.WeightsFrom.Decided()
	}
	if ch.bracket != nil {
		return ch.bracket.decided || ch.WeightsFrom.Failed()
	}
	return !slices.ContainsFunc(ch.Runs, (*Run).Pending)
}

// Winner is the leader once the choice is decided. Until then it has no run.
func (ch *Choice) Winner() Checkpoint {
	if !ch.Decided() {
		return Checkpoint{}
	}
	return ch.Leader()
}

// WinnersRecord returns the record of the winner's run, as the cell that chose it saw it. There must be a winner.
func (ch *Choice) WinnersRecord() *store.Run {
	if ch.passesOn() {
		return ch.WeightsFrom.WinnersRecord()
	}
	return ch.Winner().Run.RecordIn(ch.Cell)
}

// Failed reports whether there will never be a winner. A nil choice has not failed.
func (ch *Choice) Failed() bool { return ch != nil && ch.Decided() && ch.Leader().Run == nil }

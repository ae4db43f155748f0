package plan

import (
	"cmp"
	"math/bits"
	"slices"

	"runexp/experiments/internal/config"
	"runexp/internal/lists"
	"runexp/internal/store"
)

// This file has successive halving. A rung is 1, 2, 4, 8... epochs. Once all of a choice's runs have reached one,
// the better half go on to the next. Nothing about it is stored but the curves: every worker works the same bracket
// out from those, and reads no more of a curve than the bracket asks for.

// halvingVersion is in a choice's name. Raise it if a change here can give another winner.
const halvingVersion = 2

// firstStall is the first rung at which the last run is stopped for not improving. A new head's loss may rise for
// a few epochs before it falls, and a stop after 4 has cost such a model 20 points.
const firstStall = 8

// A bracket is how far the halving of a choice has come.
type bracket struct {
	rung    int          // that the survivors must reach
	alive   []*Run       // the survivors, in the grid's order
	reach   map[*Run]int // the highest rung that each run was given
	decided bool
}

// LastRung returns the highest rung that so many epochs reach, or 0 for none.
func LastRung(epochs int) int { return 1 << bits.Len(uint(epochs)) / 2 }

// Halves reports whether the cell's grid is pruned. Its runs must have been named.
func (c *Cell) Halves() bool {
	return slices.ContainsFunc(c.Choices, func(ch *Choice) bool { return ch.bracket != nil })
}

// Halved reports whether any choice may stop the run at a rung.
func (r *Run) Halved() bool {
	return slices.ContainsFunc(r.Choices, func(ch *Choice) bool { return ch.bracket != nil })
}

// Rehalve brings the brackets of some runs up to date with their records.
func Rehalve(runs []*Run) {
	seen := map[*Choice]bool{}
	for _, r := range runs {
		for _, ch := range r.Choices {
			if ch.bracket != nil && !seen[ch] {
				seen[ch] = true
				ch.bracket = halve(ch)
			}
		}
	}
}

// halve starts again whenever a survivor has diverged, so that the runs which it beat get their turn.
func halve(ch *Choice) *bracket {
	b := &bracket{reach: map[*Run]int{}}
	entrants := ch.Runs
	for {
		diverged := b.climb(ch, entrants)
		if len(diverged) == 0 {
			return b
		}
		entrants = lists.Filter(entrants, func(r *Run) bool { return !slices.Contains(diverged, r) })
	}
}

// climb goes up the rungs as far as the records allow. It stops early to return survivors that have diverged.
func (b *bracket) climb(ch *Choice, entrants []*Run) (diverged []*Run) {
	b.alive = entrants
	for b.rung = 1; ; b.rung *= 2 {
		for _, r := range b.alive {
			b.reach[r] = max(b.reach[r], b.rung)
		}
		lags := func(r *Run) bool { return r.Record == nil && r.EpochsDone() < b.rung }
		if slices.ContainsFunc(b.alive, lags) {
			return nil
		}
		diverged = lists.Filter(b.alive, func(r *Run) bool { return r.Failure() != "" && r.EpochsDone() < b.rung })
		if len(diverged) > 0 {
			return diverged
		}
		goesOn := func(r *Run) bool { return r.Record == nil || r.Failure() != "" || r.EpochsDone() > b.rung }
		if !slices.ContainsFunc(b.alive, goesOn) {
			b.decided = true
			return nil
		}
		b.alive = b.betterHalf(ch)
		if b.stalled(ch) {
			b.decided = true
			return nil
		}
	}
}

// betterHalf rounds up. Of equal runs it takes the earlier in the grid.
func (b *bracket) betterHalf(ch *Choice) []*Run {
	rule := ch.Cell.Variant.Select
	scores := make([]store.Score, len(b.alive))
	for i, r := range b.alive {
		_, scores[i] = b.standing(ch, r)
	}
	order := lists.UpTo(len(b.alive))
	slices.SortStableFunc(order, func(i, j int) int { return compare(scores[i], scores[j], rule) })
	order = order[:(len(order)+1)/2]
	slices.Sort(order)
	var half []*Run
	for _, i := range order {
		half = append(half, b.alive[i])
	}
	return half
}

// standing returns the epoch that the choice's rule would pick of a run that ended at the rung, and its score.
func (b *bracket) standing(ch *Choice, r *Run) (best int, score store.Score) {
	rule := ch.Cell.Variant.Select
	for i, epoch := range r.Latest().Epochs[:min(b.rung, r.EpochsDone())] {
		candidate := epoch.Validation[ch.Selection]
		if i == 0 || rule == config.Last || compare(candidate, score, rule) < 0 {
			best, score = i+1, candidate
		}
	}
	return best, score
}

// stalled reports whether one run is left, and it has not improved since the rung before. Under the rule "last",
// only a run's end counts, so it never has stalled.
func (b *bracket) stalled(ch *Choice) bool {
	if len(b.alive) > 1 || b.rung < ch.firstStall() || ch.Cell.Variant.Select == config.Last {
		return false
	}
	best, _ := b.standing(ch, b.alive[0])
	return best <= b.rung/2
}

// waitsFor reports whether the bracket has, or may come to have, a use for more epochs of a run.
func (b *bracket) waitsFor(r *Run) bool { return !b.decided && slices.Contains(b.alive, r) }

// Pruned reports whether the run is unfinished, and every choice has stopped it.
func (r *Run) Pruned() bool {
	needs := func(ch *Choice) bool { return ch.bracket == nil || ch.bracket.waitsFor(r) }
	return r.Record == nil && r.Halved() && !slices.ContainsFunc(r.Choices, needs)
}

// Goal returns how many epochs a cell wants of a run for now. Its choices climb together, since one that lagged
// would not know which checkpoints to keep.
func (r *Run) Goal(c *Cell) int {
	if c == nil || !c.Halves() {
		return r.Settings().Epochs
	}
	goal := 0
	for _, ch := range r.Choices {
		if ch.Cell == c && ch.bracket.waitsFor(r) {
			goal = min(cmp.Or(goal, ch.bracket.rung), ch.bracket.rung)
		}
	}
	return min(goal, r.Settings().Epochs)
}

// Due reports whether a cell has work to do on a run now.
func (r *Run) Due(c *Cell) bool {
	return r.Pending() && r.Ready() && (!c.Halves() || r.Goal(c) > r.EpochsDone())
}

// ExpectedEpochs returns how far an unfinished run will go, on average, if no last survivor stalls.
func (r *Run) ExpectedEpochs() int {
	epochs := r.Settings().Epochs
	done := r.EpochsDone()
	expected := float64(done)
	for _, ch := range r.Choices {
		if ch.bracket == nil {
			return epochs
		}
		if !ch.bracket.waitsFor(r) {
			continue
		}
		rivals := len(ch.bracket.alive)
		survivors, from := rivals, done
		for rung := ch.bracket.rung; from < epochs; rung *= 2 {
			to := max(from, min(rung, epochs))
			expected += float64((to-from)*survivors) / float64(rivals)
			survivors, from = (survivors+1)/2, to
		}
	}
	return min(epochs, int(expected+0.5))
}

// RecordIn returns what a cell used of a run: its record, or as much of it as halving asked for. It is nil if there
// is none. So a report is the same whether or not another config has trained the run further.
func (r *Run) RecordIn(c *Cell) *store.Run {
	if !c.Halves() {
		return r.Record
	}
	reach := 0
	for _, ch := range c.Choices {
		reach = max(reach, ch.bracket.reach[r])
	}
	done := r.EpochsDone()
	if done < reach || done == reach && r.Failure() == "" {
		return r.Latest()
	}
	return r.Latest().CutAt(reach)
}

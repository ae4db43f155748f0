package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"runexp/experiments/internal/config"
	"runexp/internal/store"
	. "runexp/internal/testenv"
	"runexp/train"
)

// A race is a cell whose runs have known validation losses. A curve that is shorter than the epochs diverges.
type race struct {
	cell   *Cell
	choice *Choice
	whole  map[*Run]*store.Run
}

func newRace(rule config.Rule, epochs int, curves ...[]float64) race {
	c := &Cell{Variant: &config.Variant{Select: rule}}
	ch := &Choice{Cell: c, Selection: ByUA}
	c.Choices = []*Choice{ch}
	whole := map[*Run]*store.Run{}
	for i, curve := range curves {
		r := &Run{
			ID:         fmt.Sprint(i),
			Cell:       c,
			Choices:    c.Choices,
			Validation: map[string]*Set{ByUA: {}},
			settings:   train.Settings{Epochs: epochs},
		}
		record := &store.Run{ID: r.ID, Settings: store.Settings(r.settings)}
		for _, loss := range curve {
			record.Epochs = append(record.Epochs, store.Epoch{Validation: map[string]store.Score{ByUA: {Loss: loss}}})
		}
		if len(curve) < epochs {
			record.Failure = "diverged"
		}
		whole[r] = record
		c.Runs = append(c.Runs, r)
	}
	ch.Runs = c.Runs
	ch.bracket = halve(ch)
	return race{c, ch, whole}
}

// finish trains a due run at a time, which pick chooses, as far as its goal.
func (x race) finish(pick func(n int) int) {
	for Rehalve(x.cell.Runs); !x.choice.Decided(); Rehalve(x.cell.Runs) {
		due := slices.DeleteFunc(slices.Clone(x.cell.Runs), func(r *Run) bool { return !r.Due(x.cell) })
		r := due[pick(len(due))]
		record := x.whole[r]
		goal := r.Goal(x.cell)
		if goal > len(record.Epochs) || goal == record.Settings.Epochs {
			r.Record = record
		} else {
			r.Partial = record.CutAt(goal)
		}
	}
}

// outcome words the winner, and the epochs that the report gives each run.
func (x race) outcome() string {
	var epochs []int
	for _, r := range x.cell.Runs {
		epochs = append(epochs, len(r.RecordIn(x.cell).Epochs))
	}
	if x.choice.Failed() {
		return fmt.Sprint("nobody after ", epochs)
	}
	return fmt.Sprint(x.choice.Winner().Name(), " after ", epochs)
}

func TestHalvingOnKnownCurves(t *testing.T) {
	falling := []float64{9, 8, 7, 6, 5, 4, 3, 2, 1, 0.5}
	early := []float64{5, 6, 7, 8, 9, 9, 9, 9, 9, 9}
	fast := []float64{7, 4, 3, 2, 3, 4, 5, 6, 7, 8}
	slow := []float64{9, 8, 8.5, 8.2, 7, 6, 5, 4, 3, 2}
	flat := slices.Repeat([]float64{20}, 10)
	for name, c := range map[string]struct {
		race race
		want string
	}{
		"a run that improves goes to its end": {newRace(config.ByLoss, 10, flat, falling), "1-10 after [1 10]"},
		"a late winner is lost":               {newRace(config.ByLoss, 10, falling, early, fast), "2-4 after [1 2 8]"},
		"the last run stalls":                 {newRace(config.ByLoss, 10, falling, early), "1-1 after [1 8]"},
		"a slow start is no stall":            {newRace(config.ByLoss, 10, flat, slow), "1-10 after [1 10]"},
		"of equals the first goes on":         {newRace(config.ByLoss, 10, flat, flat, flat), "0-1 after [8 2 1]"},
		"only the end counts":                 {newRace(config.Last, 10, falling, early, fast), "2-10 after [1 2 10]"},
		"a survivor diverges":                 {newRace(config.ByLoss, 10, falling, fast[:3]), "0-10 after [10 3]"},
		"it would have diverged later":        {newRace(config.ByLoss, 10, falling, early[:8]), "1-1 after [1 8]"},
		"all diverge":                         {newRace(config.ByLoss, 10, nil, fast[:1]), "nobody after [0 1]"},
		"there is only one epoch":             {newRace(config.ByLoss, 1, falling[:1], fast[:1]), "1-1 after [1 1]"},
	} {
		c.race.finish(func(int) int { return 0 })
		Equal(t, name, c.race.outcome(), c.want)
	}
}

func randomRace(seed uint64) race {
	random := rand.New(rand.NewPCG(seed, 0))
	epochs := 1 + random.IntN(30)
	curves := make([][]float64, 2+random.IntN(12))
	for i := range curves {
		loss := 0.0
		for range min(epochs, random.IntN(5*epochs)) {
			loss += float64(random.IntN(5) - 3) // whole numbers make ties
			curves[i] = append(curves[i], loss)
		}
	}
	return newRace([]config.Rule{config.ByLoss, config.Last}[seed%2], epochs, curves...)
}

func TestHalvingDependsOnNeitherTheOrderOfTheWorkNorWhatElseIsStored(t *testing.T) {
	for seed := range uint64(300) {
		inOrder, shuffled := randomRace(seed), randomRace(seed)
		inOrder.finish(func(int) int { return 0 })
		random := rand.New(rand.NewPCG(seed, 1))
		for _, r := range shuffled.cell.Runs {
			if random.IntN(2) == 0 {
				r.Record = shuffled.whole[r]
			}
		}
		shuffled.finish(random.IntN)
		Equal(t, fmt.Sprint("seed ", seed), shuffled.outcome(), inOrder.outcome())
		Equal(t, "a pending run", slices.ContainsFunc(inOrder.cell.Runs, (*Run).Pending), false)
	}
}

func TestTheExpectedEpochsAreThoseOfAGridThatNeverStalls(t *testing.T) {
	x := newRace(config.ByLoss, 25, make([][]float64, 6)...)
	// Six runs to 1, three to 2, two to 4 and one to 25 are 34 epochs.
	Equal(t, "epochs", x.cell.Runs[0].ExpectedEpochs(), 6)
}

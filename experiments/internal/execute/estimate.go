package execute

import (
	"errors"
	"fmt"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/grader"
	"runexp/internal/compute"
	"runexp/internal/lists"
	"runexp/internal/store"
	"runexp/internal/wording"
)

// stateCopies is the size of a training's state, in checkpoints: a weight has two moments.
const stateCopies = 3

// An Estimate is what the work that the store lacks will take on a device.
type Estimate struct {
	Runs         map[*plan.Run]time.Duration
	Total        time.Duration
	Memory, Disk int64
	// TooLarge says what would fit, if the work does not fit in the device's free memory.
	TooLarge error

	cells     []time.Duration // with their runs, by index
	untimed   map[int]bool    // the unfinished cells whose kind of grader has no estimate, by index
	timings   map[*plan.Cell]grader.Timing
	tests     map[cellSet]time.Duration
	truncated map[string]int // see grader.Estimate
}

type cellSet struct {
	cell *plan.Cell
	set  string
}

// unfinished is what is left to do of a cell. A run that cells share is only in the first.
type unfinished struct {
	cell  *plan.Cell
	runs  []*plan.Run
	tests []*plan.Set
}

// NewEstimate asks each kind of grader what its cells will take, which needs no weights.
func NewEstimate(e *stored.Experiment, d compute.Device, cells []*plan.Cell) (*Estimate, error) {
	est := &Estimate{
		Runs:      map[*plan.Run]time.Duration{},
		cells:     make([]time.Duration, len(e.Cells)),
		untimed:   map[int]bool{},
		timings:   map[*plan.Cell]grader.Timing{},
		tests:     map[cellSet]time.Duration{},
		truncated: map[string]int{},
	}
	tests := UntestedSets(e, cells)
	counted := map[*plan.Run]bool{}
	var all []unfinished
	for _, c := range cells {
		if e.Records.Complete(c) {
			continue
		}
		if c.Variant.Kind.Estimate == nil {
			est.untimed[c.Index] = true
			continue
		}
		runs := lists.Filter(c.Runs, func(r *plan.Run) bool { return !counted[r] && r.Pending() && c.Train != nil })
		for _, r := range runs {
			counted[r] = true
		}
		all = append(all, unfinished{cell: c, runs: runs, tests: tests[c]})
	}
	attempts := e.Records.Attempts(e.Plan)
	kindOf := func(u unfinished) string { return u.cell.Variant.Kind.Name }
	for _, kind := range lists.Distinct(all, kindOf) {
		own := lists.Filter(all, func(u unfinished) bool { return kindOf(u) == kind })
		if err := est.addKind(d, own, attempts); err != nil {
			return nil, err
		}
	}
	est.Disk = est.disk(e.Config.KeepWeights)
	return est, nil
}

// addKind takes the cells of one kind of grader.
func (est *Estimate) addKind(d compute.Device, all []unfinished, attempts map[string]*store.Attempt) error {
	var workloads []grader.Workload
	for _, u := range all {
		workloads = append(workloads, u.workload(attempts))
	}
	own, err := all[0].cell.Variant.Kind.Estimate(d, workloads)
	if err != nil {
		return err
	}
	est.Memory = max(est.Memory, own.Memory)
	est.TooLarge = errors.Join(est.TooLarge, own.TooLarge)
	for dataset, n := range own.Truncated {
		est.truncated[dataset] = max(est.truncated[dataset], n)
	}
	for i, u := range all {
		timing := own.Timings[i]
		est.timings[u.cell] = timing
		est.cells[u.cell.Index] = timing.Total
		est.Total += timing.Total
		for j, r := range u.runs {
			est.Runs[r] = timing.Runs[j]
		}
		for j, set := range u.tests {
			est.tests[cellSet{u.cell, set.ID}] = timing.Tests[j]
		}
	}
	return nil
}

func (u unfinished) workload(attempts map[string]*store.Attempt) grader.Workload {
	c := u.cell
	w := grader.Workload{Learner: c.Learner, Tests: graderSets(u.tests), Winners: len(c.Choices)}
	if c.Train != nil {
		w.Sample = func() (grader.Sample, []grader.Graded) { return preview(c) }
	}
	if c.Active != nil {
		w.Candidates = c.Variant.Candidates
	}
	for _, r := range u.runs {
		done := r.EpochsDone()
		if a := attempts[r.ID]; a != nil {
			done = max(done, a.Epochs)
		}
		run := grader.PlannedRun{
			Settings:   r.Settings(),
			Epochs:     max(1, r.ExpectedEpochs()-done),
			Validation: graderSets(r.ValidationSets()),
		}
		if c.Active != nil && c.Command() == nil && r == c.Runs[0] {
			run.Rounds = c.Variant.Rounds
		}
		w.Runs = append(w.Runs, run)
	}
	return w
}

// preview returns a cell's sample and its examples, with stand-ins for any rewrites that a server must write.
func preview(c *plan.Cell) (grader.Sample, []grader.Graded) {
	sample := c.Sample()
	if c.Augmenter == nil {
		return sample, sample.Answers
	}
	return sample, c.Augmenter.Preview(sample)
}

func graderSets(sets []*plan.Set) (all []grader.Set) {
	for _, s := range sets {
		all = append(all, grader.Set{ID: s.ID, Answers: s.Graded})
	}
	return all
}

// disk returns the most that one cell's weights take while it runs, and those that wait for a later stage or the user.
func (est *Estimate) disk(keepWeights bool) int64 {
	var running, waiting int64
	for c, timing := range est.timings {
		if c.Train == nil {
			continue
		}
		// Each choice has a leader among the finished runs, and one in the running one. That run's state is there
		// twice while it is replaced.
		copies := len(c.Choices)*min(len(c.Runs), 2) + 2*stateCopies
		if c.Halves() { // every run may wait at a rung
			copies += stateCopies * (len(c.Runs) - 1)
		}
		running = max(running, timing.WeightBytes*int64(copies))
		for _, ch := range c.Choices {
			if len(ch.Children) > 0 || keepWeights {
				waiting += timing.WeightBytes
			}
		}
		if c.Halves() && keepWeights {
			waiting += stateCopies * timing.WeightBytes * int64(len(c.Runs))
		}
	}
	return running + waiting
}

// Of returns the time of a cell's runs and tests. It is 0 for a grader that has no estimate.
func (est *Estimate) Of(c *plan.Cell) time.Duration { return est.timings[c].Total }

// Omission says what the totals leave out: the unfinished cells whose kind of grader gives no estimate.
// It returns "" if there are none.
func (est *Estimate) Omission() string {
	if len(est.untimed) == 0 {
		return ""
	}
	samples := wording.Count(len(est.untimed), "sample")
	if est.Total == 0 {
		return fmt.Sprintf("The time is not known: the grader of the %s left to do gives no estimate.", samples)
	}
	return fmt.Sprintf("The time leaves out %s, whose grader gives no estimate.", samples)
}

// ofWinners returns the time of the tests that a decided cell still lacks. Choices with one winner share its tests.
func (est *Estimate) ofWinners(e *stored.Experiment, c *plan.Cell) (total time.Duration) {
	for _, set := range untestedSetsBy(e, []*plan.Cell{c}, (*plan.Choice).Winner)[c] {
		total += est.tests[cellSet{c, set.ID}]
	}
	return total
}

// UntestedSets returns the test sets that each cell still has to be scored on. Seeds share a zero-shot run, and so
// its tests, which only the first of their cells gets.
func UntestedSets(e *stored.Experiment, cells []*plan.Cell) map[*plan.Cell][]*plan.Set {
	return untestedSetsBy(e, cells, func(ch *plan.Choice) string { return ch.Name })
}

// untestedSetsBy lists a test set once for all the choices that have the same model.
func untestedSetsBy[M comparable](
	e *stored.Experiment, cells []*plan.Cell, modelOf func(*plan.Choice) M,
) map[*plan.Cell][]*plan.Set {
	type test struct {
		model M
		set   string
	}
	seen := map[test]bool{}
	sets := map[*plan.Cell][]*plan.Set{}
	for _, c := range cells {
		for _, ch := range c.Choices {
			for _, t := range e.Records.Untested(ch) {
				key := test{model: modelOf(ch), set: t.ID}
				if !seen[key] {
					seen[key] = true
					sets[c] = append(sets[c], t.Set)
				}
			}
		}
	}
	return sets
}

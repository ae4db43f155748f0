package execute

import (
	"math"
	"slices"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/experiments/internal/stored"
	"runexp/internal/compute"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// An Estimate is what the work that the store lacks will take on a device.
type Estimate struct {
	Runs         map[*plan.Run]time.Duration
	Total        time.Duration
	Memory, Disk int64
	// Untimed counts the unfinished cells whose grader is not trained by epochs. The totals leave them out.
	Untimed int

	cells  []time.Duration // with their runs, by index
	demand *demand
	speeds map[models.Size]train.Speed
	sizes  map[*models.Checkpoint]models.Size
	tokens *counter
}

// NewEstimate times the device on each model, which needs no weights.
func NewEstimate(e *stored.Experiment, d compute.Device, cells []*plan.Cell) (*Estimate, error) {
	est := &Estimate{
		Runs:   map[*plan.Run]time.Duration{},
		cells:  make([]time.Duration, len(e.Cells)),
		demand: newDemand(),
		speeds: map[models.Size]train.Speed{},
		sizes:  map[*models.Checkpoint]models.Size{},
		tokens: newCounter(),
	}
	attempts := e.Records.Attempts(e.Plan)
	tests := UntestedSets(e, cells)
	var waitingWeights int64 // those that are kept for a later stage or the user
	for _, c := range cells {
		if e.Records.Complete(c) {
			continue
		}
		if c.Trainable() == nil {
			est.Untimed++
			est.cells[c.Index] = time.Second // only so that the meter counts it
			continue
		}
		size, err := est.measure(c.Trainable().Checkpoint(), d)
		if err != nil {
			return nil, err
		}
		examples, err := est.tokens.sample(c)
		if err != nil {
			return nil, err
		}
		if err := est.addTime(c, size, examples, tests[c], attempts); err != nil {
			return nil, err
		}
		if err := est.addDemand(c, size, examples, tests[c]); err != nil {
			return nil, err
		}
		est.addDisk(c, size)
		for _, ch := range c.Choices {
			if c.Train != nil && (len(ch.Children) > 0 || e.Config.KeepWeights) {
				waitingWeights += 4 * int64(size.Parameters)
			}
		}
		if c.Halves() && e.Config.KeepWeights {
			waitingWeights += 3 * 4 * int64(size.Parameters) * int64(len(c.Runs))
		}
	}
	est.Disk += waitingWeights
	est.Memory = est.demand.bytes(d.Info())
	return est, nil
}

// Of returns the time of a cell's runs and tests. It is 0 for a grader that is not trained by epochs.
func (est *Estimate) Of(c *plan.Cell) time.Duration {
	if c.Trainable() == nil {
		return 0
	}
	return est.cells[c.Index]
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

// ofWinners returns the time of the tests that a decided cell still lacks. Choices with one winner share its tests.
func (est *Estimate) ofWinners(e *stored.Experiment, c *plan.Cell) (time.Duration, error) {
	sets := untestedSetsBy(e, []*plan.Cell{c}, (*plan.Choice).Winner)[c]
	tested, err := est.tokens.count(c, sets...)
	if err != nil {
		return 0, err
	}
	speed := est.speeds[est.sizes[c.Trainable().Checkpoint()]]
	return speed.Time(train.Cost(0, tested.predicted), 0, 0), nil
}

// measure returns a model's size, and times the device on it if that is a new one.
func (est *Estimate) measure(model *models.Checkpoint, d compute.Device) (size models.Size, err error) {
	size, known := est.sizes[model]
	if !known {
		size = model.Size()
		est.sizes[model] = size
	}
	if _, timed := est.speeds[size]; !timed {
		est.speeds[size], err = train.Measure(size, d)
	}
	return size, err
}

func (est *Estimate) addTime(
	c *plan.Cell, size models.Size, examples []length, tests []*plan.Set, attempts map[string]*store.Attempt,
) error {
	speed := est.speeds[size]
	tested, err := est.tokens.count(c, tests...)
	if err != nil {
		return err
	}
	total := speed.Time(train.Cost(0, tested.predicted), 0, len(c.Choices))
	for _, r := range c.Runs {
		if _, counted := est.Runs[r]; counted || !r.Pending() || c.Train == nil {
			continue
		}
		trained := sumOf(examples)
		validated, err := est.tokens.count(c, r.ValidationSets()...)
		if err != nil {
			return err
		}
		s := r.Settings()
		done := r.EpochsDone()
		if a := attempts[r.ID]; a != nil {
			done = max(done, a.Epochs)
		}
		epochs := max(1, r.ExpectedEpochs()-done)
		windows := (len(examples) + s.Window - 1) / s.Window
		copies := 1 + min(epochs, 4) // the weights are loaded once, and saved about as often as a loss first falls
		est.Runs[r] = speed.Time(float64(epochs)*s.Cost(size, trained.trained, validated.predicted), epochs*windows, copies)
		total += est.Runs[r]
		if c.Active != nil && c.Command() == nil && r == c.Runs[0] { // the rounds train on half of the sample, on average
			training := float64(s.Epochs*(c.Variant.Rounds-1)) * s.Cost(size, trained.trained, 0) / 2
			choosing := train.Cost(0, c.Variant.Candidates*trained.predicted)
			total += speed.Time(training+choosing, 0, c.Variant.Rounds)
		}
	}
	est.cells[c.Index] = total
	est.Total += total
	return nil
}

// addDemand notes the largest batches of a cell's tests and unfinished runs.
func (est *Estimate) addDemand(c *plan.Cell, size models.Size, examples []length, tests []*plan.Set) error {
	predicted := slices.Clone(tests)
	for _, r := range c.Runs {
		if !r.Pending() || c.Train == nil {
			continue
		}
		predicted = append(predicted, r.ValidationSets()...)
		if r.Settings().Calibrate {
			predicted = append(predicted, c.Train)
		} else {
			est.demand.addTraining(size, r, examples)
		}
	}
	for _, set := range predicted {
		n, err := est.tokens.count(c, set)
		if err != nil {
			return err
		}
		est.demand.addPrediction(size, n.predicted)
	}
	if c.Active != nil { // its candidates are not known yet, and may well fill a batch
		est.demand.addPrediction(size, math.MaxInt32)
	}
	return nil
}

func (est *Estimate) addDisk(c *plan.Cell, size models.Size) {
	if c.Train == nil {
		return
	}
	// Each choice has a leader among the finished runs, and one in the running one. That run's state is three
	// times as large as its weights, and is there twice while it is replaced.
	copies := len(c.Choices)*min(len(c.Runs), 2) + 2*3
	if c.Halves() { // every run may wait at a rung
		copies += 3 * (len(c.Runs) - 1)
	}
	est.Disk = max(est.Disk, 4*int64(size.Parameters)*int64(copies))
}

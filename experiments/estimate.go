package experiments

import (
	"cmp"
	"fmt"
	"time"

	"runexp/internal/compute"
	"runexp/internal/store"
	"runexp/models"
	"runexp/train"
)

// An estimate is what the work that the store lacks will take on a device.
type estimate struct {
	speeds       map[*system]train.Speed
	runs         map[*run]time.Duration
	cells        []time.Duration // with their runs, by index
	total        time.Duration
	memory, disk int64
}

func (e *experiment) estimate(d compute.Device, cells []*cell) (*estimate, error) {
	est := &estimate{speeds: map[*system]train.Speed{}, runs: map[*run]time.Duration{}, cells: make([]time.Duration, len(e.cells))}
	speeds, tested, attempts := map[models.Size]train.Speed{}, map[[2]string]bool{}, e.attempts()
	var inherited int64 // weights that wait for a later stage
	for _, c := range cells {
		if e.complete(c) {
			continue
		}
		s := c.system
		size := s.size
		if _, ok := speeds[size]; !ok {
			var err error
			if speeds[size], err = train.Measure(size, d); err != nil {
				return nil, err
			}
		}
		est.speeds[s] = speeds[size]
		var tests []*set
		for _, ch := range c.choices {
			for _, t := range e.untested(ch) {
				// Seeds share a zero-shot run, and so its tests.
				if key := [2]string{ch.name, t.id}; !tested[key] {
					tests, tested[key] = append(tests, t.set), true
				}
			}
			if c.train != nil && (len(ch.heirs) > 0 || e.config.KeepWeights) {
				inherited += 4 * int64(size.Parameters)
			}
		}
		if err := est.add(s, c, tests, attempts); err != nil {
			return nil, err
		}
		est.memory = max(est.memory, train.Memory(size, d.Info(), false))
		for i := 0; i < len(c.runs) && c.train != nil; i++ {
			est.memory = max(est.memory, c.runs[i].settings.Memory(size, d.Info()))
		}
		if c.train != nil {
			// Each choice has a leader among the finished runs, and one in the run that is
			// going. That run's state is three times as large, and is there twice while it is replaced.
			est.disk = max(est.disk, 4*int64(size.Parameters*(len(c.choices)*min(len(c.runs), 2)+2*3)))
		}
	}
	est.disk += inherited
	return est, nil
}

func (est *estimate) add(s *system, c *cell, tests []*set, attempts map[string]*store.Attempt) error {
	tested, err := s.tokens(tests...)
	speed := est.speeds[s]
	est.cells[c.index] = speed.Time(train.Cost(0, tested.predicted), 0, len(c.choices))
	for _, r := range c.runs {
		if _, counted := est.runs[r]; counted || !r.pending() || c.train == nil {
			continue
		}
		trained, err := s.tokens(c.train)
		validated, err2 := s.tokens(r.sets()[1:]...)
		if err = cmp.Or(err, err2); err != nil {
			return err
		}
		plan := r.plan()
		epochs, windows := plan.Epochs, (len(c.train.answers)+plan.Window-1)/plan.Window
		if a := attempts[r.id]; a != nil {
			epochs = max(1, epochs-a.Epochs)
		}
		// The weights are loaded once, and saved about as often as a loss first falls.
		est.runs[r] = speed.Time(float64(epochs)*plan.Cost(s.size, trained.trained, validated.predicted), epochs*windows, 1+min(epochs, 4))
		est.cells[c.index] += est.runs[r]
		if c.asking != nil && r == c.runs[0] { // the rounds train on half of the sample, on average
			cost := float64(plan.Epochs*(c.variant.Rounds-1))*plan.Cost(s.size, trained.trained, 0)/2 + train.Cost(0, c.variant.Candidates*trained.predicted)
			est.cells[c.index] += speed.Time(cost, 0, c.variant.Rounds)
		}
	}
	est.total += est.cells[c.index]
	return err
}

// announce says what is about to happen, before it takes hours.
func (e *experiment) announce(est *estimate, info compute.Info, workers int) {
	const long = 3 * time.Hour
	done := 0
	for _, r := range e.runs {
		if r.record != nil {
			done++
		}
	}
	if est.total == 0 {
		e.note("%s: all %d runs are in the store", e.config.Name, len(e.runs))
		return
	}
	total := est.total / time.Duration(workers)
	if workers > 1 {
		info.Name = fmt.Sprintf("%d GPUs, the first %s", workers, info.Name)
	}
	e.note("%s: %d runs, %d done; about %s on %s, in %s", e.config.Name, len(e.runs), done, Roughly(total), info.Name, info.Precision)
	if total > long {
		e.note("This will take about %s here. `runexp laptop` is a light version that takes under an hour, and `runexp plan` shows "+
			"where the time goes. You can stop at any time: the same command goes on from there.", Roughly(total))
	}
	for _, c := range e.corpora {
		most := 0
		for s := range est.speeds {
			n := 0
			for _, example := range s.encoded[c] {
				if example.Truncated {
					n++
				}
			}
			most = max(most, n)
		}
		if most > 0 {
			e.note("%s: %d examples are cut to the token limit", c.Name, most)
		}
	}
}

// Roughly words a duration with the precision that an estimate has.
func Roughly(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.1f hours", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}

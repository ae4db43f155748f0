package execute

import (
	"testing"
	"testing/synctest"
	"time"

	"runexp/experiments/internal/plan"
	. "runexp/internal/testenv"
)

// A reading is what a meter reports.
type reading struct {
	share float64
	left  time.Duration
}

// meterOf returns a meter for cells with some estimates, of which 0 is none, and a function that reads it.
func meterOf(estimates ...time.Duration) (m *meter, read func() reading) {
	estimate := &Estimate{cells: estimates, untimed: map[int]bool{}}
	for i, d := range estimates {
		if d == 0 {
			estimate.untimed[i] = true
		}
	}
	var last reading
	m = newMeter(func(_ string, share float64, left time.Duration) { last = reading{share, left} }, estimate, 1)
	return m, func() reading {
		m.begin("a task")
		return last
	}
}

func TestWithNoEstimateProgressGoesByTheCellsThatAreDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // its clock moves only by sleeping
		m, read := meterOf(0, 0, 0, 0)
		time.Sleep(3 * time.Minute)
		Equal(t, "in the first cell", read(), reading{0, UnknownTime})
		m.finish(&plan.Cell{Index: 0})
		Equal(t, "after one", read(), reading{0.25, 9 * time.Minute})
		time.Sleep(time.Minute)
		Equal(t, "in the second", read(), reading{0.25, 9 * time.Minute})
		m.finish(&plan.Cell{Index: 1})
		Equal(t, "after two", read(), reading{0.5, 4 * time.Minute})
	})
}

func TestACellWithNoEstimateDoesNotSlowThePaceOfTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, read := meterOf(0, time.Hour)
		time.Sleep(10 * time.Minute)
		Equal(t, "in the untimed cell", read(), reading{0, time.Hour})
		m.finish(&plan.Cell{Index: 0})
		Equal(t, "after it", read(), reading{0.5, time.Hour})
		time.Sleep(80 * time.Minute)
		m.advance(&plan.Cell{Index: 1}, 30*time.Minute)
		got := read()
		Equal(t, "share, halfway through the timed cell", got.share, 0.75)
		Equal(t, "minutes left at its slower pace", got.left.Round(time.Minute), 79*time.Minute)
	})
}

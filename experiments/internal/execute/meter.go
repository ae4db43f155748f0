package execute

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"runexp/experiments/internal/plan"
	"runexp/grader"
)

// progress is one worker's side of the meter and the monitor.
type progress struct {
	meter    *meter
	monitor  monitor
	estimate *Estimate
	cell     *plan.Cell // that the worker is at
}

func (p *progress) begin(format string, args ...any) { p.meter.begin(fmt.Sprintf(format, args...)) }

// timing is that of the worker's cell. It is zero for a grader with no estimate.
func (p *progress) timing() grader.Timing { return p.estimate.timings[p.cell] }

// advance is a grader.Job's Progress.
func (p *progress) advance(work float64) {
	p.meter.advance(p.cell, time.Duration(work*p.timing().SecondsPerWork*float64(time.Second)))
}

// UnknownTime is reported as the time left while there is nothing to go by.
const UnknownTime time.Duration = -1

// A meter turns the work of a process's workers into progress and time left. It follows a timed cell by its estimate.
// An untimed cell has none, so it counts only once it is done.
type meter struct {
	report  func(task string, share float64, left time.Duration) // may be nil
	workers int

	mu   sync.Mutex
	task string
	// These are in estimated time.
	left        []time.Duration // by cell
	spared      []time.Duration // by cell: what limit took off the total
	done, total time.Duration

	timed, untimed int          // the cells of each sort that there were at the start
	untimedLeft    map[int]bool // by cell

	// These are in real time. The time up to each piece of news goes to the sort of cell that the news is of.
	lastNews                 time.Time
	timedSpent, untimedSpent time.Duration
}

func newMeter(report func(string, float64, time.Duration), estimate *Estimate, workers int) *meter {
	m := &meter{
		report:  report,
		workers: workers,
		left:    slices.Clone(estimate.cells),
		spared:  make([]time.Duration, len(estimate.cells)),

		untimed:     len(estimate.untimed),
		untimedLeft: maps.Clone(estimate.untimed),
		lastNews:    time.Now(),
	}
	for _, left := range m.left {
		m.total += left
		if left > 0 {
			m.timed++
		}
	}
	return m
}

// spend counts the time since the last news as spent on a cell.
func (m *meter) spend(c *plan.Cell) {
	now := time.Now()
	if m.untimedLeft[c.Index] {
		m.untimedSpent += now.Sub(m.lastNews)
	} else {
		m.timedSpent += now.Sub(m.lastNews)
	}
	m.lastNews = now
}

func (m *meter) begin(task string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.task = task
	m.show()
}

func (m *meter) advance(c *plan.Cell, work time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spend(c)
	work = min(work, m.left[c.Index])
	m.left[c.Index] -= work
	m.done += work
	m.show()
}

// limit lowers what is left of a cell. It does not change the pace, since the rest of the cell is no quicker for it.
func (m *meter) limit(c *plan.Cell, left time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	spared := max(0, m.left[c.Index]-left)
	m.left[c.Index] -= spared
	m.spared[c.Index] += spared
	m.total -= spared
}

// finish counts a cell's whole estimate as done. That quickens the pace, since later cells may well end early too.
func (m *meter) finish(c *plan.Cell) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spend(c)
	delete(m.untimedLeft, c.Index)
	m.total += m.spared[c.Index]
	m.done += m.spared[c.Index] + m.left[c.Index]
	m.spared[c.Index] = 0
	m.left[c.Index] = 0
}

func (m *meter) show() {
	if m.report != nil && (m.total > 0 || m.untimed > 0) {
		m.report(m.task, m.share(), m.timeLeft())
	}
}

// share gives an untimed cell the weight of an average timed one.
func (m *meter) share() float64 {
	cells := float64(m.untimed - len(m.untimedLeft))
	if m.total > 0 {
		cells += float64(m.timed) * (float64(m.done) / float64(m.total))
	}
	return cells / float64(m.timed+m.untimed)
}

// timeLeft corrects the estimate by the pace so far, once there is some to go by. Each untimed cell adds the mean time
// of those that are done.
func (m *meter) timeLeft() time.Duration {
	const settling = 20 * time.Second
	pace := float64(m.timedSpent+settling) / float64(m.done+settling*time.Duration(m.workers))
	left := time.Duration(pace * float64(m.total-m.done))
	finished := m.untimed - len(m.untimedLeft)
	switch {
	case finished > 0:
		return left + m.untimedSpent/time.Duration(finished)*time.Duration(len(m.untimedLeft))
	case left == 0 && m.untimed > 0:
		return UnknownTime
	}
	return left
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

package execute

import (
	"fmt"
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

// A meter turns the work of a process's workers into progress and time left.
type meter struct {
	report  func(task string, share float64, left time.Duration) // may be nil
	started time.Time
	workers int

	mu   sync.Mutex
	task string
	// These are in estimated time.
	left        []time.Duration // by cell
	spared      []time.Duration // by cell: what limit took off the total
	done, total time.Duration
}

func newMeter(report func(string, float64, time.Duration), estimate *Estimate, workers int) *meter {
	m := &meter{
		report:  report,
		started: time.Now(),
		workers: workers,
		left:    slices.Clone(estimate.cells),
		spared:  make([]time.Duration, len(estimate.cells)),
	}
	for _, left := range m.left {
		m.total += left
	}
	return m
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
	m.total += m.spared[c.Index]
	m.done += m.spared[c.Index] + m.left[c.Index]
	m.spared[c.Index] = 0
	m.left[c.Index] = 0
}

// show corrects the estimate by the pace so far, once there is some to go by.
func (m *meter) show() {
	const settling = 20 * time.Second
	if m.report == nil || m.total == 0 {
		return
	}
	pace := float64(time.Since(m.started)+settling) / float64(m.done+settling*time.Duration(m.workers))
	m.report(m.task, float64(m.done)/float64(m.total), time.Duration(pace*float64(m.total-m.done)))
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

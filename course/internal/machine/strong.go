package machine

import (
	"context"
	"strings"
	"sync"

	"runexp/grader/kinds"
	"runexp/internal/advice"
	"runexp/internal/compute"
	"runexp/internal/devices"
	"runexp/internal/lists"
)

// This file gives the instant grader a strong model, which reads again what the small one is unsure of.

const (
	englishStrong = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
	// NoStrong is the value of Options.Strong that does without one.
	NoStrong = "none"
	// mostForStrong is the number of different texts up to which the usual strong model reads unasked.
	mostForStrong = 3000
)

// chooseStrong settles Options.Strong. The usual one goes only with the usual small model, and so with English.
func (m *Machine) chooseStrong(texts Texts, isUsual bool) string {
	different := 0
	for _, own := range texts {
		different += len(lists.Distinct(own, strings.TrimSpace))
	}
	switch {
	case m.options.Strong != "":
		return m.options.Strong
	case !isUsual:
		return NoStrong
	case different > mostForStrong && !m.options.ManyClasses:
		m.note("There are over %d different answers, so only the small model reads them.%s", mostForStrong,
			advice.Detail(" A stronger one saves grading, and takes some minutes for each thousand: --strong "+englishStrong))
		return NoStrong
	}
	return englishStrong
}

// newStrongReader opens nothing. In the background it has a device of its own, which leaves a core to the small model.
func (m *Machine) newStrongReader(name string) *kinds.StrongReader {
	r := m.resources()
	if m.options.Background {
		r.Device = func() compute.Device { return m.background }
	}
	var once sync.Once
	r.Download = func(file string, done, total int64) {
		const large = 100e6 // bytes, which only the weights have
		if total < large {
			return
		}
		once.Do(func() {
			m.note("A stronger model grades better. It is a download of %.0f MB, which is needed only once.%s",
				float64(total)/1e6, advice.Detail(" --strong none does without it."))
		})
		if progress := m.options.StrongDownload; progress != nil {
			progress(file, done, total)
		}
	}
	o := kinds.StrongOptions{
		Model:      name,
		Precision:  m.options.precision(),
		MaxTokens:  usualTemplate().MaxTokens,
		Background: m.options.Background,
	}
	if o.Background || m.options.Strong == "" { // a command fails without one that the user has named
		o.Failed = func(err error) {
			m.note("The stronger model could not be used, so the small one works alone, and more answers need you.%s",
				advice.Detailf(" The cause: %v", err))
		}
	}
	return kinds.NewStrongReader(o, r)
}

// openBackground opens the strong model's own device, if it needs one.
func (m *Machine) openBackground() (err error) {
	if m.strong != nil && m.options.Background && m.background == nil {
		m.background, err = devices.Beside(m.device)
	}
	return err
}

// Backlog returns how many answers the strong model has read since it last rested, and how many it has yet to.
func (m *Machine) Backlog() (done, left int) {
	if m.strong == nil {
		return 0, 0
	}
	return m.strong.Backlog()
}

// ReadBacklog waits for answers that the strong model should read in the background, and reads a few. It returns the
// ids of the questions whose grades may now differ, or nil if that is all of them. Its only error is the context's.
func (m *Machine) ReadBacklog(ctx context.Context) (questions []string, err error) {
	if m.strong == nil {
		<-ctx.Done()
		return nil, context.Cause(ctx)
	}
	return m.strong.ReadBacklog(ctx)
}
